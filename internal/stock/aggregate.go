package stock

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode"

	"gochild/internal/handover"
	"gochild/internal/record"
	"gochild/internal/stage"
	"gochild/internal/writable"
	"gochild/jobconf"
)

const uniqueLimitName = "mapreduce.aggregate.max.num.unique.values"

// AggregateCombiner is ValueAggregatorCombiner. The old API's never reads the limit on unique values.
func AggregateCombiner(conf *jobconf.Conf, newAPI bool) stage.Reducer {
	var uniqueLimit int64
	if newAPI {
		uniqueLimit = conf.Long(uniqueLimitName, 0)
	}
	return aggregating(uniqueLimit, true)
}

// AggregateReducer is ValueAggregatorReducer.
func AggregateReducer(conf *jobconf.Conf, newAPI bool) (stage.Reducer, error) {
	descriptors, limit := "aggregator.descriptor.num", "aggregate.max.num.unique.values"
	if newAPI {
		descriptors, limit = "mapreduce.aggregate.descriptor.num", uniqueLimitName
	}
	if conf.Int(descriptors, 0) != 0 {
		return stage.Reducer{}, handover.Because(descriptors, "the reducer would load the job's own descriptor classes")
	}
	return aggregating(conf.Long(limit, 0), false), nil
}

func aggregating(uniqueLimit int64, combining bool) stage.Reducer {
	if uniqueLimit <= 0 {
		uniqueLimit = math.MaxInt64
	}
	return stage.Reducer{
		Concurrent: true,
		Output:     func(in record.Types) (record.Types, error) { return in, expectTexts(in) },
		Run: func(_ *stage.Task, _ record.Types, in *record.Groups, out record.Writer) error {
			a := aggregation{uniqueLimit: uniqueLimit}
			writePart := func(value []byte) error { return out.Write(in.Key(), value) }
			for in.NextGroup() {
				id, err := a.addGroup(in)
				switch {
				case err != nil:
					return err
				case combining:
					err = a.writeParts(writePart)
				default:
					a.output = a.current.appendReport(a.output[:0])
					err = out.Write(id, a.output)
				}
				if err != nil {
					return err
				}
			}
			return in.Err()
		},
	}
}

// aggregation reduces groups whose keys have the form type:id.
type aggregation struct {
	uniqueLimit int64
	typeName    string
	current     aggregator

	key, repaired, output []byte
}

func (a *aggregation) addGroup(in *record.Groups) (id []byte, err error) {
	a.key = writable.AppendDecoded(a.key[:0], in.Key())
	typeName, id, ok := bytes.Cut(a.key, []byte(":"))
	if !ok {
		return nil, errors.New("aggregate: a key has no colon; keys must look like LongValueSum:id")
	}
	if a.current == nil || a.typeName != string(typeName) {
		a.typeName = string(typeName)
		if a.current = newAggregator(strings.Map(foldCase, a.typeName), a.uniqueLimit); a.current == nil {
			return nil, errors.New("aggregate: a key's type is none of LongValueSum, LongValueMax, LongValueMin, " +
				"DoubleValueSum, StringValueMax, StringValueMin, UniqValueCount and ValueHistogram")
		}
	}
	a.current.reset()
	for in.NextValue() {
		if !a.current.add(writable.Decoded(in.Value(), &a.repaired)) {
			return nil, fmt.Errorf("aggregate: a value for %s is not a number of that type", a.typeName)
		}
	}
	return id, in.Err()
}

func (a *aggregation) writeParts(write func([]byte) error) error {
	if t, ok := a.current.(*tally); ok {
		return t.writeParts(write)
	}
	a.output = a.current.appendReport(a.output[:0])
	return write(a.output)
}

// foldCase is the rule of String.compareToIgnoreCase.
func foldCase(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }
