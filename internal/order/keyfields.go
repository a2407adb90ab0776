package order

import (
	"bytes"
	"cmp"
	"encoding/binary"

	"gochild/internal/keyfield"
	"gochild/internal/writable"
	"gochild/jobconf"
)

// KeyFields is KeyFieldBasedComparator, for Text keys.
// docs/orderings.md states the order in the cases where Java's contradicts itself.
func KeyFields(conf *jobconf.Conf) (Order, error) {
	parts, err := keyfield.FromConf(conf, "mapreduce.partition.keycomparator.options")
	if len(parts) == 0 {
		return Natural(writable.Text), err
	}
	f := fieldOrder(parts)
	return Order{Compare: f.compare, AppendSortKey: f.appendSortKey, Same: f.same}, nil
}

type fieldOrder []keyfield.Part

// field is where a part lies in a key. It is small enough to stay in registers.
type field struct {
	// onward runs from the field's start to the key's end. It is empty if the key lacks the field.
	onward []byte
	length int
}

func locate(p *keyfield.Part, starts keyfield.Starts, key []byte) field {
	start, end := p.Locate(starts, len(key))
	if start == keyfield.Missing {
		return field{}
	}
	return field{key[start:], end - start}
}

func (f field) missing() bool { return len(f.onward) == 0 }
func (f field) text() []byte  { return f.onward[:max(f.length, 0)] }

// shortfall is negative if the field ends before it starts. WritableComparator.compareBytes
// orders such fields by that length, and before all others.
func (f field) shortfall() int { return min(f.length, 0) }

func (f field) compareText(g field) int {
	return cmp.Or(cmp.Compare(f.shortfall(), g.shortfall()), bytes.Compare(f.text(), g.text()))
}

func (o fieldOrder) compare(a, b []byte) int {
	inA, inB := keyfield.Split(new(keyfield.Room), o, a), keyfield.Split(new(keyfield.Room), o, b)
	for i := range o {
		p := &o[i]
		var c int
		switch f, g := locate(p, inA, a), locate(p, inB, b); {
		case f.missing() || g.missing():
			c = cmp.Compare(len(f.onward), len(g.onward))
		case p.Numeric:
			var m, n number
			m.parse(f)
			n.parse(g)
			c = m.compare(&n)
		default:
			c = f.compareText(g)
		}
		if c != 0 && p.Reverse {
			return -c
		} else if c != 0 {
			return c
		}
	}
	return 0
}

// same follows Java, for which a key that lacks a part equals no key, not even itself.
func (o fieldOrder) same(a, b []byte) bool {
	inA, inB := keyfield.Split(new(keyfield.Room), o, a), keyfield.Split(new(keyfield.Room), o, b)
	for i := range o {
		p := &o[i]
		switch f, g := locate(p, inA, a), locate(p, inB, b); {
		case f.missing() || g.missing():
			return false
		case p.Numeric:
			var m, n number
			m.parse(f)
			n.parse(g)
			if !m.sameInJava(&n) {
				return false
			}
		case f.compareText(g) != 0:
			return false
		}
	}
	return true
}

// In a text's sort key, a zero byte is followed by one of these.
const (
	missingMark = iota
	shortfallMark
	endMark
	zeroMark
)

// appendSortKey joins the parts' sort keys. None is a prefix of another of its kind, so that they
// can be joined, and reversed by inverting their bits.
func (o fieldOrder) appendSortKey(dst, key []byte) []byte {
	starts := keyfield.Split(new(keyfield.Room), o, key)
	for i := range o {
		p, from := &o[i], len(dst)
		switch f := locate(p, starts, key); {
		case f.missing():
			dst = append(dst, 0, missingMark)
		case p.Numeric:
			var n number
			n.parse(f)
			dst = n.appendSortKey(dst)
		case f.shortfall() < 0:
			dst = binary.BigEndian.AppendUint32(append(dst, 0, shortfallMark), uint32(f.shortfall()))
		case i == len(o)-1 && !p.Reverse:
			return appendLastText(dst, f.text())
		default:
			dst = appendEndedText(dst, f.text())
		}
		if p.Reverse {
			invert(dst[from:])
		}
	}
	return dst
}

func appendLastText(dst, text []byte) []byte {
	if len(text) == 0 || text[0] == 0 {
		dst = append(dst, 0, endMark)
	}
	return append(dst, text...)
}

func appendEndedText(dst, text []byte) []byte {
	for {
		i := bytes.IndexByte(text, 0)
		if i < 0 {
			return append(append(dst, text...), 0, endMark)
		}
		dst, text = append(append(dst, text[:i]...), 0, zeroMark), text[i+1:]
	}
}

func invert(b []byte) {
	for ; len(b) >= 8; b = b[8:] {
		binary.LittleEndian.PutUint64(b, ^binary.LittleEndian.Uint64(b))
	}
	for i := range b {
		b[i] = ^b[i]
	}
}
