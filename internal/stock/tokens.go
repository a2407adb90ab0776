package stock

import (
	"encoding/binary"
	"math/bits"

	"gochild/internal/record"
	"gochild/internal/stage"
	"gochild/internal/writable"
)

// Tokens writes each word of a Text value with the number 1, as a writable.Int or writable.Long.
// Words are cut as StringTokenizer cuts them.
func Tokens(number *writable.Type) stage.Mapper {
	return stage.Mapper{
		Stateless: true,
		Output: func(in record.Types) (record.Types, error) {
			return record.Types{Key: writable.Text, Value: number}, expect("the values to cut into words", in.Value, writable.Text)
		},
		Run: func(_ *stage.Task, _ record.Types, in record.Reader, out record.Writer) error {
			one := make([]byte, number.Size, 8)
			one[number.Size-1] = 1
			t := &tokenizer{out: out, one: one, page: make([]byte, 0, pageSize+blockSize)}
			if err := mapEach(in, func(_, line []byte) error {
				if err := t.add(line); err != nil {
					return err
				}
				more, _ := record.TakeLines(in)
				return t.add(more)
			}); err != nil {
				return err
			}
			return t.flush()
		},
	}
}

const (
	pageSize  = 8 << 10
	blockSize = 64
)

// tokenizer gathers short values into a page, and finds the words of a page all at once:
// no branch then depends on the length of a word or of a line.
type tokenizer struct {
	out      record.Writer
	one      []byte
	page     []byte
	repaired []byte
	edges    [pageSize + 2*blockSize]uint32
}

func (t *tokenizer) add(text []byte) error {
	if len(t.page)+len(text) >= pageSize {
		if err := t.flush(); err != nil {
			return err
		}
		if len(text) >= pageSize {
			return t.writeWords(text)
		}
	}
	t.page = append(append(t.page, text...), ' ')
	return nil
}

func (t *tokenizer) flush() error {
	page := t.page
	t.page = page[:0]
	return t.writeWords(page)
}

func (t *tokenizer) writeWords(text []byte) error {
	text = writable.Decoded(text, &t.repaired)
	edges, inWord := 0, uint64(0)
	// The last block is padded with spaces, which end the last word.
	for at := 0; at <= len(text); at += blockSize {
		letters := Letters(text[at:])
		edges += putPositions((*[blockSize]uint32)(t.edges[edges:]), letters^(letters<<1|inWord), uint32(at))
		inWord = letters >> 63
		if edges > pageSize || at+blockSize > len(text) {
			if err := record.WriteKeys(t.out, text, t.edges[:edges&^1], t.one); err != nil {
				return err
			}
			t.edges[0], edges = t.edges[edges&^1], edges&1
		}
	}
	return nil
}

// spaceBits has a bit for each byte that is a space, tab, line feed, form feed or return.
func spaceBits(block *[blockSize]byte) uint64 {
	word := func(i int) uint64 { return spaceByte(binary.LittleEndian.Uint64(block[8*i:])) << (8 * i) }
	return word(0) | word(1) | word(2) | word(3) | word(4) | word(5) | word(6) | word(7)
}

func spaceByte(word uint64) uint64 {
	const each = 0x0101010101010101
	// Adding 128-n to a byte's low bits sets its top bit if they are n or more. The bytes 9, 10,
	// 12, 13 and 32 are those that reach an odd number of these bounds.
	low := word & (0x7f * each)
	odd := (low + (128-9)*each) ^ (low + (128-11)*each) ^ (low + (128-12)*each) ^
		(low + (128-14)*each) ^ (low + (128-32)*each) ^ (low + (128-33)*each)
	return (odd &^ word & (0x80 * each)) * 0x0002040810204081 >> 56
}

// putPositions writes base plus the position of each bit, and returns their number.
// It works in eights, and so writes some more.
func putPositions(dst *[blockSize]uint32, set uint64, base uint32) int {
	n := bits.OnesCount64(set)
	next := func() uint32 {
		position := base + uint32(bits.TrailingZeros64(set|1<<63))
		set &= set - 1
		return position
	}
	for i := 0; i < n; i += 8 {
		d := (*[8]uint32)(dst[i&(blockSize-8):])
		d[0], d[1], d[2], d[3] = next(), next(), next(), next()
		d[4], d[5], d[6], d[7] = next(), next(), next(), next()
	}
	return n
}
