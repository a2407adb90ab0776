package merge

import (
	"io"
	"slices"

	"gochild/crypto"
	"gochild/ifile"
)

// Place is where a segment goes. Several threads fill one file, and a compressed or combined
// segment's length is known only at its end, so the next one's offset may have to be waited for.
type Place struct {
	File io.WriterAt
	// Offset returns the segment's offset in File. Unless wait is set, it may return false instead:
	// the offset is unknown or the file is busy, and the bytes are better held back.
	Offset func(wait bool) (offset int64, ready bool, err error)
}

// At is a place whose offset is known.
func At(file io.WriterAt, offset int64) Place {
	return Place{File: file, Offset: func(bool) (int64, bool, error) { return offset, true, nil }}
}

// SegmentWriter writes segments in a Format, one after another, reusing its buffers.
type SegmentWriter struct {
	*ifile.Writer
	sink sink
}

// Holding is the memory in which the writers of a task hold bytes back. A nil Holding has none.
type Holding chan []byte

const heldBlockSize = 256 << 10

// NewHolding returns room for so many bytes, which is allocated when it is needed.
func NewHolding(size int) Holding {
	blocks := make(Holding, size/heldBlockSize)
	for range cap(blocks) {
		blocks <- nil
	}
	return blocks
}

// NewWriter returns a writer that waits for its place only when holding is full.
func (f Format) NewWriter(holding Holding) *SegmentWriter {
	w := &SegmentWriter{sink: sink{format: f, holding: holding}}
	w.Writer = ifile.NewWriter(&w.sink, f.Codec, f.Layout())
	return w
}

// Start begins a segment.
func (w *SegmentWriter) Start(place Place) {
	w.sink.place, w.sink.dst, w.sink.held = place, nil, w.sink.held[:0]
	w.Reset(&w.sink)
}

// Finish ends the segment, and returns where it lies.
func (w *SegmentWriter) Finish() (ifile.IndexRecord, error) {
	err := w.Close()
	if err == nil {
		_, err = w.sink.flush(true)
	}
	raw, part := w.Lengths()
	padding := w.sink.format.Padding()
	return ifile.IndexRecord{Offset: w.sink.offset, RawLength: raw + padding, PartLength: part + padding}, err
}

// sink takes a segment's bytes to their place. Encryption depends on the offset, so it comes last.
type sink struct {
	format    Format
	holding   Holding
	place     Place
	held      [][]byte
	offset    int64
	dst       io.Writer // nil until the offset is known
	encrypter crypto.Writer
}

func (s *sink) Write(b []byte) (int, error) {
	rest := b
	ready, err := s.flush(false)
	if !ready && err == nil {
		if rest = s.hold(b); len(rest) == 0 {
			return len(b), nil
		}
		_, err = s.flush(true)
	}
	if err != nil {
		return 0, err
	}
	n, err := s.dst.Write(rest)
	return len(b) - len(rest) + n, err
}

// hold keeps as much of b as there is room for, and returns the rest.
func (s *sink) hold(b []byte) []byte {
	for len(b) > 0 {
		if len(s.held) == 0 || len(s.held[len(s.held)-1]) == heldBlockSize {
			select {
			case block := <-s.holding:
				s.held = append(s.held, slices.Grow(block, heldBlockSize))
			default:
				return b
			}
		}
		last := &s.held[len(s.held)-1]
		n := min(len(b), heldBlockSize-len(*last))
		*last, b = append(*last, b[:n]...), b[n:]
	}
	return nil
}

// flush writes what was held back, if the place is ready or wait is set.
func (s *sink) flush(wait bool) (ready bool, err error) {
	if s.offset, ready, err = s.place.Offset(wait); !ready || err != nil {
		return false, err
	}
	if s.dst == nil {
		s.dst = io.NewOffsetWriter(s.place.File, s.offset)
		if s.format.SpillKey != nil {
			err = s.encrypter.Reset(s.dst, s.format.SpillKey, s.offset)
			s.dst = &s.encrypter
		}
	}
	for _, block := range s.held {
		if err == nil {
			_, err = s.dst.Write(block)
		}
		s.holding <- block[:0]
	}
	s.held = s.held[:0]
	return true, err
}
