// Package javaregex runs those patterns of java.util.regex that Go can match in just the same way.
package javaregex

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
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
	exact *regexp.Regexp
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
	return p, nil
}

// Literal returns the only text that pattern matches, if it is plain text.
func Literal(pattern string) (string, bool) {
	_, tree, err := parse(pattern)
	if err != nil || !isLiteral(tree) {
		return "", false
	}
	return string(tree.Rune), true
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
func (p *Pattern) Each(text []byte, found func([]byte) error) error {
	if !bytes.Contains(text, p.required) {
		return nil
	}
	if p.dollar {
		text = trimLineEnd(text)
	}
	if p.quick != nil {
		start, end := p.quick.find(text, 0)
		for ; p.group == 0 && start < end; start, end = p.quick.find(text, end) {
			if err := found(text[start:end]); err != nil {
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

func trimLineEnd(text []byte) []byte {
	if trimmed, ok := bytes.CutSuffix(text, []byte("\r\n")); ok {
		return trimmed
	}
	if last, size := utf8.DecodeLastRune(text); strings.ContainsRune(lineEnds, last) {
		return text[:len(text)-size]
	}
	return text
}

func anywhere(re *syntax.Regexp, is func(*syntax.Regexp) bool) bool {
	return is(re) || slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return anywhere(sub, is) })
}

func isLiteral(re *syntax.Regexp) bool {
	return re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase == 0
}

func isRepetition(re *syntax.Regexp) bool {
	return re.Op == syntax.OpStar || re.Op == syntax.OpPlus || re.Op == syntax.OpQuest || re.Op == syntax.OpRepeat
}

// isSequence says that each match of re holds one match of each of its parts.
func isSequence(re *syntax.Regexp) bool { return re.Op == syntax.OpConcat || re.Op == syntax.OpCapture }

func matchesEmpty(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return false
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !matchesEmpty(sub) })
	case syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, matchesEmpty)
	case syntax.OpRepeat:
		return re.Min == 0 || matchesEmpty(re.Sub[0])
	}
	return true
}

func matchesLineEnd(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral:
		return strings.ContainsAny(string(re.Rune), lineEnds)
	case syntax.OpCharClass:
		class := syntax.Inst{Op: syntax.InstRune, Rune: re.Rune}
		return strings.ContainsFunc(lineEnds, class.MatchRune)
	}
	return re.Op == syntax.OpAnyChar || re.Op == syntax.OpAnyCharNotNL
}

func alwaysCaptures(re *syntax.Regexp, group int) bool {
	if re.Op == syntax.OpCapture && re.Cap == group {
		return true
	}
	return isSequence(re) && slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return alwaysCaptures(sub, group) })
}

func requiredText(re *syntax.Regexp) []byte {
	if isLiteral(re) {
		return []byte(string(re.Rune))
	}
	var longest []byte
	if isSequence(re) {
		for _, sub := range re.Sub {
			if text := requiredText(sub); len(text) > len(longest) {
				longest = text
			}
		}
	}
	return longest
}
