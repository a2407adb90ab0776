package merge

import (
	"errors"
	"io"

	"gochild/ifile"
	"gochild/internal/disk"
	"gochild/internal/stage"
)

// Record is a record and the number of times that it occurs in a row.
type Record struct {
	// Frame is the record as an IFile holds it. Key and Value are its bare parts.
	Frame, Key, Value []byte
	Count             int
}

// Run yields sorted records, and nil after the last. A record is borrowed until the next call.
type Run interface {
	Next() (*Record, error)
}

// Stream is the merged records of some runs. It is a record.Reader.
type Stream struct {
	run      Run
	task     *stage.Task // nil if no one watches the progress
	segments []*segmentRun
	fs       disk.FS
	passes   []string // files of earlier passes, removed on Close

	current *Record
	repeats int // of current, still to come

	read, nextReport int64
}

func (s *Stream) Next() (key, value []byte, err error) {
	if s.repeats == 0 {
		if s.current, err = s.nextRecord(); s.current == nil {
			if err == nil {
				err = io.EOF
			}
			return nil, nil, err
		}
		s.repeats = s.current.Count
	}
	if s.repeats--; s.task != nil && s.task.Idle() {
		if err := s.task.Worked(); err != nil {
			return nil, nil, err
		}
	}
	return s.current.Key, s.current.Value, nil
}

// Repeat makes the stream a record.Repeater. It leaves it to Next to tell the task of work.
func (s *Stream) Repeat() bool {
	if s.repeats == 0 || s.task != nil && s.task.Idle() {
		return false
	}
	s.repeats--
	return true
}

// BytesRead is the size of the frames so far.
func (s *Stream) BytesRead() int64 { return s.read }

// CopyTo writes all the records to w, without taking them apart.
func (s *Stream) CopyTo(w *ifile.Writer) error {
	for {
		r, err := s.nextRecord()
		if r == nil {
			return err
		}
		if err := w.WriteFrame(r.Frame, r.Count); err != nil {
			return err
		}
	}
}

func (s *Stream) nextRecord() (*Record, error) {
	const bytesPerReport = 64 << 10
	r, err := s.run.Next()
	if r == nil {
		return nil, err
	}
	if s.read += int64(len(r.Frame) * r.Count); s.read >= s.nextReport && s.task != nil {
		s.nextReport = s.read + bytesPerReport
		if err := s.task.Worked(); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// Close closes the stream's files, and removes those that the merger made.
func (s *Stream) Close() (err error) {
	for _, segment := range s.segments {
		err = errors.Join(err, segment.close())
	}
	for _, name := range s.passes {
		err = errors.Join(err, s.fs.RemoveAll(name))
	}
	s.segments, s.passes = nil, nil
	return err
}
