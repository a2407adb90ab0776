package streaming

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"math"
)

type lineScanner struct{ *bufio.Scanner }

func newLineScanner(r io.Reader, size int) lineScanner {
	s := bufio.NewScanner(r)
	s.Buffer(make([]byte, size), math.MaxInt32)
	afterCR := false
	s.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		skip := 0
		if afterCR && len(data) > 0 && data[0] == '\n' {
			skip = 1
		}
		if i := bytes.IndexAny(data[skip:], "\r\n"); i >= 0 {
			afterCR = data[skip+i] == '\r'
			return skip + i + 1, data[skip : skip+i], nil
		}
		if atEOF && len(data) > skip {
			return len(data), data[skip:], nil
		}
		return 0, nil, nil
	})
	return lineScanner{s}
}

func (s lineScanner) Next() ([]byte, error) {
	if s.Scan() {
		return s.Bytes(), nil
	}
	return nil, cmp.Or(s.Err(), io.EOF)
}
