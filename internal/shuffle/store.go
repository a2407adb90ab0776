package shuffle

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"sync"

	"gochild/internal/merge"
	"gochild/internal/record"
)

// store holds segments as they were fetched. They stay in memory until one does not fit. Then all
// that are there are merged into a file.
type store struct {
	settings
	merger merge.Merger

	mu       sync.Mutex
	freed    sync.Cond
	used     int64 // by the segments that are held, arriving or being spilled
	complete int64 // the part of used that is inMemory
	spilling bool
	inMemory []held
	onDisk   []held
	rawBytes int64
}

// held is a segment in the store.
type held struct {
	merge.Segment
	// first is the lowest number of the maps whose records it holds.
	first    int
	rawBytes int64
	// charge is its part of the store's memory.
	charge int64
	// file says that it arrived in a file of its own.
	file bool
}

func newStore(m merge.Merger, s settings) *store {
	st := &store{settings: s, merger: m}
	st.freed.L = &st.mu
	return st
}

// charge is the memory that a segment takes while it is merged.
func (s *store) charge(h header) int64 {
	const reader, readBuffer, codecBuffers, codecWindow = 1 << 10, 64 << 10, 640 << 10, 4 << 20
	switch format := s.merger.Format; {
	case format.Codec != nil:
		return h.length + codecBuffers + min(h.rawLength, codecWindow)
	case format.SpillKey != nil:
		return h.length + reader + min(h.length, readBuffer)
	}
	return h.length + reader
}

// receive reads and verifies a segment, which must then go to keep or discard.
// Damage is a fault of the sender, and err one of this node.
func (s *store) receive(o mapOutput, h header, in io.Reader) (segment held, damage, err error) {
	segment = held{Segment: merge.Segment{Name: o.attempt, Length: h.length}, first: o.number, rawBytes: h.rawLength}
	if h.length > s.single || s.charge(h) > s.memory {
		damage, err = s.receiveOnDisk(&segment, in)
	} else {
		damage, err = s.receiveInMemory(&segment, s.charge(h), in)
	}
	if damage != nil || err != nil {
		err = errors.Join(err, s.discard(segment))
	}
	return segment, damage, err
}

func (s *store) receiveInMemory(segment *held, charge int64, in io.Reader) (damage, err error) {
	if err := s.reserve(charge); err != nil {
		return nil, err
	}
	segment.charge = charge
	if segment.Data, err = allocate(int(segment.Length)); err != nil {
		return nil, fmt.Errorf("allocating %d bytes for %s: %w", segment.Length, segment.Name, err)
	}
	if _, err := io.ReadFull(in, segment.Data); err != nil {
		return err, nil
	}
	return s.merger.Format.Verify("segment", bytes.NewReader(segment.Data), segment.Length), nil
}

func (s *store) receiveOnDisk(segment *held, in io.Reader) (damage, err error) {
	file, err := s.merger.Scratch.Create(segment.Name)
	if err != nil {
		return nil, err
	}
	segment.Name, segment.file = file.Name(), true
	out := bufio.NewWriterSize(file, 256<<10)
	damage = s.merger.Format.Verify("segment", io.TeeReader(io.LimitReader(in, segment.Length), out), segment.Length)
	return damage, errors.Join(out.Flush(), file.Close()) // Flush repeats the error of any write
}

// reserve waits until size bytes are free, and frees them itself if it can.
func (s *store) reserve(size int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.used+size > s.memory {
		// A merge of few segments is wasted, so those that are arriving are worth the wait.
		if s.spilling || s.complete == 0 || s.complete < min(s.mergeAt, s.used) {
			s.freed.Wait()
			continue
		}
		batch := s.inMemory
		s.inMemory, s.complete, s.spilling = nil, 0, true
		s.mu.Unlock()
		err := s.spill(batch)
		s.mu.Lock()
		s.spilling = false
		s.freed.Broadcast()
		if err != nil {
			return err
		}
	}
	s.used += size
	return nil
}

// spill moves segments from memory to one file.
func (s *store) spill(batch []held) error {
	merged, err := s.mergeToFile(batch)
	var charge int64
	for _, segment := range batch {
		charge += segment.charge
		free(segment.Data)
	}
	first := batch[0].first
	clear(batch)
	debug.FreeOSMemory() // small segments and decoders are on the heap, which would else double
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.used -= charge; err == nil {
		s.onDisk = append(s.onDisk, held{Segment: merged, first: first})
	}
	return err
}

func (s *store) mergeToFile(batch []held) (merge.Segment, error) {
	stream, err := s.merge(batch)
	if err != nil {
		return merge.Segment{}, err
	}
	merged, err := s.merger.Spill(func(out record.Writer) error {
		for {
			key, value, err := stream.Next()
			if err == nil {
				err = out.Write(key, value)
			} else if record.IsEnd(err) {
				return nil
			}
			if err != nil {
				return err
			}
		}
	})
	return merged, errors.Join(err, stream.Close())
}

// merge sorts all by map, and opens them.
func (s *store) merge(all []held) (*merge.Stream, error) {
	slices.SortFunc(all, func(a, b held) int { return cmp.Compare(a.first, b.first) })
	m := s.merger
	segments := make([]merge.Segment, len(all))
	for i, segment := range all {
		segments[i] = segment.Segment
		if segment.Data != nil && (m.Format.Codec != nil || m.Format.SpillKey != nil) {
			m.Factor++ // its decoder is paid for, so it takes no file's place
		}
	}
	return m.Open(segments)
}

func (s *store) keep(segment held) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.rawBytes += segment.rawBytes; segment.Data == nil {
		s.onDisk = append(s.onDisk, segment)
	} else {
		s.inMemory, s.complete = append(s.inMemory, segment), s.complete+segment.charge
	}
	s.freed.Broadcast()
}

func (s *store) discard(segment held) error {
	if segment.file {
		return s.merger.Scratch.FS.RemoveAll(segment.Name)
	}
	free(segment.Data)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.used -= segment.charge
	s.freed.Broadcast()
	return nil
}

// open merges all that was kept, once fetching is over.
func (s *store) open() (*Input, error) {
	stream, err := s.merge(slices.Concat(s.inMemory, s.onDisk))
	if err != nil {
		return nil, err
	}
	return &Input{Stream: stream, RawBytes: s.rawBytes, release: s.release}, nil
}

// release frees the memory. The files go with the task's scratch.
func (s *store) release() {
	for _, segment := range s.inMemory {
		free(segment.Data)
	}
	s.inMemory = nil
}
