package collect

import (
	"fmt"
	"io"
	"sync"
)

// offsets works out where each segment starts, as the lengths of those before it become known.
type offsets struct {
	mu      sync.Mutex
	changed sync.Cond
	lengths []int64
	starts  []int64
	err     error
}

func newOffsets(lengths []int64) *offsets {
	o := &offsets{lengths: lengths, starts: make([]int64, 1, len(lengths)+1)}
	o.changed.L = &o.mu
	o.extend()
	return o
}

func (o *offsets) extend() {
	for i := len(o.starts) - 1; i < len(o.lengths) && o.lengths[i] != unknownLength; i++ {
		o.starts = append(o.starts, o.starts[i]+o.lengths[i])
	}
}

func (o *offsets) of(i int, wait bool) (offset int64, known bool, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for wait && o.err == nil && i >= len(o.starts) {
		o.changed.Wait()
	}
	if o.err != nil || i >= len(o.starts) {
		return 0, false, o.err
	}
	return o.starts[i], true, nil
}

func (o *offsets) settle(i int, length int64) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if foreseen := o.lengths[i]; foreseen != unknownLength && foreseen != length {
		return fmt.Errorf("segment %d has %d bytes where %d were collected", i, length, foreseen)
	}
	o.lengths[i] = length
	o.extend()
	o.changed.Broadcast()
	return nil
}

// fail stops the other workers.
func (o *offsets) fail(err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.err = err
	o.changed.Broadcast()
}

// sharedFile lets one thread write at a time. The kernel does that too, but by spinning.
type sharedFile struct {
	mu   sync.Mutex
	file io.WriterAt
}

func (f *sharedFile) WriteAt(b []byte, offset int64) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.file.WriteAt(b, offset)
}

func (f *sharedFile) busy() bool {
	if !f.mu.TryLock() {
		return true
	}
	f.mu.Unlock()
	return false
}
