package partition

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"gochild/internal/codec"
	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/internal/record"
	"gochild/internal/seqfile"
	"gochild/internal/writable"
	"gochild/jobconf"
)

const splitPointsName = "mapreduce.totalorderpartitioner.path"

// SplitPoints is the source of TotalOrderPartitioner's keys.
type SplitPoints struct {
	Conf       *jobconf.Conf
	Files      *fsys.Files
	WorkDir    string
	Key        *writable.Type
	Partitions int
}

// Read returns the keys of the partition file.
func (s SplitPoints) Read() ([][]byte, error) {
	path := s.Conf.Get(splitPointsName, shippedList)
	keys, err := s.readFile(path)
	if path != shippedList {
		return keys, err
	}
	// Hadoop 2.10 looks for this name among the shipped files, and 3.4 on the default file system.
	local, absErr := filepath.Abs(filepath.Join(s.WorkDir, shippedList))
	if absErr != nil {
		return nil, absErr
	}
	switch shipped, shippedErr := s.readFile("file://" + local); {
	case errors.Is(shippedErr, fs.ErrNotExist):
		return keys, err
	case errors.Is(err, fs.ErrNotExist):
		return shipped, shippedErr
	case cmp.Or(err, shippedErr) != nil || !slices.EqualFunc(keys, shipped, bytes.Equal):
		return nil, handover.Because(splitPointsName, "the shipped %s is not the one on the default file system", shippedList)
	}
	return keys, nil
}

func (s SplitPoints) readFile(path string) ([][]byte, error) {
	keys, err := s.readKeys(path)
	if err != nil {
		return nil, fmt.Errorf("split points in %s: %w", path, err)
	}
	return keys, nil
}

func (s SplitPoints) readKeys(path string) (keys [][]byte, err error) {
	if err := s.Files.CheckReadable(path); err != nil {
		return nil, err
	}
	file, err := s.Files.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader, err := seqfile.NewReader(file, file.Size())
	if err != nil {
		return nil, err
	}
	if reader.KeyClass != s.Key.Class || reader.ValueClass != writable.Null.Class {
		return nil, handover.Because(splitPointsName, "the file holds %s and %s, not the map's keys alone", reader.KeyClass, reader.ValueClass)
	}
	reader.Types = record.Types{Key: s.Key, Value: writable.Null}
	if reader.Compression != seqfile.None {
		if reader.Codec, err = codec.ByClass(s.Conf, reader.CodecClass); err != nil {
			return nil, err
		}
	}
	for len(keys) < s.Partitions {
		key, _, err := reader.Next()
		if record.IsEnd(err) {
			break
		} else if err != nil {
			return nil, err
		}
		keys = append(keys, bytes.Clone(key))
	}
	if len(keys) != s.Partitions-1 {
		return nil, fmt.Errorf("wrong number of partitions in keyset: %d reducers need %d keys", s.Partitions, s.Partitions-1)
	}
	return keys, nil
}
