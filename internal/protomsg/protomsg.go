// Package protomsg reads and builds the few small protobuf messages of Hadoop's security protocols, without generated code.
package protomsg

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
)

// Message is a parsed message. Its values point into the parsed bytes.
type Message []field

type field struct {
	number protowire.Number
	varint uint64
	bytes  []byte
}

// Parse reads a whole message.
func Parse(b []byte) (Message, error) {
	var m Message
	for len(b) > 0 {
		number, kind, size := protowire.ConsumeField(b)
		if size < 0 {
			return nil, fmt.Errorf("malformed protobuf message: %w", protowire.ParseError(size))
		}
		_, _, tagSize := protowire.ConsumeTag(b)
		f := field{number: number}
		switch kind {
		case protowire.VarintType:
			f.varint, _ = protowire.ConsumeVarint(b[tagSize:])
		case protowire.BytesType:
			f.bytes, _ = protowire.ConsumeBytes(b[tagSize:])
		}
		m, b = append(m, f), b[size:]
	}
	return m, nil
}

// ParseDelimited reads a message that follows its length, and returns what comes after it.
func ParseDelimited(b []byte) (m Message, rest []byte, err error) {
	body, size := protowire.ConsumeBytes(b)
	if size < 0 {
		return nil, nil, fmt.Errorf("malformed protobuf message: %w", protowire.ParseError(size))
	}
	m, err = Parse(body)
	return m, b[size:], err
}

func (m Message) last(number protowire.Number) field {
	for i := len(m) - 1; i >= 0; i-- {
		if m[i].number == number {
			return m[i]
		}
	}
	return field{}
}

// Uint returns an integer or enum field, or 0.
func (m Message) Uint(number protowire.Number) uint64 { return m.last(number).varint }

// Bytes returns a bytes or message field, or nil.
func (m Message) Bytes(number protowire.Number) []byte { return m.last(number).bytes }

// Text returns a string field, or "".
func (m Message) Text(number protowire.Number) string { return string(m.Bytes(number)) }

// Repeated parses each value of a repeated message field.
func (m Message) Repeated(number protowire.Number) ([]Message, error) {
	var all []Message
	for _, f := range m {
		if f.number == number {
			inner, err := Parse(f.bytes)
			if err != nil {
				return nil, err
			}
			all = append(all, inner)
		}
	}
	return all, nil
}

// Builder is a message being built. The zero value is the empty message.
type Builder []byte

// Uint adds an integer or enum field.
func (b Builder) Uint(number protowire.Number, v uint64) Builder {
	return protowire.AppendVarint(protowire.AppendTag(b, number, protowire.VarintType), v)
}

// Signed adds a sint32 or sint64 field.
func (b Builder) Signed(number protowire.Number, v int64) Builder {
	return b.Uint(number, protowire.EncodeZigZag(v))
}

// Bytes adds a bytes, string or message field.
func (b Builder) Bytes(number protowire.Number, v []byte) Builder {
	return protowire.AppendBytes(protowire.AppendTag(b, number, protowire.BytesType), v)
}

// AppendDelimited appends the message to dst after its length.
func (b Builder) AppendDelimited(dst []byte) []byte { return protowire.AppendBytes(dst, b) }
