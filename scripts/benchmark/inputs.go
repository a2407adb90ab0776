package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gochild/internal/writable"
)

// input is generated data. The same input is the same bytes on any machine.
type input struct {
	// name, with the size, names the copy in the cache.
	name string
	// lines returns a function that appends the next line.
	lines func(*rand.Rand) func([]byte) []byte
	// scale multiplies the size of a split; 0 stands for 1.
	scale float64
	// convert holds the arguments with which Prepare.java turns the lines into the file.
	convert []string
	suffix  string
	// files is the number of files that share the lines, or 0 for one.
	files int
}

func (in input) times(scale float64) input {
	in.scale = scale
	return in
}

func (in input) inFiles(n int) input {
	in.name, in.files = fmt.Sprintf("%s-in-%d", in.name, n), n
	return in
}

func (in input) compressed(codec, suffix string) input {
	in.name, in.convert, in.suffix = in.name+suffix, []string{"compress", codec}, suffix
	return in
}

func (in input) sequenceFile(keyClass, compression string) input {
	in.name, in.convert = in.name+"-"+keyClass+"-"+compression, []string{"sequence", keyClass, compression}
	return in
}

// generated is an input on disk.
type generated struct {
	dir   string
	files []string
	// bytes is the size before any compression.
	bytes int64
}

func (b *bench) generate(in input) (generated, error) {
	size := int64(b.size * mebibyte * cmp.Or(in.scale, 1))
	g := generated{dir: filepath.Join(b.cache, fmt.Sprintf("%s-%d", in.name, size)), bytes: size}
	count := max(in.files, 1)
	for i := range count {
		g.files = append(g.files, filepath.Join(g.dir, fmt.Sprintf("%05d%s", i, in.suffix)))
	}
	if _, err := os.Stat(g.dir); err == nil {
		return g, nil
	}
	partial, err := os.MkdirTemp(b.work, "input")
	if err != nil {
		return g, err
	}
	next := in.lines(rand.New(rand.NewPCG(1, 2)))
	for _, name := range g.files {
		if err := b.writeInput(filepath.Join(partial, filepath.Base(name)), in.convert, next, size/int64(count)); err != nil {
			return g, err
		}
	}
	return g, os.Rename(partial, g.dir)
}

func (b *bench) writeInput(name string, convert []string, next func([]byte) []byte, size int64) (err error) {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if convert == nil {
		return writeLines(file, next, size)
	}
	cmd := b.java.Command(b.ctx, "Prepare", convert...)
	cmd.Stdout, cmd.Stderr = file, os.Stderr
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	return errors.Join(writeLines(pipe, next, size), pipe.Close(), cmd.Wait())
}

// writeLines writes whole lines, at least one, up to size.
func writeLines(w io.Writer, next func([]byte) []byte, size int64) error {
	out := bufio.NewWriterSize(w, mebibyte)
	for line := next(nil); ; {
		_, _ = out.Write(line) // Flush reports the error
		size -= int64(len(line))
		if line = next(line[:0]); int64(len(line)) > size {
			return out.Flush()
		}
	}
}

const (
	lowerCase = "abcdefghijklmnopqrstuvwxyz"
	printable = lowerCase + "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-"
)

func appendRandom(dst []byte, r *rand.Rand, alphabet string, n int) []byte {
	for range n {
		dst = append(dst, alphabet[r.IntN(len(alphabet))])
	}
	return dst
}

// pairs makes lines of the given length: a key, a tab and a value.
func pairs(name string, length int, key func(dst []byte, r *rand.Rand, n int) []byte) input {
	return input{name: name, lines: func(r *rand.Rand) func([]byte) []byte {
		n := 0
		return func(dst []byte) []byte {
			n++
			dst = append(key(dst, r, n), '\t')
			return append(appendRandom(dst, r, lowerCase, length-1-len(dst)), '\n')
		}
	}}
}

func randomKey(length int) func([]byte, *rand.Rand, int) []byte {
	return func(dst []byte, r *rand.Rand, _ int) []byte { return appendRandom(dst, r, printable, length) }
}

func countingKey(step int) func([]byte, *rand.Rand, int) []byte {
	return func(dst []byte, _ *rand.Rand, n int) []byte { return fmt.Appendf(dst, "%d", 2_000_000_000+n*step) }
}

// hotKey sends nine keys in ten to the first partition.
func hotKey(dst []byte, r *rand.Rand, n int) []byte {
	for {
		if key := appendRandom(dst, r, printable, 10); n%10 == 0 || writable.HashBytes(key)&(partitions-1) == 0 {
			return key
		}
	}
}

// zipfWords draws from 200,000 words, each as often as the inverse of its rank. The common ones are short.
func zipfWords(r *rand.Rand) func() []byte {
	vocabulary, seen := make([][]byte, 0, 200_000), map[string]bool{}
	for len(vocabulary) < cap(vocabulary) {
		word := appendRandom(nil, r, lowerCase, 1+len(fmt.Sprint(len(vocabulary)))+r.IntN(4))
		if !seen[string(word)] {
			vocabulary, seen[string(word)] = append(vocabulary, word), true
		}
	}
	ranks := rand.NewZipf(r, 1.0001, 1, uint64(len(vocabulary)-1))
	return func() []byte { return vocabulary[ranks.Uint64()] }
}

func sentences(name string, words func(*rand.Rand) func() []byte) input {
	return input{name: name, lines: func(r *rand.Rand) func([]byte) []byte {
		word := words(r)
		return func(dst []byte) []byte {
			for range 8 + r.IntN(9) {
				dst = append(append(dst, word()...), ' ')
			}
			return append(bytes.TrimSuffix(dst, []byte(" ")), '\n')
		}
	}}
}

func urlLines(r *rand.Rand) func([]byte) []byte {
	word := zipfWords(r)
	return func(dst []byte) []byte {
		return fmt.Appendf(dst, "https://www.example.org/pages/%s/%s/%d.html\t%d\n", word(), word(), r.IntN(1e6), r.IntN(1e6))
	}
}

var (
	records = pairs("records", 100, randomKey(10))
	urls    = input{name: "urls", lines: urlLines}
	text    = sentences("text", zipfWords)
)

func distinctWords(r *rand.Rand) func() []byte {
	return func() []byte { return appendRandom(nil, r, printable, 12) }
}

// jobXML returns a file that holds all of Hadoop's defaults, as a submitted job's does, and then the job's own properties.
func (b *bench) jobXML(own []byte) (string, error) {
	defaults := filepath.Join(b.cache, "defaults.xml")
	if _, err := os.Stat(defaults); err != nil {
		printed, err := b.java.Command(b.ctx, "Prepare", "defaults").Output()
		if err != nil {
			return "", err
		}
		if err := os.WriteFile(defaults, printed, 0o644); err != nil {
			return "", err
		}
	}
	all, err := os.ReadFile(defaults)
	if err != nil {
		return "", err
	}
	head, _, _ := bytes.Cut(all, []byte("</configuration>"))
	return b.workFile("job*.xml", slices.Concat(head, []byte(strings.TrimPrefix(string(own), "<configuration>"))))
}

func (b *bench) workFile(pattern string, content []byte) (string, error) {
	file, err := os.CreateTemp(b.work, pattern)
	if err != nil {
		return "", err
	}
	_, err = file.Write(content)
	return file.Name(), errors.Join(err, file.Close())
}
