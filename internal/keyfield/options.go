// Package keyfield finds the parts of a key that options such as -k2,2nr name, as Hadoop's
// KeyFieldHelper does. The comparator and the partitioner share it.
package keyfield

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"gochild/internal/handover"
	"gochild/jobconf"
)

const (
	separatorName = "mapreduce.map.output.key.field.separator"
	// maxPosition keeps Java's sums of positions from overflowing.
	maxPosition = 1 << 24
)

// Part is one -k option. Fields and characters count from 1, and a character is a byte.
type Part struct {
	FirstField, FirstChar int
	// LastField is 0 for the end of the key, and LastChar is 0 for the end of the field.
	LastField, LastChar int
	Numeric, Reverse    bool
	Separator           []byte
}

// FromConf returns the parts that the options in property name: none if it is unset or empty.
func FromConf(conf *jobconf.Conf, property string) ([]Part, error) {
	options := conf.Get(property, "")
	if strings.ContainsFunc(options, func(r rune) bool { return r > unicode.MaxASCII }) {
		return nil, handover.Because(property, "has characters outside ASCII")
	}
	parts, err := parse(options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", property, err)
	}
	return settle(conf, property, parts)
}

// Leading returns the part that spans the first n fields, as property states them.
func Leading(conf *jobconf.Conf, property string) ([]Part, error) {
	n := conf.Int(property, 0)
	if n < 1 {
		return nil, nil
	}
	return settle(conf, property, []Part{{FirstField: 1, FirstChar: 1, LastField: n}})
}

func settle(conf *jobconf.Conf, property string, parts []Part) ([]Part, error) {
	separator := []byte(conf.Get(separatorName, "\t"))
	for i, p := range parts {
		switch {
		case len(separator) == 0:
			return nil, handover.Because(separatorName, "is empty")
		case p.FirstChar < 1 || min(p.LastField, p.LastChar) < 0:
			return nil, handover.Because(property, "has a position that lies before its field")
		case max(p.FirstField, p.FirstChar, p.LastField, p.LastChar) > maxPosition:
			return nil, handover.Because(property, "has a position above %d", maxPosition)
		}
		parts[i].FirstField, parts[i].Separator = max(p.FirstField, 1), separator
	}
	return parts, nil
}

// parse ignores words that it does not know, -rn among them, as KeyFieldHelper.parseOption does.
func parse(options string) ([]Part, error) {
	if options == "" {
		return nil, nil
	}
	var parts []Part
	whole := Part{FirstField: 1, FirstChar: 1}
	words := strings.FieldsFunc(options, func(r rune) bool { return strings.ContainsRune(" \t\n\r\f", r) })
	for i := 0; i < len(words); i++ {
		word := words[i]
		whole.Numeric = whole.Numeric || word == "-n" || word == "-nr"
		whole.Reverse = whole.Reverse || word == "-r" || word == "-nr"
		spec, isKey := strings.CutPrefix(word, "-k")
		if isKey && spec == "" && i+1 < len(words) {
			i++
			spec = words[i]
		}
		if isKey && spec != "" {
			part, err := parsePart(spec)
			if err != nil {
				return nil, fmt.Errorf("-k%.40s is not of the form -kF[.C][nr][,F[.C][nr]]", spec)
			}
			parts = append(parts, part)
		}
	}
	for i, p := range parts {
		if !p.Numeric && !p.Reverse {
			parts[i].Numeric, parts[i].Reverse = whole.Numeric, whole.Reverse
		}
	}
	if len(parts) == 0 {
		parts = append(parts, whole)
	}
	return parts, nil
}

func parsePart(spec string) (Part, error) {
	p := Part{FirstChar: 1, Numeric: strings.Contains(spec, "n"), Reverse: strings.Contains(spec, "r")}
	first, last, hasLast := strings.Cut(spec, ",")
	err := parsePosition(first, &p.FirstField, &p.FirstChar)
	if hasLast && err == nil {
		err = parsePosition(last, &p.LastField, &p.LastChar)
	}
	return p, err
}

func parsePosition(position string, field, char *int) error {
	fieldText, charText, hasChar := strings.Cut(strings.TrimRight(position, "nr"), ".")
	var fieldErr, charErr error
	*field, fieldErr = parseInt(fieldText)
	if hasChar {
		*char, charErr = parseInt(charText)
	}
	return errors.Join(fieldErr, charErr)
}

func parseInt(s string) (int, error) {
	n, err := strconv.ParseInt(s, 10, 32)
	return int(n), err
}
