package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func wantEmpty(t *testing.T, dir string) {
	t.Helper()
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("a failed map left %v", left)
	}
}

func TestMapRefusesBadInput(t *testing.T) {
	dir := t.TempDir()
	file := func(name, content string) string { return write(t, dir, name, content) }
	zipped, sequence := read(t, golden("pairs.txt.gz")), read(t, golden("numbers.seq"))
	const encrypt = "mapreduce.job.encrypted-intermediate-data=true"
	for _, c := range []struct {
		name, conf, split string
		more              []string
		status            int
		words             []string
	}{
		{name: "job.xml is cut", conf: file("cut.xml", "<configuration><property><name>a"), status: 1, words: []string{"cut.xml"}},
		{name: "job.xml is not XML", conf: file("text.xml", "a=b\n"), status: 1, words: []string{"text.xml"}},
		{name: "job.xml is empty", conf: file("empty.xml", ""), status: 1, words: []string{"empty.xml"}},
		{name: "job.xml is missing", conf: filepath.Join(dir, "gone.xml"), status: 1, words: []string{"gone.xml", "no such file"}},
		{name: "buffer too large", more: []string{"-D", "mapreduce.task.io.sort.mb=2048"}, status: 1, words: []string{"mapreduce.task.io.sort.mb", "2048"}},
		{name: "not a number", more: []string{"-D", "mapreduce.job.reduces=many"}, status: 1, words: []string{"mapreduce.job.reduces", "many"}},
		{name: "input is missing", split: filepath.Join(dir, "gone.txt"), status: 1, words: []string{"gone.txt"}},
		{name: "input is a folder", split: dir, status: 1, words: []string{dir}},
		{name: "gzip is cut", split: file("cut.gz", zipped[:len(zipped)/2]), status: 1, words: []string{"cut.gz", "offset"}},
		{name: "gzip is corrupt", split: file("bad.gz", zipped[:50]+"xx"+zipped[52:]), status: 1, words: []string{"bad.gz", "offset"}},
		{
			name: "SequenceFile is cut", conf: golden("numbers", "job.xml"), split: file("cut.seq", sequence[:len(sequence)-9]),
			status: 1, words: []string{"cut.seq", "offset"},
		},
		{name: "no key", more: []string{"-D", encrypt}, status: 1, words: []string{"key"}},
		{name: "short key", more: []string{"-D", encrypt, "--spill-key-file", file("short", "abc")}, status: 1, words: []string{"key"}},
		{name: "endless key", more: []string{"-D", encrypt, "--spill-key-file", "/dev/zero"}, status: 1, words: []string{"/dev/zero", "too long"}},
		{name: "unknown mapper", more: []string{"-D", "mapreduce.job.map.class=com.example.Mine"}, status: 3, words: []string{"com.example.Mine"}},
		{name: "unknown codec", split: file("in.LZO", "x"), status: 3, words: []string{"in.LZO"}},
		{name: "unknown option", more: []string{"--fast"}, status: 2, words: []string{"--fast"}},
		{name: "-D with no value", more: []string{"-D", "name"}, status: 2, words: []string{"key=value"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			out := filepath.Join(t.TempDir(), "out")
			args := []string{"map", "--out", out, "--conf", cmp.Or(c.conf, golden("pairs", "job.xml")), "--split", cmp.Or(c.split, golden("pairs.txt"))}
			execute(t, binary, append(args, c.more...)...).wantFailure(t, c.status, c.words...)
			wantEmpty(t, out)
		})
	}
}

func TestPipesAreNotTakenForEmptyFiles(t *testing.T) {
	dir, out := t.TempDir(), filepath.Join(t.TempDir(), "out")
	pipe := filepath.Join(dir, "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{
		{"map", "--conf", golden("pairs", "job.xml"), "--split", pipe, "--out", out},
		{"run", "-input", pipe, "-output", out},
		{"run", "-input", dir, "-output", out},
		{"run", "-input", golden("pairs.txt"), "-files", pipe, "-output", out},
	} {
		execute(t, binary, args...).wantFailure(t, 1, pipe, "is a pipe")
		wantEmpty(t, out)
	}
	execute(t, "sh", "-c", `echo line | "$@"`, "sh", binary, "run", "-input", "/dev/stdin", "-output", out).wantFailure(t, 1, "is a pipe")
	succeed(t, "run", "-input", os.DevNull, "-output", out)
}

// largeMap returns the arguments of a map that writes some 4 MB to out, in one spill or in many.
func largeMap(t *testing.T, out, sortMB string) []string {
	var text strings.Builder
	for i := range 40_000 {
		fmt.Fprintf(&text, "%d\t%090d\n", i*7919%40_000, i)
	}
	return []string{
		binary, "map", "--conf", golden("pairs", "job.xml"), "-D", "mapreduce.task.io.sort.mb=" + sortMB,
		"-D", "mapreduce.cluster.local.dir=" + out, "--out", out, "--split", write(t, t.TempDir(), "in", text.String()),
	}
}

func TestMapStopsAtTheFileSizeLimit(t *testing.T) {
	for _, sortMB := range []string{"1", "100"} {
		out := t.TempDir()
		execute(t, "bash", append([]string{"-c", `ulimit -f 2000; exec "$@"`, "bash"}, largeMap(t, out, sortMB)...)...).wantFailure(t, 1, out, "file too large")
		wantEmpty(t, out)
	}
}

func TestMapStopsAtAFullDisk(t *testing.T) {
	const mount = `mount -t tmpfs -o size=2m small "$0"`
	if err := exec.Command("unshare", "-rm", "sh", "-c", mount, t.TempDir()).Run(); err != nil {
		t.Skipf("this machine allows no small file system in a namespace: %v", err)
	}
	for _, sortMB := range []string{"1", "100"} {
		out := t.TempDir()
		// What is left is listed on stdout, since the file system goes with its namespace.
		script := []string{"-rm", "sh", "-c", mount + ` && "$@"; status=$?; ls -A "$0"; exit $status`, out}
		execute(t, "unshare", append(script, largeMap(t, out, sortMB)...)...).wantFailure(t, 1, out, "no space left")
	}
}

func TestMapNoticesACorruptSpill(t *testing.T) {
	// The mapper damages the spills once it has written enough to cause some.
	out := t.TempDir()
	mapper := write(t, t.TempDir(), "mapper", `cat
find "$1" -type f -size +100k | while read -r spill; do printf damage | dd of="$spill" bs=1 seek=1000 conv=notrunc 2>/dev/null; done`)
	args := append(largeMap(t, out, "1"), "-D", "mapred.mapper.new-api=false", "-D", "mapred.map.runner.class=org.apache.hadoop.streaming.PipeMapRunner",
		"-D", "mapred.mapper.class=org.apache.hadoop.streaming.PipeMapper", "-D", "stream.map.streamprocessor=sh "+mapper+" "+out)
	execute(t, args[0], args[1:]...).wantFailure(t, 1, out, "corrupt", "offset")
	wantEmpty(t, out)
}
