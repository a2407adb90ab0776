package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"gochild/hdfsinput"
	"gochild/ifile"
	"gochild/internal/collect"
	"gochild/internal/disk"
	"gochild/internal/gc"
	"gochild/internal/merge"
	"gochild/internal/plan"
	"gochild/internal/shuffle"
	"gochild/internal/stage"
	"gochild/internal/task"
)

// Small map outputs move to memory, where thousands of them merge with no open file and no extra pass.
const (
	smallOutput  = 256 << 10
	smallOutputs = 64 << 20
)

// mapOutput is a finished map's file.out, which lies in data or else in the file name.
type mapOutput struct {
	name  string
	data  []byte
	index []ifile.IndexRecord
}

func (j *Job) runTasks(ctx context.Context, maps *plan.Map, splits []hdfsinput.Split, reduces *plan.Reduce) error {
	outputs := make([]mapOutput, len(splits))
	err := j.runPhase(ctx, "map", len(splits), func(a *task.Attempt, dir string) (err error) {
		if err = task.RunMap(a, maps, splits[a.ID.Task], dir); err == nil && reduces != nil {
			outputs[a.ID.Task], err = j.takeOutput(dir, a.ID)
		}
		return err
	})
	if err != nil || reduces == nil {
		return err
	}
	return j.runPhase(ctx, "reduce", reduces.Shuffle.Partitions, func(a *task.Attempt, _ string) error {
		return task.RunReduce(a, reduces, partitionOf(outputs, a.ID.Task))
	})
}

// runPhase shares the cores among a phase's tasks, and stops them all when one fails.
// Tasks that run at the same time get different folders.
func (j *Job) runPhase(ctx context.Context, phase string, tasks int, run func(a *task.Attempt, dir string) error) error {
	cores := stage.Cores()
	workers := min(tasks, max(j.Conf.Int("mapreduce.local."+phase+".tasks.maximum", cores), 1))
	if err := j.Conf.Err(); err != nil {
		return err
	}
	gc.Relax()
	running := make([]atomic.Pointer[stage.Task], workers)
	var started, finished atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for worker := range workers {
		dir := filepath.Join(j.tempDir, fmt.Sprint(phase, "-", worker))
		group.Go(func() error {
			for n := int(started.Add(1)) - 1; n < tasks && ctx.Err() == nil; n = int(started.Add(1)) - 1 {
				a := j.newAttempt(ctx, task.ID{Cluster: j.cluster, Job: 1, Map: phase == "map", Task: n}, (cores+workers-1)/workers)
				running[worker].Store(a.Task)
				if err := run(a, dir); err != nil {
					return fmt.Errorf("%s %d of %d: %w", phase, n+1, tasks, err)
				}
				running[worker].Store(nil)
				finished.Add(1)
				for _, v := range a.Counters.Snapshot() {
					j.Counters.Add(v.Name, v.Value)
				}
			}
			return context.Cause(ctx)
		})
	}
	result := make(chan error, 1)
	go func() { result <- group.Wait() }()
	for tick := time.Tick(100 * time.Millisecond); ; {
		select {
		case err := <-result:
			return err
		case <-tick:
			if done := float64(finished.Load()) + poll(running); j.Progress != nil {
				j.Progress(phase, done/float64(max(tasks, 1)))
			}
		}
	}
}

// poll adds up the progress of the running tasks. It also makes each look at its context soon.
func poll(running []atomic.Pointer[stage.Task]) (sum float64) {
	for i := range running {
		if t := running[i].Load(); t != nil {
			t.TakeWorked()
			phase, fraction := t.Progress()
			if phase == stage.Reducing { // no time goes into the copy and the sort
				fraction = fraction/shuffle.PhaseShare - 2
			}
			sum += fraction
		}
	}
	return sum
}

func (j *Job) newAttempt(ctx context.Context, id task.ID, threads int) *task.Attempt {
	return &task.Attempt{
		Task: &stage.Task{
			Context: ctx, Conf: j.Conf.Clone(), Files: j.files, Threads: threads,
			WorkDir: j.workDir, Log: j.Log, Stderr: j.Stderr,
		},
		ID: id, Scratch: &disk.Scratch{FS: j.Disk, Dirs: []string{j.tempDir}}, SpillKey: j.spillKey, Master: soleAttempt{},
	}
}

// soleAttempt is the master of a task that has no twin.
type soleAttempt struct{}

func (soleAttempt) CanCommit() error { return nil }

// takeOutput moves a map's output out of dir, which the next map can then use.
func (j *Job) takeOutput(dir string, id task.ID) (out mapOutput, err error) {
	indexName, name := filepath.Join(dir, collect.IndexName), filepath.Join(dir, collect.OutputName)
	err = j.read(indexName, func(r io.Reader) (err error) {
		out.index, err = ifile.ReadIndex(r)
		return err
	})
	if err != nil {
		return out, err
	}
	last := out.index[len(out.index)-1]
	size := last.Offset + last.PartLength
	out.name = filepath.Join(j.tempDir, id.String())
	if size <= smallOutput && j.heldBytes.Add(size) <= smallOutputs {
		out.data = make([]byte, size)
		err = j.read(name, func(r io.Reader) error {
			_, err := io.ReadFull(r, out.data)
			return err
		})
		// Renaming over a file makes ext4 write the new one out at once.
		err = errors.Join(err, j.Disk.RemoveAll(name))
	} else {
		err = j.Disk.Rename(name, out.name)
	}
	return out, errors.Join(err, j.Disk.RemoveAll(indexName))
}

func (j *Job) read(name string, use func(io.Reader) error) error {
	file, err := j.Disk.Open(name)
	if err != nil {
		return err
	}
	if err := errors.Join(use(file), file.Close()); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func partitionOf(outputs []mapOutput, partition int) *shuffle.Local {
	source := &shuffle.Local{Segments: make([]merge.Segment, len(outputs))}
	for i, out := range outputs {
		at := out.index[partition]
		source.Segments[i] = merge.Segment{Name: out.name, Offset: at.Offset, Length: at.PartLength}
		if source.RawBytes += at.RawLength; out.data != nil {
			source.Segments[i].Data = out.data[at.Offset:][:at.PartLength]
		}
	}
	return source
}
