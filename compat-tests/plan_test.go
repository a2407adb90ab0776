//go:build compat

package compat

import "testing"

// Java ignores, or prefers, some of the classes that a job names.
func TestClassesAreChosenAsInJava(t *testing.T) {
	const hadoop = "org.apache.hadoop."
	input := wholeFile(tempFile(t, "in", "b a\na c a\n"))
	words := props{
		"mapred.mapper.class":              hadoop + "mapred.lib.TokenCountMapper",
		"mapreduce.job.output.key.class":   hadoop + "io.Text",
		"mapreduce.job.output.value.class": hadoop + "io.LongWritable",
	}
	for name, p := range map[string]props{
		"no settings":               {},
		"new mapper with no flag":   {"mapreduce.job.map.class": hadoop + "mapreduce.lib.map.TokenCounterMapper"},
		"old mapper under the flag": {"mapred.mapper.class": "no.Such", "mapred.mapper.new-api": " TRUE "},
		"idle partitioner":          {"mapred.partitioner.class": "no.Such"},
		"idle codec":                {"mapreduce.map.output.compress.codec": "no.Such", "mapreduce.map.output.compress": "yes"},
		"new combiner, old mapper":  words.With(props{"mapreduce.job.combine.class": hadoop + "mapreduce.lib.reduce.LongSumReducer"}),
		"the old combiner wins": words.With(props{
			"mapred.combiner.class":       hadoop + "mapred.lib.IdentityReducer",
			"mapreduce.job.combine.class": hadoop + "mapreduce.lib.reduce.LongSumReducer",
		}),
		"map output classes win": words.With(props{
			"mapreduce.job.output.key.class": "no.Such", "mapred.mapoutput.key.class": "\n" + hadoop + "io.Text ",
			"mapred.reduce.tasks": "${n}", "n": "0x3",
		}),
	} {
		t.Run(name, func(t *testing.T) { sameMap(t, mapCase{Props: p, Split: input}) })
	}
}
