package hdfsinput

import (
	"fmt"
	"unicode/utf16"

	"gochild/internal/codec"
	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/internal/lines"
	"gochild/internal/record"
	"gochild/internal/writable"
	"gochild/jobconf"
)

const (
	delimiterProperty = "textinputformat.record.delimiter"
	maxLengthProperty = "mapreduce.input.linerecordreader.line.maxlength"
	separatorProperty = "mapreduce.input.keyvaluelinerecordreader.key.value.separator"
)

// text is the formats that read lines.
type text struct {
	base
	delimiter []byte // nil for CR, LF and CRLF
	maxLength int
	// keyed says that the key is the line up to separator, and not its offset.
	keyed     bool
	separator byte
}

func newLines(conf *jobconf.Conf, api API) (*text, error) {
	b, err := newBase(conf, api, record.Types{Key: writable.Long, Value: writable.Text})
	if err != nil {
		return nil, err
	}
	f := &text{base: b, maxLength: conf.Int(maxLengthProperty, lines.Unlimited)}
	if f.maxLength < 0 {
		return nil, handover.Because(maxLengthProperty, "%d is negative", f.maxLength)
	}
	f.codecs, err = codec.NewFinder(conf)
	return f, err
}

func newText(conf *jobconf.Conf, api API) (*text, error) {
	f, err := newLines(conf, api)
	if err != nil {
		return nil, err
	}
	if delimiter, ok := conf.Lookup(delimiterProperty); ok {
		if delimiter == "" {
			return nil, fmt.Errorf("%s is empty", delimiterProperty)
		}
		f.delimiter = []byte(delimiter)
	}
	return f, nil
}

// NewText returns TextInputFormat.
func NewText(conf *jobconf.Conf, api API) (Format, error) { return newText(conf, api) }

// NewKeyValueText returns KeyValueTextInputFormat, which has no custom delimiter.
func NewKeyValueText(conf *jobconf.Conf, api API) (Format, error) {
	f, err := newLines(conf, api)
	if err != nil {
		return nil, err
	}
	units := utf16.Encode([]rune(conf.Get(separatorProperty, "\t")))
	if len(units) == 0 {
		return nil, fmt.Errorf("%s is empty", separatorProperty)
	}
	// KeyValueLineRecordReader takes the low byte of the first char.
	f.types.Key, f.keyed, f.separator = writable.Text, true, byte(units[0])
	return f, nil
}

func (f *text) splittable(path string) bool {
	c, err := f.codecOf(path)
	return err == nil && (c == nil || c.Class() == codec.BZip2)
}

func (f *text) Splits(conf *jobconf.Conf, files *fsys.Files) ([]Split, error) {
	inputs, err := listInputs(conf, files)
	if err != nil {
		return nil, err
	}
	return f.splitFiles(conf, inputs, 1, f.splittable)
}

func (f *text) Inspect(files *fsys.Files, split Split) (record.Types, error) {
	r, err := onlyRange(split)
	if err != nil {
		return f.types, err
	}
	return f.types, f.inspect(files, r)
}

func (f *text) inspect(files *fsys.Files, r Range) error {
	if err := files.CheckReadable(r.Path); err != nil || f.splittable(r.Path) {
		return err
	}
	if lines.DependsOnBuffers(f.delimiter) {
		return handover.Because(delimiterProperty, "where Java finds this delimiter in %s depends on its decompressor's buffers", r.Path)
	}
	return f.inspectWhole(files, r)
}

func (f *text) Open(files *fsys.Files, split Split, most int) ([]Reader, error) {
	r, err := onlyRange(split)
	if err != nil {
		return nil, err
	}
	return f.open(files, r, most)
}

func (f *text) open(files *fsys.Files, r Range, most int) ([]Reader, error) {
	c, err := f.codecOf(r.Path)
	if err != nil {
		return nil, err
	}
	file, err := openRange(files, r)
	if err != nil {
		return nil, err
	}
	if c == nil {
		return f.openPlain(files, file, r, most)
	}
	var s source
	if c.Class() == codec.BZip2 {
		// It is not cut into parts, since an offset counts the bytes decompressed since the split's start.
		s, err = newBzip2Source(file, r, f.javaBuffer)
	} else {
		s, err = newStreamSource(file, r, c)
	}
	if err != nil {
		return nil, err
	}
	return []Reader{f.newReader(s, r, r, true)}, nil
}

func (f *text) openPlain(files *fsys.Files, first fsys.File, r Range, most int) ([]Reader, error) {
	bordersShow := len(f.delimiter) > 1 || f.maxLength != lines.Unlimited // in the records: those of splits and of buffers
	if bordersShow {
		most = 1
	}
	piece, unit := int64(f.javaBuffer), int64(1)
	if isLocal(files, r.Path) {
		unit = piece
	}
	parts := f.cut(r, first.Size(), most, piece)
	return openParts(files, first, parts, func(file fsys.File, i int) Reader {
		s := &plainSource{
			file: file, part: parts[i], position: parts[i].Start, piece: piece, anyPieces: !bordersShow,
			last: i == len(parts)-1, origin: r.Start, unit: unit,
		}
		return f.newReader(s, r, parts[i], false)
	})
}
