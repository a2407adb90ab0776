// Package lines cuts bytes into lines as Hadoop's LineReader does.
package lines

import (
	"bytes"
	"errors"
	"io"
	"math"

	"golang.org/x/sys/cpu"
)

// Unlimited is Java's largest line length.
const Unlimited = math.MaxInt32

// ErrTooLong is the error for a line of more than Unlimited bytes.
var ErrTooLong = errors.New("a line is longer than Java's limit of 2 GiB")

// Source supplies a Scanner's bytes, one buffer at a time. Some of LineReader's behaviour depends
// on where its buffers end, so a source that must match Java ends them at the same places.
type Source interface {
	// Fill returns at least one byte, or an error such as io.EOF. The bytes are borrowed until the
	// next call. inDelimiter says that the last buffer ended in what may be part of a delimiter.
	Fill(inDelimiter bool) ([]byte, error)
}

// Scanner reads lines. A line that lies within one buffer is not copied.
type Scanner struct {
	// Rest is the unread part of the buffer. While Simple holds, each line in it ends at the next
	// Terminator, and a caller may take lines from it directly.
	Rest       []byte
	Simple     bool
	Terminator byte
	// FalseStart is set when bytes that ended a buffer turn out not to be a delimiter.
	FalseStart bool
	// CutAfter is the length after which Next gives up on a line's end, and returns it in pieces.
	CutAfter int

	source    Source
	delimiter []byte
	afterLF   int // the length of Rest from its first LF on; more than len(Rest) if not known
	joined    []byte

	_ cpu.CacheLinePad // the parts of a split are read on different cores
}

// New returns a Scanner of lines that end in CR, LF or CRLF.
func New(r io.Reader) *Scanner {
	return NewScanner(&readerSource{in: r}, nil)
}

// NewScanner returns a Scanner of lines that end in delimiter or, if that is empty, in CR, LF or CRLF.
func NewScanner(source Source, delimiter []byte) *Scanner {
	s := &Scanner{source: source, delimiter: delimiter, Terminator: '\n', CutAfter: Unlimited}
	if len(delimiter) > 0 {
		s.Terminator = delimiter[0]
	}
	return s
}

// Next returns the next line without its end, or io.EOF. It is borrowed until the next call.
func (s *Scanner) Next() ([]byte, error) {
	if i := bytes.IndexByte(s.Rest, s.Terminator); i >= 0 && s.Simple {
		line := s.Rest[:i]
		s.Rest = s.Rest[i+1:]
		return line, nil
	}
	line, size, err := s.Scan(Unlimited, s.CutAfter)
	if err == nil && size == 0 {
		return nil, io.EOF
	}
	return line, err
}

// Peek returns the lengths of the next line and of its end, or else 0 for the latter if they do
// not lie within Rest.
func (s *Scanner) Peek() (n, ending int) {
	if len(s.delimiter) == 0 {
		return s.findLineEnd()
	}
	if n = bytes.Index(s.Rest, s.delimiter); n < 0 {
		return 0, 0
	}
	return n, len(s.delimiter)
}

// Scan is LineReader.readLine. It returns the first keep bytes of the next line, and how many
// bytes it consumed, which is 0 at the end. At the end of a buffer it gives up on a line of which
// it has consumed limit bytes.
func (s *Scanner) Scan(keep, limit int) (line []byte, size int, err error) {
	s.joined = s.joined[:0]
	if len(s.delimiter) == 0 {
		line, size, err = s.scanToLineEnd(keep, limit)
	} else {
		line, size, err = s.scanToDelimiter(keep, limit)
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, 0, err
	case size > Unlimited:
		return nil, 0, ErrTooLong
	}
	return line, size, nil
}

func (s *Scanner) fill(inDelimiter bool) (err error) {
	s.Rest, err = s.source.Fill(inDelimiter)
	s.afterLF = math.MaxInt
	s.Simple = len(s.delimiter) == 1 || len(s.delimiter) == 0 && bytes.IndexByte(s.Rest, '\r') < 0
	return err
}

// finish returns the line that ends with text.
func (s *Scanner) finish(text []byte) []byte {
	if len(s.joined) == 0 {
		return text
	}
	s.joined = append(s.joined, text...)
	return s.joined
}

func (s *Scanner) scanToLineEnd(keep, limit int) ([]byte, int, error) {
	size, afterCR := 0, false
	for {
		if len(s.Rest) == 0 {
			if afterCR {
				size++
			}
			if err := s.fill(afterCR); err != nil {
				return s.joined, size, err
			}
			if afterCR {
				if s.Rest[0] == '\n' {
					s.Rest, size = s.Rest[1:], size+1
				}
				return s.joined, size, nil
			}
		}
		n, ending := s.findLineEnd()
		text := s.Rest[:min(n, keep-len(s.joined))]
		afterCR = ending == 0 && n < len(s.Rest)
		s.Rest, size = s.Rest[n+ending:], size+n+ending
		if ending > 0 {
			return s.finish(text), size, nil
		}
		s.Rest, s.joined = nil, append(s.joined, text...)
		if size >= limit {
			return s.joined, size, nil
		}
	}
}

// findLineEnd returns the lengths of the text in Rest and of its line end. The latter is 0 if
// the text is followed by nothing, or by a CR and then nothing.
func (s *Scanner) findLineEnd() (n, ending int) {
	rest := s.Rest
	if s.afterLF > len(rest) {
		s.afterLF = 0
		if i := bytes.IndexByte(rest, '\n'); i >= 0 {
			s.afterLF = len(rest) - i
		}
	}
	lf, cr := len(rest)-s.afterLF, -1
	if !s.Simple {
		cr = bytes.IndexByte(rest[:lf], '\r')
	}
	switch {
	case cr < 0:
		return lf, min(s.afterLF, 1)
	case cr == len(rest)-1:
		return cr, 0
	case cr == lf-1:
		return cr, 2
	}
	return cr, 1
}

func (s *Scanner) scanToDelimiter(keep, limit int) ([]byte, int, error) {
	size, held := 0, 0 // held bytes ended the last buffer, and match the start of the delimiter
	for {
		if len(s.Rest) == 0 {
			if err := s.fill(held > 0); err != nil {
				return s.finish(s.delimiter[:held]), size + held, err
			}
		}
		n, matched := s.findDelimiter(held)
		var text []byte
		if n >= matched {
			text = s.Rest[:min(n-matched, keep)]
			keep -= len(text)
			if held > 0 {
				s.joined, s.FalseStart = append(s.joined, s.delimiter[:held]...), true
			}
		}
		s.Rest, size = s.Rest[n:], size+held+n
		if matched == len(s.delimiter) {
			return s.finish(text), size, nil
		}
		s.joined, held = append(s.joined, text...), matched
		if size -= held; size >= limit {
			return s.joined, size, nil
		}
	}
}

// findDelimiter returns how much of Rest belongs to the line, and how much of the delimiter is
// matched there. Like LineReader.readCustomLine, it does not search the held bytes again.
func (s *Scanner) findDelimiter(held int) (n, matched int) {
	rest, delimiter := s.Rest, s.delimiter
	if n = min(len(rest), len(delimiter)-held); held > 0 && bytes.HasPrefix(delimiter[held:], rest[:n]) {
		return n, held + n
	}
	if i := bytes.Index(rest, delimiter); i >= 0 {
		return i + len(delimiter), len(delimiter)
	}
	matched = min(len(rest), len(delimiter)-1)
	for !bytes.HasSuffix(rest, delimiter[:matched]) {
		matched--
	}
	return len(rest), matched
}

// DependsOnBuffers reports whether LineReader can overlook this delimiter where a buffer ends,
// as it does with "aab" in "aa|ab".
func DependsOnBuffers(delimiter []byte) bool {
	for i := 1; i < len(delimiter)-1; i++ {
		if delimiter[i] == delimiter[0] && !bytes.HasPrefix(delimiter, delimiter[i:]) {
			return true
		}
	}
	return false
}

type readerSource struct {
	in     io.Reader
	buffer []byte
	filled int
}

// Fill's buffer grows while reads fill it. A read from a full pipe wakes the writer, which is costly.
func (r *readerSource) Fill(bool) (_ []byte, err error) {
	const least, most = 16 << 10, 256 << 10
	if r.filled == len(r.buffer) && r.filled < most {
		r.buffer = make([]byte, max(4*r.filled, least))
	}
	r.filled, err = io.ReadAtLeast(r.in, r.buffer, 1)
	return r.buffer[:r.filled], err
}
