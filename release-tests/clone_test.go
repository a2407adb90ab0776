package release

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gochild/internal/testenv"
	"gochild/internal/testenv/manual"
)

// shell runs commands in dir, with the arguments as $1 and so on, and returns their output.
func shell(t *testing.T, dir, commands string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "bash", append([]string{"-euo", "pipefail", "-c", commands, "bash"}, args...)...)
	// With -trimpath, as a release has it, every copy of the source shares one build.
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "CGO_ENABLED=0", "GOFLAGS=-trimpath", "GOWORK=off", "HADOOP_CONF_DIR=")
	out, err := testenv.Output(cmd)
	if err != nil {
		t.Fatalf("%s\n%v", commands, err)
	}
	return string(out)
}

// clone commits the checkout as it stands to a new repository, and returns a clone of its URL.
func clone(t *testing.T) string {
	t.Helper()
	if testing.Short() {
		t.Skip("builds from nothing")
	}
	// go test reuses a result until a folder changes that the test's own process has read.
	if err := filepath.WalkDir(testenv.Root(), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	shell(t, dir, `unset "${!GIT_@}"
		git init -q --bare origin.git
		git --git-dir=origin.git --work-tree="$1" add -A
		git --git-dir=origin.git --work-tree="$1" -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm test
		git clone -q "file://$PWD/origin.git" "my clone"`, testenv.Root())
	return filepath.Join(dir, "my clone")
}

func readPage(t *testing.T, path ...string) *manual.Page {
	t.Helper()
	page, err := manual.Read(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return page
}

const sampleCounts = "map\t2\nmaps\t1\nmerges\t1\nreads\t1\nrecords\t1\nreduce\t1\nsorts\t1\nsplit\t1\nthe\t6\n"

// checkMainJob has a binary count the sample's words, in a folder of its own.
func checkMainJob(t *testing.T, binary, source string) {
	t.Helper()
	got := shell(t, t.TempDir(), `cp "$1" "$2/examples/data/lines.txt" .
		./gochild run -input lines.txt -output counts -mapper "tr ' ' '\n'" -reducer 'uniq -c'
		awk '{ print $2 "\t" $1 }' counts/part-00000`, binary, source)
	if got != sampleCounts {
		t.Errorf("gochild run wrote %q", got)
	}
}

// checkGoJob follows the manual's word count, in a module of its own.
func checkGoJob(t *testing.T, source string) {
	t.Helper()
	page, dir := readPage(t, source, "docs", "go-jobs.md"), t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte(strings.Join(page.Code("Word count", "go"), "")), 0o644); err != nil {
		t.Fatal(err)
	}
	if got := shell(t, dir, "GOCHILD=$1\n"+strings.Join(page.Code("Word count", "sh"), ""), source); got != sampleCounts {
		t.Errorf("the Go job wrote %q", got)
	}
}

// The README's commands for a cluster are run by compat-tests/cluster.
func TestAFreshCloneFollowsTheReadme(t *testing.T) {
	dir := clone(t)
	var printed string
	for _, block := range readPage(t, dir, "README.md").Code("gochild", "sh") {
		if block != "scripts/test\n" { // which is running
			printed += shell(t, dir, block)
		}
	}
	for _, want := range []string{"6 the\t\n", "\tthe\t6\n"} {
		if !strings.Contains(printed, want) {
			t.Errorf("%q is not in:\n%s", want, printed)
		}
	}
	if left := shell(t, dir, "git status --porcelain"); left != "" {
		t.Errorf("git does not ignore:\n%s", left)
	}
	binary := filepath.Join(dir, "bin", "gochild")
	if version, commit := shell(t, dir, `"$1" --version`, binary), shell(t, dir, "git rev-parse HEAD"); !strings.HasSuffix(version, "commit "+commit) {
		t.Errorf("the version is %q", version)
	}
	checkMainJob(t, binary, dir)
	checkGoJob(t, dir)
}
