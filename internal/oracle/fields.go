package oracle

import (
	"bytes"
	"encoding/binary"
	"io"
)

// AppendFields appends each field after its length in four bytes, as Fields.java reads them.
func AppendFields[T string | []byte](dst []byte, fields ...T) []byte {
	for _, field := range fields {
		dst = append(binary.BigEndian.AppendUint32(dst, uint32(len(field))), field...)
	}
	return dst
}

// SplitFields returns what Fields.java wrote.
func SplitFields(data []byte) ([][]byte, error) {
	var fields [][]byte
	for len(data) > 0 {
		if len(data) < 4 || int(binary.BigEndian.Uint32(data)) > len(data)-4 {
			return nil, io.ErrUnexpectedEOF
		}
		end := 4 + int(binary.BigEndian.Uint32(data))
		fields, data = append(fields, data[4:end:end]), data[end:]
	}
	return fields, nil
}

func readField(r io.Reader) ([]byte, error) {
	var length uint32
	if err := binary.Read(r, binary.BigEndian, &length); err != nil {
		return nil, err
	}
	var field bytes.Buffer
	_, err := io.CopyN(&field, r, int64(length))
	return field.Bytes(), err
}
