package dump

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"gochild/internal/writable"
)

// Column shows the keys, or the values, of a map output.
type Column struct {
	// types are those that fit all records so far, the likeliest first. With none, the serialized bytes are shown.
	types  []*writable.Type
	stated bool
	text   []byte
}

// NewColumn returns a column of the given Java class. Without one, it infers a class from the records.
func NewColumn(class string) *Column {
	if class == "" {
		return &Column{types: []*writable.Type{writable.Null, writable.Text, writable.Int, writable.Bytes, writable.Long}}
	}
	if t, ok := writable.ByClass(class); ok {
		return &Column{types: []*writable.Type{t}, stated: true}
	}
	return &Column{}
}

// learn must see each entry before any is shown.
func (c *Column) learn(serialized []byte) error {
	misfit := func(t *writable.Type) bool {
		_, ok := t.Bare(serialized)
		return !ok
	}
	if c.stated && misfit(c.types[0]) {
		return fmt.Errorf("a record does not hold the job's %s", c.types[0].Class)
	}
	c.types = slices.DeleteFunc(c.types, misfit)
	return nil
}

func (c *Column) appendText(dst, serialized []byte) []byte {
	if len(c.types) == 0 {
		return appendEscaped(dst, serialized)
	}
	bare, _ := c.types[0].Bare(serialized)
	if c.types[0] == writable.Text { // its toString would hide which bytes are not UTF-8
		return appendEscaped(dst, bare)
	}
	c.text = c.types[0].AppendString(c.text[:0], bare)
	return appendEscaped(dst, c.text)
}

// appendJSON appends the text of a number or a boolean as it is, and other text as a string.
func (c *Column) appendJSON(dst, serialized []byte) []byte {
	text := c.appendText(nil, serialized)
	switch {
	case len(c.types) > 0 && c.types[0] == writable.Null:
		return append(dst, "null"...)
	case len(c.types) > 0 && c.types[0].Prefix == writable.NoPrefix && json.Valid(text):
		return append(dst, text...)
	}
	// The text is printable by now, so Go's quoting is JSON's too.
	return strconv.AppendQuote(dst, string(text))
}

// appendEscaped keeps printable UTF-8, and writes \\, \t, \n, \r or \xNN for all else.
func appendEscaped(dst, text []byte) []byte {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		switch {
		case r == '\\':
			dst = append(dst, `\\`...)
		case r == '\t':
			dst = append(dst, `\t`...)
		case r == '\n':
			dst = append(dst, `\n`...)
		case r == '\r':
			dst = append(dst, `\r`...)
		case unicode.IsPrint(r) && (r != utf8.RuneError || size > 1):
			dst = append(dst, text[:size]...)
		default:
			size = 1
			dst = hex.AppendEncode(append(dst, `\x`...), text[:1])
		}
		text = text[size:]
	}
	return dst
}
