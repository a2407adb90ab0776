package stock

import (
	"encoding/binary"

	"gochild/internal/record"
	"gochild/internal/stage"
	"gochild/internal/writable"
)

// Sum is IntSumReducer or LongSumReducer, for writable.Int or writable.Long.
func Sum(number *writable.Type) stage.Reducer {
	return stage.Reducer{
		Sums: true, Concurrent: true,
		Output: func(in record.Types) (record.Types, error) {
			return in, expect("the values to sum", in.Value, number)
		},
		Run: func(_ *stage.Task, _ record.Types, in *record.Groups, out record.Writer) error {
			var encoded [8]byte
			for in.NextGroup() {
				var sum int64
				for in.NextValue() {
					if number.Size == 4 {
						sum += int64(writable.IntOf(in.Value()))
					} else {
						sum += writable.LongOf(in.Value())
					}
				}
				if err := in.Err(); err != nil {
					return err
				}
				binary.BigEndian.PutUint64(encoded[:], uint64(sum))
				if err := out.Write(in.Key(), encoded[8-number.Size:]); err != nil {
					return err
				}
			}
			return in.Err()
		},
	}
}
