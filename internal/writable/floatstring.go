package writable

import (
	"bytes"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"sync"
)

// Up to release 18, Java prints floating-point numbers by Steele and White's method, and now and
// then gives more digits than are needed: 2e23 comes out as 1.9999999999999998E23. So strconv's
// shortest digits will not do.

// AppendFloatString appends Float.toString, as JDK 8 to 18 print it.
func AppendFloatString(dst []byte, f float32) []byte { return appendReal(dst, float64(f), 24, -126) }

// AppendDoubleString appends Double.toString, as JDK 8 to 18 print it.
func AppendDoubleString(dst []byte, f float64) []byte { return appendReal(dst, f, 53, -1022) }

func appendReal(dst []byte, f float64, precision, minExponent int) []byte {
	if math.IsNaN(f) {
		return append(dst, "NaN"...)
	}
	if math.Signbit(f) {
		dst, f = append(dst, '-'), -f
	}
	switch {
	case f == 0:
		return append(dst, "0.0"...)
	case math.IsInf(f, 0):
		return append(dst, "Infinity"...)
	}
	exponent := math.Ilogb(f)
	precision -= max(0, minExponent-exponent)
	var room [24]byte
	d := decimal{digits: room[:0]}
	if exponent < 63 && f == math.Trunc(f) {
		d = d.ofInteger(uint64(f), exponent-precision-1)
	} else {
		d = d.ofFraction(newFraction(f, exponent, precision))
	}
	return d.appendTo(dst)
}

// decimal is digits, with the point after the first, times ten to the exponent.
type decimal struct {
	digits   []byte
	exponent int
}

// ofInteger rounds off as many digits as fit whole into the noise, 2^noiseBits.
func (d decimal) ofInteger(n uint64, noiseBits int) decimal {
	unit := uint64(1)
	for noiseBits > 0 && unit*10 <= 1<<noiseBits {
		unit *= 10
	}
	d.digits = strconv.AppendUint(d.digits, (n+unit/2)/unit*unit, 10)
	return decimal{bytes.TrimRight(d.digits, "0"), len(d.digits) - 1}
}

// fraction is a number scaled by a power of ten, with the margin within which digits may stop:
//
//	value  = odd * 5^valueFives * 2^valueTwos
//	margin = 5^valueFives * 2^marginTwos
//	unit   = 5^unitFives * 2^unitTwos
type fraction struct {
	odd                             uint64
	valueFives, unitFives           int
	valueTwos, unitTwos, marginTwos int
	// exponent is the power of ten, estimated: it may be one too high.
	exponent int
}

func newFraction(f float64, exponent, precision int) fraction {
	mantissa := math.Ldexp(f, -exponent)
	// The conversions forbid fused multiply-adds, which round in another way.
	estimate := float64((mantissa-1.5)*0.289529654) + 0.176091259 + float64(float64(exponent)*0.301029995663981)
	x := fraction{odd: uint64(mantissa * (1 << 52)), exponent: int(math.Floor(estimate))}
	x.odd >>= bits.TrailingZeros64(x.odd)
	x.valueFives, x.unitFives = max(0, -x.exponent), max(0, x.exponent)
	x.valueTwos = x.valueFives + exponent - (bits.Len64(x.odd) - 1)
	x.marginTwos = x.valueFives + exponent - precision
	if x.odd == 1 {
		x.marginTwos-- // the gap below a power of two is half as wide
	}
	common := min(x.valueTwos, x.marginTwos, x.unitFives)
	x.valueTwos, x.marginTwos, x.unitTwos = x.valueTwos-common, x.marginTwos-common, x.unitFives-common
	return x
}

// wordBits is the width of the integers in which Java divides x, or 0 for big ones.
// The width shows in the digits, because Java lets them overflow.
func (x fraction) wordBits() int {
	if x.valueFives > 26 || x.unitFives > 25 {
		return 0
	}
	need := max(
		bits.Len64(x.odd)+x.valueTwos+bits.Len64(powerOf5(x.valueFives)-1),
		x.unitTwos+1+bits.Len64(powerOf5(x.unitFives+1)-1))
	switch {
	case need < 32:
		return 32
	case need < 64:
		return 64
	}
	return 0
}

func powerOf5(n int) uint64 {
	power := uint64(1)
	for range n {
		power *= 5
	}
	return power
}

// divider is a long division of a fraction's value by its unit.
type divider struct {
	wordBits            int
	rest, margin, unit  int64
	bigRest, bigMargin  big.Int
	bigUnit, bigTenUnit big.Int
	digit, temp, factor big.Int
}

var dividers = sync.Pool{New: func() any { return new(divider) }}

func (v *divider) start(x fraction) {
	if v.wordBits = x.wordBits(); v.wordBits > 0 {
		fives := powerOf5(x.valueFives)
		v.rest, v.margin = int64(x.odd*fives<<x.valueTwos), int64(fives<<x.marginTwos)
		v.unit = int64(powerOf5(x.unitFives) << x.unitTwos)
		return
	}
	v.setPower(&v.bigUnit, x.unitFives, x.unitTwos)
	v.setPower(&v.bigMargin, x.valueFives, x.marginTwos)
	v.setPower(&v.bigTenUnit, x.valueFives, x.valueTwos)
	v.bigRest.Mul(&v.bigTenUnit, v.factor.SetUint64(x.odd))
	v.bigTenUnit.Mul(&v.bigUnit, v.factor.SetUint64(10))
}

func (v *divider) setPower(z *big.Int, fives, twos int) {
	z.SetUint64(1)
	for ; fives > 0; fives -= 27 {
		z.Set(v.temp.Mul(z, v.factor.SetUint64(powerOf5(min(fives, 27)))))
	}
	z.Lsh(z, uint(twos))
}

func (v *divider) wrap(n int64) int64 {
	if v.wordBits == 32 {
		return int64(int32(n))
	}
	return n
}

// next returns a digit, and whether the digits may end with it, or with the one above it.
func (v *divider) next(first bool) (digit byte, down, up bool) {
	if v.wordBits > 0 {
		digit = byte(v.rest / v.unit)
		v.rest, v.margin = v.wrap(v.rest%v.unit*10), v.wrap(v.margin*10)
		overflowed := !first && v.margin <= 0
		return digit, overflowed || v.rest < v.margin, overflowed || v.wrap(v.rest+v.margin) > v.wrap(10*v.unit)
	}
	v.digit.QuoRem(&v.bigRest, &v.bigUnit, &v.temp)
	v.bigRest.Mul(&v.temp, &v.factor)
	v.bigMargin.Set(v.temp.Mul(&v.bigMargin, &v.factor))
	return byte(v.digit.Uint64()), v.bigRest.Cmp(&v.bigMargin) < 0, v.temp.Add(&v.bigRest, &v.bigMargin).Cmp(&v.bigTenUnit) >= 0
}

// pastHalf has the sign of the rest less half of the last digit's unit.
func (v *divider) pastHalf() int64 {
	if v.wordBits > 0 {
		return v.wrap(2*v.rest - 10*v.unit)
	}
	return int64(v.temp.Lsh(&v.bigRest, 1).Cmp(&v.bigTenUnit))
}

func (d decimal) ofFraction(x fraction) decimal {
	v := dividers.Get().(*divider)
	defer dividers.Put(v)
	v.start(x)
	d.exponent = x.exponent
	digit, down, up := v.next(true)
	if digit == 0 && !up {
		d.exponent--
	} else {
		d.digits = append(d.digits, '0'+digit)
	}
	if d.exponent < -3 || d.exponent >= 8 {
		down, up = false, false
	}
	for !down && !up {
		digit, down, up = v.next(false)
		d.digits = append(d.digits, '0'+digit)
	}
	if up && (!down || v.pastHalf() > 0 || v.pastHalf() == 0 && digit%2 == 1) {
		return d.roundedUp()
	}
	return d
}

func (d decimal) roundedUp() decimal {
	for i := len(d.digits) - 1; i >= 0; i-- {
		if d.digits[i] != '9' {
			d.digits[i]++
			return d
		}
		d.digits[i] = '0'
	}
	d.digits[0] = '1'
	d.exponent++
	return d
}

func (d decimal) appendTo(dst []byte) []byte {
	switch {
	case d.exponent < -3 || d.exponent >= 7:
		dst = append(appendWithPoint(dst, d.digits, 1), 'E')
		return strconv.AppendInt(dst, int64(d.exponent), 10)
	case d.exponent < 0:
		return append(append(dst, "0.00"[:1-d.exponent]...), d.digits...)
	}
	return appendWithPoint(dst, d.digits, d.exponent+1)
}

func appendWithPoint(dst, digits []byte, point int) []byte {
	if len(digits) <= point {
		return append(append(dst, digits...), "000000.0"[6-(point-len(digits)):]...)
	}
	return append(append(append(dst, digits[:point]...), '.'), digits[point:]...)
}
