package local

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gochild/internal/disk"
	"gochild/internal/disk/disktest"
	"gochild/internal/handover"
)

// enter makes a current folder with the given files, and a temporary folder that must end empty.
func enter(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Setenv("HADOOP_CONF_DIR", "")
	t.Cleanup(func() {
		if left, _ := os.ReadDir(temp); len(left) > 0 {
			t.Errorf("temporary files are left: %v", left)
		}
	})
	for name, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func run(ctx context.Context, job *Job, args ...string) error {
	options, err := ParseOptions(args, true)
	if err != nil {
		return err
	}
	if job.Conf, err = options.Conf(); err != nil {
		return err
	}
	return job.Run(ctx)
}

func wantOutput(t *testing.T, parts ...string) {
	t.Helper()
	want, got := map[string]string{"_SUCCESS": ""}, map[string]string{}
	for i, part := range parts {
		want[fmt.Sprintf("part-%05d", i)] = part
	}
	entries, _ := os.ReadDir("out")
	for _, entry := range entries {
		data, _ := os.ReadFile(filepath.Join("out", entry.Name()))
		got[entry.Name()] = string(data)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%.1500s", diff)
	}
}

func wantNoOutput(t *testing.T) {
	t.Helper()
	if _, err := os.Stat("out"); err == nil {
		t.Error("the output folder is left")
	}
}

func TestEqualKeysComeInTheOrderOfTheMaps(t *testing.T) {
	files, want := map[string]string{}, ""
	for i := range 300 {
		line := fmt.Sprintf("key\t%03d\n", i)
		files[fmt.Sprintf("in/%03d", i)], want = line, want+line
	}
	enter(t, files)
	err := run(t.Context(), new(Job), "-Dmapreduce.job.encrypted-intermediate-data=true", "-inputformat", "KeyValueTextInputFormat",
		"-D", "mapreduce.job.output.key.class=org.apache.hadoop.io.Text", "-input", "in/0*", "in/{1,2}*", "-output", "out")
	if err != nil {
		t.Fatal(err)
	}
	wantOutput(t, want)
}

func TestTheCurrentFolderIsNoPattern(t *testing.T) {
	for _, dir := range []string{"d[1]", "d?", "d*", "d{1,2}", `d\1`, "d[", "d{"} {
		t.Run(dir, func(t *testing.T) {
			enter(t, map[string]string{dir + "/in": "right\n", "d1/in": "wrong\n", "up": "up\n"})
			t.Chdir(dir)
			if err := run(t.Context(), new(Job), "-input", "i?", "../up", "-output", "out", "-mapper", "cat"); err != nil {
				t.Fatal(err)
			}
			wantOutput(t, "right\t\nup\t\n")
		})
	}
}

func tarOf(headers ...tar.Header) string {
	var data bytes.Buffer
	zipped := gzip.NewWriter(&data)
	w := tar.NewWriter(zipped)
	for _, h := range headers {
		_ = w.WriteHeader(&h)
		_, _ = w.Write([]byte("tar\n")[:h.Size])
	}
	w.Close()
	zipped.Close()
	return data.String()
}

func zipOf(name string) string {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	entry, _ := w.Create(name)
	_, _ = entry.Write([]byte("zip\n"))
	w.Close()
	return data.String()
}

func TestShippedFiles(t *testing.T) {
	enter(t, map[string]string{
		"in": "x\n", "bin/my map.sh": "unused", "bin/map.sh": "#!/bin/sh\ncat - alias tree/sub/leaf t/link z.zip/d/f; echo $WHO\n",
		"data": "file\n", "tree/sub/leaf": "leaf\n", "z.zip": zipOf("d/f"),
		"t.tgz": tarOf(tar.Header{Name: "./d/f", Size: 4}, tar.Header{Name: "link", Typeflag: tar.TypeSymlink, Linkname: "d/f"}),
	})
	err := run(t.Context(), new(Job), "-files", "data#alias,tree", "-archives", "t.tgz#t,z.zip", "-file", "bin/map.sh", "bin/my map.sh",
		"-cmdenv", "WHO=me", "-mapper", "bin/map.sh", "-reducer", "NONE", "-input", "in", "-output", "out")
	if err != nil {
		t.Fatal(err)
	}
	wantOutput(t, "x\t\nfile\t\nleaf\t\ntar\t\nzip\t\nme\t\n")
	if info, _ := os.Stat("bin/map.sh"); info.Mode()&0o111 != 0 {
		t.Error("the user's own script was changed")
	}
}

func TestMistakesNameTheirCause(t *testing.T) {
	enter(t, map[string]string{
		"in": "a\nb\n", "taken/file": "kept", "other/in": "", "cut.tgz": tarOf(tar.Header{Name: "f", Size: 4})[:30], "up.zip": zipOf("../f"),
		"link.tgz": tarOf(tar.Header{Name: "l", Typeflag: tar.TypeSymlink, Linkname: "../../.."}, tar.Header{Name: "l/f", Size: 4}),
	})
	if err := os.Symlink("nowhere/at/all", "broken"); err != nil {
		t.Fatal(err)
	}
	const failed, usage, needsJVM = "failed", "usage", "JVM"
	for _, c := range []struct{ args, kind, cause string }{
		{"-output out", usage, "-input is required"},
		{"-input in", usage, "-output is required"},
		{"-input in -output", usage, "a value must follow -output"},
		{"-input in -output out -maper cat", usage, "unknown option -maper"},
		{"-input in -output out -reducer uniq -c", usage, "unknown option -c"},
		{"-input in -output out -mapper python map.py", usage, `"map.py"; a command of several words needs quotes`},
		{"-input in -output out -output out", usage, "twice"},
		{"-input in -output out -numReduceTasks many", usage, `not "many"`},
		{"-input in -output out -D name", usage, "NAME=VALUE"},
		{"-input in -output out -io json", usage, `"json"`},
		{"-input in -output out -inputformat NLineInputFormat", usage, "class not found: NLineInputFormat"},
		{"-input in -output out -reducer cat", usage, "add -mapper cat"},
		{"-input missing -output out", failed, "missing"},
		{"-input *.log -output out", failed, "*.log matches"},
		{"-input in -output taken", failed, "taken already exists"},
		{"-input in -output broken", failed, "broken"},
		{"-input in -output in/out", failed, "not a directory"},
		{"-input in -output out -conf absent.xml", failed, "absent.xml"},
		{"-input in -output out -files absent.py", failed, "absent.py"},
		{"-input in -output out -files in,other/in", failed, "both shipped"},
		{"-input in -output out -files in#../up", failed, "outside"},
		{"-input in -output out -archives up.zip", failed, "outside"},
		{"-input in -output out -archives link.tgz", failed, "link.tgz"},
		{"-input in -output out -archives cut.tgz", failed, "unexpected EOF"},
		{"-input in -output out -mapper no-such-program", failed, "no-such-program"},
		{"-input in -output out -mapper false", failed, "subprocess failed with code 1"},
		{"-input in -output out -mapper cat -reducer false -numReduceTasks 4", failed, "subprocess failed with code 1"},
		{"-input in -output out -D mapreduce.task.io.sort.mb=lots", failed, "mapreduce.task.io.sort.mb"},
		{"-input in -output out -outputformat com.example.Format", needsJVM, "com.example.Format"},
		{"-input in -output out -libjars own.jar", needsJVM, "-libjars"},
		{"-input s3a://bucket/in -output out", needsJVM, "s3a"},
	} {
		err, kind := run(t.Context(), new(Job), strings.Fields(c.args)...), failed
		if errors.As(err, new(*UsageError)) {
			kind = usage
		} else if len(handover.Reasons(err)) > 0 {
			kind = needsJVM
		}
		if err == nil || kind != c.kind || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s: got %s: %v\nwant %s: %s", c.args, kind, err, c.kind, c.cause)
		}
		wantNoOutput(t)
	}
	link, _ := os.Readlink("broken")
	if data, _ := os.ReadFile("taken/file"); string(data) != "kept" || link == "" {
		t.Error("an existing output was touched")
	}
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) { f(p); return len(p), nil }

func TestInterruptLeavesNothing(t *testing.T) {
	// The first reduce has committed by the time that the second is stopped.
	enter(t, map[string]string{"in": "a\nb\n", "r.sh": "cat; [ $mapreduce_task_partition = 0 ] || { sleep 600 & echo $! >&2; wait; }"})
	ctx, interrupt := context.WithCancel(t.Context())
	var child int
	job := &Job{Stderr: writerFunc(func(p []byte) { child, _ = strconv.Atoi(strings.TrimSpace(string(p))); interrupt() })}
	err := run(ctx, job, "-Dmapreduce.local.reduce.tasks.maximum=1", "-input", "in", "-output", "out", "-mapper", "cat", "-reducer", "sh r.sh", "-numReduceTasks", "2")
	if !errors.Is(err, context.Canceled) || child == 0 {
		t.Fatalf("got %v, and the child %d", err, child)
	}
	wantNoOutput(t)
	for start := time.Now(); syscall.Kill(child, 0) == nil; time.Sleep(10 * time.Millisecond) {
		if stat, _ := os.ReadFile(fmt.Sprint("/proc/", child, "/stat")); bytes.Contains(stat, []byte(") Z ")) {
			break
		}
		if time.Since(start) > time.Minute {
			t.Fatal("the command's child still runs")
		}
	}
}

func TestEachLocalFileOperationFails(t *testing.T) {
	var big, want strings.Builder
	want.WriteString("a\tsmall\n")
	for i := range 1500 {
		fmt.Fprintf(&big, "k%04d\t%01000d\n", 1499-i, 0)
		fmt.Fprintf(&want, "k%04d\t%01000d\n", i, 0)
	}
	enter(t, map[string]string{"in/big": big.String(), "in/small": "a\tsmall\n"})
	disktest.Sweep(t, func(fs disk.FS) {
		err := run(t.Context(), &Job{Disk: fs}, "-Dmapreduce.task.io.sort.mb=1", "-Dmapreduce.job.output.key.class=org.apache.hadoop.io.Text",
			"-inputformat", "KeyValueTextInputFormat", "-input", "in", "-output", "out")
		if err == nil {
			wantOutput(t, want.String())
			os.RemoveAll("out")
		} else if wantNoOutput(t); !errors.Is(err, disktest.ErrInjected) {
			t.Errorf("the error does not name its cause: %v", err)
		}
	})
}

func FuzzParseOptions(f *testing.F) {
	f.Add("-Da=b -input x y -lazyOutput -output o -mapper -Dz")
	f.Fuzz(func(t *testing.T, line string) {
		if o, err := ParseOptions(strings.Fields(line), true); err == nil && (len(o.Inputs) == 0 || o.Output == "") {
			t.Errorf("accepted %+v", o)
		}
	})
}
