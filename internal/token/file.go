package token

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"gochild/internal/protomsg"
	"gochild/internal/writable"
)

// A credentials file is "HDTS", a format byte, and then
//
//	format 0: VInt count, {alias, identifier, password, kind, service}..., VInt count, {alias, key}...
//	          where each value follows its length as a VInt
//	format 1: a delimited CredentialsProto
const (
	magic          = "HDTS"
	writableFormat = 0
	protobufFormat = 1
)

// ReadFile reads a file such as the one that HADOOP_TOKEN_FILE_LOCATION names.
func ReadFile(path string) (*Credentials, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("token file: %w", err)
	}
	credentials, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("token file %s: %w", path, err)
	}
	return credentials, nil
}

// Parse reads the content of a credentials file, in either format.
func Parse(data []byte) (*Credentials, error) {
	body, ok := bytes.CutPrefix(data, []byte(magic))
	if !ok || len(body) == 0 {
		return nil, errors.New("not a Hadoop credentials file")
	}
	c := &Credentials{secrets: map[string]secret{}}
	var err error
	switch body[0] {
	case writableFormat:
		err = c.readWritable(body[1:])
	case protobufFormat:
		err = c.readProtobuf(body[1:])
	default:
		err = fmt.Errorf("unknown format %d", body[0])
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Credentials) readWritable(body []byte) error {
	d := decoder{rest: body}
	for n := d.number(); n > 0 && d.err == nil; n-- {
		_, identifier, password, kind, service := d.bytes(), d.bytes(), d.bytes(), d.bytes(), d.bytes()
		c.tokens = append(c.tokens, New(string(kind), string(service), identifier, password))
	}
	for n := d.number(); n > 0 && d.err == nil; n-- {
		alias, key := d.bytes(), d.bytes()
		c.secrets[string(alias)] = hide(key)
	}
	return d.err
}

func (c *Credentials) readProtobuf(body []byte) error {
	file, _, err := protomsg.ParseDelimited(body)
	if err != nil {
		return err
	}
	tokens, err := file.Repeated(1)
	if err != nil {
		return err
	}
	for _, entry := range tokens {
		t, err := protomsg.Parse(entry.Bytes(2))
		if err != nil {
			return err
		}
		c.tokens = append(c.tokens, New(t.Text(3), t.Text(4), t.Bytes(1), t.Bytes(2)))
	}
	secrets, err := file.Repeated(2)
	for _, entry := range secrets {
		c.secrets[entry.Text(1)] = hide(entry.Bytes(3))
	}
	return err
}

type decoder struct {
	rest []byte
	err  error
}

func (d *decoder) number() int64 {
	n, size := writable.VLong(d.rest)
	if size == 0 || n < 0 {
		d.err = io.ErrUnexpectedEOF
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

func (d *decoder) bytes() []byte {
	n := d.number()
	if n > int64(len(d.rest)) {
		d.err = io.ErrUnexpectedEOF
		return nil
	}
	b := d.rest[:n]
	d.rest = d.rest[n:]
	return b
}
