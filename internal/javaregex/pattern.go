// Package javaregex runs those patterns of java.util.regex that Go can match in just the same way.
package javaregex

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

const maxPatternLength = 1 << 14

// Pattern finds one group of a Java pattern. It is safe for concurrent use.
type Pattern struct {
	group int
	// required is text that each match holds.
	required []byte
	// dollar says that the pattern has a $, and can match no line end.
	dollar bool
	// quick is nil if it would be too large. It knows nothing of groups.
	quick *automaton
	// If fixed is set, the group is a match less so many characters before and after.
	before, after int
	fixed         bool
	exact         *regexp.Regexp
}

// Compile returns an error that names what in the pattern we cannot match as Java does.
func Compile(pattern string, group int) (*Pattern, error) {
	expression, tree, err := parse(pattern)
	if err != nil {
		return nil, err
	}
	p := &Pattern{group: group, required: requiredText(tree)}
	p.dollar = anywhere(tree, func(re *syntax.Regexp) bool { return re.Op == syntax.OpEndText })
	switch {
	case matchesEmpty(tree):
		return nil, errors.New("a match that can be empty")
	case anywhere(tree, func(re *syntax.Regexp) bool { return isRepetition(re) && matchesEmpty(re.Sub[0]) }):
		return nil, errors.New("a repetition of what can be empty")
	case p.dollar && anywhere(tree, matchesLineEnd):
		return nil, errors.New("a $ beside something that can match a line end")
	case group != 0 && !alwaysCaptures(tree, group):
		return nil, fmt.Errorf("a group %d that is missing, optional or repeated", group)
	}
	if p.exact, err = regexp.Compile(expression); err != nil {
		return nil, err
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	p.quick = newAutomaton(program)
	p.before, p.after, p.fixed = margins(tree, group)
	return p, nil
}

func parse(pattern string) (string, *syntax.Regexp, error) {
	if len(pattern) > maxPatternLength {
		return "", nil, fmt.Errorf("more than %d bytes", maxPatternLength)
	}
	expression, err := translate(pattern)
	if err != nil {
		return "", nil, err
	}
	tree, err := syntax.Parse(expression, syntax.Perl)
	if problem, ok := errors.AsType[*syntax.Error](err); ok {
		return "", nil, errors.New(problem.Code.String()) // without the translation, which the user never wrote
	}
	return expression, tree, err
}

// Each calls found with the group of each match that Matcher.find gives in text, which is valid UTF-8.
// The group is a slice of text.
func (p *Pattern) Each(text []byte, found func([]byte) error) error {
	if !bytes.Contains(text, p.required) {
		return nil
	}
	if p.dollar {
		text = trimLineEnd(text)
	}
	if p.quick != nil {
		start, end := p.quick.find(text, 0)
		for ; p.fixed && start < end; start, end = p.quick.find(text, end) {
			if err := found(p.trimMargins(text[start:end])); err != nil {
				return err
			}
		}
		if start == end {
			return nil
		}
	}
	for _, match := range p.exact.FindAllSubmatchIndex(text, -1) {
		if err := found(text[match[2*p.group]:match[2*p.group+1]]); err != nil {
			return err
		}
	}
	return nil
}

// Split appends the fields that String.split makes of text, for a pattern with group 0.
// It drops the empty fields at the end of a text that has a match.
func (p *Pattern) Split(fields [][]byte, text []byte) [][]byte {
	first, from := len(fields), 0
	_ = p.Each(text, func(match []byte) error { // fails only if this function does
		start := cap(text) - cap(match)
		fields, from = append(fields, text[from:start]), start+len(match)
		return nil
	})
	fields = append(fields, text[from:])
	for from > 0 && len(fields) > first && len(fields[len(fields)-1]) == 0 {
		fields = fields[:len(fields)-1]
	}
	return fields
}

func (p *Pattern) trimMargins(match []byte) []byte {
	for range p.before {
		_, size := utf8.DecodeRune(match)
		match = match[size:]
	}
	for range p.after {
		_, size := utf8.DecodeLastRune(match)
		match = match[:len(match)-size]
	}
	return match
}

func trimLineEnd(text []byte) []byte {
	if trimmed, ok := bytes.CutSuffix(text, []byte("\r\n")); ok {
		return trimmed
	}
	if last, size := utf8.DecodeLastRune(text); strings.ContainsRune(lineEnds, last) {
		return text[:len(text)-size]
	}
	return text
}
