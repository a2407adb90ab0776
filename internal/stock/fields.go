package stock

import (
	"cmp"
	"unicode/utf8"

	"gochild/internal/handover"
	"gochild/internal/javaregex"
	"gochild/internal/record"
	"gochild/internal/stage"
	"gochild/internal/writable"
	"gochild/jobconf"
)

// FieldMapper is FieldSelectionMapper. Java ignores the key under TextInputFormat alone, and
// otherwise joins it to the value with nothing between.
func FieldMapper(conf *jobconf.Conf, ignoreKey bool) (stage.Mapper, error) {
	settings, err := newSelector(conf, "mapreduce.fieldsel.map.output.key.value.fields.spec")
	if settings.key.empty() {
		settings.key, settings.value = settings.value, settings.key
	}
	return stage.Mapper{
		Stateless: true,
		Output:    func(record.Types) (record.Types, error) { return texts(), nil },
		Run: func(_ *stage.Task, types record.Types, in record.Reader, out record.Writer) error {
			s := settings
			var line []byte
			return mapEach(in, func(key, value []byte) error {
				if line = line[:0]; !ignoreKey {
					line = types.Key.AppendString(line, key)
				}
				line = types.Value.AppendString(line, value)
				return s.write(line, out)
			})
		},
	}, err
}

// FieldReducer is FieldSelectionReducer. Where a list is empty Java writes null, which
// TextOutputFormat treats as it does a NullWritable.
func FieldReducer(conf *jobconf.Conf) (stage.Reducer, error) {
	settings, err := newSelector(conf, "mapreduce.fieldsel.reduce.output.key.value.fields.spec")
	output := texts()
	if settings.key.empty() {
		output.Key = writable.Null
	}
	if settings.value.empty() {
		output.Value = writable.Null
	}
	return stage.Reducer{
		Concurrent: true,
		Output:     func(in record.Types) (record.Types, error) { return output, expectTexts(in) },
		Run: func(_ *stage.Task, _ record.Types, in *record.Groups, out record.Writer) error {
			s := settings
			var line []byte
			for in.NextGroup() {
				line = append(writable.AppendDecoded(line[:0], in.Key()), s.joiner...)
				for keyEnd := len(line); in.NextValue(); {
					line = writable.AppendDecoded(line[:keyEnd], in.Value())
					if err := s.write(line, out); err != nil {
						return err
					}
				}
			}
			return in.Err()
		},
	}, err
}

func texts() record.Types { return record.Types{Key: writable.Text, Value: writable.Text} }

func expectTexts(in record.Types) error {
	return cmp.Or(expect("the keys", in.Key, writable.Text), expect("the values", in.Value, writable.Text))
}

// selector is FieldSelectionHelper. Each run works on a copy.
type selector struct {
	key, value fieldList
	// Java splits by the separator as a pattern, and joins by it as it is written.
	splitter *javaregex.Pattern
	joiner   []byte

	fields [][]byte
	joined []byte
}

func newSelector(conf *jobconf.Conf, specName string) (selector, error) {
	const separatorName = "mapreduce.fieldsel.data.field.separator"
	separator := conf.Get(separatorName, "\t")
	splitter, err := javaregex.Compile(separator, 0)
	if err != nil {
		return selector{}, handover.Because(separatorName, onlyJavaMatches, err)
	}
	key, value, err := parseFieldSpec(conf.Get(specName, "0-:"))
	if err != nil {
		return selector{}, handover.Because(specName, "%v", err)
	}
	return selector{key: key, value: value, splitter: splitter, joiner: []byte(separator)}, nil
}

func (s *selector) write(line []byte, out record.Writer) error {
	s.fields = s.splitter.Split(s.fields[:0], line)
	s.joined = s.appendFields(s.joined[:0], s.key)
	keyEnd := len(s.joined)
	s.joined = s.appendFields(s.joined, s.value)
	return out.Write(s.joined[:keyEnd], s.joined[keyEnd:])
}

// appendFields ends each field with the separator, and then takes off only the last character.
func (s *selector) appendFields(dst []byte, list fieldList) []byte {
	start := len(dst)
	for _, i := range list.listed {
		if i < len(s.fields) {
			dst = append(dst, s.fields[i]...)
		}
		dst = append(dst, s.joiner...)
	}
	for i := list.allFrom; i >= 0 && i < len(s.fields); i++ {
		dst = append(append(dst, s.fields[i]...), s.joiner...)
	}
	_, size := utf8.DecodeLastRune(dst[start:])
	return dst[:len(dst)-size]
}
