package merge

// Run yields sorted records.
type Run interface {
	// Read fills the start of batch, and returns 0 only at the end or with an error.
	// The records are borrowed until the next call.
	Read(batch []Record) (int, error)
}

// Record is a record as an IFile frames it, and the number of times that it occurs in a row.
type Record struct {
	frame                        []byte
	keyStart, keyEnd, valueStart uint32
	count                        int
}

// Set takes a frame and the places of its bare key and value.
func (r *Record) Set(frame []byte, keyStart, keyEnd, valueStart, count int) {
	r.frame, r.keyStart, r.keyEnd, r.valueStart, r.count = frame, uint32(keyStart), uint32(keyEnd), uint32(valueStart), count
}

func (r *Record) key() []byte   { return r.frame[r.keyStart:r.keyEnd] }
func (r *Record) value() []byte { return r.frame[r.valueStart:] }
