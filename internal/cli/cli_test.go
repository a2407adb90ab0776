package cli

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gochild/internal/counters"
	"gochild/jobconf"
)

// invoke runs a command line, whose words hold no spaces, in the current folder.
func invoke(ctx context.Context, line string) (status int, stdout, stderr string) {
	var out, errOut strings.Builder
	root := rootCommand()
	root.SetOut(&out)
	root.SetErr(&errOut)
	return Execute(ctx, root, strings.Fields(line)), out.String(), errOut.String()
}

// enterFolderWith makes a temporary folder of these files the current one.
func enterFolderWith(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("HADOOP_CONF_DIR", "")
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

const (
	identityJob = "<configuration/>"
	javaJob     = `<configuration><property name="mapred.mapper.class" value="my.Mapper"/></configuration>`
)

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, command := range rootCommand().Commands() {
		if status, help, _ := invoke(t.Context(), command.Name()+" --help"); status != exitDone || !strings.Contains(help, "gochild "+command.Name()+" ") || command.Example == "" {
			t.Errorf("%s --help: status %d: %s", command.Name(), status, help)
		}
	}
	for line, want := range map[string]string{
		"--version": "commit", "completion bash": "complete", "completion --help": "source <(gochild completion bash)",
		"__complete du": "dump", "__complete dump --in": "--index", "__complete run -input a -numR": "-numReduceTasks\n",
	} {
		if status, stdout, _ := invoke(t.Context(), line); status != exitDone || !strings.Contains(stdout, want) {
			t.Errorf("%s: status %d: %.100s", line, status, stdout)
		}
	}
}

func TestMapCountsItsSplit(t *testing.T) {
	enterFolderWith(t, map[string]string{"job.xml": identityJob, "in": "a\nb\nc\n"})
	for split, want := range map[string]int64{"in": 3, "in:1+2": 1} {
		status, stdout, stderr := invoke(t.Context(), "map --conf job.xml --out new/out --json --spill-key-file unused --split "+split)
		var got map[string]map[string]int64
		if err := json.Unmarshal([]byte(stdout), &got); err != nil || status != exitDone || got[counters.TaskGroup]["MAP_INPUT_RECORDS"] != want {
			t.Errorf("%s: status %d: %s%s", split, status, stdout, stderr)
		}
		if left, _ := filepath.Glob("new/out/*"); len(left) != 2 {
			t.Errorf("the folder holds %v", left)
		}
	}
}

func TestFailedMapLeavesNoOutput(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []struct {
		args, want string
		status     int
	}{
		{"--conf none.xml", "none.xml", exitFailed},
		{"--conf cut.xml", "cut.xml: XML syntax error on line 1", exitFailed},
		{"--conf java.xml", "mapred.mapper.class: my.Mapper", exitNeedsJVM},
		{"-D io.sort.mb=4096", "mapreduce.task.io.sort.mb: 4096 is out of range", exitFailed},
		{"-D mapreduce.job.encrypted-intermediate-data=true", "--spill-key-file", exitFailed},
		{"--split none", "none", exitFailed},
		{"--split out", "is a folder", exitFailed},
		{"--split in.lzo", "lzo", exitNeedsJVM},
		{"--json", "canceled", exitFailed},
	} {
		enterFolderWith(t, map[string]string{
			"job.xml": identityJob, "java.xml": javaJob, "cut.xml": "<configuration>", "in": "a\n", "in.lzo": "a\n", "out/file.out": "", "out/file.out.index": "",
		})
		ctx, line := t.Context(), "map --conf job.xml --out out "+c.args
		if !strings.HasPrefix(c.args, "--split") {
			line += " --split in"
		}
		if c.want == "canceled" {
			ctx = cancelled
		}
		status, stdout, stderr := invoke(ctx, line)
		if status != c.status || stdout != "" || !strings.Contains(stderr, c.want) || strings.Count(stderr, "\n") != 1 {
			t.Errorf("%s: status %d: %s", c.args, status, stderr)
		}
		if left, _ := filepath.Glob("out/*"); left != nil {
			t.Errorf("%s leaves %v", c.args, left)
		}
	}
}

func TestWrongUsage(t *testing.T) {
	enterFolderWith(t, map[string]string{"job.xml": identityJob, "in": "a\n"})
	const whole = "map --conf job.xml --out out --split in"
	for _, line := range []string{
		"", "nonsense", "--nonsense", "map", "map --conf job.xml --split in", whole + " extra", whole + " -D novalue", whole + ":-1+5", whole + ":1+",
		whole + " --split in", "explain", "install", "install dir --node-path /a",
	} {
		if status, _, stderr := invoke(t.Context(), line); status != exitUsage || !strings.Contains(stderr, "--help") {
			t.Errorf("%q: status %d: %s", line, status, stderr)
		}
	}
}

func TestOneDashIsExplained(t *testing.T) {
	for line, want := range map[string]string{"map -conf job.xml": "--conf", "dump -index=true out": "--index", "dump -x": "unknown"} {
		if status, _, stderr := invoke(t.Context(), line); status != exitUsage || !strings.Contains(stderr, want) {
			t.Errorf("%q: status %d: %s", line, status, stderr)
		}
	}
}

func TestExplainSummarizesAFolder(t *testing.T) {
	enterFolderWith(t, map[string]string{
		"done/1/job_1_conf.xml": javaJob, "done/2/job_2_conf.xml": javaJob, "done/2/job_2.jhist": "{", "done/job.xml": identityJob, "cut.xml": "<a>",
	})
	status, stdout, stderr := invoke(t.Context(), "explain cut.xml done")
	if status != exitFailed || !strings.Contains(stderr, "cut.xml") {
		t.Errorf("status %d: %s", status, stderr)
	}
	for _, want := range []string{"maps: JVM\n    mapred.mapper.class: my.Mapper", "erasure coded", "native in 1 of 3 jobs, and reduces in 3 of 3", " 2  mapred.mapper.class"} {
		if !strings.Contains(stdout, want) {
			t.Errorf("%q is not in:\n%s", want, stdout)
		}
	}
	for _, arg := range []string{"done", "file:" + os.Getenv("PWD") + "/done"} {
		var report explanation
		status, stdout, stderr = invoke(t.Context(), "explain --json "+arg)
		if err := json.Unmarshal([]byte(stdout), &report); err != nil || status != exitDone || len(report.Jobs) != 3 || report.Summary.Reasons[0].Jobs != 2 {
			t.Errorf("status %d: %s%s", status, stdout, stderr)
		}
	}
}

func TestInstallKeepsEarlierCopies(t *testing.T) {
	enterFolderWith(t, map[string]string{"one": "\x7fELF1", "two": "\x7fELF2", "mac": "\xcf\xfa\xed\xfe"})
	install := func(binary string) (string, os.FileInfo) {
		status, stdout, stderr := invoke(t.Context(), "install apps -D mapreduce.job.cache.files=/own --binary "+binary)
		conf, err := jobconf.Read("stdout", strings.NewReader(stdout))
		if status != exitDone || err != nil {
			t.Fatalf("status %d, %v: %s", status, err, stderr)
		}
		files := conf.Strings("mapreduce.job.cache.files")
		path, linked := strings.CutSuffix(strings.TrimPrefix(files[len(files)-1], "file:"), "#gochild")
		info, err := os.Stat(path)
		if err != nil || !linked || files[0] != "/own" || info.Mode().Perm() != 0o755 {
			t.Fatalf("the cache list is %v: %v", files, err)
		}
		return path, info
	}
	first, before := install("one")
	second, _ := install("two")
	if again, after := install("one"); first == second || again != first || !os.SameFile(before, after) {
		t.Errorf("the copies are %s, %s and %s", first, second, again)
	}
	if status, stdout, stderr := invoke(t.Context(), "install apps --binary mac"); status != exitFailed || stdout != "" || !strings.Contains(stderr, "not a Linux program") {
		t.Errorf("status %d: %s", status, stderr)
	}
}
