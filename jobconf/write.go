package jobconf

import (
	"fmt"
	"io"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/beevik/etree"
)

// WriteXML writes every property's raw value, as a file that Load and Hadoop read.
func (c *Conf) WriteXML(w io.Writer) error {
	return WriteProperties(w, func(yield func(string, string) bool) {
		for name, value := range c.All() {
			// Loading a deprecated name would overwrite its successor.
			if currentName(name) == name && !yield(name, value) {
				return
			}
		}
	})
}

// WriteProperties writes a configuration file that holds only the given properties.
func WriteProperties(w io.Writer, properties iter.Seq2[string, string]) error {
	doc := etree.NewDocument()
	doc.WriteSettings.CanonicalText = true // a plain CR would be read back as LF
	doc.CreateProcInst("xml", `version="1.0" encoding="UTF-8"`)
	doc.CreateText("\n")
	root := doc.CreateElement("configuration")
	for name, value := range properties {
		if !fitsXML(name) || !fitsXML(value) {
			return fmt.Errorf("property %q holds a character that XML cannot", name)
		}
		root.CreateText("\n  ")
		property := root.CreateElement("property")
		if value == "" {
			property.CreateAttr("value", "") // an empty <value> would leave the default in force
		}
		property.CreateElement("name").SetText(name)
		property.CreateElement("value").SetText(value)
	}
	root.CreateText("\n")
	doc.CreateText("\n")
	_, err := doc.WriteTo(w)
	return err
}

func fitsXML(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool {
		return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF
	})
}
