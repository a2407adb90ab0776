// Package stock holds the mappers and reducers that come with Hadoop.
package stock

import (
	"gochild/internal/handover"
	"gochild/internal/record"
	"gochild/internal/stage"
	"gochild/internal/writable"
)

// IdentityMapper writes each record as it is.
func IdentityMapper() stage.Mapper {
	return stage.Mapper{
		Output: sameTypes, Stateless: true,
		Run: func(_ *stage.Task, _ record.Types, in record.Reader, out record.Writer) error {
			return mapEach(in, out.Write)
		},
	}
}

// InverseMapper swaps each key and its value.
func InverseMapper() stage.Mapper {
	return stage.Mapper{
		Stateless: true,
		Output:    func(in record.Types) (record.Types, error) { return record.Types{Key: in.Value, Value: in.Key}, nil },
		Run: func(_ *stage.Task, _ record.Types, in record.Reader, out record.Writer) error {
			return mapEach(in, func(key, value []byte) error { return out.Write(value, key) })
		},
	}
}

// IdentityReducer writes each value with its group's key.
func IdentityReducer() stage.Reducer {
	return stage.Reducer{
		Output: sameTypes, Concurrent: true,
		Run: func(_ *stage.Task, _ record.Types, in *record.Groups, out record.Writer) error {
			for in.NextGroup() {
				for in.NextValue() {
					if err := out.Write(in.Key(), in.Value()); err != nil {
						return err
					}
				}
			}
			return in.Err()
		},
	}
}

func sameTypes(in record.Types) (record.Types, error) { return in, nil }

func mapEach(in record.Reader, mapOne func(key, value []byte) error) error {
	for {
		key, value, err := in.Next()
		if err != nil {
			if record.IsEnd(err) {
				return nil
			}
			return err
		}
		if err := mapOne(key, value); err != nil {
			return err
		}
	}
}

// expect leaves it to Java to fail on a class that a mapper or reducer cannot take.
func expect(what string, got, want *writable.Type) error {
	if got != want {
		return handover.Because("", "%s must be %s, not %s", what, want.Class, got.Class)
	}
	return nil
}
