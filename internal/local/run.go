// Package local runs a whole job on this machine, with the task code that runs on a cluster.
package local

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	mathrand "math/rand/v2"
	"os"
	"os/user"
	"path/filepath"
	"sync/atomic"

	"gochild/hdfsinput"
	"gochild/internal/commit"
	"gochild/internal/counters"
	"gochild/internal/disk"
	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/internal/plan"
	"gochild/jobconf"
)

// Job is one run of a job.
type Job struct {
	// Conf is changed as a submitted job's is.
	Conf *jobconf.Conf
	// Custom is nil unless the job is written in Go.
	Custom *plan.Custom
	// Stderr takes what commands print there, and Log what tasks log. Both may be nil, and must
	// be safe for concurrent use.
	Stderr io.Writer
	Log    *slog.Logger
	// Progress, if not nil, hears several times a second how far the maps or the reduces are.
	Progress func(phase string, fraction float64)
	// Disk is nil for the real file system.
	Disk disk.FS
	// Counters holds the totals of the tasks that have finished.
	Counters counters.Set

	files    *fsys.Files
	tempDir  string
	workDir  string
	cluster  string
	spillKey []byte
	// heldBytes is the size of the map outputs that were moved to memory.
	heldBytes atomic.Int64
}

// Run runs the job. If it fails, it leaves no output folder.
func (j *Job) Run(ctx context.Context) (err error) {
	j.Stderr = cmp.Or(j.Stderr, io.Discard)
	j.Log = cmp.Or(j.Log, slog.New(slog.DiscardHandler))
	j.Disk = cmp.Or[disk.FS](j.Disk, disk.OS{})
	// Commands name files after their attempt, so two runs must differ.
	j.cluster = fmt.Sprint("local", mathrand.Int32())
	if me, err := user.Current(); err == nil {
		j.Conf.Set("mapreduce.job.user.name", me.Username) // and user.name, its old name
	}
	j.files = fsys.New(j.Conf, fsys.Options{Disk: j.Disk, Patience: ctx})
	defer j.files.Close()
	if j.tempDir, err = os.MkdirTemp("", "gochild-"); err != nil {
		return fmt.Errorf("making a temporary folder: %w", err)
	}
	defer func() {
		if err := os.RemoveAll(j.tempDir); err != nil {
			j.Log.Warn("cannot remove the temporary folder: " + err.Error())
		}
	}()
	if j.tempDir, err = filepath.Abs(j.tempDir); err != nil {
		return err
	}
	if err = j.run(ctx); err != nil && ctx.Err() != nil {
		return fmt.Errorf("stopped: %w", context.Cause(ctx))
	}
	for _, v := range j.files.Counters() {
		j.Counters.Counter(v.Name).Store(v.Value)
	}
	return err
}

func (j *Job) run(ctx context.Context) error {
	output := j.Conf.Get(outputProperty, "")
	if exists, err := j.files.Exists(output); err != nil {
		return err
	} else if exists {
		return fmt.Errorf("the output %s already exists; remove it or choose another", output)
	}
	maps, reduces, err := j.prepare(ctx)
	if err != nil {
		return err
	}
	splits, err := j.split(maps)
	if err != nil {
		return err
	}
	if path := findUTF16(splits); path != "" {
		j.Log.Warn(path + " looks like UTF-16, but Hadoop's formats read text as UTF-8; convert it with iconv -f UTF-16 -t UTF-8")
	}
	committer, err := commit.NewJob(j.Conf, j.files)
	if err != nil {
		return err
	}
	if err := committer.SetupJob(); err != nil {
		if status, statErr := j.files.Stat(output); statErr != nil || !status.IsDir {
			return err // whatever stands there, such as a broken link, is not ours
		}
		return errors.Join(err, j.files.Delete(output))
	}
	if err = cmp.Or(j.runTasks(ctx, maps, splits, reduces), context.Cause(ctx)); err == nil {
		err = committer.CommitJob()
	}
	if err != nil {
		// The folder is this run's own, and tasks may have committed into it.
		return errors.Join(err, j.files.Delete(output))
	}
	return nil
}

// prepare fills the work directory and makes the plans. Reduces is nil if the job has none.
func (j *Job) prepare(ctx context.Context) (maps *plan.Map, reduces *plan.Reduce, err error) {
	if j.Conf.Get("tmpjars", "") != "" {
		return nil, nil, handover.Because("-libjars", "the job's own Java classes cannot run here")
	}
	if j.workDir, err = j.makeWorkDir(ctx); err != nil {
		return nil, nil, err
	}
	options := plan.Options{Files: j.files, WorkDir: j.workDir, Job: j.Custom}
	if maps, err = plan.ForMap(j.Conf, options); err != nil || maps.Shuffle == nil {
		return maps, nil, err
	}
	if reduces, err = plan.ForReduce(j.Conf, options); err != nil {
		return nil, nil, err
	}
	if maps.Shuffle.Encrypted {
		const property = "mapreduce.job.encrypted-intermediate-data-key-size-bits"
		bits := j.Conf.Int(property, 128)
		if bits != 128 && bits != 192 && bits != 256 {
			return nil, nil, fmt.Errorf("%s: is %d, but AES takes 128, 192 or 256", property, bits)
		}
		j.spillKey = make([]byte, bits/8)
		rand.Read(j.spillKey)
	}
	return maps, reduces, reduces.Inspect(j.files)
}

// makeWorkDir returns a folder of the shipped files or, if there are none, the current one.
func (j *Job) makeWorkDir(ctx context.Context) (string, error) {
	all, err := listShipped(j.Conf)
	if err != nil {
		return "", err
	}
	if len(all) == 0 {
		return os.Getwd()
	}
	dir := filepath.Join(j.tempDir, "work")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return "", err
	}
	return dir, ship(ctx, j.files, all, dir)
}

// split divides the input as Hadoop's local runner does.
func (j *Job) split(maps *plan.Map) ([]hdfsinput.Split, error) {
	const property = "mapreduce.job.maps"
	j.Conf.Set(property, "1") // LocalClientProtocolProvider
	splits, err := maps.Input.Splits(j.Conf, j.files)
	if err != nil {
		return nil, err
	}
	j.Conf.Set(property, fmt.Sprint(len(splits)))
	for i, split := range splits {
		if splits[i], err = maps.SplitOf(split.Ranges); err != nil {
			return nil, err
		}
	}
	return splits, nil
}
