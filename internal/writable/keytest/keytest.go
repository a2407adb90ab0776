// Package keytest draws awkward keys and key-field options for tests.
package keytest

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"gochild/internal/writable"
)

// Source is a seeded source of test data.
type Source struct{ *rand.Rand }

// New returns the source with the given seed.
func New(seed uint64) Source { return Source{rand.New(rand.NewPCG(seed, 0))} }

// OneOf picks a choice.
func (s Source) OneOf(choices ...string) string { return choices[s.IntN(len(choices))] }

// Join joins up to most picks from pieces.
func (s Source) Join(most int, pieces ...string) string {
	var b strings.Builder
	for range s.IntN(most + 1) {
		b.WriteString(s.OneOf(pieces...))
	}
	return b.String()
}

// Text mixes ASCII, Latin-1, astral characters and each kind of broken UTF-8.
func (s Source) Text() string {
	return s.Join(12, "a", "b", "word", "\t", " ", ".", "\x00", "\x7f", "é", "\uffff", "😀",
		"\x80", "\x8f", "\x90", "\x9f", "\xa0", "\xbf", "\xc0", "\xc2", "\xe0", "\xe9", "\xed", "\xf0", "\xf1", "\xf4", "\xf5", "\xff")
}

// Value draws a bare value of type t.
func (s Source) Value(t *writable.Type) []byte {
	n := int64(s.Uint64()) >> s.IntN(64)
	switch t {
	case writable.Text, writable.Bytes:
		return []byte(s.Text())
	case writable.Boolean:
		return []byte{byte(n & 1)}
	case writable.VInt:
		return writable.AppendVLong(nil, int64(int32(n)))
	case writable.VarLong:
		return writable.AppendVLong(nil, n)
	case writable.Float:
		if s.IntN(3) > 0 {
			return writable.AppendFloat(nil, float32(s.real(45)))
		}
		n = int64(s.Uint32())
	case writable.Double:
		if s.IntN(3) > 0 {
			return writable.AppendDouble(nil, s.real(324))
		}
		n = int64(s.Uint64())
	}
	return binary.BigEndian.AppendUint64(nil, uint64(n))[8-t.Size:]
}

func (s Source) real(maxExponent int) float64 {
	exponent := s.IntN(2*maxExponent) - maxExponent
	if s.IntN(2) == 0 {
		exponent %= 30
	}
	switch s.IntN(8) {
	case 0:
		return []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64}[s.IntN(6)]
	case 1:
		return math.Ldexp(1, exponent*10/3+s.IntN(4))
	case 2:
		return math.Ldexp(float64(s.Int64()>>s.IntN(63)), exponent)
	}
	f, _ := strconv.ParseFloat(fmt.Sprint(s.OneOf("", "-"), s.Int64N(int64(math.Pow10(1+s.IntN(9)))), "e", exponent), 64)
	return f
}

// Keyed is the types that Value can draw.
func Keyed() []*writable.Type {
	return []*writable.Type{
		writable.Text, writable.Bytes, writable.Null, writable.Boolean, writable.Byte, writable.Short,
		writable.Int, writable.Long, writable.VInt, writable.VarLong, writable.Float, writable.Double,
	}
}

// FieldOptions draws options for KeyFieldBasedComparator or KeyFieldBasedPartitioner.
func (s Source) FieldOptions() string {
	position := func(chars ...string) string {
		return s.OneOf("0", "1", "1", "2", "2", "3") + s.OneOf(chars...) + s.OneOf("", "", "", "n", "r", "nr", "rn")
	}
	options := s.OneOf("", "", "", "-n", "-r", "-nr", "-rn", "-n -r")
	for range s.IntN(4) {
		options += s.OneOf(" -k", " -k ") + position("", "", "", ".1", ".2", ".4")
		if s.IntN(4) > 0 {
			options += "," + position("", "", "", ".0", ".1", ".3")
		}
	}
	return options
}

// Separator draws a separator of key fields.
func (s Source) Separator() string { return s.OneOf("\t", "\t", "\t", ".", "-", " ", "::", "é") }

// FieldKey draws a key whose fields are numbers, text or something between.
func (s Source) FieldKey(separator string) []byte {
	fields := make([]string, 1+s.IntN(4))
	for i := range fields {
		fields[i] = s.OneOf("", "", "-") + s.Join(2, "0", "1", "9") + s.OneOf("", ".") + s.Join(3, "0", "0", "1", "5", ".", ",", "x", "\x00", "\xe9", ":")
	}
	return []byte(strings.Join(fields, separator))
}
