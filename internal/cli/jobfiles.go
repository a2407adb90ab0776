package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gochild/internal/fsys"
	"gochild/jobconf"
)

func isURI(arg string) bool { return strings.Contains(arg, "://") || strings.HasPrefix(arg, "file:") }

// findJobFiles returns arg if it is a file, and else the job configurations below it.
func findJobFiles(files *fsys.Files, arg string) (paths []string, err error) {
	if isURI(arg) {
		paths, err = findRemote(files, arg)
	} else if info, statErr := os.Stat(arg); statErr != nil {
		return nil, statErr
	} else if !info.IsDir() {
		return []string{arg}, nil
	} else {
		err = filepath.WalkDir(arg+string(filepath.Separator), func(path string, entry os.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && isJobFile(entry.Name()) {
				paths = append(paths, path)
			}
			return err
		})
	}
	if err == nil && paths == nil {
		err = fmt.Errorf("%s holds no job's .xml file", arg)
	}
	return paths, err
}

func findRemote(files *fsys.Files, uri string) (paths []string, err error) {
	if status, err := files.Stat(uri); err != nil {
		return nil, err
	} else if !status.IsDir {
		return []string{uri}, nil
	}
	entries, err := files.List(uri)
	for _, entry := range entries {
		if entry.IsDir {
			below, belowErr := findRemote(files, entry.Path)
			paths, err = append(paths, below...), errors.Join(err, belowErr)
		} else if isJobFile(fsys.Base(entry.Path)) {
			paths = append(paths, entry.Path)
		}
	}
	return paths, err
}

func isJobFile(name string) bool {
	return strings.HasSuffix(name, ".xml") && !strings.HasPrefix(name, ".") &&
		!strings.HasSuffix(name, "-site.xml") && !strings.HasSuffix(name, "-default.xml")
}

func readJob(files *fsys.Files, path string) (*jobconf.Conf, error) {
	if !isURI(path) {
		return loadConf(path)
	}
	file, err := files.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return jobconf.Read(path, file)
}
