package output

import (
	"cmp"
	"errors"
	"fmt"

	"gochild/internal/codec"
	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/internal/record"
	"gochild/internal/seqfile"
	"gochild/internal/writable"
	"gochild/jobconf"
)

const (
	keyClassProperty   = "mapreduce.job.output.key.class"
	valueClassProperty = "mapreduce.job.output.value.class"
)

type sequenceFormat struct {
	naming
	keyClass, valueClass string
	options              seqfile.Options
	// header, if set, holds the file's classes, of which the records are the serialized bytes.
	header *record.Types
}

// SequenceFile is SequenceFileOutputFormat.
func SequenceFile(conf *jobconf.Conf, api API) (Format, error) {
	f, err := newSequence(conf, api)
	if err != nil {
		return nil, err
	}
	return f, nil
}

// SequenceFileAsBinary is SequenceFileAsBinaryOutputFormat.
func SequenceFileAsBinary(conf *jobconf.Conf, api API) (Format, error) {
	f, err := newSequence(conf, api)
	if err != nil {
		return nil, err
	}
	if f.options.Compression == seqfile.Record {
		return nil, fmt.Errorf("%s.type: SequenceFileAsBinaryOutputFormat takes BLOCK or NONE, not RECORD", compressProperty)
	}
	key, keyErr := binaryClass(conf, "key", keyClassProperty, f.keyClass)
	value, valueErr := binaryClass(conf, "value", valueClassProperty, f.valueClass)
	f.header = &record.Types{Key: key, Value: value}
	return f, errors.Join(keyErr, valueErr)
}

// binaryClass returns a class for the header, with no prefix. Java loads the job's class even
// if the format has its own.
func binaryClass(conf *jobconf.Conf, part, jobProperty, jobClass string) (*writable.Type, error) {
	property := "mapreduce.output.seqbinaryoutputformat." + part + ".class"
	class := conf.Trimmed(property, jobClass)
	for _, named := range [][2]string{{jobProperty, jobClass}, {property, class}} {
		if _, known := writable.ByClass(named[1]); !known {
			return nil, handover.Because(named[0], "%s has no native implementation", named[1])
		}
	}
	return &writable.Type{Class: class, Size: writable.Variable}, nil
}

func newSequence(conf *jobconf.Conf, api API) (*sequenceFormat, error) {
	c, err := outputCodec(conf, codec.Default)
	if err != nil {
		return nil, err
	}
	f := &sequenceFormat{
		naming:     newNaming(conf, api),
		keyClass:   conf.Trimmed(keyClassProperty, "org.apache.hadoop.io.LongWritable"),
		valueClass: conf.Trimmed(valueClassProperty, "org.apache.hadoop.io.Text"),
		options:    seqfile.Options{Codec: c, BlockSize: conf.Int("io.seqfile.compress.blocksize", 1_000_000)},
	}
	f.options.Hadoop2 = conf.Release().Before(3, 0, 0)
	if c == nil {
		return f, nil
	}
	const property = compressProperty + ".type"
	switch kind := conf.Get(property, "RECORD"); kind {
	case "NONE":
	case "RECORD":
		f.options.Compression = seqfile.Record
	case "BLOCK":
		f.options.Compression = seqfile.Block
	default:
		return nil, fmt.Errorf("%s: %q is not NONE, RECORD or BLOCK", property, kind)
	}
	return f, nil
}

// Accepts leaves other classes to Java, which refuses them only once a record is written.
func (f *sequenceFormat) Accepts(types record.Types) error {
	const problem = "is %s, but the records for the SequenceFile hold %s"
	switch {
	case f.header != nil && types != record.Types{Key: writable.Bytes, Value: writable.Bytes}:
		return handover.Because("", "SequenceFileAsBinaryOutputFormat takes BytesWritable, not %s and %s", types.Key.Class, types.Value.Class)
	case f.header != nil:
		return nil
	case types.Key.Class != f.keyClass:
		return handover.Because(keyClassProperty, problem, f.keyClass, types.Key.Class)
	case types.Value.Class != f.valueClass:
		return handover.Because(valueClassProperty, problem, f.valueClass, types.Value.Class)
	}
	return nil
}

func (f *sequenceFormat) Create(files *fsys.Files, part Part, types record.Types) (Writer, error) {
	s, err := newSink(files, f.path(part), nil, fsys.CreateOptions{})
	if err != nil {
		return nil, err
	}
	options := f.options
	options.Types = *cmp.Or(f.header, &types)
	return &sequenceWriter{seqfile.NewWriter(s, options), s}, nil
}

type sequenceWriter struct {
	*seqfile.Writer
	file *sink
}

func (w *sequenceWriter) Close() error        { return cmp.Or(w.Writer.Close(), w.file.Close()) }
func (w *sequenceWriter) BytesWritten() int64 { return w.file.BytesWritten() }
