//go:build compat && matrix

package cluster

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"
)

// hookScript runs the hook that bears its attempt's name, such as m_000000_0, and then its arguments.
const hookScript = `#!/bin/sh
hooks=$1; shift
name=${mapreduce_task_attempt_id#attempt_*_*_}
hold() {
	touch "$hooks/$name.held"
	until [ -e "$hooks/$name.go" ]; do echo reporter:status:held >&2; sleep 0.2; done
}
[ -e "$hooks/$name" ] && . "$hooks/$name"
exec "$@"
`

const (
	faultMaps = 8
	lastMap   = "m_000007_0"
	firstMap  = "m_000000_0"
	reduce    = "r_000000_0"
)

// faultyJob is a count of lines, all in Go, whose attempts a test can hold and harm.
type faultyJob struct {
	*testing.T
	c          *Cluster
	hooks, out string
	running    *Running
	id         string // such as 1700000000000_0001
}

func (j *faultyJob) hook(attempt, script string) {
	must(j, os.WriteFile(filepath.Join(j.hooks, attempt), []byte(script+"\n"), 0o644))
}

func (j *faultyJob) release(attempt string) { j.hook(attempt+".go", "") }

func (j *faultyJob) awaitHeld(attempt string) {
	await(j, attempt+" to be held", func() bool {
		_, err := os.Stat(filepath.Join(j.hooks, attempt+".held"))
		return err == nil
	})
}

func (j *faultyJob) start(in string, conf ...string) {
	j.hook("hook.sh", hookScript)
	command := "sh " + filepath.Join(j.hooks, "hook.sh") + " " + j.hooks
	j.running = j.c.Submit(j, j.c.Streaming("-input", in, "-output", "file://"+j.out, "-mapper", command+" cat", "-reducer", command+" uniq -c").
		With(Maps|Reduces, append([]string{"mapreduce.task.io.sort.mb=1", "mapreduce.task.progress-report.interval=300"}, conf...)...))
	j.id = strings.TrimPrefix(j.running.ID(j), "job_")
}

// processes returns the command line of each process in one of this job's containers, by its id.
func (j *faultyJob) processes() map[int]string {
	found := map[int]string{}
	paths, _ := filepath.Glob("/proc/[0-9]*")
	for _, path := range paths {
		if dir, _ := os.Readlink(path + "/cwd"); strings.HasPrefix(dir, j.c.Dir+"/") && strings.Contains(dir, "/application_"+j.id+"/") {
			pid, _ := strconv.Atoi(filepath.Base(path))
			line, _ := os.ReadFile(path + "/cmdline")
			found[pid] = string(line)
		}
	}
	return found
}

// pid waits for the program, not the shell around it, that has the given argument.
func (j *faultyJob) pid(argument string) (pid int) {
	await(j, "the process of "+argument, func() bool {
		for id, line := range j.processes() {
			if strings.Contains(line, "\x00"+argument+"\x00") || strings.HasSuffix(line, "\x00"+argument) {
				pid = id
			}
		}
		return pid != 0
	})
	return pid
}

func (j *faultyJob) taskPID(attempt string) int { return j.pid("attempt_" + j.id + "_" + attempt) }

// localFile waits for a file of this job, in the node's folders, whose path has the given piece.
func (j *faultyJob) localFile(piece string) (found string) {
	await(j, "a file like "+piece, func() bool {
		_ = filepath.WalkDir(j.c.Dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && strings.Contains(path, "appcache/application_"+j.id) && strings.Contains(path+"$", piece) {
				found = path
			}
			return nil
		})
		return found != ""
	})
	return found
}

// finish requires the right output, the given end of some attempts, and no process left.
func (j *faultyJob) finish(want string, statuses map[string]string) {
	result := j.running.Wait(j)
	result.MustSucceed(j)
	got, err := os.ReadFile(filepath.Join(j.out, "part-00000"))
	if must(j, err); string(got) != want {
		j.Errorf("the output differs: %.1000s", cmp.Diff(want, string(got)))
	}
	if left, _ := filepath.Glob(filepath.Join(j.out, "_[St]*")); len(left) != 1 || filepath.Base(left[0]) != "_SUCCESS" {
		j.Errorf("the output holds %v", left)
	}
	ends := map[string]string{}
	for _, a := range result.Attempts {
		ends[strings.TrimPrefix(a.ID, "attempt_"+j.id+"_")] = a.Status + ": " + a.Diagnostic
	}
	for attempt, pieces := range statuses {
		status, cause, _ := strings.Cut(pieces, ": ")
		if !strings.HasPrefix(ends[attempt], status) || !strings.Contains(ends[attempt], cause) {
			j.Errorf("%s ended with %q, want %q", attempt, ends[attempt], pieces)
		}
	}
	result.MustBeNative(j, Maps|Reduces)
	await(j, "the job's processes to end", func() bool { return len(j.processes()) == 0 })
}

func TestJobsSurviveFaultsInTheirTasks(t *testing.T) {
	c := Start(t, "CLUSTER_PORT=26000")
	in := c.TempDir()
	var lines, counts strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&lines, "line %020d\n", i)
		fmt.Fprintf(&counts, "%7d line %020d\t\n", faultMaps, i)
	}
	for i := range faultMaps {
		c.Put(t, fmt.Sprint(in, "/", i), []byte(lines.String()))
	}
	want := counts.String()
	const earlyReduce, lateReduce = "mapreduce.job.reduce.slowstart.completedmaps=0.5", "mapreduce.job.reduce.slowstart.completedmaps=1"
	damage := func(harm func(path string) error) func(j *faultyJob) {
		return func(j *faultyJob) {
			j.hook(lastMap, "hold")
			j.start(in, lateReduce, "mapreduce.reduce.shuffle.retry-delay.max.ms=1000")
			j.localFile(firstMap + "/file.out.index$")
			must(j, harm(j.localFile(firstMap+"/file.out$")))
			j.release(lastMap)
			j.finish(want, map[string]string{"m_000000_1": "SUCCEEDED"})
		}
	}
	// A limit on the size of a process's files fails its writes as a full disk does.
	fillDisk := func(j *faultyJob, attempt string) {
		must(j, unix.Prlimit(j.taskPID(attempt), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 200_000, Max: 200_000}, nil))
	}
	for name, scenario := range map[string]func(j *faultyJob){
		"killed while spilling": func(j *faultyJob) {
			j.hook(firstMap, "touch $hooks/$name.held; while :; do seq 100000; done")
			j.start(in)
			j.awaitHeld(firstMap)
			j.localFile("/spill")
			must(j, unix.Kill(j.taskPID(firstMap), unix.SIGKILL))
			j.finish(want, map[string]string{firstMap: "FAILED"})
		},
		"killed while fetching": func(j *faultyJob) {
			j.hook(lastMap, "hold")
			j.start(in, earlyReduce, "mapreduce.reduce.shuffle.memory.limit.percent=0")
			j.localFile("/attempt_" + j.id + "_" + firstMap + "-")
			must(j, unix.Kill(j.taskPID(reduce), unix.SIGKILL))
			j.release(lastMap)
			j.finish(want, map[string]string{reduce: "FAILED"})
		},
		"killed while committing": func(j *faultyJob) {
			const sideFiles = 20_000
			write := fmt.Sprintf("cd ${mapreduce_task_output_dir#file:} && seq -f a%%05g %d | xargs touch", sideFiles)
			j.hook(reduce, write+"; hold")
			j.hook("r_000000_1", write)
			j.start(in, "mapreduce.fileoutputcommitter.algorithm.version=2")
			j.awaitHeld(reduce)
			pid := j.taskPID(reduce)
			j.release(reduce)
			for start := time.Now(); unix.Access(filepath.Join(j.out, "a00001"), unix.F_OK) != nil && time.Since(start) < 5*time.Minute; {
				time.Sleep(time.Millisecond)
			}
			must(j, unix.Kill(pid, unix.SIGKILL))
			j.finish(want, map[string]string{reduce: "FAILED"})
			if side, _ := filepath.Glob(filepath.Join(j.out, "a*")); len(side) != sideFiles {
				j.Errorf("%d side files", len(side))
			}
		},
		"master killed": func(j *faultyJob) {
			j.hook(reduce, "hold")
			j.start(in)
			j.awaitHeld(reduce)
			must(j, unix.Kill(j.pid("org.apache.hadoop.mapreduce.v2.app.MRAppMaster"), unix.SIGKILL))
			j.finish(want, map[string]string{"r_000000_1000": "SUCCEEDED"})
		},
		"map output lost": damage(os.Remove),
		"map output corrupted": damage(func(path string) error {
			data, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			data[len(data)/2] ^= 1
			return os.WriteFile(path, data, 0o640)
		}),
		"local disk full": func(j *faultyJob) {
			j.hook(lastMap, "hold")
			j.start(in, earlyReduce, "mapreduce.reduce.shuffle.memory.limit.percent=0")
			j.awaitHeld(lastMap)
			fillDisk(j, lastMap)
			fillDisk(j, reduce)
			j.release(lastMap)
			j.finish(want, map[string]string{lastMap: "FAILED: file too large", reduce: "FAILED: file too large"})
		},
		"speculative twins": func(j *faultyJob) {
			j.hook(firstMap, "head -c 2000000; hold")
			j.start(in, "mapreduce.map.speculative=true", "mapreduce.job.speculative.retry-after-speculate=1000")
			j.finish(want, map[string]string{firstMap: "KILLED", "m_000000_1": "SUCCEEDED"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir, err := os.MkdirTemp(c.Dir, "faults") //nolint:usetesting // the path goes into command lines
			must(t, err)
			scenario(&faultyJob{T: t, c: c, hooks: dir, out: filepath.Join(dir, "out")})
		})
	}
}
