package jobconf

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/beevik/etree"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits of one Load, includes counted in.
const (
	maxBytes    = 32 << 20
	maxDepth    = 64
	maxIncludes = 1000
)

// readDocument returns a file's root element, and takes the file's size from budget.
func readDocument(file io.Reader, sizeHint int64, budget *int64) (*etree.Element, error) {
	var data bytes.Buffer
	data.Grow(int(min(sizeHint, *budget)) + bytes.MinRead)
	n, err := data.ReadFrom(io.LimitReader(file, *budget+1))
	if err != nil {
		return nil, err
	}
	if *budget -= n; *budget < 0 {
		return nil, fmt.Errorf("the configuration is larger than %d MiB", maxBytes>>20)
	}
	return parseDocument(data.Bytes())
}

func parseDocument(data []byte) (*etree.Element, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	doc := etree.NewDocument()
	doc.ReadSettings.CharsetReader = decodeDeclared
	if err := doc.ReadFromBytes(data); err != nil {
		return nil, err
	}
	if doc.Root() == nil {
		return nil, errors.New("no XML element")
	}
	return doc.Root(), nil
}

func decodeDeclared(name string, in io.Reader) (io.Reader, error) {
	if strings.HasPrefix(strings.ToUpper(name), "UTF-16") { // decoded already, or the declaration could not be read
		return in, nil
	}
	encoding, err := ianaindex.IANA.Encoding(name)
	if err != nil || encoding == nil {
		return nil, errors.New("unknown encoding")
	}
	return encoding.NewDecoder().Reader(in), nil
}
