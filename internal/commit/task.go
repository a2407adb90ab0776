package commit

import (
	"fmt"
	"strings"

	"gochild/internal/fsys"
	"gochild/jobconf"
)

// Committer commits one task attempt.
type Committer struct {
	*Job
	work      string
	committed string // where algorithm 1 puts the attempt's directory
	cleanUp   bool
}

// New returns the committer of an attempt such as attempt_1700000000000_0001_r_000002_0. It touches no file.
func New(conf *jobconf.Conf, files *fsys.Files, attemptID string) (*Committer, error) {
	job, err := NewJob(conf, files)
	if err != nil {
		return nil, err
	}
	rest, ok := strings.CutPrefix(attemptID, "attempt_")
	end := strings.LastIndexByte(rest, '_')
	if !ok || end < 0 || strings.Contains(rest, "/") {
		return nil, fmt.Errorf("%q is not the id of a task attempt", attemptID)
	}
	c := &Committer{Job: job, cleanUp: conf.Bool(settings+"task.cleanup.enabled", false)}
	if job.output != "" {
		c.work = fsys.Join(job.attempt, pendingName, attemptID)
		c.committed = fsys.Join(job.attempt, "task_"+rest[:end])
	}
	return c, nil
}

// WorkDir is the value of mapreduce.task.output.dir, or "" if the job has no output directory.
// The first file written there creates it.
func (c *Committer) WorkDir() string { return c.work }

// NeedsCommit reports whether the attempt has written anything.
func (c *Committer) NeedsCommit() (bool, error) {
	if c.work == "" {
		return false, nil
	}
	return c.files.Exists(c.work)
}

// Commit publishes the attempt's files. Call it only after NeedsCommit, and with the master's permission.
func (c *Committer) Commit() error {
	if c.work == "" {
		return nil
	}
	work, err := c.files.Stat(c.work)
	if err != nil {
		return err
	}
	if c.algorithm == 1 {
		if err := c.files.Delete(c.committed); err != nil {
			return err
		}
		return c.files.Rename(c.work, c.committed)
	}
	if err := c.merge(work, c.output); err != nil || !c.cleanUp {
		return err
	}
	return c.Abort()
}

// Abort removes what the attempt has written and not committed.
func (c *Committer) Abort() error {
	if c.work == "" {
		return nil
	}
	return c.files.Delete(c.work)
}
