package hdfsinput

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"gochild/internal/codec"
	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/internal/record"
	"gochild/internal/seqfile"
	"gochild/internal/writable"
	"gochild/jobconf"
)

// sequence is the formats that read SequenceFiles. Its types tell them apart: none for the
// file's own, Text for their toString, BytesWritable for their serialized form.
type sequence struct {
	base
	conf *jobconf.Conf // for the settings of the codec that a file names
}

// NewSequenceFile returns SequenceFileInputFormat.
func NewSequenceFile(conf *jobconf.Conf, api API) (Format, error) { return newSequence(conf, api, nil) }

// NewSequenceFileAsText returns SequenceFileAsTextInputFormat.
func NewSequenceFileAsText(conf *jobconf.Conf, api API) (Format, error) {
	return newSequence(conf, api, writable.Text)
}

// NewSequenceFileAsBinary returns SequenceFileAsBinaryInputFormat.
func NewSequenceFileAsBinary(conf *jobconf.Conf, api API) (Format, error) {
	return newSequence(conf, api, writable.Bytes)
}

func newSequence(conf *jobconf.Conf, api API, as *writable.Type) (Format, error) {
	const property = "io.skip.checksum.errors"
	if conf.Bool(property, false) {
		return nil, handover.Because(property, "only Java skips the damaged parts of a SequenceFile")
	}
	b, err := newBase(conf, api, record.Types{Key: as, Value: as})
	return &sequence{b, conf}, err
}

func (f *sequence) Splits(conf *jobconf.Conf, files *fsys.Files) ([]Split, error) {
	inputs, err := listInputs(conf, files)
	if err != nil {
		return nil, err
	}
	for i, input := range inputs {
		if input.IsDir { // a MapFile
			if inputs[i], err = files.Stat(fsys.Join(input.Path, "data")); err != nil {
				return nil, fmt.Errorf("%w, nor a MapFile: %w", notAFile(input.Path), err)
			}
		}
	}
	return f.splitFiles(conf, inputs, seqfile.SyncInterval, func(string) bool { return true })
}

func (f *sequence) Inspect(files *fsys.Files, split Split) (record.Types, error) {
	r, err := onlyRange(split)
	if err == nil {
		err = files.CheckReadable(r.Path)
	}
	if err != nil {
		return f.types, err
	}
	reader, err := f.open(files, r)
	if err != nil {
		return f.types, err
	}
	if f.types.Key != nil {
		return f.types, reader.Close()
	}
	return reader.in.Types, reader.Close()
}

// open returns a reader that has read the header.
func (f *sequence) open(files *fsys.Files, whole Range) (*sequenceReader, error) {
	file, err := openRange(files, Range{whole.Path, 0, whole.Length})
	if err != nil {
		return nil, err
	}
	r := &sequenceReader{file: file, whole: whole, asText: f.types.Key == writable.Text, unit: 1}
	if isLocal(files, whole.Path) {
		r.unit = int64(f.javaBuffer)
	}
	if r.in, err = seqfile.NewReader(file, file.Size()); err == nil {
		err = f.configure(r.in)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", whole.Path, err), file.Close())
	}
	r.keysOnly = f.api == NewAPI && f.types.Key != writable.Bytes
	return r, nil
}

func (f *sequence) configure(in *seqfile.Reader) (err error) {
	if in.Compression != seqfile.None {
		if in.Codec, err = codec.ByClass(f.conf, in.CodecClass); err != nil {
			return err
		}
	}
	var keyKnown, valueKnown bool
	in.Types.Key, keyKnown = writable.ByClass(in.KeyClass)
	in.Types.Value, valueKnown = writable.ByClass(in.ValueClass)
	if f.types.Key == writable.Bytes {
		in.Types = record.Types{}
	} else if !keyKnown || !valueKnown {
		return handover.Because("", "records of %.200q and %.200q have no native implementation", in.KeyClass, in.ValueClass)
	}
	return nil
}

func (f *sequence) Open(files *fsys.Files, split Split, most int) (readers []Reader, err error) {
	whole, err := onlyRange(split)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			for _, reader := range readers {
				err = errors.Join(err, reader.Close())
			}
			readers = nil
		}
	}()
	var last *sequenceReader
	for parts := []Range{whole}; len(parts) > 0; parts = parts[1:] {
		r, err := f.open(files, whole)
		if err != nil {
			return readers, err
		}
		if err := r.start(parts[0].Start); err != nil {
			return append(readers, r), err
		}
		switch {
		case last == nil:
			parts = f.cut(whole, r.file.Size(), most, 1)
		case r.begin > last.begin && r.begin < min(whole.end(), r.file.Size()):
			last.end, last.followed = r.begin, true
			r.follows, r.origin = true, last.origin
		default: // no mark starts a new part
			if err := r.Close(); err != nil {
				return readers, err
			}
			continue
		}
		readers, last = append(readers, r), r
	}
	return readers, nil
}

// sequenceReader is SequenceFileRecordReader. A split has the records that follow a sync mark in
// it, up to the next mark; the header counts as one.
type sequenceReader struct {
	file       fsys.File
	in         *seqfile.Reader
	whole      Range
	begin, end int64
	// follows and followed say that another reader has the part of the split before, or after.
	follows, followed bool
	asText            bool
	key, value        []byte
	err               error

	// For BYTES_READ: Java reads counted bytes, then whole units from origin, and stops after a
	// record that it drops. Of a block that is only the keys, if keysOnly.
	counted, origin, unit int64
	keysOnly              bool
}

func (r *sequenceReader) start(offset int64) error {
	if offset > r.in.Position() {
		r.countSeek(r.in.Position(), offset+4)
		if err := r.in.Sync(offset); err != nil {
			return fmt.Errorf("%s: %w", r.whole.Path, err)
		}
		if found := r.in.Position(); found < r.file.Size() {
			r.countSeek(found+seqfile.SyncSize, found)
		} else if offset+seqfile.SyncSize >= found {
			r.origin = found
		}
	}
	if r.begin, r.end = r.in.Position(), r.whole.end(); r.begin >= r.end {
		r.err = io.EOF
	}
	return nil
}

// filled is how far Java has read when it has used the bytes before position.
func (r *sequenceReader) filled(position int64) int64 {
	return min(r.origin+roundUp(max(position-r.origin, 0), r.unit), r.file.Size())
}

// countSeek follows a seek of Java's, which keeps its buffer if it lands there.
func (r *sequenceReader) countSeek(from, to int64) {
	filled := r.filled(from)
	if buffered := r.origin + (from-1-r.origin)/r.unit*r.unit; to < buffered || to >= filled {
		r.counted, r.origin = r.counted+filled-r.origin, to
	}
}

func (r *sequenceReader) Next() (key, value []byte, err error) {
	if r.err != nil {
		return nil, nil, r.err
	}
	if key, value, err = r.in.NextBefore(r.end); err != nil {
		if errors.Is(err, io.EOF) {
			err = r.finish()
		}
		if r.err = err; !errors.Is(err, io.EOF) {
			r.err = fmt.Errorf("%s: %w", r.whole.Path, err)
		}
		return nil, nil, r.err
	}
	if r.asText {
		return asText(r.in.Types.Key, key, &r.key), asText(r.in.Types.Value, value, &r.value), nil
	}
	return key, value, nil
}

func asText(t *writable.Type, v []byte, scratch *[]byte) []byte {
	*scratch = t.AppendString((*scratch)[:0], v)
	return *scratch
}

func (r *sequenceReader) finish() error {
	if !r.followed {
		return cmp.Or(r.in.SkipRecord(r.keysOnly), io.EOF)
	}
	if r.in.Position() != r.end {
		return fmt.Errorf("the sync mark at offset %d lies within a record", r.end)
	}
	return io.EOF
}

func (r *sequenceReader) Current() Range { return r.whole }

func (r *sequenceReader) Progress() float64 { return fraction(r.in.Position()-r.begin, r.end-r.begin) }

func (r *sequenceReader) BytesRead() int64 {
	reached := r.in.Position()
	if !r.followed {
		reached = r.filled(reached)
	}
	if r.follows {
		return reached - r.begin
	}
	return r.counted + max(reached-r.origin, 0)
}

func (r *sequenceReader) Close() error { return r.file.Close() }
