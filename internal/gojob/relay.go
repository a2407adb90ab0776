package gojob

import "gochild/internal/record"

const relayedBatches = 3

// relay writes batches on a second goroutine, so that a mapper which must stay on one goroutine
// does not also have to partition, sort and spill there.
type relay struct {
	full, empty chan batch
	result      <-chan error // nil once it has been received
}

func startRelay(out record.Writer) *relay {
	r := &relay{full: make(chan batch, relayedBatches), empty: make(chan batch, relayedBatches)}
	for range relayedBatches - 1 {
		r.empty <- batch{}
	}
	r.result = spawn(func() error {
		for b := range r.full {
			if err := b.drain(out); err != nil {
				return err
			}
			r.empty <- b
		}
		return nil
	})
	return r
}

// swap exchanges a full batch for an empty one. After an error it must not be called again.
func (r *relay) swap(b *batch) (err error) {
	r.full <- *b
	select {
	case *b = <-r.empty:
	case err = <-r.result:
		r.result = nil
	}
	return err
}

// stop waits for the writer, and returns its error unless swap has.
func (r *relay) stop() error {
	close(r.full)
	if r.result == nil {
		return nil
	}
	return <-r.result
}
