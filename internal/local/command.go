package local

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"gochild/internal/counters"
	"gochild/internal/plan"
	"gochild/jobconf"
)

// StopSignals are those after which a command cleans up and ends.
func StopSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) { // under nohup, which listening would undo
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

// RunCommand runs a job for a person: with a progress bar if stderr is a terminal, and with the
// counters at the end.
func RunCommand(ctx context.Context, conf *jobconf.Conf, custom *plan.Custom, verbose bool, stderr io.Writer) error {
	ctx, stop := signal.NotifyContext(ctx, StopSignals()...)
	defer stop()
	// A closed stderr must not end the process before it has cleaned up.
	brokenPipes := make(chan os.Signal, 1)
	signal.Notify(brokenPipes, syscall.SIGPIPE)
	defer signal.Stop(brokenPipes)

	screen := &console{out: stderr}
	level := slog.LevelWarn
	if verbose {
		level = slog.LevelInfo
	}
	job := &Job{Conf: conf, Custom: custom, Stderr: screen, Log: slog.New(slog.NewTextHandler(screen, &slog.HandlerOptions{Level: level}))}
	if file, ok := stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		job.Progress = screen.showProgress
	}
	err := job.Run(ctx)
	screen.clear()
	if err == nil {
		printCounters(stderr, job.Counters.Snapshot())
		fmt.Fprintln(stderr, "Output directory:", conf.Get(outputProperty, ""))
	}
	return err
}

// console keeps the bar out of the way of other text. Its failures do not concern the job.
type console struct {
	mu    sync.Mutex
	out   io.Writer
	bar   *progressbar.ProgressBar
	phase string
}

func (c *console) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clear()
	_, _ = c.out.Write(p)
	return len(p), nil
}

func (c *console) clear() {
	if c.bar != nil {
		_ = c.bar.Clear()
	}
}

func (c *console) showProgress(phase string, fraction float64) {
	const steps = 1000
	c.mu.Lock()
	defer c.mu.Unlock()
	if phase != c.phase {
		c.clear()
		c.phase, c.bar = phase, progressbar.NewOptions(steps,
			progressbar.OptionSetWriter(c.out), progressbar.OptionSetDescription(phase), progressbar.OptionClearOnFinish())
	}
	_ = c.bar.Set(min(int(fraction*steps), steps-1))
}

func printCounters(w io.Writer, values []counters.Value) {
	var text strings.Builder
	for i, v := range values {
		if i == 0 || v.Group != values[i-1].Group {
			title := v.Group
			if strings.HasPrefix(title, "org.apache.hadoop.") {
				title = title[strings.LastIndexByte(title, '.')+1:]
			}
			fmt.Fprintln(&text, title)
		}
		fmt.Fprintf(&text, "\t%s=%d\n", v.Counter, v.Value)
	}
	fmt.Fprint(w, text.String())
}
