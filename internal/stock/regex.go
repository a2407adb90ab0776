package stock

import (
	"encoding/binary"
	"fmt"

	"gochild/internal/handover"
	"gochild/internal/javaregex"
	"gochild/internal/record"
	"gochild/internal/stage"
	"gochild/internal/writable"
	"gochild/jobconf"
)

const onlyJavaMatches = "only Java can match this pattern: %v"

// RegexMapper writes each match in a record's value, with a count of 1.
func RegexMapper(conf *jobconf.Conf) (stage.Mapper, error) {
	const (
		patternName = "mapreduce.mapper.regex"
		groupName   = "mapreduce.mapper.regexmapper..group" // Hadoop's spelling
	)
	source, ok := conf.Lookup(patternName)
	if !ok {
		return stage.Mapper{}, fmt.Errorf("%s: is not set, and RegexMapper needs a pattern", patternName)
	}
	pattern, err := javaregex.Compile(source, conf.Int(groupName, 0))
	if err != nil {
		return stage.Mapper{}, handover.Because(patternName, onlyJavaMatches, err)
	}
	return stage.Mapper{
		Stateless: true,
		Output: func(in record.Types) (record.Types, error) {
			return record.Types{Key: writable.Text, Value: writable.Long}, expect("the values to search", in.Value, writable.Text)
		},
		Run: func(_ *stage.Task, _ record.Types, in record.Reader, out record.Writer) error {
			var repaired []byte
			one := binary.BigEndian.AppendUint64(nil, 1)
			count := func(match []byte) error { return out.Write(match, one) }
			return mapEach(in, func(_, value []byte) error { return pattern.Each(writable.Decoded(value, &repaired), count) })
		},
	}, nil
}
