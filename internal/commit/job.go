// Package commit is Hadoop's FileOutputCommitter.
//
// An attempt writes into OUT/_temporary/MASTER-ATTEMPT/_temporary/ATTEMPT. Algorithm 2 commits a task by moving its files
// into OUT. Algorithm 1 renames the directory to OUT/_temporary/MASTER-ATTEMPT/TASK, and leaves the move to the job's commit.
package commit

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"

	"gochild/internal/fsys"
	"gochild/jobconf"
)

const (
	outputProperty = "mapreduce.output.fileoutputformat.outputdir"
	settings       = "mapreduce.fileoutputcommitter."
	pendingName    = "_temporary"
	successName    = "_SUCCESS"
)

// Job commits a whole job. If the job has no output directory, every step does nothing.
type Job struct {
	files     *fsys.Files
	output    string
	attempt   string // the directory of this attempt of the master
	algorithm int

	markSuccess, skipCleanup, ignoreCleanupFailure bool
}

// NewJob reads the committer's settings.
func NewJob(conf *jobconf.Conf, files *fsys.Files) (*Job, error) {
	algorithm, err := algorithmOf(conf)
	if err != nil {
		return nil, err
	}
	j := &Job{
		files:                files,
		algorithm:            algorithm,
		markSuccess:          conf.Bool(settings+"marksuccessfuljobs", true),
		skipCleanup:          conf.Bool(settings+"cleanup.skipped", false),
		ignoreCleanupFailure: conf.Bool(settings+"cleanup-failures.ignored", false),
	}
	if out := conf.Get(outputProperty, ""); out != "" {
		if j.output, err = files.Qualify(out); err != nil {
			return nil, fmt.Errorf("%s: %w", outputProperty, err)
		}
		j.attempt = fsys.Join(j.output, pendingName, strconv.Itoa(conf.Int("mapreduce.job.application.attempt.id", 0)))
	}
	return j, nil
}

func algorithmOf(conf *jobconf.Conf) (int, error) {
	const property = settings + "algorithm.version"
	algorithm := 2
	if conf.Release().Before(3, 0, 0) {
		algorithm = 1
	}
	algorithm = conf.Int(property, algorithm)
	if algorithm != 1 && algorithm != 2 {
		return 0, fmt.Errorf("%s: %d is neither 1 nor 2", property, algorithm)
	}
	return algorithm, nil
}

// OutputDir is the job's qualified output directory, or "".
func (j *Job) OutputDir() string { return j.output }

// SetupJob makes the output directory and the place for attempts.
func (j *Job) SetupJob() error {
	if j.output == "" {
		return nil
	}
	return j.files.MkdirAll(j.attempt)
}

// CommitJob brings the committed tasks' files into place, removes the temporary directory and writes _SUCCESS.
func (j *Job) CommitJob() error {
	if j.output == "" {
		return nil
	}
	if j.algorithm == 1 {
		tasks, err := j.files.List(j.attempt)
		if err != nil {
			return err
		}
		for _, task := range tasks {
			if fsys.Base(task.Path) == pendingName {
				continue
			}
			if err := j.merge(task, j.output); err != nil {
				return err
			}
		}
	}
	if !j.skipCleanup {
		if err := j.AbortJob(); err != nil && !j.ignoreCleanupFailure {
			return err
		}
	}
	if !j.markSuccess {
		return nil
	}
	marker := fsys.Join(j.output, successName)
	file, err := j.files.Create(marker)
	if err == nil {
		err = file.Close()
	}
	if err != nil {
		return errors.Join(err, j.files.Delete(marker))
	}
	return nil
}

// AbortJob removes the temporary directory. As in Java, the files of tasks committed by algorithm 2 stay.
func (j *Job) AbortJob() error {
	if j.output == "" {
		return nil
	}
	return j.files.Delete(fsys.Join(j.output, pendingName))
}

// merge moves a tree onto another. Directories are joined, and anything else in the way is replaced.
func (j *Job) merge(from fsys.Status, to string) error {
	target, err := j.files.Stat(to)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case from.IsDir && target.IsDir:
		return j.mergeEntries(from.Path, to)
	default:
		if err := j.files.Delete(to); err != nil {
			return err
		}
	}
	if !from.IsDir || j.algorithm == 1 {
		return j.files.Rename(from.Path, to)
	}
	// Other tasks commit at the same time. If one made this directory first, a rename would move ours into it.
	if err := j.files.MkdirAll(to); err != nil {
		return err
	}
	return j.mergeEntries(from.Path, to)
}

func (j *Job) mergeEntries(from, to string) error {
	entries, err := j.files.List(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := j.merge(entry, fsys.Join(to, fsys.Base(entry.Path))); err != nil {
			return err
		}
	}
	return nil
}
