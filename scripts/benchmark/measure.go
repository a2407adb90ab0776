package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// figures are the medians of one side's runs, but PeakMiB is the highest. Times are in seconds.
type figures struct {
	Name    string  `json:"name"`
	Runs    int     `json:"runs"`
	Wall    float64 `json:"wall"`
	CPU     float64 `json:"cpu"`
	PeakMiB float64 `json:"peakMiB"`
	// InTasks sums the time of a cluster job's tasks, and PerMap is that of its average map.
	InTasks float64 `json:"inTasks,omitempty"`
	PerMap  float64 `json:"perMap,omitempty"`
}

// trial is one run of a command.
type trial struct {
	figures
	out            string
	stdout, stderr []byte
}

// measure runs a side several times back to back, and also returns the last run.
func (b *bench) measure(s side, out string, runs int, onCluster bool) (figures, trial, error) {
	var trials []trial
	for range runs {
		if err := os.RemoveAll(out); err != nil {
			return figures{}, trial{}, err
		}
		cmd := s.command(out)
		if b.verbose && len(trials) == 0 {
			fmt.Printf("%.2000s\n", strings.Trim(fmt.Sprintf("%q", cmd.Args), "[]"))
		}
		t, err := b.time(cmd)
		if err == nil && onCluster {
			err = t.readTaskTimes()
		}
		if err != nil {
			return figures{}, trial{}, err
		}
		t.out = out
		trials = append(trials, t)
	}
	sorted := func(of func(trial) float64) []float64 {
		var values []float64
		for _, t := range trials {
			values = append(values, of(t))
		}
		slices.Sort(values)
		return values
	}
	median := func(of func(trial) float64) float64 {
		values := sorted(of)
		return (values[(runs-1)/2] + values[runs/2]) / 2
	}
	return figures{
		Name: s.name, Runs: runs,
		Wall:    median(func(t trial) float64 { return t.Wall }),
		CPU:     median(func(t trial) float64 { return t.CPU }),
		InTasks: median(func(t trial) float64 { return t.InTasks }),
		PerMap:  median(func(t trial) float64 { return t.PerMap }),
		PeakMiB: sorted(func(t trial) float64 { return t.PeakMiB })[runs-1],
	}, trials[runs-1], nil
}

// stopwatchArgument makes this program time one command. A process inherits the peak memory of
// the one that starts it, so that one must be fresh.
const stopwatchArgument = "stopwatch"

func (b *bench) time(cmd *exec.Cmd) (trial, error) {
	self, err := os.Executable()
	if err != nil {
		return trial{}, err
	}
	var stdout, stderr bytes.Buffer
	watch := b.command(self, append([]string{stopwatchArgument}, cmd.Args...)...)
	watch.Dir, watch.Env, watch.Stdout, watch.Stderr = b.work, cmd.Env, &stdout, &stderr
	watch.Cancel = func() error { return watch.Process.Signal(syscall.SIGTERM) }
	if err := watch.Run(); err != nil {
		return trial{}, fmt.Errorf("%w: %s", err, bytes.TrimSpace(stderr.Bytes()[max(0, stderr.Len()-2000):]))
	}
	last := bytes.LastIndexByte(stdout.Bytes(), '{')
	t := trial{stdout: stdout.Bytes()[:last], stderr: stderr.Bytes()}
	return t, json.Unmarshal(stdout.Bytes()[last:], &t.figures)
}

// stopwatch runs a command, and adds its figures to its output.
func stopwatch(args []string) int {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM)
	start := time.Now()
	err := cmd.Start()
	if err == nil {
		go func() { _ = cmd.Process.Signal(<-stop) }()
		err = cmd.Wait()
	}
	wall := time.Since(start)
	if err == nil {
		peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
		if runtime.GOOS == "darwin" {
			peak /= 1024
		}
		cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		err = json.NewEncoder(os.Stdout).Encode(figures{Wall: wall.Seconds(), CPU: cpu.Seconds(), PeakMiB: peak})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

// fromFile returns the first group of pattern in one of Linux's files, or nothing.
func fromFile(name, pattern string) string {
	text, _ := os.ReadFile(name)
	if match := regexp.MustCompile(pattern).FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return ""
}

func firstCore() string { return fromFile("/proc/self/status", `Cpus_allowed_list:\s*(\d+)`) }

func machine() string {
	model := fromFile("/proc/cpuinfo", `model name\s*: (.*)`)
	java, _ := exec.Command("java", "-version").CombinedOutput()
	version, _, _ := strings.Cut(string(java), "\n")
	return fmt.Sprintf("%d cores, %s, %s/%s, %s, %s", runtime.NumCPU(), model, runtime.GOOS, runtime.GOARCH,
		runtime.Version(), strings.ReplaceAll(version, `"`, ""))
}
