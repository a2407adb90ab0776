package yarn

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"

	"gochild/hdfsinput"
	"gochild/internal/collect"
	"gochild/internal/counters"
	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/internal/plan"
	"gochild/internal/shuffle"
	"gochild/internal/task"
	"gochild/internal/umbilical"
)

// work runs a planned task. It returns the size of a map's file.out, or -1.
type work func(*task.Attempt, *umbilical.Reporter, umbilical.Assignment) (outputSize int64, err error)

// attemptsPerMaster is the step at which TaskImpl starts numbering again under a new master.
const attemptsPerMaster = 1000

// prepare returns the task's work, or why gochild should not do it.
func (c *container) prepare() (work, error) {
	runtime.GOMAXPROCS(min(c.vcores()+1, runtime.GOMAXPROCS(0))) // one more, for I/O
	if !c.mustBeNative() {
		if c.id.Attempt%attemptsPerMaster != 0 {
			return nil, handover.Because("", "only a task's first attempt is native, in case the fault was gochild's")
		}
		if err := plan.CheckRetry(c.conf, c.kind()); err != nil {
			return nil, err
		}
	}
	if err := c.localize(); err != nil {
		return nil, err
	}
	c.files = fsys.New(c.conf, fsys.Options{Credentials: c.credentials, User: os.Getenv("USER")})
	options := plan.Options{Files: c.files, WorkDir: c.workDir, OnCluster: true, Job: c.job}
	if c.id.Map {
		return c.prepareMap(options)
	}
	return c.prepareReduce(options)
}

func (c *container) vcores() int { return max(1, c.conf.Int("mapreduce."+c.kind()+".cpu.vcores", 1)) }

func (c *container) prepareMap(options plan.Options) (work, error) {
	p, err := plan.ForMap(c.conf, options)
	if err != nil {
		return nil, err
	}
	var sortBytes int64
	if p.Shuffle != nil {
		sortBytes = p.Shuffle.SortBytes
	}
	if err := c.checkVirtualMemory(sortBytes); err != nil {
		return nil, err
	}
	split, err := hdfsinput.SplitOfTask(c.files, c.conf, c.id.Task)
	if err != nil {
		return nil, err
	}
	if _, _, err := p.Inspect(c.files, split); err != nil {
		return nil, err
	}
	return func(a *task.Attempt, _ *umbilical.Reporter, _ umbilical.Assignment) (int64, error) {
		a.Counters.Add(counters.NativeMaps, 1)
		a.Log.Info("Processing split: "+split.String(), loggerKey, "org.apache.hadoop.mapred.MapTask")
		if p.Shuffle == nil {
			return -1, task.RunMap(a, p, split, "")
		}
		// The node manager's shuffle service looks here, in each of the local directories.
		dir, err := makeUnder(a.Scratch.Dirs, c.id.Task+c.id.Attempt, filepath.Join("output", c.id.String()))
		if err != nil {
			return 0, err
		}
		if err := task.RunMap(a, p, split, dir); err != nil {
			return 0, err
		}
		output, err := os.Stat(filepath.Join(dir, collect.OutputName))
		if err != nil {
			return 0, err
		}
		return output.Size(), nil
	}, nil
}

func (c *container) prepareReduce(options plan.Options) (work, error) {
	p, err := plan.ForReduce(c.conf, options)
	if err != nil {
		return nil, err
	}
	buffered := float64(c.command.heap) * float64(c.conf.Float("mapreduce.reduce.shuffle.input.buffer.percent", 0.7))
	if err := cmp.Or(c.checkVirtualMemory(int64(buffered)), p.Inspect(c.files)); err != nil {
		return nil, err
	}
	secret := c.credentials.Secret("MapReduceShuffleToken")
	if secret == nil {
		secret = c.jobToken.Password()
	}
	return func(a *task.Attempt, master *umbilical.Reporter, assignment umbilical.Assignment) (int64, error) {
		a.Counters.Add(counters.NativeReduces, 1)
		return -1, task.RunReduce(a, p, &shuffle.Remote{
			Master: master, Job: c.id.JobName(), Partition: c.id.Task, Maps: assignment.Maps, Secret: secret, Heap: c.command.heap,
		})
	}, nil
}
