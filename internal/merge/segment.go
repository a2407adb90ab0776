package merge

import (
	"errors"
	"fmt"

	"gochild/ifile"
	"gochild/internal/disk"
	"gochild/internal/record"
)

// segmentRun reads a stored segment.
type segmentRun struct {
	format Format
	name   string
	offset int64
	file   disk.File // nil for a segment in memory
	reader *ifile.Reader
	// malformedAt is the offset of a record that is not of the job's classes, once found is set.
	malformedAt int64
	found       bool
}

func (s *segmentRun) Read(batch []Record) (n int, err error) {
	if s.found {
		return 0, s.explain(s.malformed(s.malformedAt))
	}
	frame, keyStart, valueStart, err := s.reader.NextFrame()
	if record.IsEnd(err) {
		return 0, nil
	} else if err != nil {
		return 0, s.explain(err)
	}
	for types := s.format.Types; frame != nil; frame, keyStart, valueStart = s.reader.FrameAtHand() {
		key, keyOK := types.Key.Bare(frame[keyStart:valueStart])
		value, valueOK := types.Value.Bare(frame[valueStart:])
		if !keyOK || !valueOK {
			s.found, s.malformedAt = true, s.reader.Offset()-int64(len(frame))
			if n == 0 {
				return s.Read(batch)
			}
			break
		}
		batch[n].Set(frame, valueStart-len(key), valueStart, len(frame)-len(value), 1+s.reader.SkipRepeats(frame))
		if n++; n == len(batch) {
			break
		}
	}
	return n, nil
}

// malformed tells damage, which the checksum shows, from records of another class.
func (s *segmentRun) malformed(offset int64) error {
	for {
		if _, _, err := s.reader.Next(); record.IsEnd(err) {
			return fmt.Errorf("%w: the record at offset %d is not a %s and a %s",
				ifile.ErrCorrupt, offset, s.format.Types.Key.Class, s.format.Types.Value.Class)
		} else if err != nil {
			return err
		}
	}
}

func (s *segmentRun) explain(err error) error {
	return s.format.explain(fmt.Sprintf("%s, segment at offset %d", s.name, s.offset), err)
}

func (s *segmentRun) close() (err error) {
	if s.reader != nil {
		err = s.reader.Close()
	}
	if s.file != nil {
		err = errors.Join(err, s.file.Close())
	}
	return err
}
