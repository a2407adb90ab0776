package hdfsinput

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gochild/internal/handover"
	"gochild/internal/wire"
)

func fileSplitEntry(r Range) []byte {
	return wire.AppendLong(wire.AppendLong(wire.AppendText(wire.AppendText(nil, "org.apache.hadoop.mapred.FileSplit"), r.Path), r.Start), r.Length)
}

func combinedEntry(n int) []byte {
	entry := wire.AppendLong(wire.AppendText(nil, "org.apache.hadoop.mapreduce.lib.input.CombineFileSplit"), int64(7*n))
	for _, field := range [][]byte{wire.AppendLong(nil, 7), wire.AppendText(nil, "hdfs://host/a"), wire.AppendLong(nil, 3)} {
		entry = append(wire.AppendInt(entry, n), slices.Repeat(field, n)...)
	}
	return entry
}

func TestSplitOfTask(t *testing.T) {
	entries := [][]byte{fileSplitEntry(Range{"file:/a b", 5, 6}), combinedEntry(2000), wire.AppendText(nil, "com.example.Split")}
	splits, meta := []byte("SPL\x00\x00\x00\x01"), []byte("META-SPL\x01\x03")
	for _, entry := range entries {
		meta = wire.AppendVInt(wire.AppendVInt(wire.AppendText(wire.AppendVInt(meta, 1), "host"), len(splits)), 0)
		splits = append(splits, entry...)
	}
	dir := filepath.Dir(writeFile(t, "job.split", splits).Path)
	if err := os.WriteFile(filepath.Join(dir, "job.splitmetainfo"), meta, 0o644); err != nil {
		t.Fatal(err)
	}
	conf := confOf("mapreduce.job.dir", dir)
	for task, want := range []string{"file:/a b:5+6", "Paths:/a:3+7" + strings.Repeat(",/a:3+7", 1999)} {
		if split, err := SplitOfTask(localFiles, conf, task); err != nil || split.String() != want || split.RawBytes != int64(len(entries[task])) {
			t.Errorf("map %d: %.50s of %d bytes, %v", task, split, split.RawBytes, err)
		}
	}
	if _, err := SplitOfTask(localFiles, conf, 2); handover.Reasons(err) == nil {
		t.Errorf("an unknown class gives %v", err)
	}
	if _, err := SplitOfTask(localFiles, conf, 3); err == nil || !strings.Contains(err.Error(), "no map 3") {
		t.Errorf("a map too many gives %v", err)
	}
}

func FuzzDecodeSplit(f *testing.F) {
	f.Add(fileSplitEntry(Range{"/a", 1, 2}))
	f.Add(combinedEntry(2))
	f.Add([]byte("META-SPL\x01\x02\x00\x07\x00\x01\x01h\x30\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		decodeSplitOffset(wire.NewDecoder(data), 1)
		if split, err := decodeSplit(wire.NewDecoder(data)); err == nil {
			if _, err := decodeSplit(wire.NewDecoder(data[:split.RawBytes-1])); err == nil {
				t.Errorf("%s is read from an entry cut short", split)
			}
		}
	})
}

func TestSplits(t *testing.T) {
	dir := t.TempDir()
	for name, size := range map[string]int{"a": 105, "b,": 0, "c.gz": 70, "_SUCCESS": 1, "sub/d": 56} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil || os.WriteFile(path, []byte(strings.Repeat("123456\n", size)[:size]), 0o644) != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		format   constructor
		api      API
		input    string
		settings []string
		want     string
	}{
		{NewText, NewAPI, "/", []string{maxSizeProperty, "50", recursiveProperty, "true"}, "/c.gz:0+70 /a:50+55 /a:0+50 /sub/d:0+50 /sub/d:50+6 /b,:0+0"},
		{NewText, OldAPI, "/a", []string{maxSizeProperty, "5", "mapreduce.job.maps", "3"}, "/a:0+35 /a:35+35 /a:70+35"},
		{NewText, OldAPI, `/b\,`, nil, "/b,:0+0"},
		{NewNLine, OldAPI, "/sub", []string{"mapreduce.input.lineinputformat.linespermap", "3"}, "/sub/d:20+21 /sub/d:0+20 /sub/d:41+14"},
		{NewCombineText, OldAPI, "/", []string{maxSizeProperty, "60"}, "Paths:/a:0+52,/a:52+53 Paths:/c.gz:0+70 Paths:/b,:0+0"},
		{NewText, OldAPI, "/", nil, "not a file: /sub (set " + recursiveProperty + "=true to read the folders within an input)"},
		{NewText, OldAPI, "/missing", nil, "input path does not exist: /missing"},
		{NewText, OldAPI, "/x*", nil, "input pattern /x* matches 0 files"},
		{NewText, OldAPI, "/_*", nil, "input pattern /_* matches 0 files, since names that start with _ or . are hidden"},
	} {
		splits, err := build(t, c.format, c.api).Splits(confOf(append(c.settings, inputDirsProperty, dir+c.input)...), localFiles)
		var texts []string
		for _, split := range splits {
			texts = append(texts, split.String())
		}
		if err != nil {
			texts = []string{err.Error()}
		}
		if got := strings.NewReplacer("file:"+dir, "", dir, "").Replace(strings.Join(texts, " ")); got != c.want {
			t.Errorf("%s %v:\n got %s\nwant %s", c.input, c.settings, got, c.want)
		}
	}
}

func FuzzSplitPaths(f *testing.F) {
	f.Add(`a,b\,c,,d\\,`)
	f.Fuzz(func(t *testing.T, list string) {
		paths, err := splitPaths(list)
		if err != nil {
			return
		}
		escape := strings.NewReplacer(`\`, `\\`, ",", `\,`)
		for i := range paths {
			paths[i] = escape.Replace(paths[i])
		}
		if rest, ok := strings.CutPrefix(list, strings.Join(paths, ",")); !ok || strings.Trim(rest, ",") != "" {
			t.Errorf("%q became %q", list, paths)
		}
	})
}
