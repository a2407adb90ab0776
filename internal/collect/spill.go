package collect

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"sync/atomic"

	"gochild/ifile"
	"gochild/internal/counters"
	"gochild/internal/disk"
	"gochild/internal/merge"
)

// spillLocation says where one of a partition's spilled segments is. A lane remembers only the
// last one. The one before is stored in the same file, as a link, so the index takes the same
// memory however many spills there are.
type spillLocation struct {
	file           int64 // in Lane.spillFiles
	offset, length int64 // length is 0 if there is no such segment
	link           int64 // its offset, or 0 if this segment is the first
}

const linkSize = 4*8 + 4

// spillFile is removed once its segments are in the output, which can then reuse its room.
type spillFile struct {
	name       string
	compressed bool
	unmerged   atomic.Int64
}

func (f *spillFile) merged(fs disk.FS) error {
	if f.unmerged.Add(-1) > 0 {
		return nil
	}
	return fs.RemoveAll(f.name)
}

// spillLargest spills the largest partitions, until so many bytes are free or none is left.
// The largest make the longest runs, and the others may never need the disk.
func (l *Lane) spillLargest(bytes int) (spilled bool, err error) {
	var numbers []int
	var large int64
	for number := range l.partitions {
		if size := l.partitions[number].bufferedBytes(); size > 0 {
			numbers, large = append(numbers, number), max(large, size-size/8)
		}
	}
	// Of those that are about as large, all lanes take the same ones, so that few need a merge.
	size := func(number int) int64 { return min(l.partitions[number].bufferedBytes(), large) }
	slices.SortFunc(numbers, func(a, b int) int { return cmp.Or(cmp.Compare(size(b), size(a)), cmp.Compare(a, b)) })
	taken := 0
	for ; taken < len(numbers) && (bytes > 0 || taken%len(l.workers) != 0); taken++ {
		p := &l.partitions[numbers[taken]]
		bytes -= int(p.closedBytes) + p.open.size()
	}
	return taken > 0, l.spillBuffered(numbers[:taken])
}

// spillBuffered sorts, combines and spills what the given partitions hold.
func (l *Lane) spillBuffered(numbers []int) error {
	c, frameBytes := l.c, make([]int64, len(numbers))
	for i, number := range numbers {
		p := &l.partitions[number]
		l.buffered -= countRecords(p.extents)
		p.seal()
		frameBytes[i] = p.frameBytes()
	}
	err := l.spill(numbers, frameBytes, func(w *worker, i int) error {
		extents := l.partitions[numbers[i]].extents
		runs, err := c.sortRuns(extents, w.reserve(countRecords(extents)))
		if err != nil {
			return err
		}
		return c.pour(runs, c.shuffle.Combiner != nil, w.writer.Writer)
	})
	for _, number := range numbers {
		p := &l.partitions[number]
		for _, e := range p.extents {
			l.space.free(e.span)
		}
		p.extents, p.closedBytes, p.repeatBytes = p.extents[:0], 0, 0
	}
	l.space.tidy()
	return err
}

// spillAlone spills a record that is too large for the buffer, after those that came before it.
// As in MapOutputBuffer.spillSingleRecord, it passes the combiner by.
func (l *Lane) spillAlone(number int, key, value []byte, count int) error {
	size, serialized := l.layout.Size(key, value)
	if err := ifile.CheckSize(serialized); err != nil {
		return err
	}
	if int64(serialized) > l.c.shuffle.SortBytes { // there Java counts the lengths too
		l.c.task.Counters.Add(counters.MapOutputBytes, int64(size-serialized))
	}
	if l.partitions[number].bufferedBytes() > 0 {
		if err := l.spillBuffered([]int{number}); err != nil {
			return err
		}
	}
	return l.spill([]int{number}, []int64{int64(size) * int64(count)}, func(w *worker, _ int) (err error) {
		for ; count > 0 && err == nil; count-- {
			err = w.writer.Write(key, value)
		}
		return err
	})
}

// spill writes a file with one more segment for each of the partitions.
func (l *Lane) spill(numbers []int, frameBytes []int64, write func(w *worker, i int) error) (err error) {
	if len(numbers) == 0 {
		return nil
	}
	file, err := l.c.merger.Scratch.Create("spill")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	compress, lengths := l.compresses(frameBytes), make([]int64, len(numbers))
	for i := range lengths {
		lengths[i] = l.c.storedLength(frameBytes[i], compress)
	}
	index, err := l.c.writeSegments(file, l.workers, compress, lengths, write)
	if err != nil {
		return err
	}
	var links []byte
	end := index[len(index)-1].Offset + index[len(index)-1].PartLength
	for i, number := range numbers {
		p := &l.partitions[number]
		location := spillLocation{file: int64(len(l.spillFiles)), offset: index[i].Offset, length: index[i].PartLength}
		if p.lastSpill.length > 0 {
			location.link = end + int64(len(links))
			links = p.lastSpill.appendLink(links)
		}
		p.lastSpill = location
		p.spilledBytes += index[i].RawLength - l.c.merger.Format.Padding() - ifile.EndSize
	}
	written := &spillFile{name: file.Name(), compressed: compress}
	written.unmerged.Store(int64(len(numbers)))
	l.spillFiles = append(l.spillFiles, written)
	_, err = file.WriteAt(links, end)
	return err
}

// compresses counts a spill, and reports whether it gets the job's codec. As long as all spills are
// smaller than the buffer, they are read back soon and the room that it would save is not worth the time.
func (l *Lane) compresses(frameBytes []int64) bool {
	for _, bytes := range frameBytes {
		l.spilled += bytes
	}
	return l.c.shuffle.Codec != nil && l.spilled > int64(l.quota)
}

func (s spillLocation) appendLink(dst []byte) []byte {
	start := len(dst)
	for _, field := range []int64{s.file, s.offset, s.length, s.link} {
		dst = binary.BigEndian.AppendUint64(dst, uint64(field))
	}
	return binary.BigEndian.AppendUint32(dst, crc32.ChecksumIEEE(dst[start:]))
}

// spills returns a partition's spilled segments, oldest first, and their files.
func (l *Lane) spills(number int) (inputs []merge.Input, files []*spillFile, err error) {
	for at := l.partitions[number].lastSpill; at.length > 0; {
		file := l.spillFiles[at.file]
		segment := merge.Segment{Name: file.name, Offset: at.offset, Length: at.length}
		inputs, files = append(inputs, merge.Input{Segment: segment, Uncompressed: !file.compressed}), append(files, file)
		if at.link == 0 {
			break
		}
		if at, err = l.readLink(file.name, at.link); err != nil {
			return nil, nil, fmt.Errorf("%s, index at offset %d: %w", file.name, at.link, err)
		}
	}
	slices.Reverse(inputs)
	return inputs, files, nil
}

func (l *Lane) readLink(name string, offset int64) (spillLocation, error) {
	failed := spillLocation{link: offset}
	file, err := l.c.merger.Scratch.FS.Open(name)
	if err != nil {
		return failed, err
	}
	var link [linkSize]byte
	_, err = file.ReadAt(link[:], offset)
	if err = errors.Join(err, file.Close()); err != nil {
		return failed, err
	}
	if crc32.ChecksumIEEE(link[:32]) != binary.BigEndian.Uint32(link[32:]) {
		return failed, fmt.Errorf("%w: checksum mismatch", ifile.ErrCorrupt)
	}
	field := func(i int) int64 { return int64(binary.BigEndian.Uint64(link[8*i:])) }
	return spillLocation{file: field(0), offset: field(1), length: field(2), link: field(3)}, nil
}
