package merge

import (
	"errors"
	"io"

	"gochild/ifile"
	"gochild/internal/disk"
	"gochild/internal/stage"
)

// Stream is the merged records of some runs. It is a record.Reader.
type Stream struct {
	tree     *tree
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
		s.repeats = s.current.count
	}
	if s.repeats--; s.task != nil && s.task.Idle() {
		if err := s.task.Worked(); err != nil {
			return nil, nil, err
		}
	}
	return s.current.key(), s.current.value(), nil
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
		if err := w.WriteFrame(r.frame, r.count); err != nil {
			return err
		}
	}
}

func (s *Stream) nextRecord() (*Record, error) {
	const bytesPerReport = 64 << 10
	r, err := s.tree.next()
	if r == nil {
		return nil, err
	}
	if s.read += int64(len(r.frame) * r.count); s.read >= s.nextReport && s.task != nil {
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
