package order

import (
	"bytes"
	"cmp"
	"encoding/binary"
)

// number is a field under -n, as KeyFieldBasedComparator.numericalCompare sees it.
type number struct {
	negative bool
	// digits come before the point, without leading zeros. rest is all that follows them.
	digits, rest []byte
	// stop decides between numbers with the same digits and no point. It is the byte after the
	// digits or, if the field ends there, the field's first byte: so 01 comes before 1.
	stop int8
}

func (n *number) parse(f field) {
	text, first := f.text(), f.onward[0]
	i := 0
	if n.negative = first == '-'; n.negative {
		i = min(1, len(text))
	}
	for i < len(text) && text[i] == '0' {
		i++
	}
	start := i
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	n.digits, n.rest, n.stop = text[start:i], text[i:], int8(first)
	if i < len(text) {
		n.stop = int8(text[i])
	}
}

func isDigit(c byte) bool { return c-'0' < 10 }

func (n *number) hasPoint() bool { return n.stop == '.' }

// afterStop is the fraction, if there is a point.
func (n *number) afterStop() []byte { return n.rest[min(1, len(n.rest)):] }

// fraction is all of the field after the point. Java reads on past bytes that are not digits.
func (n *number) fraction() []byte {
	if !n.hasPoint() {
		return nil
	}
	return n.afterStop()
}

// lean says on which side of its plain spelling the stop puts a number.
func (n *number) lean() int {
	plain := int8('0')
	switch {
	case n.hasPoint():
		return 0
	case n.negative:
		plain = '-'
	case len(n.digits) > 0:
		plain = int8(n.digits[0])
	}
	return cmp.Compare(n.stop, plain)
}

// belowZero is false for -0 and -0.0.
func (n *number) belowZero() bool {
	return n.negative && (len(n.digits) > 0 || n.lean() != 0 || len(trimZeros(n.fraction())) > 0)
}

func trimZeros(b []byte) []byte {
	for len(b) > 0 && b[0] == '0' {
		b = b[1:]
	}
	return b
}

func (n *number) compare(m *number) int {
	switch nBelow, mBelow := n.belowZero(), m.belowZero(); {
	case nBelow && mBelow:
		return m.compareSize(n)
	case nBelow:
		return -1
	case mBelow:
		return 1
	}
	return n.compareSize(m)
}

func (n *number) compareSize(m *number) int {
	c := cmp.Or(cmp.Compare(len(n.digits), len(m.digits)), bytes.Compare(n.digits, m.digits))
	f, g := n.fraction(), m.fraction()
	for i := 0; c == 0 && i <= max(len(f), len(g)); i++ {
		c = cmp.Compare(fractionDigit(f, i), fractionDigit(g, i))
	}
	if c = cmp.Or(c, cmp.Compare(n.lean(), m.lean())); c != 0 || n.lean() == 0 {
		return c
	}
	return cmp.Compare(n.stop, m.stop)
}

// fractionDigit is -1 for a byte that is no digit. A fraction goes on without end: with such
// bytes if its last is one, or else with zeros.
func fractionDigit(fraction []byte, i int) int {
	switch {
	case len(fraction) > 0 && !isDigit(fraction[min(i, len(fraction)-1)]):
		return -1
	case i >= len(fraction):
		return 0
	}
	return int(fraction[i] - '0')
}

// The half bytes of a fraction's sort key, in order. Its endless tail is one of the ends, and a
// zero tells what follows its run, so that it falls on the proper side of a tail of zeros.
const (
	endOfOthers = iota
	other
	zeroBeforeOther
	endLeaningDown
	endOfZeros
	endLeaningUp
	zeroBeforeDigit // the digits 1 to 9 follow
)

// appendSortKey writes the count of digits, then half bytes for the digits and the fraction.
// Its first byte is never 0.
func (n *number) appendSortKey(dst []byte) []byte {
	const manyDigits = 126
	from := len(dst)
	dst = append(dst, 0x80+byte(min(len(n.digits), manyDigits)))
	if len(n.digits) >= manyDigits {
		dst = binary.BigEndian.AppendUint32(dst, uint32(len(n.digits)))
	}
	digits := n.digits
	for ; len(digits) >= 2; digits = digits[2:] {
		dst = append(dst, digits[0]<<4|digits[1]&0xf)
	}
	w := halfBytes{bytes: dst}
	if len(digits) == 1 {
		w = w.add(digits[0] & 0xf)
	}
	if n.hasPoint() {
		dst = w.addFraction(n.fraction()).bytes
	} else {
		lean := n.lean()
		if dst = w.add(byte(endOfZeros + lean)).bytes; lean != 0 {
			dst = append(dst, byte(n.stop)^0x80)
		}
	}
	if n.negative && n.belowZero() {
		invert(dst[from:])
	}
	return dst
}

type halfBytes struct {
	bytes []byte
	odd   bool
}

func (w halfBytes) add(half byte) halfBytes {
	if w.odd {
		w.bytes[len(w.bytes)-1] |= half
		return halfBytes{w.bytes, false}
	}
	return halfBytes{append(w.bytes, half<<4), true}
}

func (w halfBytes) addFraction(fraction []byte) halfBytes {
	tail, end := fractionDigit(fraction, len(fraction)), byte(endOfZeros)
	if tail < 0 {
		end = endOfOthers
	}
	length := len(fraction)
	for length > 0 && fractionDigit(fraction, length-1) == tail {
		length--
	}
	zeros := 0
	for i := range length + 1 {
		digit, zero := fractionDigit(fraction, i), byte(zeroBeforeDigit)
		half := byte(zeroBeforeDigit + digit)
		switch {
		case i == length:
			zero, half = zeroBeforeOther, end
		case digit < 0:
			zero, half = zeroBeforeOther, other
		case digit == 0:
			zeros++
			continue
		}
		for ; zeros > 0; zeros-- {
			w = w.add(zero)
		}
		w = w.add(half)
	}
	return w
}

// sameInJava says whether numericalCompare gives 0. That relation is not transitive.
func (n *number) sameInJava(m *number) bool {
	switch {
	case n.negative != m.negative:
		return len(n.digits)+len(m.digits) == 0 && addsNothing(n.fraction()) && addsNothing(m.fraction())
	case !bytes.Equal(n.digits, m.digits):
		return false
	case !n.hasPoint() && !m.hasPoint():
		return n.stop == m.stop
	case len(n.rest) == 0 || len(m.rest) == 0:
		return addsNothing(n.afterStop()) && addsNothing(m.afterStop())
	case !n.hasPoint() || !m.hasPoint():
		return addsNothing(n.fraction()) && addsNothing(m.fraction())
	}
	f, g := n.fraction(), m.fraction()
	for ; len(f) > 0 && len(g) > 0; f, g = f[1:], g[1:] {
		if f[0] != g[0] {
			return !isDigit(f[0]) && !isDigit(g[0])
		}
	}
	return addsNothing(f) && addsNothing(g)
}

func addsNothing(fraction []byte) bool {
	fraction = trimZeros(fraction)
	return len(fraction) == 0 || !isDigit(fraction[0])
}
