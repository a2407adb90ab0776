package streaming

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"gochild/internal/stage"
)

// exitError has Java's words, which tools such as mrjob search for.
type exitError struct{ *process }

func (e exitError) Error() string {
	return "PipeMapRed.waitOutputThreads(): subprocess failed with code " + e.describeExit()
}

func (p *process) describeExit() string {
	if !p.status.Signaled() {
		return strconv.Itoa(p.exitCode())
	}
	return fmt.Sprintf("%d (%s: %v)", p.exitCode(), unix.SignalName(p.status.Signal()), p.status.Signal())
}

// failure adds to err what a user needs to find the fault. It adds nothing from the records.
func (e *execution) failure(l *launch, sent int64, err error) error {
	var cause string
	if errors.As(err, new(exitError)) {
		cause = cmp.Or(l.scriptFault(e.exitCode() == 127), l.shellFault())
	}
	details := e.describe(e.task, cause) + fmt.Sprintf("\n  records: %d sent, %d received", sent, e.received)
	if tail := e.reporter.tail; len(tail) > 0 {
		if _, whole, _ := bytes.Cut(tail, []byte("\n")); len(tail) == stderrTailSize && len(whole) > 0 {
			tail = whole
		}
		details += "\n  end of stderr:\n    " + strings.ReplaceAll(strings.TrimSuffix(decoded(tail), "\n"), "\n", "\n    ")
	}
	return fmt.Errorf("%w%s", err, details)
}

// startFailure is the failure of a command that never ran. The launch may be nil.
func (c *command) startFailure(t *stage.Task, l *launch, err error) error {
	var cause string
	if l != nil {
		cause = l.startFault(err)
	}
	return fmt.Errorf("cannot run program %q: %w%s", c.args[0], err, c.describe(t, cause))
}

func (c *command) describe(t *stage.Task, cause string) string {
	var details string
	if cause != "" {
		details = "\n  cause: " + cause
	}
	details += fmt.Sprintf("\n  %s: %s", c.role, c.line)
	if file, ok := t.Conf.Lookup("mapreduce.map.input.file"); ok {
		details += fmt.Sprintf("\n  split: %s:%s+%s", file, t.Conf.Get("mapreduce.map.input.start", ""), t.Conf.Get("mapreduce.map.input.length", ""))
	}
	return details
}

func (l *launch) startFault(err error) string {
	switch {
	case errors.Is(err, syscall.E2BIG):
		name, value, _ := strings.Cut(slices.MaxFunc(l.env, func(a, b string) int { return cmp.Compare(len(a), len(b)) }), "=")
		return fmt.Sprintf("the environment is too large, and its largest variable is %s, with %d bytes; set %s=20000", name, len(value), truncateLimit)
	case errors.Is(err, fs.ErrPermission):
		return l.args[0] + " or its interpreter is not executable"
	case !errors.Is(err, fs.ErrNotExist):
		return ""
	case !filepath.IsAbs(l.args[0]):
		return l.args[0] + " is neither in the work directory nor on PATH; ship a script with -files"
	case !exists(l.args[0]):
		return l.args[0] + " does not exist on this machine"
	}
	return cmp.Or(l.scriptFault(true), "the loader that "+l.args[0]+" was linked for does not exist on this machine")
}

// scriptFault looks for the usual mistakes in the program's #! line, given whether something was
// not found.
func (l *launch) scriptFault(notFound bool) string {
	script := filepath.Base(l.args[0])
	line := firstLine(within(l.dir, l.args[0]))
	if strings.HasPrefix(line, "\uFEFF#!") {
		return script + " has a byte order mark before #!; save it without one"
	}
	line, isScript := strings.CutPrefix(line, "#!")
	words := strings.Fields(line)
	switch {
	case !isScript && slices.Contains([]string{".py", ".rb", ".pl"}, filepath.Ext(script)):
		return script + " has no #! line, so /bin/sh ran it; add one, or name its interpreter in the command"
	case !isScript || len(words) == 0 || !notFound:
		return ""
	case strings.HasSuffix(line, "\r"):
		return script + " has CRLF after its #! line; save it with Unix line ends"
	case !exists(within(l.dir, words[0])):
		return fmt.Sprintf("the interpreter %s, which %s names after #!, does not exist", words[0], script)
	case filepath.Base(words[0]) == "env" && len(words) == 2 && !filepath.IsAbs(findProgram(l.dir, l.path(), words[1])):
		return fmt.Sprintf("the interpreter %s, which %s names after #!, is not on PATH", words[1], script)
	}
	return ""
}

// shellFault looks for a command line that was written for a shell.
func (l *launch) shellFault() string {
	for _, arg := range l.args[1:] {
		if arg == "|" || arg == "&&" {
			return "no shell runs the command, so " + arg + " is only an argument; write sh -c '...'"
		}
	}
	return ""
}

// path is the command's own PATH.
func (l *launch) path() string {
	for _, variable := range l.env {
		if path, ok := strings.CutPrefix(variable, "PATH="); ok {
			return path
		}
	}
	return ""
}

// firstLine is as much of a file's first line as the kernel reads, or empty if there is none.
func firstLine(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 256))
	line, _, _ := strings.Cut(string(head), "\n")
	return line
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
