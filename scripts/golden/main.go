// Command golden has real Hadoop write the files in cmd/gochild/testdata/golden, against which
// go test checks gochild with no Java:
//
//	go run ./scripts/golden
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"gochild/hdfsinput"
	"gochild/internal/oracle"
	"gochild/internal/testenv"
	"gochild/internal/writable"
)

type props = testenv.Props

const (
	inputProperty = "mapreduce.input.fileinputformat.inputdir"
	codecPackage  = "org.apache.hadoop.io.compress."
	library       = "org.apache.hadoop.mapreduce.lib."
)

func main() {
	if err := run(context.Background(), filepath.Join(testenv.Root(), "cmd", "gochild", "testdata", "golden")); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, dir string) error {
	classPath, err := testenv.ClassPath(ctx)
	if err != nil {
		return err
	}
	java, err := oracle.Compile(ctx, classPath, os.DirFS(filepath.Join(testenv.Root(), "compat-tests", "java")))
	if err != nil {
		return err
	}
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	server, err := java.Start(ctx, dir)
	if err != nil {
		return err
	}
	defer server.Close()
	if err := writeInputs(server, dir); err != nil {
		return err
	}
	for name, p := range jobs() {
		out := filepath.Join(dir, name)
		job := oracle.Job{Conf: filepath.Join(out, "job.xml"), SpillKeyFile: filepath.Join(dir, "key")}
		if err := errors.Join(os.Mkdir(out, 0o755), os.WriteFile(job.Conf, p.XML(), 0o644)); err != nil {
			return err
		}
		if _, _, err := server.Map(job, []hdfsinput.Range{{Path: filepath.Join(dir, p[inputProperty]), Length: -1}}, out); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// No two different records of these jobs have equal keys.
func jobs() map[string]props {
	pairs := props{
		inputProperty: "pairs.txt", "mapred.mapper.new-api": "true", "mapreduce.job.reduces": "3",
		"mapreduce.job.inputformat.class": library + "input.KeyValueTextInputFormat",
		"mapreduce.job.output.key.class":  writable.Text.Class,
	}
	words := props{
		inputProperty: "pairs.txt.gz", "mapreduce.job.reduces": "2",
		"mapred.mapper.class":              "org.apache.hadoop.mapred.lib.TokenCountMapper",
		"mapred.combiner.class":            "org.apache.hadoop.mapred.lib.LongSumReducer",
		"mapreduce.job.output.key.class":   writable.Text.Class,
		"mapreduce.job.output.value.class": writable.Long.Class,
	}
	encrypted := props{"mapreduce.job.encrypted-intermediate-data": "true"}
	all := map[string]props{
		"pairs":   pairs,
		"words":   words,
		"offsets": {inputProperty: "pairs.txt.bz2", "mapreduce.job.reduces": "100"},
		"numbers": pairs.With(props{
			inputProperty: "numbers.seq", "mapreduce.job.inputformat.class": library + "input.SequenceFileInputFormat",
			"mapreduce.job.output.key.class": writable.VarLong.Class, "mapreduce.job.output.value.class": writable.Double.Class,
		}),
		"pairs-encrypted": pairs.With(encrypted),
	}
	for _, codec := range []string{"Default", "Gzip", "Snappy", "Lz4", "BZip2"} {
		all["pairs-"+strings.ToLower(codec)] = pairs.With(props{
			"mapreduce.map.output.compress": "true", "mapreduce.map.output.compress.codec": codecPackage + codec + "Codec",
		})
	}
	all["pairs-snappy-encrypted"] = all["pairs-snappy"].With(encrypted)
	return all
}

func writeInputs(server *oracle.Server, dir string) error {
	text := []byte("\uFEFFcafé\tafter a byte order mark\r\nno tab\n\tno key\rcaf\xe9\tLatin-1\n")
	text = fmt.Appendf(text, "long\t%s\n", bytes.Repeat([]byte("a value of many bytes "), 15))
	var numbers []byte
	for i := range int64(20) {
		text = fmt.Appendf(text, "key %d\tvalue %d\n", i*7%20, i)
		numbers = oracle.AppendFields(numbers, writable.AppendVLong(nil, (i*7%20-10)<<(i*7%20*2)), writable.AppendDouble(nil, float64(i)/8))
	}
	files := map[string][]byte{"pairs.txt": text, "key": []byte("sixteen byte key")}
	var errs [3]error
	files["pairs.txt.gz"], _, errs[0] = server.Call("RunCodec", text, "way=compress", "codec="+codecPackage+"GzipCodec")
	files["pairs.txt.bz2"], _, errs[1] = server.Call("RunCodec", text, "way=compress", "codec="+codecPackage+"BZip2Codec")
	files["numbers.seq"], _, errs[2] = server.Call("WriteSequenceFile", numbers, "keys="+writable.VarLong.Class,
		"values="+writable.Double.Class, "type=BLOCK", "codec="+codecPackage+"Lz4Codec", "sync=8")
	err := errors.Join(errs[:]...)
	for name, data := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), data, 0o644))
	}
	return err
}
