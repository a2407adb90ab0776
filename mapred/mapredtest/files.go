package mapredtest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"gochild/internal/gojob"
	"gochild/internal/record"
	"gochild/internal/seqfile"
	"gochild/mapred"
)

// writeInputs writes a SequenceFile for each input, and returns patterns that match just those.
func writeInputs[K, V mapred.Writable](dir string, types record.Types, inputs []Input[K, V]) (patterns []string, err error) {
	if len(inputs) == 0 {
		return nil, errors.New("the job has no input")
	}
	for i, in := range inputs {
		name := cmp.Or(in.Name, "input")
		if !filepath.IsLocal(name) || strings.ContainsAny(name, `*?[]{},:\`) {
			return nil, fmt.Errorf("the input's name %q is not a plain relative path", name)
		}
		var file bytes.Buffer
		w := seqfile.NewWriter(&file, seqfile.Options{Types: types})
		for _, pair := range in.Pairs {
			if err := w.Write(gojob.Append(types.Key, nil, pair.Key), gojob.Append(types.Value, nil, pair.Value)); err != nil {
				return nil, err
			}
		}
		path := filepath.Join(dir, strconv.Itoa(i), name)
		if err := errors.Join(w.Close(), os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, file.Bytes(), 0o600)); err != nil {
			return nil, err
		}
		patterns = append(patterns, "file:"+path)
	}
	return patterns, nil
}

func readParts[K, V mapred.Writable](dir string, types record.Types) (parts [][]Pair[K, V], err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if entry.Name() == "_SUCCESS" {
			continue
		}
		pairs, err := readPart[K, V](filepath.Join(dir, entry.Name()), types)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name(), err)
		}
		parts = append(parts, pairs)
	}
	return parts, nil
}

func readPart[K, V mapred.Writable](path string, types record.Types) (pairs []Pair[K, V], err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	r, err := seqfile.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	for r.Types = types; ; {
		key, value, err := r.Next()
		if record.IsEnd(err) {
			return pairs, nil
		} else if err != nil {
			return nil, err
		}
		pairs = append(pairs, Pair[K, V]{gojob.Decode[K](types.Key, bytes.Clone(key)), gojob.Decode[V](types.Value, bytes.Clone(value))})
	}
}
