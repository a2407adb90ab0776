package lines

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// pieces is a Source whose buffers have one size.
type pieces struct {
	text string
	size int
}

func (p *pieces) Fill(bool) ([]byte, error) {
	if p.text == "" {
		return nil, io.EOF
	}
	piece := p.text[:min(p.size, len(p.text))]
	p.text = p.text[len(piece):]
	return []byte(piece), nil
}

func scanAll(text, delimiter string, bufferSize int) (all []string) {
	s := NewScanner(&pieces{text, bufferSize}, []byte(delimiter))
	for line, err := s.Next(); err == nil; line, err = s.Next() {
		all = append(all, string(line))
	}
	return all
}

func FuzzLinesDoNotDependOnBuffers(f *testing.F) {
	for size := range uint8(9) {
		f.Add("a\r\nb\r\rc\n\n\r\n\rd\r", "", size)
		f.Add("one||two|", "|", size)
		f.Add("xabababaabab", "aba", size)
		f.Add("a\r\n\r\r\n\r\nb\r\n\r", "\r\n\r\n", size)
	}
	lineEnd := regexp.MustCompile("\r\n|\r|\n")
	f.Fuzz(func(t *testing.T, text, delimiter string, size uint8) {
		want := strings.Split(lineEnd.ReplaceAllString(text, "\n"), "\n")
		if delimiter != "" {
			want = strings.Split(text, delimiter)
		}
		if want[len(want)-1] == "" {
			want = want[:len(want)-1]
		}
		if got := scanAll(text, delimiter, int(size)+1); !slices.Equal(got, want) && !DependsOnBuffers([]byte(delimiter)) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestDelimiterOverlookedAtABuffersEnd(t *testing.T) {
	if got := scanAll("aaabc", "aab", 2); !slices.Equal(got, []string{"aaabc"}) || !DependsOnBuffers([]byte("aab")) {
		t.Errorf("got %q", got)
	}
}

func TestReadErrorIsNotALine(t *testing.T) {
	s := New(io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrClosedPipe)))
	if line, err := s.Next(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %q, %v", line, err)
	}
}
