//go:build compat

package compat

import (
	"fmt"
	"strings"
	"testing"

	"gochild/internal/writable"
	"gochild/internal/writable/keytest"
)

// stockJob is a job of one API over lines of key, tab and value. Each class is named by what
// follows the API's lib package, or left out if empty.
func stockJob(newAPI bool, mapper, combiner string, settings ...string) props {
	p := keyJob(writable.Text, settings...)
	lib, input := "org.apache.hadoop.mapreduce.lib.", "org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat"
	names := [...]string{"mapreduce.job.inputformat.class", "mapreduce.job.map.class", "mapreduce.job.combine.class"}
	if !newAPI {
		p["mapred.mapper.new-api"], p["mapred.reducer.new-api"] = "false", "false"
		lib, input = "org.apache.hadoop.mapred.lib.", "org.apache.hadoop.mapred.KeyValueTextInputFormat"
		names = [...]string{"mapred.input.format.class", "mapred.mapper.class", "mapred.combiner.class"}
	}
	p["mapreduce.task.io.sort.mb"], p[names[0]] = "4", input
	if mapper != "" {
		p[names[1]] = lib + mapper
	}
	if combiner != "" {
		p[names[2]] = lib + combiner
	}
	return p
}

func stockInput(t *testing.T, lines int, line func() string) string {
	var text strings.Builder
	for range lines {
		text.WriteString(line() + "\n")
	}
	return tempFile(t, "input", text.String())
}

func stockAPIs(t *testing.T, test func(t *testing.T, newAPI bool, pick func(old, current string) string)) {
	t.Run("old", func(t *testing.T) { test(t, false, func(old, _ string) string { return old }) })
	t.Run("new", func(t *testing.T) { test(t, true, func(_, current string) string { return current }) })
}

func TestStockMappers(t *testing.T) {
	stockAPIs(t, func(t *testing.T, newAPI bool, pick func(string, string) string) {
		s := keytest.New(1)
		split := wholeFile(stockInput(t, 1000, s.Text))
		sameMap(t, mapCase{Split: split, Props: stockJob(newAPI, pick("", "map.")+"InverseMapper", "")})
		for _, group := range []string{"0", "1"} {
			sameMap(t, mapCase{Split: split, Props: stockJob(newAPI, pick("", "map.")+"RegexMapper", pick("", "reduce.")+"LongSumReducer",
				"mapreduce.mapper.regex", `[ab]+([^a\s]{1,2})`, "mapreduce.mapper.regexmapper..group", group,
				"mapreduce.map.output.value.class", writable.Long.Class)})
		}
	})
}

func TestStockFieldSelection(t *testing.T) {
	stockAPIs(t, func(t *testing.T, newAPI bool, pick func(string, string) string) {
		s := keytest.New(2)
		for i, spec := range []string{"0-:", "4,3,0-1:6,2-", ":1-", "-2,,1", "3-1:0-:7", "1:9-", "6,5,1-3:0-"} {
			separator := []string{"\t", "--", `\|`, "é", ",", `[-\s]+`, "."}[i]
			split := wholeFile(stockInput(t, 400, func() string {
				return s.Join(9, "a", "b", "\t", "-", "|", "\xe9", "\u2028", "😀", separator, separator)
			}))
			p := stockJob(newAPI, pick("FieldSelectionMapReduce", "fieldsel.FieldSelectionMapper"), "",
				"mapreduce.fieldsel.data.field.separator", separator, "mapreduce.fieldsel.map.output.key.value.fields.spec", spec)
			if i%2 == 1 {
				delete(p, pick("mapred.input.format.class", "mapreduce.job.inputformat.class"))
			}
			sameMap(t, mapCase{Props: p, Split: split})
		}
		// With one value for each key, the order of a reducer's output is fixed.
		n := 0
		split := wholeFile(stockInput(t, 400, func() string { n++; return fmt.Sprint(n, s.Join(6, "a", "\t", ",", "\xe9")) }))
		sameCombined(t, mapCase{Split: split, Props: stockJob(newAPI, "", pick("FieldSelectionMapReduce", "fieldsel.FieldSelectionReducer"),
			"mapreduce.fieldsel.data.field.separator", ",", "mapreduce.fieldsel.reduce.output.key.value.fields.spec", "0,2:1-")})
	})
}

// sameCombined requires the very same output of a map that spills once, and so combines once.
func sameCombined(t *testing.T, c mapCase) {
	t.Helper()
	r := runBoth(t, c)
	if r.Java.Err != nil || r.Ours.Err != nil {
		t.Fatalf("Java: %v\ngochild: %v: %s", r.Java.Err, r.Ours.Err, r.Ours.Stderr)
	}
	if fault := firstDifference(r.records(t, r.Java), r.records(t, r.Ours)); fault != "" {
		t.Fatalf("%s\n%q", fault, c.Props)
	}
}

func TestStockAggregate(t *testing.T) {
	stockAPIs(t, func(t *testing.T, newAPI bool, _ func(string, string) string) {
		s, n := keytest.New(3), 0
		split := wholeFile(stockInput(t, 3000, func() string {
			id := ":" + s.Join(2, "a", ":", "\xe9") + "\t"
			text := s.Join(2, "a", "\uffff", "\ue000", "😀", "\xe9", "한")
			switch n++; n % 5 {
			case 0:
				return s.OneOf("LongValueSum", "longvaluemax", "LongValueMİn") + id + s.OneOf("1", "-7", "+3", "9223372036854775807", "٤２")
			case 1: // sums that are exact in any order
				return "DoubleValueSum" + id + s.OneOf("0.25", " 1e3 ", "-2f", "0x1p-3", ".5D", "1.")
			case 2:
				return "DoubleValueSum:" + fmt.Sprint(n) + "\t" + string(writable.Double.AppendString(nil, s.Value(writable.Double)))
			case 3:
				return "ValueHistogram" + id + text + s.OneOf("", "\t3", "\tx\t-2")
			}
			return s.OneOf("StringValueMax", "ſtringValueMin", "UniqValueCount") + id + text
		}))
		for _, class := range []string{"Reducer", "Combiner"} {
			sameCombined(t, mapCase{Split: split, Props: stockJob(newAPI, "", "aggregate.ValueAggregator"+class)})
		}
		sameCombined(t, mapCase{Split: split, Props: stockJob(newAPI, "", "aggregate.ValueAggregatorReducer",
			"aggregate.max.num.unique.values", "3", "mapreduce.aggregate.max.num.unique.values", "4")})
		// The old API keeps that limit in a static field, which these jobs also reset.
		for _, line := range []string{"no colon\t1", "Average:x\t1", "LongValueSum:x\t1.0", "LongValueSum:x\t 1", "DoubleValueSum:x\tinf", "ValueHistogram:x\ta\tb"} {
			sameMap(t, mapCase{Split: wholeFile(tempFile(t, "bad", line)), Fails: true, Props: stockJob(newAPI, "", "aggregate.ValueAggregatorReducer")})
		}
	})
}

func TestStockKeyFields(t *testing.T) {
	stockAPIs(t, func(t *testing.T, newAPI bool, pick func(string, string) string) {
		s := keytest.New(4)
		job := func(options string) props {
			return stockJob(newAPI, "", "", keyComparatorClass, keyFieldComparator, keyFieldOptions, options, keyFieldSeparator, ",",
				pick("mapred.partitioner.class", keyPartitioner), "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner",
				"mapreduce.partition.keypartitioner.options", "-k1,1")
		}
		sameMap(t, mapCase{Props: job("-k2,2nr -k1,1"), Split: wholeFile(stockInput(t, 5000, func() string {
			return fmt.Sprint("k", strings.ReplaceAll(s.Text(), "\t", ""), ",", float64(s.IntN(200)-100)/4, "\t", s.Int())
		}))})
		sameMap(t, mapCase{Props: job("-k2,2n"), AnyOrder: true, Split: wholeFile(stockInput(t, 2000, func() string {
			return s.OneOf("a", "b", "\xe9") + s.OneOf("", ",01", ",1", ",1.0") + "\t" + s.Text()
		}))})
	})
}

func TestStockTypesThroughAWholeMap(t *testing.T) {
	s := keytest.New(5)
	for _, key := range keytest.Keyed() {
		var records [][]byte
		for range 500 {
			v := s.Value(key)
			switch key { // Java writes only one NaN
			case writable.Float:
				v = writable.AppendFloat(nil, writable.FloatOf(v))
			case writable.Double:
				v = writable.AppendDouble(nil, writable.DoubleOf(v))
			}
			records = append(records, key.AppendSerialized(nil, v), key.AppendSerialized(nil, v))
		}
		input := tempFile(t, "input", sequenceFile{KeyClass: key.Class, ValueClass: key.Class}.bytes(t, records))
		p := keyJob(key, "mapreduce.map.output.value.class", key.Class, "mapreduce.task.io.sort.mb", "1",
			"mapreduce.job.inputformat.class", "org.apache.hadoop.mapreduce.lib.input.SequenceFileInputFormat")
		sameMap(t, mapCase{Props: p, Split: wholeFile(input)})
		if key == writable.Long {
			p[keyComparatorClass] = key.Class + "$DecreasingComparator"
			sameMap(t, mapCase{Props: p, Split: wholeFile(input)})
		}
	}
}

func TestStockKeyWithNoPartitionFails(t *testing.T) {
	sameMap(t, mapCase{Fails: true, Split: wholeFile(tempFile(t, "input", "a\t1\n\t2\n")),
		Props: stockJob(true, "", "", keyPartitioner, keyPartitioners+"BinaryPartitioner")})
}

// A combiner that counts shows the groups of each API, under each way to choose a comparator.
func TestStockGroups(t *testing.T) {
	stockAPIs(t, func(t *testing.T, newAPI bool, _ func(string, string) string) {
		split := wholeFile(tempFile(t, "input", "LongValueSum:a,1\t1\nLongValueSum:b,1.0\t1\nLongValueSum:c,2\t1\nLongValueSum:c,2\t1\nLongValueSum:d\t1\nLongValueSum:d\t1\n"))
		p := stockJob(newAPI, "", "aggregate.ValueAggregatorCombiner", "mapreduce.job.reduces", "1", keyFieldSeparator, ",", keyFieldOptions, "-k2,2n")
		p["mapreduce.job.combiner.group.comparator.class"] = keyFieldComparator
		sameCombined(t, mapCase{Props: p, Split: split})
		delete(p, "mapreduce.job.combiner.group.comparator.class")
		p[keyComparatorClass], p[keyFieldOptions] = keyFieldComparator, "-k1.1,1.12 -k2,2n -k1,1"
		sameCombined(t, mapCase{Props: p, Split: split})
	})
}

func TestStockFieldReducerWritesNullForAnEmptyList(t *testing.T) {
	stockAPIs(t, func(t *testing.T, newAPI bool, pick func(string, string) string) {
		in := tempFile(t, "input", "a\tb\tc\ncaf\xe9\t\t\n\n")
		for _, spec := range []string{"0-:", "2,0", ":1-"} {
			sameJobOfProps(t, stockJob(newAPI, "", "", "mapreduce.job.reduces", "1", "mapreduce.fieldsel.reduce.output.key.value.fields.spec", spec,
				pick("mapred.reducer.class", "mapreduce.job.reduce.class"),
				pick("org.apache.hadoop.mapred.lib.FieldSelectionMapReduce", "org.apache.hadoop.mapreduce.lib.fieldsel.FieldSelectionReducer")), in)
		}
	})
}
