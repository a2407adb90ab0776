package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"strconv"
	"sync"

	"github.com/spf13/cobra"

	"gochild/crypto"
	"gochild/hdfsinput"
	"gochild/internal/fsys"
)

// mapOptions describe one map task.
type mapOptions struct {
	confOptions
	splits       splitFlag
	out, keyFile string
	json         bool
	job          *Job
}

func (o *mapOptions) register(cmd *cobra.Command) {
	o.confOptions.register(cmd)
	flags := cmd.Flags()
	flags.Var(&o.splits, "split", "the input: a whole file, or a range of its bytes; repeat it for a combining input format")
	flags.StringVar(&o.out, "out", "", "the local `folder` for the output; it is created")
	flags.StringVar(&o.keyFile, "spill-key-file", "", "a `file` with the raw key, for a job that encrypts its spills")
	flags.BoolVar(&o.json, "json", false, "print only JSON")
	_ = cmd.MarkFlagRequired("conf")
	_ = cmd.MarkFlagRequired("split")
	_ = cmd.MarkFlagDirname("out")
}

func (o *mapOptions) spillKey() ([]byte, error) {
	if o.keyFile == "" {
		return nil, errors.New("mapreduce.job.encrypted-intermediate-data is true, and there is no key; give --spill-key-file")
	}
	return readKey(o.keyFile)
}

func readKey(name string) ([]byte, error) {
	const tooLong = 1 << 10
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	key, err := io.ReadAll(io.LimitReader(file, tooLong))
	if err != nil {
		return nil, err
	}
	if len(key) == tooLong {
		return nil, fmt.Errorf("%s is too long for a spill key, which has 16, 24 or 32 bytes", name)
	}
	if err := crypto.CheckKey(key); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return key, nil
}

// splitFlag gathers each --split. A length of wholeFile stands for the file's size.
type splitFlag []hdfsinput.Range

const wholeFile = -1

func (s *splitFlag) Type() string   { return "URI[:START+LENGTH]" }
func (s *splitFlag) String() string { return "" }

var rangeSyntax = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^(.*):(-?\d*)\+(-?\d*)$`) })

func (s *splitFlag) Set(value string) error {
	r := hdfsinput.Range{Path: value, Length: wholeFile}
	if parts := rangeSyntax().FindStringSubmatch(value); parts != nil {
		start, startErr := strconv.ParseInt(parts[2], 10, 64)
		length, lengthErr := strconv.ParseInt(parts[3], 10, 64)
		if startErr != nil || lengthErr != nil || start < 0 || length < 0 || length > math.MaxInt64-start {
			return errors.New("START and LENGTH must be numbers of bytes, from 0 up")
		}
		r = hdfsinput.Range{Path: parts[1], Start: start, Length: length}
	}
	if r.Path == "" {
		return errors.New("the file's name is missing")
	}
	*s = append(*s, r)
	return nil
}

// resolve qualifies each path and fills in the lengths.
func (s splitFlag) resolve(files *fsys.Files) ([]hdfsinput.Range, error) {
	var ranges []hdfsinput.Range
	for _, r := range s {
		status, err := files.Stat(r.Path)
		if err != nil {
			return nil, err
		}
		if status.IsDir {
			return nil, fmt.Errorf("%s is a folder, and a split is part of a file", status.Path)
		}
		if err := hdfsinput.CheckStored(status); err != nil {
			return nil, err
		}
		if r.Path = status.Path; r.Length == wholeFile {
			r.Length = status.Size
		}
		ranges = append(ranges, r)
	}
	return ranges, nil
}
