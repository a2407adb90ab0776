package streaming

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"gochild/internal/stage"
	"gochild/jobconf"
)

// launch is all that starting a command in one task takes.
type launch struct {
	task *stage.Task
	dir  string
	args []string
	env  []string
}

func (c *command) launchFor(t *stage.Task) (*launch, error) {
	if last := c.lastLaunch.Load(); last != nil && last.task == t {
		return last, nil
	}
	dir, err := filepath.Abs(t.WorkDir)
	if err != nil {
		return nil, err
	}
	env, err := environment(os.Environ(), t.Conf, t.Log)
	if err != nil {
		return nil, err
	}
	l := &launch{task: t, dir: dir, args: slices.Clone(c.args), env: env}
	if program := l.args[0]; !filepath.IsAbs(program) {
		makeExecutable(within(dir, program))
		l.args[0] = findProgram(dir, os.Getenv("PATH"), program)
	}
	t.Log.Info("PipeMapRed exec [" + strings.Join(l.args, ", ") + "]")
	c.lastLaunch.Store(l)
	return l, nil
}

// makeExecutable ignores failure as PipeMapRed does: most programs are not shipped files.
func makeExecutable(path string) {
	if info, err := os.Stat(path); err == nil && info.Mode()&0o111 != 0o111 {
		_ = os.Chmod(path, info.Mode()|0o111)
	}
}

// findProgram is PathFinder: it takes the first readable file, executable or not, in the work
// directory and then in path. A program that it does not find stays as it is.
func findProgram(workDir, path, program string) string {
	for dir := range strings.SplitSeq(".:"+path, ":") {
		if dir = jobconf.Trim(dir); dir == "" {
			continue
		}
		file := strings.TrimRight(within(workDir, dir), "/") + "/" + program
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && unix.Access(file, unix.R_OK) == nil {
			return file
		}
	}
	return program
}

// within resolves path against dir. It does not clean the result, since an archive's folder is a
// symbolic link.
func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + "/" + path
}
