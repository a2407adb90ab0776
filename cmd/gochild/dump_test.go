package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestDumpPrintsHadoopsOutput(t *testing.T) {
	for _, c := range []struct {
		args []string
		line string
	}{
		{[]string{golden("pairs")}, "0\tcaf\\xe9\tLatin-1"},
		{[]string{golden("words")}, "0\tkey\t21"},
		{[]string{golden("words", "file.out")}, "0\tkey\t21"},
		{[]string{golden("words", "file.out.index")}, "0\tkey\t21"},
		{[]string{golden("offsets")}, "0\t0\tcafé\\tafter a byte order mark"},
		{[]string{"--json", golden("words")}, `{"partition":0,"key":"key","value":21}`},
		{[]string{"--conf", golden("numbers", "job.xml"), golden("numbers")}, "1\t-10\t0.0"},
		{[]string{"--spill-key-file", golden("key"), golden("pairs-encrypted")}, "0\tcaf\\xe9\tLatin-1"},
		{[]string{"--index", golden("offsets")}, "1\t46\t2\t6\t0"},
		{[]string{"--index", "--json", golden("offsets")}, `{"partition":1,"offset":46,"rawLength":2,"partLength":6,"records":0}`},
	} {
		if got := succeed(t, append([]string{"dump"}, c.args...)...); !strings.Contains("\n"+got, "\n"+c.line+"\n") {
			t.Errorf("dump %q lacks %q:\n%s", c.args, c.line, got)
		}
	}
}

func TestDumpNamesTheDamage(t *testing.T) {
	for _, job := range []string{"pairs", "pairs-gzip", "pairs-snappy-encrypted"} {
		data, index := read(t, golden(job, "file.out")), read(t, golden(job, "file.out.index"))
		dump := func(data, index string, more ...string) outcome {
			dir := t.TempDir()
			write(t, dir, "file.out", data)
			write(t, dir, "file.out.index", index)
			return execute(t, binary, append([]string{"dump", "--conf", golden(job, "job.xml"), "--spill-key-file", golden("key"), dir}, more...)...)
		}
		flip := func(s string, at int) string { return s[:at] + string([]byte{s[at] ^ 0x80}) + s[at+1:] }
		last := strings.Split(strings.Split(dump(data, index, "--index").stdout, "\n")[2], "\t")[1]

		dump(flip(data, 0), index).wantFailure(t, 1, "partition 0 at offset 0")
		dump(flip(data, 30), index).wantFailure(t, 1, "file.out", "checksum", "partition 0 at offset 0")
		dump(flip(data, len(data)-1), index, "--index").wantFailure(t, 1, "checksum", "partition 2 at offset "+last)
		dump(data[:len(data)-1], index).wantFailure(t, 1, "partition 2 at offset "+last)
		dump(data+"x", index).wantFailure(t, 1, fmt.Sprint("ends at offset ", len(data)))
		dump(data, flip(index, 9)).wantFailure(t, 1, "file.out.index", "checksum")
		dump(data, index[:30]).wantFailure(t, 1, "file.out.index")
	}
}

func TestDumpSaysWhatItLacks(t *testing.T) {
	secret := golden("pairs-encrypted")
	execute(t, binary, "dump", secret).wantFailure(t, 1, "--spill-key-file")
	execute(t, binary, "dump", "--conf", golden("pairs-encrypted", "job.xml"), secret).wantFailure(t, 1, "--spill-key-file")
	execute(t, binary, "dump", "--spill-key-file", write(t, t.TempDir(), "key", "some other key.."), secret).wantFailure(t, 1, "key is wrong")
	execute(t, binary, "dump", golden("pairs-lz4")).wantFailure(t, 1, "compressed", "--conf")
	execute(t, binary, "dump", "--conf", golden("numbers", "job.xml"), golden("pairs")).wantFailure(t, 1, "VLongWritable")
	execute(t, binary, "dump", t.TempDir()).wantFailure(t, 1, "file.out.index", "no such file")
	execute(t, binary, "dump").wantFailure(t, 2)
}

func TestDumpEndsQuietlyWhenItsPipeCloses(t *testing.T) {
	dir := t.TempDir()
	succeed(t, "map", "--conf", golden("pairs", "job.xml"), "--out", dir, "--split", write(t, dir, "in", strings.Repeat("a\tb\n", 200_000)))
	got := execute(t, "bash", "-o", "pipefail", "-c", `"$0" dump "$1" | head -n 1`, binary, dir)
	if got != (outcome{stdout: "2\ta\tb\n"}) {
		t.Errorf("%+v", got)
	}
}
