package streaming

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"gochild/internal/record"
	"gochild/internal/writable"
)

func decodeAll(p protocol, in io.Reader) (out pairs, err error) {
	d := decoder{outputFormat: outputFormat{protocol: p, separator: []byte("\t"), keyFields: 1}, out: &out}
	err = d.decode(in)
	return out, err
}

func TestBinaryOutput(t *testing.T) {
	const one, list = "\x03\x00\x00\x00\x01", "\x09\x02\x01\x07\x00\x00\x00\x01s\xff"
	for _, c := range []struct {
		protocol protocol
		stdout   string
		want     pairs
		failure  string
	}{
		{rawBytes, "\x00\x00\x00\x01k\x00\x00\x00\x00\x00\x00", pairs{{"k", ""}}, ""},
		{rawBytes, "\x00\x00\x00\x01k", nil, "offset 0 of stdout: the output ends within a record"},
		{rawBytes, "text, by mistake", nil, "ends within a record"},
		{rawBytes, "\x00\x00\x00\x00\xff\xff\xff\xff", nil, "a length is negative"},
		{rawBytes, "\xff\xff\xff\xff", nil, "in place of a key"},
		{typedBytes, one + list + list + "\x0a\x00\x00\x00\x01" + one + one, pairs{{one, list}, {list, "\x0a\x00\x00\x00\x01" + one + one}}, ""},
		{typedBytes, one + "\x09\x09", pairs{{one, "\x09\x09\xff\xff"}}, ""},
		{typedBytes, one + one + one, pairs{{one, one}}, "offset 10 of stdout"},
		{typedBytes, one + "\xff", nil, "in place of a value"},
		{typedBytes, "\x08\x7f\xff\xff\xff", nil, "ends within a record"},
		{typedBytes, "\x20", nil, "unknown type code"},
		{typedBytes, strings.Repeat("\x09", 1<<20), nil, "nested deeper"},
	} {
		got, err := decodeAll(c.protocol, strings.NewReader(c.stdout))
		same(t, got, c.want)
		same(t, err != nil, c.failure != "")
		mustContain(t, err, c.failure)
	}
}

func TestOutputAfterAnEndMarker(t *testing.T) {
	raw := "stream.map.output.reader.class=" + rawBytes.class("OutputReader")
	same(t, scriptTrial(t, `printf '\377\377\377\377more'`, raw).mustMap(nil), nil)
	_, err := scriptTrial(t, `printf '\377\377\377\377'; yes`, raw).tryMap(nil)
	same(t, errors.Is(err, errEndMarker), true)
}

func TestNoAllocationForARecord(t *testing.T) {
	const records = 20_000
	for _, p := range []protocol{text, keyOnlyText, rawBytes, typedBytes} {
		var pipe bytes.Buffer
		key, value := make([]byte, 8), []byte("value")
		d := decoder{outputFormat: outputFormat{protocol: p, separator: []byte("\t")}, out: discard}
		allocations := testing.AllocsPerRun(1, func() {
			e := newEncoder(inputFormat{protocol: p, separator: []byte("\t")}, record.Types{Key: writable.Long, Value: writable.Text}, func(b []byte) error {
				_, err := pipe.Write(b)
				return err
			})
			for range records {
				_ = e.write(key, value)
			}
			d.records = 0
			if err := errors.Join(e.flush(), d.decode(&pipe)); err != nil || d.records != records {
				t.Errorf("%s: %d records, %v", p, d.records, err)
			}
		})
		if allocations > 100 {
			t.Errorf("%s: %v allocations", p, allocations)
		}
	}
}

func FuzzOutput(f *testing.F) {
	f.Add([]byte("a\tb\r\nc\r"))
	f.Add([]byte("\x00\x00\x00\x01k\x00\x00\x00\x01v"))
	f.Add([]byte("\x0a\x00\x00\x00\x02\x01\x02\x02\x00\x01\x01\x02\x01\x09\x07\x00\x00\x00\x01s\xff"))
	f.Fuzz(func(t *testing.T, stdout []byte) {
		writable.TypedBytes.AppendString(nil, stdout)
		for _, p := range []protocol{text, keyOnlyText, rawBytes, typedBytes} {
			whole, err := decodeAll(p, bytes.NewReader(stdout))
			piecemeal, piecemealErr := decodeAll(p, iotest.OneByteReader(bytes.NewReader(stdout)))
			same(t, piecemeal, whole)
			same(t, piecemealErr == nil, err == nil)
		}
	})
}

func FuzzSplitArgs(f *testing.F) {
	f.Add(`a 'b "c'"d e" f`)
	f.Fuzz(func(t *testing.T, line string) {
		bare := strings.NewReplacer(" ", "", "'", "", `"`, "")
		same(t, bare.Replace(strings.Join(splitArgs(line), "")), bare.Replace(line))
	})
}

func FuzzStderr(f *testing.F) {
	f.Add("reporter:counter:g,c,1\nreporter:status:\xff\nreporter:\nplain\rlast")
	f.Fuzz(func(t *testing.T, stderr string) {
		r := newTrial(t, "unused")
		if err := newReporter(r.Task, newReportSettings(r.Conf), true).consume(strings.NewReader(stderr)); err != nil {
			mustContain(t, err, "too many counter")
		}
		same(t, strings.Contains("\n"+r.stderr.String(), "\nreporter:"), false)
	})
}
