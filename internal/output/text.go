package output

import (
	"gochild/internal/codec"
	"gochild/internal/fsys"
	"gochild/internal/record"
	"gochild/internal/writable"
	"gochild/jobconf"
)

type textFormat struct {
	naming
	separator []byte
	codec     codec.Codec
}

// Text is TextOutputFormat.
func Text(conf *jobconf.Conf, api API) (Format, error) {
	c, err := outputCodec(conf, codec.Gzip)
	if err != nil {
		return nil, err
	}
	return &textFormat{newNaming(conf, api), []byte(conf.Get("mapreduce.output.textoutputformat.separator", "\t")), c}, nil
}

func (*textFormat) Accepts(record.Types) error { return nil }

func (f *textFormat) Create(files *fsys.Files, part Part, types record.Types) (Writer, error) {
	path := f.path(part)
	if f.codec != nil {
		path += f.codec.Suffix()
	}
	s, err := newSink(files, path, f.codec, fsys.CreateOptions{})
	if err != nil {
		return nil, err
	}
	w := &lineWriter{sink: s, key: newPrinter(types.Key), value: newPrinter(types.Value)}
	if types.Key != writable.Null && types.Value != writable.Null {
		w.separator = f.separator
	}
	if types.Key != writable.Null || types.Value != writable.Null {
		w.end = []byte("\n")
	}
	return w, nil
}

// printer gives the text of a key or value. A Text is written as it is, even if it is not UTF-8,
// and a NullWritable not at all.
type printer struct {
	appendString func(dst, v []byte) []byte
	text         []byte
}

func newPrinter(t *writable.Type) printer {
	if t == writable.Text || t == writable.Null {
		return printer{}
	}
	return printer{appendString: t.AppendString}
}

func (p *printer) print(v []byte) []byte {
	if p.appendString == nil {
		return v
	}
	p.text = p.appendString(p.text[:0], v)
	return p.text
}

// lineWriter writes each record as its key, a separator, its value and an ending.
type lineWriter struct {
	*sink
	key, value     printer
	separator, end []byte
}

func (w *lineWriter) Write(key, value []byte) error {
	key, value = w.key.print(key), w.value.print(value)
	if len(key)+len(w.separator)+len(value)+len(w.end) > w.room() {
		return w.writeAll(key, w.separator, value, w.end)
	}
	w.filling = appendShort(append(appendShort(append(w.filling, key...), w.separator), value...), w.end)
	return nil
}

// appendShort saves a call of memmove for the usual separator and ending.
func appendShort(dst, p []byte) []byte {
	if len(p) == 1 {
		return append(dst, p[0])
	}
	return append(dst, p...)
}
