package bzip2

import (
	"errors"
	"slices"
)

const (
	maxBlockSize  = 900_000
	maxTables     = 6
	maxSymbols    = 258
	maxCodeLength = 20
	groupSize     = 50
	quickBits     = 10
)

var errBlockSize = errors.New("a block is too long")

// huffmanTable decodes a canonical code: short codes by one look-up, others length by length.
type huffmanTable struct {
	quick   [1 << quickBits]uint16    // symbol<<5 | length, or 0
	limit   [maxCodeLength + 1]uint32 // the first code of each length that is not in use
	base    [maxCodeLength + 1]int32  // what leads from a code to its place in symbols
	symbols [maxSymbols]uint16
}

func (t *huffmanTable) build(lengths []uint8) error {
	clear(t.quick[:])
	code, place := uint32(0), int32(0)
	for length := uint8(1); length <= maxCodeLength; length++ {
		code <<= 1
		t.base[length] = place - int32(code)
		for symbol, its := range lengths {
			if its != length {
				continue
			}
			if code >= 1<<length {
				return errors.New("a Huffman table has too many codes")
			}
			if length <= quickBits {
				spare := quickBits - length
				for i := range uint32(1) << spare {
					t.quick[code<<spare+i] = uint16(symbol)<<5 | uint16(length)
				}
			}
			t.symbols[place] = uint16(symbol)
			code, place = code+1, place+1
		}
		t.limit[length] = code
	}
	return nil
}

// long returns the entry for the long code at the top of word, or 0.
func (t *huffmanTable) long(word uint64) uint16 {
	for length := uint16(quickBits + 1); length <= maxCodeLength; length++ {
		if code := uint32(word >> (64 - length)); code < t.limit[length] {
			return t.symbols[int32(code)+t.base[length]]<<5 | length
		}
	}
	return 0
}

// readAlphabet puts the bytes that a block uses into recent, and returns their number.
func (s *Scanner) readAlphabet(recent *[256]byte) int {
	used, rows := 0, s.bits.read(16)
	for row := range 16 {
		if rows<<row&0x8000 == 0 {
			continue
		}
		columns := s.bits.read(16)
		for column := range 16 {
			if columns<<column&0x8000 != 0 {
				recent[used] = byte(16*row + column)
				used++
			}
		}
	}
	return used
}

func (s *Scanner) readTables(symbols int) error {
	b := &s.bits
	tables := int(b.read(3))
	if tables < 2 || tables > maxTables {
		return errors.New("a wrong number of Huffman tables")
	}
	recent := [maxTables]byte{0, 1, 2, 3, 4, 5}
	s.selectors = s.selectors[:0]
	for range b.read(15) {
		rank := 0
		for b.read(1) == 1 {
			if rank++; rank == tables {
				return errors.New("a selector names no table")
			}
		}
		s.selectors = append(s.selectors, moveToFront(recent[:], rank))
	}
	var lengths [maxSymbols]uint8
	for table := range tables {
		length := b.read(5)
		for symbol := 0; symbol < symbols; {
			switch {
			case length < 1 || length > maxCodeLength:
				return errors.New("a wrong code length")
			case b.read(1) == 0:
				lengths[symbol] = uint8(length)
				symbol++
			default:
				length += 1 - 2*b.read(1)
			}
		}
		if err := s.tables[table].build(lengths[:symbols]); err != nil {
			return err
		}
	}
	return nil
}

func moveToFront(recent []byte, rank int) byte {
	c := recent[rank]
	copy(recent[1:], recent[:rank])
	recent[0] = c
	return c
}

// readSymbols undoes the Huffman, zero-run and move-to-front codings.
func (s *Scanner) readSymbols(block *Block) error {
	var recent [256]byte
	last := s.readAlphabet(&recent) + 1
	if last == 1 {
		return errors.New("a block uses no bytes")
	}
	if err := s.readTables(last + 1); err != nil {
		return err
	}
	b, data := &s.bits, block.data[:0]
	run, weight := 0, 1
	for _, selector := range s.selectors {
		table := &s.tables[selector]
		for range groupSize {
			if b.count < maxCodeLength {
				b.load()
			}
			entry := table.quick[b.word>>(64-quickBits)]
			if entry == 0 {
				if entry = table.long(b.word); entry == 0 {
					return errors.New("an unknown Huffman code")
				}
			}
			b.skip(uint(entry & 31))
			symbol := int(entry >> 5)
			if symbol < 2 {
				if run, weight = run+weight<<symbol, 2*weight; len(data)+run > maxBlockSize {
					return errBlockSize
				}
				continue
			}
			if run > 0 {
				data = appendRun(data, recent[0], run)
				run, weight = 0, 1
			}
			if symbol == last {
				block.data = data
				return nil
			}
			if len(data) == maxBlockSize {
				return errBlockSize
			}
			data = append(data, moveToFront(recent[:], symbol-1))
		}
	}
	return errors.New("a block has no end")
}

func appendRun(data []byte, c byte, n int) []byte {
	data = slices.Grow(data, n)[:len(data)+n]
	run := data[len(data)-n:]
	for i := range run {
		run[i] = c
	}
	return data
}
