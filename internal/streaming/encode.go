package streaming

import (
	"encoding/binary"

	"gochild/internal/record"
	"gochild/internal/writable"
)

// inputFormat is an InputWriter with its settings.
type inputFormat struct {
	protocol  protocol
	separator []byte
	ignoreKey bool
}

// appendField appends a bare key or value in a protocol's form.
type appendField func(dst, v []byte) []byte

// encoder gathers records into blocks for a command's stdin.
type encoder struct {
	// A nil function stands for the bare bytes, which spares the commonest case two calls.
	key, value       appendField
	hasKey, hasValue bool
	separator        []byte
	endsLine         bool

	block   []byte
	send    func([]byte) error
	records int64
}

func newEncoder(f inputFormat, types record.Types, send func([]byte) error) *encoder {
	e := &encoder{hasKey: !f.ignoreKey, hasValue: f.protocol != keyOnlyText, send: send}
	switch f.protocol {
	case text:
		e.key, e.value, e.separator, e.endsLine = textField(types.Key), textField(types.Value), f.separator, true
	case keyOnlyText:
		e.key, e.endsLine = textField(types.Key), true
	case rawBytes:
		e.key, e.value = rawField(types.Key), rawField(types.Value)
	case typedBytes:
		e.key, e.value = typedField(types.Key), typedField(types.Value)
	}
	return e
}

func (e *encoder) write(key, value []byte) error {
	block := e.block
	if e.hasKey {
		block = e.key.append(block, key)
		if len(e.separator) == 1 {
			block = append(block, e.separator[0])
		} else {
			block = append(block, e.separator...)
		}
	}
	if e.hasValue && (len(value) > 0 || e.value != nil) {
		block = e.value.append(block, value)
	}
	if e.endsLine {
		block = append(block, '\n')
	}
	e.block = block
	e.records++
	if len(block) < blockSize {
		return nil
	}
	return e.sendBlocks()
}

// writeLines takes records that are already in the text protocol's form.
func (e *encoder) writeLines(text []byte, records int) error {
	e.block, e.records = append(e.block, text...), e.records+int64(records)
	if len(e.block) < blockSize {
		return nil
	}
	return e.sendBlocks()
}

func (e *encoder) sendBlocks() error {
	block := e.block
	// Whole pages fill the pipe best, so the odd bytes wait for the next block.
	whole := len(block) - len(block)%blockSize
	err := e.send(block[:whole])
	e.block = block[:copy(block, block[whole:])]
	return err
}

func (e *encoder) flush() error { return e.send(e.block) }

func (f appendField) append(dst, v []byte) []byte {
	if f == nil {
		return append(dst, v...)
	}
	return f(dst, v)
}

// textField is TextInputWriter.writeUTF8: the bytes of a Text or BytesWritable, else toString.
func textField(t *writable.Type) appendField {
	if t.Prefix != writable.NoPrefix {
		return nil
	}
	return t.AppendString
}

// rawField is RawBytesInputWriter: a length, then a BytesWritable's bytes or any other class's
// serialized form.
func rawField(t *writable.Type) appendField {
	if t.Prefix == writable.Int32Prefix {
		return t.AppendSerialized
	}
	return withLength(nil, t.AppendSerialized)
}

// typedField is TypedBytesWritableOutput.write.
func typedField(t *writable.Type) appendField {
	switch t {
	case writable.TypedBytes:
		return nil
	case writable.Bytes:
		return withLength([]byte{writable.TypedCodeBytes}, nil)
	case writable.Text:
		return withLength([]byte{writable.TypedCodeString}, t.AppendString)
	case writable.Byte:
		return withCode(writable.TypedCodeByte, nil)
	case writable.Boolean:
		return withCode(writable.TypedCodeBool, func(dst, v []byte) []byte { return append(dst, min(v[0], 1)) })
	case writable.Int:
		return withCode(writable.TypedCodeInt, nil)
	case writable.Long:
		return withCode(writable.TypedCodeLong, nil)
	case writable.VInt:
		return withCode(writable.TypedCodeInt, func(dst, v []byte) []byte {
			n, _ := writable.VLong(v)
			return binary.BigEndian.AppendUint32(dst, uint32(n))
		})
	case writable.VarLong:
		return withCode(writable.TypedCodeLong, func(dst, v []byte) []byte {
			n, _ := writable.VLong(v)
			return binary.BigEndian.AppendUint64(dst, uint64(n))
		})
	case writable.Float:
		return withCode(writable.TypedCodeFloat, func(dst, v []byte) []byte { return writable.AppendFloat(dst, writable.FloatOf(v)) })
	case writable.Double:
		return withCode(writable.TypedCodeDouble, func(dst, v []byte) []byte { return writable.AppendDouble(dst, writable.DoubleOf(v)) })
	}
	className := writable.Bytes.AppendSerialized(nil, []byte(t.Class))
	return withLength([]byte{writable.TypedCodeWritable}, func(dst, v []byte) []byte {
		return t.AppendSerialized(append(dst, className...), v)
	})
}

func withCode(code byte, body appendField) appendField {
	return func(dst, v []byte) []byte { return body.append(append(dst, code), v) }
}

// withLength writes head, the length of the body in 4 bytes, and the body.
func withLength(head []byte, body appendField) appendField {
	return func(dst, v []byte) []byte {
		dst = append(append(dst, head...), 0, 0, 0, 0)
		start := len(dst)
		dst = body.append(dst, v)
		binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
		return dst
	}
}
