package gojob

import (
	"bytes"
	"errors"
)

// Loan lends the engine's bytes to a job. In a test it lends copies, and spoils each when its time
// is up, so that a job which keeps one fails every time and not only on large inputs.
type Loan struct {
	Checked bool
	// Emitter hears of a job that has changed what it was lent.
	Emitter *Emitter

	lent, original []byte
}

// Of returns the bytes to lend in place of b, and ends the last loan.
func (l *Loan) Of(b []byte) []byte {
	if !l.Checked {
		return b
	}
	return l.copyOf(b)
}

func (l *Loan) copyOf(b []byte) []byte {
	l.End()
	l.lent, l.original = bytes.Clone(b), append(l.original, b...)
	return l.lent
}

// End ends the last loan.
func (l *Loan) End() {
	if l.Checked {
		l.spoil()
	}
}

func (l *Loan) spoil() {
	if !bytes.Equal(l.lent, l.original) {
		l.Emitter.Fail(errors.New("the job changed the bytes of a key or value that it was given; change a copy"))
	}
	for i := range l.lent {
		l.lent[i] = '?'
	}
	l.lent, l.original = nil, l.original[:0]
}
