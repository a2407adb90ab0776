package hdfsinput

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"

	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/jobconf"
)

const (
	fileInput         = "mapreduce.input.fileinputformat."
	inputDirsProperty = fileInput + "inputdir"
	maxSizeProperty   = fileInput + "split.maxsize"
	recursiveProperty = fileInput + "input.dir.recursive"
)

// listInputs is FileInputFormat.listStatus. Unless the job reads recursively, the list may hold directories.
func listInputs(conf *jobconf.Conf, files *fsys.Files) ([]fsys.Status, error) {
	const filterProperty = "mapreduce.input.pathFilter.class"
	if class := conf.Trimmed(filterProperty, ""); class != "" {
		return nil, handover.Because(filterProperty, "%s has no native implementation", class)
	}
	patterns, err := splitPaths(conf.Get(inputDirsProperty, ""))
	if err != nil {
		return nil, err
	}
	recursive := conf.Bool(recursiveProperty, false)
	var all []fsys.Status
	for _, pattern := range patterns {
		matches, err := files.Glob(pattern)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("input path does not exist: %s", pattern)
		} else if err != nil {
			return nil, err
		}
		found := len(matches)
		if matches = slices.DeleteFunc(matches, hidden); found == 0 {
			return nil, fmt.Errorf("input pattern %s matches 0 files", pattern)
		} else if len(matches) == 0 {
			return nil, fmt.Errorf("input pattern %s matches 0 files, since names that start with _ or . are hidden", pattern)
		}
		for _, match := range matches {
			if !match.IsDir {
				all = append(all, match)
			} else if all, err = appendEntries(all, files, match.Path, recursive); err != nil {
				return nil, err
			}
		}
	}
	for _, input := range all {
		if err := CheckStored(input); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// CheckStored refuses a local pipe, socket or device other than /dev/null. It has no size, so it
// would pass for an empty file, and opening it may block for ever.
func CheckStored(s fsys.Status) error {
	path, local := strings.CutPrefix(s.Path, "file:")
	if !local || s.IsDir || s.Size > 0 || path == os.DevNull {
		return nil
	}
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is a pipe or a device; save its data in a file first", s.Path)
	}
	return err
}

func hidden(s fsys.Status) bool {
	name := fsys.Base(s.Path)
	return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".")
}

func appendEntries(all []fsys.Status, files *fsys.Files, dir string, recursive bool) ([]fsys.Status, error) {
	entries, err := files.List(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range slices.DeleteFunc(entries, hidden) {
		if !entry.IsDir || !recursive {
			all = append(all, entry)
		} else if all, err = appendEntries(all, files, entry.Path, true); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// splitPaths is FileInputFormat.getInputPaths: commas separate, and a backslash escapes a comma or itself.
func splitPaths(list string) ([]string, error) {
	var paths []string
	var path []byte
	for i := 0; i < len(list); i++ {
		if list[i] == ',' {
			paths, path = append(paths, string(path)), nil
			continue
		}
		if list[i] == '\\' {
			if i++; i == len(list) || list[i] != ',' && list[i] != '\\' {
				return nil, fmt.Errorf("%s: %q has a backslash that escapes no comma or backslash", inputDirsProperty, list)
			}
		}
		path = append(path, list[i])
	}
	for paths = append(paths, string(path)); len(paths) > 0 && paths[len(paths)-1] == ""; {
		paths = paths[:len(paths)-1]
	}
	if len(paths) == 0 {
		return nil, errors.New("no input paths specified in job")
	}
	return paths, nil
}

func notAFile(path string) error {
	return fmt.Errorf("not a file: %s (set %s=true to read the folders within an input)", path, recursiveProperty)
}

// splitFiles is the rest of FileInputFormat.getSplits.
func (b *base) splitFiles(conf *jobconf.Conf, inputs []fsys.Status, minSize int64, splittable func(path string) bool) ([]Split, error) {
	ignoreDirs := conf.Bool(fileInput+"input.dir.nonrecursive.ignore.subdirs", false)
	var total int64
	for _, input := range inputs {
		if !input.IsDir {
			total += input.Size
		} else if !ignoreDirs {
			return nil, notAFile(input.Path)
		}
	}
	minSize = max(minSize, conf.Long(fileInput+"split.minsize", 1))
	maxSize := total / int64(max(conf.Int("mapreduce.job.maps", 1), 1))
	if b.api == NewAPI {
		maxSize = conf.Long(maxSizeProperty, math.MaxInt64)
	}
	var splits []Split
	for _, input := range inputs {
		if input.IsDir {
			continue
		}
		const slop = 1.1
		rest := Range{Path: input.Path, Length: input.Size}
		size := max(minSize, min(maxSize, input.BlockSize))
		for float64(rest.Length)/float64(size) > slop && splittable(rest.Path) {
			splits = append(splits, Split{Ranges: []Range{{rest.Path, rest.Start, size}}})
			rest.Start, rest.Length = rest.Start+size, rest.Length-size
		}
		splits = append(splits, Split{Ranges: []Range{rest}})
	}
	return inTaskOrder(splits), conf.Err()
}

// inTaskOrder puts the longest splits first, as JobSubmitter does.
func inTaskOrder(splits []Split) []Split {
	slices.SortStableFunc(splits, func(a, b Split) int { return cmp.Compare(b.Length(), a.Length()) })
	return splits
}
