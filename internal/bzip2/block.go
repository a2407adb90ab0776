package bzip2

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"sync"
)

// Block is one block. It needs nothing more of its Scanner, so several may be unsorted at once.
type Block struct {
	// Start is the offset of the byte that holds the marker's first bit. End is that of the first
	// byte that holds nothing of the block.
	Start, End int64

	data       []byte
	origin     int
	randomised bool
	wantCRC    uint32

	crc      uint32
	next     int // in data
	previous byte
	streak   int // how often previous has occurred in a row
	owed     int // copies of previous that are still to be delivered
}

var blocks sync.Pool

func newBlock() *Block {
	if block, ok := blocks.Get().(*Block); ok {
		*block = Block{data: block.data}
		return block
	}
	return new(Block)
}

// Release keeps the block's memory for another.
func (b *Block) Release() { blocks.Put(b) }

// Read expands the block's runs. It fills p unless the block ends, and returns io.EOF only with
// no bytes. The checksum is checked before the last bytes are returned.
func (b *Block) Read(p []byte) (int, error) {
	data, next, previous, streak, owed := b.data, b.next, b.previous, b.streak, b.owed
	n := 0
	for n < len(p) {
		if owed > 0 {
			p[n] = previous
			n, owed = n+1, owed-1
			continue
		}
		if next == len(data) {
			break
		}
		c := data[next]
		next++
		if streak == 4 {
			streak, owed = 0, int(c)
			continue
		}
		if streak++; c != previous {
			streak = 1
		}
		p[n], previous = c, c
		n++
	}
	b.next, b.previous, b.streak, b.owed = next, previous, streak, owed
	b.sum(p[:n])
	if next == len(data) && owed == 0 {
		if bits.Reverse32(b.crc) != b.wantCRC {
			return 0, fmt.Errorf("bzip2: wrong checksum in the block at offset %d", b.Start)
		}
		if n == 0 {
			return 0, io.EOF
		}
	}
	return n, nil
}

// sum adds p to the checksum, which is IEEE's with every bit order reversed.
func (b *Block) sum(p []byte) {
	reverseBits(p)
	b.crc = crc32.Update(b.crc, crc32.IEEETable, p)
	reverseBits(p)
}

func reverseBits(p []byte) {
	for ; len(p) >= 8; p = p[8:] {
		binary.BigEndian.PutUint64(p, bits.Reverse64(binary.LittleEndian.Uint64(p)))
	}
	for i, c := range p {
		p[i] = bits.Reverse8(c)
	}
}
