package jobconf

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Trim is Java's String.trim, which removes spaces and control characters.
func Trim(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return r <= ' ' })
}

// Trimmed is getTrimmed. It serves for class names too, as in getClass.
func (c *Conf) Trimmed(name, def string) string {
	if value, ok := c.Lookup(name); ok {
		return Trim(value)
	}
	return def
}

// Int is getInt: a decimal or 0x number of 32 bits.
func (c *Conf) Int(name string, def int) int { return int(c.integer(name, int64(def), 32)) }

// Long is getLong: a decimal or 0x number of 64 bits.
func (c *Conf) Long(name string, def int64) int64 { return c.integer(name, def, 64) }

func (c *Conf) integer(name string, def int64, bits int) int64 {
	value, ok := c.Lookup(name)
	if !ok {
		return def
	}
	digits, base := Trim(value), 10
	if rest := strings.TrimPrefix(digits, "-"); strings.HasPrefix(rest, "0x") || strings.HasPrefix(rest, "0X") {
		digits, base = digits[:len(digits)-len(rest)]+rest[2:], 16
	}
	n, err := strconv.ParseInt(digits, base, bits)
	if err != nil {
		c.failf(name, "%.40q is not a whole number of %d bits", value, bits)
		return def
	}
	return n
}

// Bytes is getLongBytes: a number with an optional suffix k, m, g, t, p or e.
func (c *Conf) Bytes(name string, def int64) int64 {
	value, ok := c.Lookup(name)
	if !ok {
		return def
	}
	digits, shift := Trim(value), 0
	if digits != "" {
		if i := strings.IndexByte("kKmMgGtTpPeE", digits[len(digits)-1]); i >= 0 {
			digits, shift = digits[:len(digits)-1], 10*(i/2+1)
		}
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || n<<shift>>shift != n {
		c.failf(name, "%.40q is not a size such as 4096 or 128m", value)
		return def
	}
	return n << shift
}

// Bool is getBoolean: true or false in any letter case. Any other value means def, with no error.
func (c *Conf) Bool(name string, def bool) bool {
	switch value := c.Trimmed(name, ""); {
	case strings.EqualFold(value, "true"):
		return true
	case strings.EqualFold(value, "false"):
		return false
	}
	return def
}

// Float is getFloat.
func (c *Conf) Float(name string, def float32) float32 {
	return float32(c.real(name, float64(def), 32))
}

// Double is getDouble.
func (c *Conf) Double(name string, def float64) float64 { return c.real(name, def, 64) }

func (c *Conf) real(name string, def float64, bits int) float64 {
	value, ok := c.Lookup(name)
	if !ok {
		return def
	}
	x, ok := ParseFloat(value, bits)
	if !ok {
		c.failf(name, "%.40q is not a number", value)
		return def
	}
	return x
}

// ParseFloat is Java's Float.parseFloat for 32 bits, and Double.parseDouble for 64.
func ParseFloat(s string, bits int) (float64, bool) {
	switch s = Trim(s); s {
	case "NaN", "+NaN", "-NaN":
		return math.NaN(), true
	case "Infinity", "+Infinity":
		return math.Inf(1), true
	case "-Infinity":
		return math.Inf(-1), true
	}
	if s == "" || strings.ContainsAny(s, "_nN") { // Go's own spellings: 0x1_0p0, inf, nan
		return 0, false
	}
	if strings.IndexByte("fFdD", s[len(s)-1]) >= 0 {
		s = s[:len(s)-1]
	}
	x, err := strconv.ParseFloat(s, bits)
	return x, err == nil || errors.Is(err, strconv.ErrRange)
}

// Strings is getStrings: the value cut at commas, with empty items dropped and none trimmed.
func (c *Conf) Strings(name string) []string {
	items := strings.FieldsFunc(c.Get(name, ""), func(r rune) bool { return r == ',' })
	if len(items) == 0 {
		return nil
	}
	return items
}

// TrimmedStrings is getTrimmedStrings: the value cut at commas and line ends, with each item
// trimmed. Only the empty items at the end are dropped.
func (c *Conf) TrimmedStrings(name string) []string {
	const space = " \t\n\v\f\r"
	var items []string
	for rest := c.Trimmed(name, ""); rest != ""; {
		end := strings.IndexAny(rest, ",\n")
		if end < 0 {
			return append(items, rest)
		}
		items = append(items, strings.TrimRight(rest[:end], space))
		rest = strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(rest[end:], space), ","), space)
	}
	for len(items) > 0 && items[len(items)-1] == "" {
		items = items[:len(items)-1]
	}
	return items
}
