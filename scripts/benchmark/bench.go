package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"gochild/internal/oracle"
	"gochild/internal/testenv"
)

//go:embed java
var javaSources embed.FS

// idleTime is how long the machine rests before a cold run.
const idleTime = 4 * time.Second

// The sides that every row has.
const (
	ourSide  = "gochild"
	javaSide = "Java"
)

// bench holds what the rows share.
type bench struct {
	options
	ctx context.Context
	// cache keeps inputs between runs. work is this run's own folder, on the same disk.
	cache, work string
	gochild     string
	classPath   string
	java        *oracle.Java
	cluster     *cluster
}

// contest is a row that is ready to be timed.
type contest struct {
	// sides start with gochild and Java.
	sides      []side
	inputBytes int64
	// check compares what the last runs of gochild and of Java left.
	check func(ours, java trial) error
	// onCluster says that the commands are only clients, and that the work is done in tasks.
	onCluster bool
}

// side is one way to do a row's work. Its command writes to out, which does not exist yet.
type side struct {
	name    string
	command func(out string) *exec.Cmd
}

func newBench(ctx context.Context, o options) (*bench, error) {
	b := &bench{options: o, ctx: ctx}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	b.cache = filepath.Join(cache, "gochild", "bench")
	if err := os.MkdirAll(b.cache, 0o755); err != nil {
		return nil, err
	}
	if b.classPath, err = testenv.ClassPath(ctx); err != nil {
		return nil, err
	}
	if b.java, err = oracle.Compile(ctx, b.classPath, javaSources); err != nil {
		return nil, err
	}
	if b.work, err = os.MkdirTemp(b.cache, "run"); err != nil {
		return nil, err
	}
	if b.gochild, err = testenv.Build(ctx, "cmd/gochild", b.work); err != nil {
		return nil, errors.Join(err, b.close())
	}
	return b, nil
}

func (b *bench) close() error {
	err := b.cluster.stop()
	if b.verbose {
		return err
	}
	return errors.Join(err, os.RemoveAll(b.work))
}

func (b *bench) command(name string, args ...string) *exec.Cmd {
	return exec.CommandContext(b.ctx, name, args...)
}

func (b *bench) runRow(g group, r row) error {
	c, err := r.work.prepare(b)
	if err != nil {
		return err
	}
	outputs := filepath.Join(b.work, "outputs")
	if err := os.Mkdir(outputs, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(outputs)
	if b.quick {
		c.sides = c.sides[:1]
	}
	res := result{Row: r.name, InputBytes: c.inputBytes, Machine: machine()}
	var last []trial
	for i, s := range c.sides {
		f, t, err := b.measure(s, filepath.Join(outputs, fmt.Sprint(i)), b.runsOf(g, c, i), c.onCluster)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		res.Sides, last = append(res.Sides, f), append(last, t)
	}
	if !b.quick {
		if err := c.check(last[0], last[1]); err != nil {
			return fmt.Errorf("the outputs disagree: %w", err)
		}
		if g.name == headline {
			if err := b.measureLimited(c.sides[0], filepath.Join(outputs, "0"), &res); err != nil {
				return err
			}
		}
	}
	return b.report(g, res)
}

func (b *bench) runsOf(g group, c contest, side int) int {
	switch {
	case c.onCluster:
		return b.otherJavaRuns
	case side != 1 && c.sides[side].name != nativeSide:
		return b.runs
	case g.name == headline:
		return b.javaRuns
	}
	return b.otherJavaRuns
}

// measureLimited adds gochild's time on one core, and on a machine that has been idle.
func (b *bench) measureLimited(s side, out string, res *result) error {
	if runtime.GOOS == "linux" {
		pinned := side{s.name, func(out string) *exec.Cmd {
			return b.command("taskset", append([]string{"-c", firstCore()}, s.command(out).Args...)...)
		}}
		f, _, err := b.measure(pinned, out, b.runs, false)
		if err != nil {
			return err
		}
		res.OneCore = f.Wall
	}
	if err := os.RemoveAll(out); err != nil {
		return err
	}
	time.Sleep(idleTime)
	f, _, err := b.measure(s, out, 1, false)
	res.Cold = f.Wall
	return err
}

func agreement(c oracle.Comparison, err error) error {
	if err == nil && c.Verdict == oracle.Different {
		return errors.New(c.Where)
	}
	return err
}
