package jobconf

import (
	"bytes"
	"encoding/xml"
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
	maxTags     = 1_000_000 // of one file; each takes far more memory than its text
	maxDepth    = 64
	maxIncludes = 1000
)

var errTooDeep = errors.New("elements and includes are nested more than 64 deep")

// readText returns a file's text with no byte order mark, and takes its size from budget.
func readText(file io.Reader, sizeHint int64, budget *int64) ([]byte, error) {
	var data bytes.Buffer
	data.Grow(int(min(sizeHint, *budget)) + bytes.MinRead)
	n, err := data.ReadFrom(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), *budget+1))
	if *budget -= n; *budget < 0 {
		return nil, fmt.Errorf("the configuration is larger than %d MiB", maxBytes>>20)
	}
	return data.Bytes(), err
}

// parseDocument returns the root element.
func parseDocument(data []byte) (*etree.Element, error) {
	if bytes.Count(data, []byte("<")) > maxTags {
		return nil, errors.New("there are more than a million tags")
	}
	doc := etree.NewDocument()
	doc.ReadSettings.CharsetReader = decodeDeclared
	doc.ReadSettings.MaxDepth = maxDepth
	switch err := doc.ReadFromBytes(data); {
	case errors.Is(err, etree.ErrMaxDepth):
		return nil, errTooDeep
	case errors.Is(err, etree.ErrXML):
		return nil, locateMismatch(data)
	case err != nil:
		return nil, err
	}
	root := doc.Root()
	if root == nil {
		return nil, errors.New("not XML: there is no <configuration> element")
	}
	for _, token := range doc.Child {
		if e, ok := token.(*etree.Element); ok && e != root {
			return nil, fmt.Errorf("<%s> follows the end of <%s>", e.Tag, root.Tag)
		} else if text, ok := token.(*etree.CharData); ok && !text.IsWhitespace() {
			return nil, fmt.Errorf("there is text outside <%s>", root.Tag)
		}
	}
	return root, nil
}

// locateMismatch names the line of an end tag that is wrong or missing, which etree does not.
func locateMismatch(data []byte) error {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.CharsetReader = decodeDeclared
	for {
		if _, err := decoder.Token(); errors.Is(err, io.EOF) {
			return etree.ErrXML
		} else if err != nil {
			return err
		}
	}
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
