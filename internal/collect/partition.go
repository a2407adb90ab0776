package collect

import "encoding/binary"

// extent is a stretch of the arena that holds some of one partition's records, one after another.
type extent struct {
	span
	filled  uint32 // the end of the records
	records uint32
}

// partition is what one lane holds of one partition.
type partition struct {
	open    extent
	extents []extent // the closed ones, oldest first
	// repeatBytes is what the buffered records grow by when their repeats are written out.
	repeatBytes int64
	closedBytes int64

	lastSpill    spillLocation
	spilledBytes int64 // of frames, before compression
}

// extentSize keeps the open extents of all partitions to a small part of the quota.
func extentSize(quota, partitions int) int {
	share := quota / partitions
	return max(min(share/16, 64<<10), min(share/4, 2<<10), 64)
}

func (p *partition) bufferedBytes() int64 { return p.closedBytes + int64(p.open.filled-p.open.start) }

// frameBytes is the length of the buffered records in an IFile.
func (p *partition) frameBytes() int64 { return p.bufferedBytes() + p.repeatBytes }

func (p *partition) add(closed extent) {
	if closed.size() > 0 {
		p.extents = append(p.extents, closed)
		p.closedBytes += int64(closed.filled - closed.start)
	}
}

// seal closes the open extent.
func (p *partition) seal() {
	p.add(p.open)
	p.open = extent{}
}

// In the arena, a record that occurs several times in a row starts with 8 bytes: this mark,
// which starts no IFile frame, and the count.
const (
	repeatMark = 0xff
	repeatSize = 8
)

func appendRepeat(dst []byte, count int) []byte {
	return binary.BigEndian.AppendUint64(dst, repeatMark<<56|uint64(count))
}

// cutRepeat returns the frame of the record at the start of b, and its count.
func cutRepeat(b []byte) (frame []byte, count int) {
	if b[0] != repeatMark {
		return b, 1
	}
	return b[repeatSize:], int(binary.BigEndian.Uint64(b) &^ (repeatMark << 56))
}
