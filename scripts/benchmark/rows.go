package main

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"path/filepath"

	"gochild/internal/testenv"
)

type props = testenv.Props

// group is one table of docs/performance.md.
type group struct {
	name string
	rows []row
}

type row struct {
	name string
	work interface {
		prepare(*bench) (contest, error)
	}
}

const (
	headline   = "headline"
	partitions = 16

	hadoopIO  = "org.apache.hadoop.io."
	mapreduce = "org.apache.hadoop.mapreduce.lib."
	// Hadoop's own zstd codec needs libhadoop.
	pureJavaZstd = "io.airlift.compress.zstd.ZstdCodec"
)

// identity reads a format of the new API, and keeps its records.
func identity(format, key, value string) props {
	return props{
		"mapred.mapper.new-api": "true", "mapreduce.job.reduces": fmt.Sprint(partitions),
		"mapreduce.job.inputformat.class":  format,
		"mapreduce.job.output.key.class":   hadoopIO + key,
		"mapreduce.job.output.value.class": hadoopIO + value,
	}
}

func reading(format, key, value string) props { return identity(mapreduce+"input."+format, key, value) }

func streaming(command string) props {
	return props{
		"mapreduce.job.reduces":          fmt.Sprint(partitions),
		"mapreduce.job.output.key.class": hadoopIO + "Text",
		"mapred.mapper.class":            "org.apache.hadoop.streaming.PipeMapper",
		"mapred.map.runner.class":        "org.apache.hadoop.streaming.PipeMapRunner",
		"stream.map.streamprocessor":     url.QueryEscape(command),
	}
}

func byFields(options string) props {
	return props{
		"stream.num.map.output.key.fields":          "2",
		"mapreduce.job.output.key.comparator.class": "org.apache.hadoop.mapred.lib.KeyFieldBasedComparator",
		"mapreduce.partition.keycomparator.options": options,
	}
}

func compressing(codec string) props {
	return props{"mapreduce.map.output.compress": "true", "mapreduce.map.output.compress.codec": codecClass(codec)}
}

func codecClass(name string) string { return hadoopIO + "compress." + name + "Codec" }

func groups() []group {
	var (
		keyValue  = reading("KeyValueTextInputFormat", "Text", "Text")
		lines     = reading("TextInputFormat", "LongWritable", "Text")
		wordCount = reading("TextInputFormat", "Text", "IntWritable").With(props{"mapreduce.job.map.class": mapreduce + "map.TokenCounterMapper"})
		summing   = wordCount.With(props{"mapreduce.job.combine.class": mapreduce + "reduce.IntSumReducer"})
		// The old API's classes count in longs, as examples/wordcount does.
		longSums = props{
			"mapreduce.job.reduces":            fmt.Sprint(partitions),
			"mapred.mapper.class":              "org.apache.hadoop.mapred.lib.TokenCountMapper",
			"mapred.combiner.class":            "org.apache.hadoop.mapred.lib.LongSumReducer",
			"mapreduce.job.output.key.class":   hadoopIO + "Text",
			"mapreduce.job.output.value.class": hadoopIO + "LongWritable",
		}
		encrypted = props{"mapreduce.job.encrypted-intermediate-data": "true"}
		python    = "python3 -E " + filepath.Join(testenv.Root(), "scripts", "benchmark", "words.py")
		trAndUniq = []string{"-mapper", `tr -s ' ' '\n'`, "-reducer", "uniq -c"}
	)
	sorting := func(in input, more ...props) mapTask { return mapTask{input: in, props: keyValue.With(more...)} }
	compressedInput := func(codec, suffix string) mapTask { return sorting(urls.compressed(codecClass(codec), suffix)) }
	sequence := func(key, compression string, more ...props) mapTask {
		return mapTask{input: records.sequenceFile(key, compression), props: reading("SequenceFileInputFormat", key, "Text").With(more...)}
	}
	// With no tab to cut at, the key is the whole line.
	wholeLines := props{"mapreduce.input.keyvaluelinerecordreader.key.value.separator": "|"}

	return []group{
		{headline, []row{
			{"One record, with a full job.xml", sorting(records.times(1e-9))},
			{"100-byte records, 10-byte random keys", mapTask{input: records, props: keyValue, native: true}},
			{"URL keys that share their first 30 bytes", mapTask{input: urls, props: keyValue, native: true}},
			{"Word count", mapTask{input: text, props: wordCount, native: true}},
			{"Word count with a combiner", mapTask{input: text, props: summing, native: true}},
			{"Streaming `cat` on the 100-byte records", mapTask{input: records, props: streaming("cat")}},
			{"Streaming `cat`, sorted by `-k2,2nr -k1,1`", mapTask{input: urls, props: streaming("cat").With(byFields("-k2,2nr -k1,1"))}},
			{"The URL keys, with Snappy and encryption", sorting(urls, compressing("Snappy"), encrypted)},
		}},
		{"codecs", []row{
			{"Output in zlib", sorting(urls, compressing("Default"))},
			{"Output in gzip", sorting(urls, compressing("Gzip"))},
			{"Output in Snappy", sorting(urls, compressing("Snappy"))},
			{"Output in LZ4", sorting(urls, compressing("Lz4"))},
			{"Output in zstd", mapTask{input: urls, props: keyValue.With(compressing("ZStandard")), javaProps: props{"mapreduce.map.output.compress.codec": pureJavaZstd}}},
			{"Output in bzip2", sorting(urls.times(1.0/8), compressing("BZip2"))},
			{"Output encrypted", sorting(urls, encrypted)},
			{"Input in zlib", compressedInput("Default", ".deflate")},
			{"Input in gzip", compressedInput("Gzip", ".gz")},
			{"Input in Snappy", compressedInput("Snappy", ".snappy")},
			{"Input in LZ4", compressedInput("Lz4", ".lz4")},
			{"Input in zstd", mapTask{input: urls.compressed(pureJavaZstd, ".zst"), props: keyValue, javaProps: props{"io.compression.codecs": pureJavaZstd}}},
			{"Input in bzip2", sorting(urls.times(1.0/8).compressed(codecClass("BZip2"), ".bz2"))},
		}},
		{"formats", []row{
			{"TextInputFormat", mapTask{input: records, props: lines}},
			{"NLineInputFormat", mapTask{input: records, props: reading("NLineInputFormat", "LongWritable", "Text")}},
			{"CombineTextInputFormat, 16 files", mapTask{input: records.inFiles(16), props: reading("CombineTextInputFormat", "LongWritable", "Text")}},
			{"CombineTextInputFormat, 10,000 files", mapTask{input: records.inFiles(10_000), props: reading("CombineTextInputFormat", "LongWritable", "Text")}},
			{"FixedLengthInputFormat", mapTask{input: records, props: reading("FixedLengthInputFormat", "LongWritable", "BytesWritable").With(props{"fixedlengthinputformat.record.length": "100"})}},
			{"TeraInputFormat", mapTask{input: records, props: identity("org.apache.hadoop.examples.terasort.TeraInputFormat", "Text", "Text")}},
			{"SequenceFile", sequence("Text", "NONE")},
			{"SequenceFile, records in Snappy", sequence("Text", "RECORD")},
			{"SequenceFile, blocks in Snappy", sequence("Text", "BLOCK")},
			{"SequenceFile as text", sequence("Text", "NONE", reading("SequenceFileAsTextInputFormat", "Text", "Text"))},
			{"SequenceFile as binary", sequence("Text", "NONE", reading("SequenceFileAsBinaryInputFormat", "BytesWritable", "BytesWritable"))},
		}},
		{"orderings", []row{
			{"IntWritable keys", sequence("IntWritable", "NONE")},
			{"LongWritable keys", sequence("LongWritable", "NONE")},
			{"LongWritable keys, decreasing", sequence("LongWritable", "NONE", props{"mapreduce.job.output.key.comparator.class": hadoopIO + "LongWritable$DecreasingComparator"})},
			{"VLongWritable keys", sequence("VLongWritable", "NONE")},
			{"DoubleWritable keys", sequence("DoubleWritable", "NONE")},
			{"BytesWritable keys", sequence("BytesWritable", "NONE")},
			{"Fields, `-k1,1r`, partitioned by the first", sorting(urls, wholeLines, byFields("-k1,1r"), props{
				"mapreduce.job.partitioner.class": mapreduce + "partition.KeyFieldBasedPartitioner", "mapreduce.partition.keypartitioner.options": "-k1,1",
			})},
			{"Streaming `cat`, sorted by `-k2,2nr`", mapTask{input: urls, props: streaming("cat").With(byFields("-k2,2nr"))}},
		}},
		{"shapes", []row{
			{"Sorted keys", sorting(pairs("sorted", 100, countingKey(1)))},
			{"Reversed keys", sorting(pairs("reversed", 100, countingKey(-1)))},
			{"All keys equal", sorting(pairs("equal", 100, countingKey(0)))},
			{"All keys distinct, under a combiner", mapTask{input: sentences("distinct", distinctWords), props: summing}},
			{"1 KB keys", sorting(pairs("long-keys", 1100, randomKey(1000)))},
			{"1 KB keys that share all but 10 bytes", sorting(pairs("long-prefix", 1100, func(dst []byte, r *rand.Rand, _ int) []byte {
				return appendRandom(fmt.Appendf(dst, "%0990d", 0), r, printable, 10)
			}))},
			{"1 MB values", sorting(pairs("long-values", 1_000_000, randomKey(10)))},
			{"One hot partition", sorting(pairs("hot", 100, hotKey))},
			{"1 partition", sorting(records, props{"mapreduce.job.reduces": "1"})},
			{"5,000 partitions", sorting(records, props{"mapreduce.job.reduces": "5000"})},
			{"A small split", sorting(records.times(1.0 / 32))},
			{"A split ten times as large", sorting(records.times(10))},
		}},
		{"own-code", []row{
			{"A word-count mapper in Python", mapTask{input: text, props: streaming(python), alone: python}},
			{"The map of the word count written in Go", goMap{mapTask{input: text, props: longSums}}},
		}},
		{"jobs", []row{
			{"Word count with `tr` and `uniq -c`", streamingJob{text, trAndUniq, `tr -s ' ' '\n' | sort | uniq -c`}},
			{"Sorting through `cat`, 4 reduces", streamingJob{records, []string{"-mapper", "cat", "-reducer", "cat", "-numReduceTasks", "4"}, "sort"}},
			{"Word count written in Go", goWordCount{text}},
		}},
		{"small-files", []row{
			{"Word count of 1,000 small files", streamingJob{input: text.times(1.0 / 80).inFiles(1000), options: trAndUniq}},
			{"Word count of 10,000 small files", streamingJob{input: text.times(1.0 / 8).inFiles(10_000), options: trAndUniq}},
		}},
		{"hdfs", []row{
			{"100-byte records, read from HDFS", mapTask{input: records, props: keyValue, onHDFS: true}},
		}},
		{"cluster", []row{
			{"Terasort", clusterJob{records.times(1e9 / (defaultSize * mebibyte)).inFiles(8), "terasort", []string{"-D", "mapreduce.job.reduces=2"}}},
			{"Streaming word count", clusterJob{input: text, options: trAndUniq}},
			{"40 tiny maps", clusterJob{input: text.times(1.0 / 1024).inFiles(40), example: "wordcount"}},
		}},
	}
}
