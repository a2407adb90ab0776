package stock

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gochild/internal/writable"
	"gochild/jobconf"
)

// aggregator is ValueAggregator.
type aggregator interface {
	reset()
	// add takes valid UTF-8, and reports whether it could be parsed.
	add(value []byte) bool
	appendReport(dst []byte) []byte
}

func newAggregator(foldedName string, uniqueLimit int64) aggregator {
	switch foldedName {
	case "longvaluesum":
		return &longFold{fold: func(a, b int64) int64 { return a + b }}
	case "longvaluemax":
		return &longFold{start: math.MinInt64, fold: func(a, b int64) int64 { return max(a, b) }}
	case "longvaluemin":
		return &longFold{start: math.MaxInt64, fold: func(a, b int64) int64 { return min(a, b) }}
	case "doublevaluesum":
		return new(doubleSum)
	case "stringvaluemax":
		return &extremeString{direction: 1}
	case "stringvaluemin":
		return &extremeString{direction: -1}
	case "uniqvaluecount":
		return &tally{limit: uniqueLimit}
	case "valuehistogram":
		return &tally{limit: math.MaxInt64, histogram: true}
	}
	return nil
}

type longFold struct {
	start, result int64
	fold          func(a, b int64) int64
}

func (f *longFold) reset()                         { f.result = f.start }
func (f *longFold) appendReport(dst []byte) []byte { return strconv.AppendInt(dst, f.result, 10) }

func (f *longFold) add(value []byte) bool {
	n, ok := parseLong(value)
	f.result = f.fold(f.result, n)
	return ok
}

// parseLong is Long.parseLong, which takes the digits of every script.
func parseLong(text []byte) (int64, bool) {
	n, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil {
		n, err = strconv.ParseInt(strings.Map(asciiDigit, string(text)), 10, 64)
	}
	return n, err == nil
}

func asciiDigit(r rune) rune {
	for _, digits := range unicode.Digit.R16 {
		if rune(digits.Lo) <= r && r <= rune(digits.Hi) {
			return '0' + r - rune(digits.Lo)
		}
	}
	return r
}

type doubleSum struct{ sum float64 }

func (s *doubleSum) reset()                         { s.sum = 0 }
func (s *doubleSum) appendReport(dst []byte) []byte { return writable.AppendDoubleString(dst, s.sum) }

func (s *doubleSum) add(value []byte) bool {
	x, ok := jobconf.ParseFloat(string(value), 64)
	s.sum += x
	return ok
}

type extremeString struct {
	direction int
	seen      bool
	best      []byte
}

func (e *extremeString) reset()                         { e.seen = false }
func (e *extremeString) appendReport(dst []byte) []byte { return append(dst, e.best...) }

func (e *extremeString) add(value []byte) bool {
	if !e.seen || compareUTF16(value, e.best) == e.direction {
		e.seen, e.best = true, append(e.best[:0], value...)
	}
	return true
}

// compareUTF16 is String.compareTo for valid UTF-8. It differs from the order of bytes in one
// way: characters from U+E000 to U+FFFF come after those with surrogates.
func compareUTF16[S string | []byte](a, b S) int {
	rank := func(c byte) int {
		if c == 0xee || c == 0xef {
			return int(c) + 0x10
		}
		return int(c)
	}
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return cmp.Compare(rank(a[i]), rank(b[i]))
		}
	}
	return cmp.Compare(len(a), len(b))
}

// tally is UniqValueCount or ValueHistogram.
type tally struct {
	histogram bool
	// limit may be passed by one, as in UniqValueCount.addNextValue.
	limit  int64
	places map[string]int
	counts []int64
	part   []byte
}

func (t *tally) reset() {
	const cheapToClear = 8
	if t.places == nil || len(t.places) > cheapToClear {
		t.places = map[string]int{}
	}
	clear(t.places)
	t.counts = t.counts[:0]
}

func (t *tally) add(value []byte) bool {
	count, ok := int64(1), true
	if t.histogram {
		if tab := bytes.LastIndexByte(value, '\t'); tab >= 0 {
			count, ok = parseLong(value[tab+1:])
			value = value[:tab]
		}
	}
	if place, known := t.places[string(value)]; known {
		t.counts[place] += count
	} else if int64(len(t.counts)) <= t.limit {
		t.places[string(value)], t.counts = len(t.counts), append(t.counts, count)
	}
	return ok
}

// writeParts writes the combiner's output, in the order of Java's TreeMap.
func (t *tally) writeParts(write func([]byte) error) error {
	for _, value := range slices.SortedFunc(maps.Keys(t.places), compareUTF16) {
		if t.part = append(t.part[:0], value...); t.histogram {
			t.part = strconv.AppendInt(append(t.part, '\t'), t.counts[t.places[value]], 10)
		}
		if err := write(t.part); err != nil {
			return err
		}
	}
	return nil
}

// appendReport gives the number of values. A histogram adds the least, median and greatest of
// their counts, the mean and the standard deviation.
func (t *tally) appendReport(dst []byte) []byte {
	n := len(t.counts)
	if dst = strconv.AppendInt(dst, int64(n), 10); !t.histogram {
		return dst
	}
	slices.Sort(t.counts)
	for _, i := range [...]int{0, n / 2, n - 1} {
		dst = strconv.AppendInt(append(dst, '\t'), t.counts[i], 10)
	}
	var total int64
	for _, count := range t.counts {
		total += count
	}
	mean, squares := float64(total)/float64(n), 0.0
	for _, count := range t.counts {
		difference := float64(count) - mean
		squares += float64(difference * difference) // the conversion forbids a fused multiply-add
	}
	dst = writable.AppendDoubleString(append(dst, '\t'), mean)
	return writable.AppendDoubleString(append(dst, '\t'), math.Sqrt(squares/float64(n)))
}
