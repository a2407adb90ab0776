package hdfsinput

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"golang.org/x/sys/cpu"

	"gochild/internal/lines"
)

const byteOrderMark = "\xEF\xBB\xBF"

// lineReader is LineRecordReader. A split has the lines that start after its first byte and no
// later than the byte after its last; the split at offset 0 has the first line too.
type lineReader struct {
	source
	*text
	scanner    *lines.Scanner
	whole      Range
	part       Range
	compressed bool

	// inside says that every line that ends in the scanner's buffer is the split's. If they all end
	// in one byte too, quick is the length from which they are too long.
	inside   bool
	quick    uint
	position int64
	key      [8]byte
	started  bool
	err      error
	// These two are the state of UncompressedSplitLineReader and CompressedSplitLineReader.
	oneMore, finished bool

	_ cpu.CacheLinePad // the parts of a split are read on different cores
}

func (f *text) newReader(s source, whole, part Range, compressed bool) *lineReader {
	r := &lineReader{source: s, text: f, whole: whole, part: part, compressed: compressed, position: part.Start}
	r.scanner = lines.NewScanner(r, f.delimiter)
	return r
}

func (r *lineReader) Current() Range { return r.whole }

func (r *lineReader) Next() (key, value []byte, err error) {
	s := r.scanner
	offset := r.position
	if i := bytes.IndexByte(s.Rest, s.Terminator); uint(i) < r.quick {
		value, s.Rest = s.Rest[:i], s.Rest[i+1:]
		r.position += int64(i + 1)
	} else if offset, value, err = r.nextCarefully(); err != nil {
		return nil, nil, err
	}
	if r.keyed {
		if i := bytes.IndexByte(value, r.separator); i >= 0 {
			return value[:i], value[i+1:], nil
		}
		return value, value[len(value):], nil
	}
	binary.BigEndian.PutUint64(r.key[:], uint64(offset))
	return r.key[:], value, nil
}

// TakeLines makes the reader a record.LinesReader.
func (r *lineReader) TakeLines() (text []byte, records int) {
	s := r.scanner
	if r.keyed || s.Terminator != '\n' || r.quick <= uint(len(s.Rest)) {
		return nil, 0
	}
	text = s.Rest[:bytes.LastIndexByte(s.Rest, '\n')+1]
	s.Rest, r.position = s.Rest[len(text):], r.position+int64(len(text))
	return text, bytes.Count(text, []byte{'\n'})
}

func (r *lineReader) nextCarefully() (offset int64, line []byte, err error) {
	s := r.scanner
	if r.inside {
		if n, ending := s.Peek(); ending > 0 && n+ending < r.maxLength {
			offset, line = r.position, s.Rest[:n]
			s.Rest, r.position = s.Rest[n+ending:], offset+int64(n+ending)
			return offset, line, nil
		}
	}
	if r.err == nil {
		offset, line, r.err = r.nextLine()
	}
	if r.inside, r.quick = r.err == nil && !r.past(), 0; r.inside && s.Simple {
		r.quick = uint(max(r.maxLength-1, 0))
	}
	return offset, line, r.err
}

func (r *lineReader) nextLine() (offset int64, line []byte, err error) {
	if !r.started && r.position != 0 {
		if _, _, err := r.scan(0); err != nil {
			return 0, nil, err
		}
	}
	r.started = true
	offset, size := r.position, 0
	for r.within() || r.oneMore && !r.finished {
		if r.api == OldAPI { // the new API's key is the offset of the first line that was skipped
			offset = r.position
		}
		if r.position == 0 {
			if line, size, err = r.scan(r.maxLength + len(byteOrderMark)); bytes.HasPrefix(line, []byte(byteOrderMark)) {
				line, size = line[len(byteOrderMark):], size-len(byteOrderMark)
			}
		} else {
			line, size, err = r.scan(r.maxLength)
		}
		if err != nil || size == 0 {
			break
		}
		if size < r.maxLength {
			return offset, line, nil
		}
	}
	// If a split's last line is too long, the new API yields as much of it as it kept.
	if err == nil && (size == 0 || r.api == OldAPI) {
		err = io.EOF
	}
	return offset, line, err
}

func (r *lineReader) within() bool {
	if r.compressed {
		return !r.past()
	}
	return r.position <= r.part.end()
}

func (r *lineReader) scan(keep int) (line []byte, size int, err error) {
	if r.finished {
		return nil, 0, nil
	}
	r.finished = r.past()
	limit := lines.Unlimited
	if !r.compressed {
		limit = max(int(min(r.part.end()-r.position, lines.Unlimited)), r.maxLength)
	}
	if line, size, err = r.scanner.Scan(keep, limit); errors.Is(err, lines.ErrTooLong) {
		err = errorAt(r.part.Path, r.position, err)
	}
	r.position += int64(size)
	r.oneMore = r.oneMore && !r.scanner.FalseStart
	return line, size, err
}

// Fill feeds the scanner. If the split ends within a delimiter, the next split cannot see that
// and will skip the line that follows, so this one must read it.
func (r *lineReader) Fill(inDelimiter bool) ([]byte, error) {
	before := r.past()
	piece, err := r.next()
	if inDelimiter && err == nil && !before && r.past() {
		r.oneMore, r.scanner.FalseStart = r.delimiter != nil || piece[0] != '\n', false
	}
	return piece, err
}
