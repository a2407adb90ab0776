package streaming

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// sleepers starts a background process and a stubborn foreground one, and lists their ids.
const sleepers = `trap '' TERM; sleep 1000 & echo $! $$ >new; mv new pids; sleep 1000`

func awaitPids(t *testing.T, dir string) (pids []string) {
	t.Helper()
	eventually(t, "the command's start", func() bool {
		listed, _ := os.ReadFile(filepath.Join(dir, "pids"))
		pids = strings.Fields(string(listed))
		return len(pids) > 0
	})
	return pids
}

// statFields are those of /proc/PID/stat, from the state on.
func statFields(pid string) []string {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	_, fields, _ := strings.Cut(string(stat), ") ")
	return strings.Fields(fields)
}

func awaitDeath(t *testing.T, pids []string) {
	t.Helper()
	for _, pid := range pids {
		eventually(t, "the end of process "+pid, func() bool {
			fields := statFields(pid)
			return len(fields) == 0 || fields[0] == "Z"
		})
	}
}

func TestBackgroundProcessesNeitherHangTheTaskNorOutliveIt(t *testing.T) {
	for _, background := range []string{
		"sleep 1000", "sleep 1000 >/dev/null 2>&1", "while sleep 0.01; do echo reporter:status:alive >&2; done",
		"yes reporter:status:alive >&2",
	} {
		t.Run(background, func(t *testing.T) {
			t.Parallel()
			r := scriptTrial(t, background+" & echo $! >pids; cat", "stream.joindelay.milli=1")
			c, err := newCommand(r.Conf, "mapper", mapCommand, "map")
			same(t, err, nil)
			c.patience = 50 * time.Millisecond
			in, out := kibibytes(2000), pairs{}
			same(t, c.runMapper(r.Task, textTypes, &in, &out), nil)
			same(t, len(out), 2000)
			awaitDeath(t, awaitPids(t, r.WorkDir))
		})
	}
}

func TestLateOutputOfABackgroundProcessIsNeverDropped(t *testing.T) {
	for _, c := range []struct {
		script, timeout string
		records         int
		failure         string
	}{
		{script: "(sleep 0.5; yes reporter:status:busy | head -n 100000 >&2; echo late) & cat", records: 3},
		{script: "sleep 1000 >/dev/null & cat", records: 2},
		{script: "sleep 1000 & cat", timeout: "200", failure: "a background process still holds its stdout, and wrote nothing for 200ms"},
		{script: "sleep 1000 & exit 3", failure: "subprocess failed with code 3"},
	} {
		t.Run(c.script, func(t *testing.T) {
			t.Parallel()
			r := scriptTrial(t, c.script, timeoutProperty+"="+cmp.Or(c.timeout, "0"))
			command, err := newCommand(r.Conf, "mapper", mapCommand, "map")
			same(t, err, nil)
			command.patience = 50 * time.Millisecond
			in, out := kibibytes(2), pairs{}
			if err = command.runMapper(r.Task, textTypes, &in, &out); c.failure != "" {
				mustContain(t, err, c.failure)
			} else if err != nil || len(out) != c.records {
				t.Errorf("got %d records and %v, want %d", len(out), err, c.records)
			}
		})
	}
}

func TestSilentCommandIsNotWorkAndEndsWithTheTask(t *testing.T) {
	for _, commandLine := range []string{"sh script", "timeout 1000 sh script"} {
		r := newTrial(t, commandLine)
		r.ship("script", sleepers)
		done := make(chan error)
		go func() { done <- r.mapTo(new(pairs), new(pairs)) }()
		pids := awaitPids(t, r.WorkDir)
		const session = 3
		same(t, statFields(pids[0])[session], statFields("self")[session])
		time.Sleep(2 * pollPeriod)
		same(t, r.TakeWorked(), false)
		r.cancel(context.DeadlineExceeded)
		same(t, errors.Is(<-done, context.DeadlineExceeded), true)
		awaitDeath(t, pids)
	}
}

func TestEachPipeIsWork(t *testing.T) {
	for script, in := range map[string]pairs{"true": kibibytes(1), "echo": nil, "echo >&2": nil} {
		r := scriptTrial(t, script)
		r.mustMap(in)
		same(t, r.TakeWorked(), true)
	}
}

func TestReadingWhatIsLeftInThePipeIsWork(t *testing.T) {
	r := scriptTrial(t, "while read line; do sleep 0.05; done")
	in, done := make(pairs, 50_000), make(chan error)
	go func() { done <- r.mapTo(&in, new(pairs)) }()
	for range 3 { // the input is one write
		eventually(t, "a sign of life", r.TakeWorked)
	}
	r.cancel(nil)
	same(t, errors.Is(<-done, context.Canceled), true)
}

func TestCommandsDieWithAKilledParent(t *testing.T) {
	if dir := os.Getenv("VICTIM_DIR"); dir != "" {
		r := newTrial(t, os.Getenv("VICTIM_COMMAND"))
		r.WorkDir = dir
		r.ship("script", sleepers)
		r.mustMap(nil)
		return
	}
	for _, commandLine := range []string{"sh script", "timeout 1000 sh script"} {
		dir := t.TempDir()
		parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		parent.Env = append(os.Environ(), "VICTIM_DIR="+dir, "VICTIM_COMMAND="+commandLine, "TMPDIR="+dir, "GOTMPDIR="+dir)
		parent.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		same(t, parent.Start(), nil)
		pids := awaitPids(t, dir)
		same(t, syscall.Kill(-parent.Process.Pid, syscall.SIGKILL), nil) // as YARN kills a container
		mustContain(t, parent.Wait(), "killed")
		awaitDeath(t, pids)
	}
}

func TestNoFileStaysOpen(t *testing.T) {
	openFiles := func() int {
		newTrial(t, "cat").mustMap(nil)
		_, err := newTrial(t, "no-such-program").tryMap(nil)
		mustContain(t, err, "cannot run program")
		files, _ := os.ReadDir("/proc/self/fd")
		return len(files)
	}
	first := openFiles()
	same(t, openFiles(), first)
}
