package main

import (
	"context"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gochild/internal/testenv"
)

// binary is a build of this command.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "gochild")
	if err == nil {
		binary, err = testenv.Build(context.Background(), "cmd/gochild", dir)
	}
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	os.Unsetenv("HADOOP_CONF_DIR")
	m.Run()
}

type outcome struct {
	status         int
	stdout, stderr string
}

func execute(t *testing.T, program string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// succeed runs gochild, and returns what it printed.
func succeed(t *testing.T, args ...string) string {
	t.Helper()
	got := execute(t, binary, args...)
	if got.status != 0 {
		t.Fatalf("gochild %q: %+v", args, got)
	}
	return got.stdout
}

// wantFailure requires an exit status, no output, and one line that holds all the words.
func (o outcome) wantFailure(t *testing.T, status int, words ...string) {
	t.Helper()
	line, rest, _ := strings.Cut(o.stderr, "\n")
	ok := o.status == status && o.stdout == "" && (rest == "" || status == 2)
	for _, word := range words {
		ok = ok && strings.Contains(line, word)
	}
	if !ok {
		t.Errorf("got %+v, want status %d and one line with %q", o, status, words)
	}
}

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
