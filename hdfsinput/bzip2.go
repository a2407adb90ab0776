package hdfsinput

import (
	"errors"
	"fmt"
	"io"

	"gochild/internal/bzip2"
	"gochild/internal/fsys"
)

// bzip2Source reads the blocks from the start of a range, in the pieces and with the positions
// of BZip2Codec's stream: the position moves when a block's first byte is read, alone.
type bzip2Source struct {
	file   fsys.File
	part   Range
	blocks *ahead[pendingBlock]
	block  *bzip2.Block
	piece  []byte
	// position is one more than the offset of the block's marker, or 0 in a file's first block.
	position int64
	reached  int64
	started  bool
}

// pendingBlock is a block that another goroutine is unsorting.
type pendingBlock struct {
	*bzip2.Block
	ready chan struct{}
}

func newBzip2Source(file fsys.File, r Range, piece int) (source, error) {
	// The first block belongs to the split at offset 0, even if that ends within the header.
	const header = 4
	start := r.Start
	if start > 0 && start <= header {
		start = min(header+1, file.Size())
		if _, err := file.Seek(start, io.SeekStart); err != nil {
			return nil, errors.Join(errorAt(r.Path, start, err), file.Close())
		}
	}
	scanner := new(bzip2.Scanner)
	scanner.Reset(file, start)
	blocks := runAhead(func() (pendingBlock, error) {
		block, err := scanner.Next()
		if err != nil {
			return pendingBlock{}, err
		}
		ready := make(chan struct{})
		go func() {
			block.Unsort()
			close(ready)
		}()
		return pendingBlock{block, ready}, nil
	})
	return &bzip2Source{file: file, part: r, blocks: blocks, piece: make([]byte, min(piece, 16<<20)), reached: r.Start}, nil
}

func (s *bzip2Source) next() ([]byte, error) {
	for {
		piece := s.piece
		if s.block == nil {
			pending, err := s.blocks.next()
			if errors.Is(err, io.EOF) {
				s.position, s.reached = s.file.Size()+1, s.file.Size()
				return nil, err
			} else if err != nil {
				return nil, fmt.Errorf("%s: %w", s.part.Path, err)
			}
			<-pending.ready
			if s.started || s.part.Start > 0 {
				s.position, piece = pending.Start+1, piece[:1]
			}
			s.block, s.reached, s.started = pending.Block, pending.End, true
		}
		n, err := s.block.Read(piece)
		if err == nil {
			return piece[:n], nil
		} else if !errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("%s: %w", s.part.Path, err)
		}
		s.block.Release()
		s.block = nil
	}
}

func (s *bzip2Source) past() bool        { return s.position > s.part.end() }
func (s *bzip2Source) Progress() float64 { return fraction(s.position-s.part.Start, s.part.Length) }

func (s *bzip2Source) BytesRead() int64 {
	const javaBuffer = 9 << 10 // CBZip2InputStream's
	return min(roundUp(s.reached-s.part.Start, javaBuffer), s.file.Size()-s.part.Start)
}

func (s *bzip2Source) Close() error {
	s.blocks.close()
	return s.file.Close()
}
