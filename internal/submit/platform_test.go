package submit

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// enterModule makes the current folder a module with an empty program.
func enterModule(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	write(t, "go.mod", "module example.com/job\n")
	write(t, "main.go", "package main\n\nfunc main() {}\n")
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		t.Fatal(err)
	}
}

func shell(t *testing.T, command string) {
	t.Helper()
	if out, err := exec.CommandContext(t.Context(), "sh", "-c", command).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
}

func TestAnotherPlatformIsRefusedWithTheCommandThatFixesIt(t *testing.T) {
	enterModule(t)
	for platform, build := range map[string]string{
		"darwin/arm64": "GOOS=darwin GOARCH=arm64 go build -o job .",
		"linux/arm64":  "GOOS=linux GOARCH=arm64 go build -o job main.go",
	} {
		shell(t, "rm -f job-*; CGO_ENABLED=0 "+build)
		err := checkPlatform("job", "amd64", false, io.Discard)
		if err == nil || !strings.Contains(err.Error(), "is built for "+platform) || !strings.HasSuffix(err.Error(), "-binary job-linux-amd64") {
			t.Fatalf("%s: got %v", platform, err)
		}
		shell(t, strings.Split(err.Error(), "\n")[1])
		var warnings strings.Builder
		if err := checkPlatform("job-linux-amd64", "amd64", false, &warnings); err != nil || warnings.Len() > 0 {
			t.Errorf("after the remedy for %s: %v %s", platform, err, &warnings)
		}
	}
}

func TestADynamicBinaryGetsAWarning(t *testing.T) {
	enterModule(t)
	shell(t, "CGO_ENABLED=0 GOOS=linux GOARCH=amd64 go build -buildmode=pie -o job .")
	var warnings strings.Builder
	if err := checkPlatform("job", "amd64", false, &warnings); err != nil || !strings.Contains(warnings.String(), "CGO_ENABLED=0") {
		t.Errorf("got %v and %q", err, &warnings)
	}
}

func TestAFileThatIsNoGoProgramIsRefused(t *testing.T) {
	enterModule(t)
	for _, name := range []string{"main.go", "missing"} {
		if err := checkPlatform(name, "amd64", false, io.Discard); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
