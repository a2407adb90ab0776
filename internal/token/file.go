package token

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"gochild/internal/protomsg"
	"gochild/internal/wire"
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
	d := wire.NewDecoder(body)
	for range d.Count(d.VInt()) {
		_, identifier, password, kind, service := d.Text(), d.Bytes(d.VInt()), d.Bytes(d.VInt()), d.Text(), d.Text()
		c.tokens = append(c.tokens, New(kind, service, identifier, password))
	}
	for range d.Count(d.VInt()) {
		alias, key := d.Text(), d.Bytes(d.VInt())
		c.secrets[alias] = hide(key)
	}
	return d.Err()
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
