// Command benchmark times whole processes, gochild's beside Java's, and writes docs/performance.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"gochild/internal/testenv"
)

const (
	mebibyte    = 1 << 20
	defaultSize = 128
)

type options struct {
	groups                        []string
	rows                          string
	size                          float64
	runs, javaRuns, otherJavaRuns int
	quick, verbose, list          bool
	nativeTask, docs              string
}

func main() {
	if len(os.Args) > 1 && os.Args[1] == stopwatchArgument {
		os.Exit(stopwatch(os.Args[2:]))
	}
	var o options
	pflag.StringSliceVar(&o.groups, "group", nil, "run only these groups")
	pflag.StringVar(&o.rows, "rows", "", "run only the rows whose names match this regular expression")
	pflag.BoolVar(&o.list, "list", false, "list the groups and their rows")
	pflag.Float64Var(&o.size, "size", defaultSize, "MiB in a split; at any other size, results are stored only with --docs")
	pflag.IntVar(&o.runs, "runs", 5, "runs of gochild")
	pflag.IntVar(&o.javaRuns, "java-runs", 5, "runs of Java in the headline group")
	pflag.IntVar(&o.otherJavaRuns, "other-java-runs", 5, "runs of Java in the other groups, and of both sides on the cluster")
	pflag.BoolVar(&o.quick, "quick", false, "time only gochild, beside Java's stored figure; check and store nothing")
	pflag.BoolVarP(&o.verbose, "verbose", "v", false, "print each command, and keep the files that it needs")
	pflag.StringVar(&o.nativeTask, "nativetask", "", "a folder with libnativetask.so and libhadoop.so, to add NativeTask's column")
	pflag.StringVar(&o.docs, "docs", filepath.Join(testenv.Root(), "docs"), "the folder of performance.md")
	pflag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) (err error) {
	chosen, err := o.choose()
	if err != nil {
		return err
	}
	if o.list {
		for _, g := range chosen {
			for _, r := range g.rows {
				fmt.Printf("%-12s %s\n", g.name, r.name)
			}
		}
		return nil
	}
	b, err := newBench(ctx, o)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.close()) }()
	var failed []string
	for _, g := range chosen {
		for _, r := range g.rows {
			if err := b.runRow(g, r); ctx.Err() != nil {
				return ctx.Err()
			} else if err != nil {
				fmt.Printf("%-52s FAILED: %v\n", r.name, err)
				failed = append(failed, r.name)
			}
		}
	}
	if failed != nil {
		return fmt.Errorf("failed: %s", strings.Join(failed, "; "))
	}
	return nil
}

func (o options) choose() ([]group, error) {
	if min(o.runs, o.javaRuns, o.otherJavaRuns) < 1 || o.size <= 0 || pflag.NArg() > 0 {
		return nil, errors.New("counts and sizes must be above 0, and there are no arguments; see --help")
	}
	pattern, err := regexp.Compile(o.rows)
	if err != nil {
		return nil, err
	}
	var chosen []group
	for _, g := range groups() {
		g.rows = slices.DeleteFunc(g.rows, func(r row) bool { return !pattern.MatchString(r.name) })
		if len(g.rows) > 0 && (o.groups == nil || slices.Contains(o.groups, g.name)) {
			chosen = append(chosen, g)
		}
	}
	if chosen == nil {
		return nil, errors.New("no row matches; see --list")
	}
	return chosen, nil
}

func (o options) stores() bool {
	return !o.quick && (o.size == defaultSize || pflag.CommandLine.Changed("docs"))
}
