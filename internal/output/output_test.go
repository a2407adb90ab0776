package output

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/internal/record"
	"gochild/internal/writable"
	"gochild/jobconf"
)

var texts = record.Types{Key: writable.Text, Value: writable.Text}

func confOf(pairs ...string) *jobconf.Conf {
	conf := jobconf.New()
	for i := 0; i < len(pairs); i += 2 {
		conf.Set(pairs[i], pairs[i+1])
	}
	return conf
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// written returns the files that a format makes of keys and values given in turn.
func written(t *testing.T, format Format, inMap bool, types record.Types, fields ...string) map[string]string {
	t.Helper()
	dir := t.TempDir()
	w := must(format.Create(fsys.New(confOf(), fsys.Options{}), Part{Dir: dir, Map: inMap, Number: 7}, types))
	for i := 0; i < len(fields); i += 2 {
		if err := w.Write([]byte(fields[i]), []byte(fields[i+1])); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, entry := range must(os.ReadDir(dir)) {
		data := must(os.ReadFile(filepath.Join(dir, entry.Name())))
		if _, lazy := format.(lazyFormat); !lazy && w.BytesWritten() != int64(len(data)) {
			t.Errorf("counted %d bytes of %d", w.BytesWritten(), len(data))
		}
		if strings.HasSuffix(entry.Name(), ".gz") {
			data = must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(data)))))
		}
		files[entry.Name()] = string(data)
	}
	return files
}

func TestPartFiles(t *testing.T) {
	type files = map[string]string
	old := must(Text(confOf("mapreduce.output.basename", "unused"), OldAPI))
	named := must(Text(confOf("mapreduce.output.basename", "sums", "mapred.textoutputformat.separator", "→"), NewAPI))
	gzipped := must(Text(confOf(compressProperty, "true", compressProperty+".codec", "org.apache.hadoop.io.compress.GzipCodec"), NewAPI))
	long := strings.Repeat("0123456789", bufferSize/4)
	for name, c := range map[string]struct{ got, want files }{
		"raw text":   {written(t, old, true, texts, "\xe9", "", "", "v"), files{"part-00007": "\xe9\t\n\tv\n"}},
		"empty":      {written(t, old, false, texts), files{"part-00007": ""}},
		"new map":    {written(t, named, true, texts, "k", "v"), files{"sums-m-00007": "k→v\n"}},
		"numbers":    {written(t, old, false, record.Types{Key: writable.Int, Value: writable.Bytes}, "\xff\xff\xff\xfe", "\x01\xab"), files{"part-00007": "-2\t01 ab\n"}},
		"no key":     {written(t, old, false, record.Types{Key: writable.Null, Value: writable.Text}, "", "v"), files{"part-00007": "v\n"}},
		"no value":   {written(t, old, false, record.Types{Key: writable.Text, Value: writable.Null}, "k", ""), files{"part-00007": "k\n"}},
		"neither":    {written(t, old, false, record.Types{Key: writable.Null, Value: writable.Null}, "", ""), files{"part-00007": ""}},
		"long, gzip": {written(t, gzipped, false, texts, "a", long, long, "b"), files{"part-r-00007.gz": "a\t" + long + "\n" + long + "\tb\n"}},
		"tera":       {written(t, Tera(confOf(compressProperty, "true")), false, texts, "k", "v", "l", "w"), files{"part-r-00007": "kvlw"}},
		"lazy":       {written(t, Lazy(old), false, texts, "k", "v"), files{"part-00007": "k\tv\n"}},
		"lazy, none": {written(t, Lazy(old), false, texts), files{}},
		"null":       {written(t, Null(), false, texts, "k", "v"), files{}},
	} {
		if diff := cmp.Diff(c.want, c.got); diff != "" {
			t.Errorf("%s: %.500s", name, diff)
		}
	}
}

func TestOtherClassesGoToJava(t *testing.T) {
	numbers := record.Types{Key: writable.Text, Value: writable.Int}
	for _, format := range []Format{Tera(confOf()), must(SequenceFile(confOf(keyClassProperty, writable.Text.Class), OldAPI))} {
		if format.Accepts(texts) != nil || len(handover.Reasons(Lazy(format).Accepts(numbers))) != 1 {
			t.Errorf("%T accepts the wrong types", format)
		}
	}
}

type fullDisk struct{ room int }

func (d *fullDisk) Close() error { return nil }
func (d *fullDisk) Write(p []byte) (int, error) {
	if d.room -= len(p); d.room < 0 {
		return 0, syscall.ENOSPC
	}
	return len(p), nil
}

func TestNoFailedWriteIsLost(t *testing.T) {
	const total = 3*bufferSize + 10
	for _, room := range []int{0, bufferSize, 2 * bufferSize, total - 1} {
		s := &sink{filling: newBuffer(), result: make(chan error, 1), path: "part", file: countingFile{WriteCloser: &fullDisk{room}}}
		_, _ = s.Write(make([]byte, total))
		if err := s.Close(); !errors.Is(err, syscall.ENOSPC) || !errors.Is(s.Close(), err) {
			t.Errorf("with room for %d bytes: %v", room, err)
		}
	}
}

func TestWritingAllocatesNothing(t *testing.T) {
	conf := confOf(keyClassProperty, writable.Text.Class, valueClassProperty, writable.Long.Class)
	for _, format := range []Format{must(Text(conf, OldAPI)), must(SequenceFile(conf, OldAPI))} {
		w := must(format.Create(fsys.New(conf, fsys.Options{}), Part{Dir: t.TempDir()}, record.Types{Key: writable.Text, Value: writable.Long}))
		key, value := []byte("key"), make([]byte, 8)
		if n := testing.AllocsPerRun(10_000, func() { _ = w.Write(key, value) }); n > 0 || w.Close() != nil {
			t.Errorf("%T: %v allocations a record", format, n)
		}
	}
}
