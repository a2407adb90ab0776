//go:build compat

package compat

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"gochild/internal/local"
	"gochild/internal/writable"
	"gochild/jobconf"
)

// The job copies the serialized records of a file of Text and IntWritable.
func TestSequenceFileAsBinaryOutputFormat(t *testing.T) {
	var records [][]byte
	for i := range 3000 {
		key := fmt.Appendf(nil, "%d%s", i*7919%3000, strings.Repeat("é", i%90))
		records = append(records, writable.Text.AppendSerialized(nil, key), []byte{0, 0, byte(i >> 8), byte(i)})
	}
	in := tempFile(t, "input", sequenceFile{KeyClass: writable.Text.Class, ValueClass: writable.Int.Class}.bytes(t, records))
	const own, compress = "mapreduce.output.seqbinaryoutputformat.", "mapreduce.output.fileoutputformat.compress"
	const mapred, lib = "org.apache.hadoop.mapred.", "org.apache.hadoop.mapreduce.lib."
	ownClasses := props{
		"mapreduce.job.output.key.class": writable.Bytes.Class, "mapreduce.job.output.value.class": writable.Bytes.Class,
		own + "key.class": writable.Text.Class, own + "value.class": writable.Int.Class,
	}
	for api, job := range map[string]props{
		"old": {"mapred.input.format.class": mapred + "SequenceFileAsBinaryInputFormat", "mapred.output.format.class": mapred + "SequenceFileAsBinaryOutputFormat"},
		"new": {
			"mapred.mapper.new-api": "true", "mapred.reducer.new-api": "true",
			"mapreduce.job.inputformat.class":  lib + "input.SequenceFileAsBinaryInputFormat",
			"mapreduce.job.outputformat.class": lib + "output.SequenceFileAsBinaryOutputFormat",
		},
	} {
		for name, p := range map[string]props{
			"its own classes": ownClasses,
			"blocks":          ownClasses.With(props{compress: "true", compress + ".type": "BLOCK", "io.seqfile.compress.blocksize": "9000"}),
			"the job's classes": {
				"mapreduce.job.reduces": "0", "mapreduce.job.output.key.class": writable.Text.Class, "mapreduce.job.output.value.class": writable.Int.Class,
			},
		} {
			t.Run(api+"/"+name, func(t *testing.T) { sameJobOfProps(t, job.With(p), in) })
		}
		t.Run(api+"/records are not compressed", func(t *testing.T) {
			p := job.With(ownClasses, props{
				compress: "true", "mapreduce.input.fileinputformat.inputdir": in,
				"mapreduce.output.fileoutputformat.outputdir": filepath.Join(t.TempDir(), "out"),
			})
			_, javaErr := javaJob(t, p)
			err := (&local.Job{Conf: jobconf.New().Define(p.Settings()...)}).Run(t.Context())
			if !strings.Contains(fmt.Sprint(javaErr), "Record Compression") || !strings.Contains(fmt.Sprint(err), "not RECORD") {
				t.Errorf("Java: %v\ngochild: %v", javaErr, err)
			}
		})
	}
}
