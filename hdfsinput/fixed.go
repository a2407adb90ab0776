package hdfsinput

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"golang.org/x/sys/cpu"

	"gochild/internal/codec"
	"gochild/internal/fsys"
	"gochild/internal/record"
	"gochild/internal/writable"
	"gochild/jobconf"
)

// fixed is the formats whose records have one length. A split has those that start in it.
type fixed struct {
	base
	length int
	// keyLength is the part of a record that is its key. If it is 0, the key is the offset.
	keyLength int
}

// NewFixedLength returns FixedLengthInputFormat.
func NewFixedLength(conf *jobconf.Conf, api API) (Format, error) {
	const property = "fixedlengthinputformat.record.length"
	b, err := newBase(conf, api, record.Types{Key: writable.Long, Value: writable.Bytes})
	if err != nil {
		return nil, err
	}
	f := &fixed{base: b, length: conf.Int(property, 0)}
	if f.length <= 0 {
		return nil, fmt.Errorf("%s: %d is not positive", property, f.length)
	}
	f.codecs, err = codec.NewFinder(conf)
	return f, err
}

// NewTera returns terasort's TeraInputFormat, which ignores suffixes.
func NewTera(conf *jobconf.Conf, api API) (Format, error) {
	b, err := newBase(conf, api, record.Types{Key: writable.Text, Value: writable.Text})
	return &fixed{base: b, length: 100, keyLength: 10}, err
}

func (f *fixed) Splits(conf *jobconf.Conf, files *fsys.Files) ([]Split, error) {
	inputs, err := listInputs(conf, files)
	if err != nil {
		return nil, err
	}
	return f.splitFiles(conf, inputs, 1, func(path string) bool {
		c, err := f.codecOf(path)
		return c == nil && err == nil
	})
}

func (f *fixed) Inspect(files *fsys.Files, split Split) (record.Types, error) {
	r, err := onlyRange(split)
	if err == nil {
		err = files.CheckReadable(r.Path)
	}
	if err == nil {
		err = f.inspectWhole(files, r)
	}
	return f.types, err
}

func (f *fixed) Open(files *fsys.Files, split Split, most int) ([]Reader, error) {
	r, err := onlyRange(split)
	if err != nil {
		return nil, err
	}
	c, err := f.codecOf(r.Path)
	if err != nil {
		return nil, err
	}
	file, err := openRange(files, r)
	if err != nil {
		return nil, err
	}
	if c == nil {
		return f.openPlain(files, file, r, most)
	}
	s, err := newStreamSource(file, r, c)
	if err != nil {
		return nil, err
	}
	return []Reader{&fixedReader{source: s, fixed: f, whole: r, end: math.MaxInt64}}, nil
}

func (f *fixed) openPlain(files *fsys.Files, first fsys.File, r Range, most int) ([]Reader, error) {
	length, size := int64(f.length), first.Size()
	start := min(roundUp(r.Start, length), size)
	if _, err := first.Seek(start, io.SeekStart); err != nil {
		return nil, errors.Join(errorAt(r.Path, start, err), first.Close())
	}
	unit := int64(1)
	if f.length < f.javaBuffer && isLocal(files, r.Path) { // longer reads pass Java's buffer by
		unit = int64(f.javaBuffer)
	}
	piece := int64(chunkSize)
	if length < piece {
		piece -= piece % length
	}
	parts := f.cut(Range{r.Path, start, max(roundUp(min(r.end(), size), length)-start, 0)}, size, most, length)
	return openParts(files, first, parts, func(file fsys.File, i int) Reader {
		part := parts[i]
		s := &plainSource{file: file, part: part, position: part.Start, piece: piece, last: i == len(parts)-1, origin: start, unit: unit}
		return &fixedReader{source: s, fixed: f, whole: r, position: part.Start, end: part.end()}
	})
}

type fixedReader struct {
	source
	*fixed
	whole          Range
	position, end  int64
	unread, joined []byte
	key            [8]byte

	_ cpu.CacheLinePad // the parts of a split are read on different cores
}

func (r *fixedReader) Current() Range { return r.whole }

func (r *fixedReader) Next() (key, value []byte, err error) {
	if len(r.unread) >= r.length {
		value, r.unread = r.unread[:r.length], r.unread[r.length:]
	} else if value, err = r.join(); err != nil {
		return nil, nil, err
	}
	offset := r.position
	r.position += int64(r.length)
	if r.keyLength > 0 {
		return value[:r.keyLength], value[r.keyLength:], nil
	}
	binary.BigEndian.PutUint64(r.key[:], uint64(offset))
	return r.key[:], value, nil
}

// join returns a record that does not lie in the current piece.
func (r *fixedReader) join() (_ []byte, err error) {
	if r.position >= r.end {
		return nil, io.EOF
	}
	for r.joined = r.joined[:0]; ; {
		n := min(len(r.unread), r.length-len(r.joined))
		if r.joined, r.unread = append(r.joined, r.unread[:n]...), r.unread[n:]; len(r.joined) == r.length {
			return r.joined, nil
		}
		if r.unread, err = r.next(); errors.Is(err, io.EOF) && len(r.joined) > 0 {
			err = errorAt(r.whole.Path, r.position, fmt.Errorf("a partial record of %d bytes: %w", len(r.joined), io.ErrUnexpectedEOF))
		}
		if err != nil {
			return nil, err
		}
	}
}
