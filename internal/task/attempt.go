// Package task runs one attempt of a map or a reduce, wherever it was started.
package task

import (
	"errors"

	"gochild/internal/commit"
	"gochild/internal/counters"
	"gochild/internal/disk"
	"gochild/internal/gc"
	"gochild/internal/output"
	"gochild/internal/record"
	"gochild/internal/stage"
)

// Attempt is what a runner gives a task.
type Attempt struct {
	*stage.Task
	ID ID
	// Scratch is emptied when the attempt ends.
	Scratch *disk.Scratch
	// SpillKey is used only if the job encrypts.
	SpillKey []byte
	// Master is nil for a task that runs by itself, outside any job.
	Master Master

	committer *commit.Committer
}

// Master decides which of a task's attempts may publish its output.
type Master interface {
	// CanCommit blocks until this attempt may.
	CanCommit() error
}

// Run sets the attempt's properties and does its work. If commits is set, it then commits what
// the work left in the attempt's output directory, or removes that after a failure.
func (a *Attempt) Run(commits bool, work func() error) (err error) {
	if a.committer, err = commit.New(a.Conf, a.Files, a.ID.String()); err != nil {
		return err
	}
	a.localize()
	if err = errors.Join(stage.Guard(work), a.Scratch.RemoveAll()); err == nil {
		err = errors.Join(a.Conf.Err(), a.Worked())
	}
	if !commits {
		return err
	}
	if err == nil {
		err = a.commit()
	}
	if err != nil {
		return errors.Join(err, a.committer.Abort())
	}
	return nil
}

// localize is Task.localizeConfiguration and Task.initialize.
func (a *Attempt) localize() {
	a.ID.Configure(a.Conf)
	a.Conf.Set("mapreduce.job.skiprecords", "false")
	if dir := a.committer.WorkDir(); dir != "" {
		a.Conf.Set("mapreduce.task.output.dir", dir)
	}
}

func (a *Attempt) commit() error {
	if needed, err := a.committer.NeedsCommit(); !needed || err != nil {
		return err
	}
	if a.Master != nil {
		if err := a.Master.CanCommit(); err != nil {
			return err
		}
	}
	return a.committer.Commit()
}

// WritePart gives write the task's part file, within Run. The records are counted under counter.
func (a *Attempt) WritePart(format output.Format, types record.Types, counter counters.Name, write func(record.Writer) error) error {
	gc.Relax()
	part, err := format.Create(a.Files, output.Part{Dir: a.committer.WorkDir(), Map: a.ID.Map, Number: a.ID.Task}, types)
	if err != nil {
		return err
	}
	out := &countingWriter{dst: part, tally: newTally(a.Task, counter)}
	if err = stage.Guard(func() error { return write(out) }); err == nil {
		err = out.err
	}
	err = errors.Join(err, part.Close())
	out.flush()
	a.Counters.Add(counters.BytesWritten, part.BytesWritten())
	return err
}
