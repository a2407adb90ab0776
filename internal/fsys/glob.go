package fsys

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

// maxAlternatives bounds what nested and repeated {a/b,c} groups expand to.
const maxAlternatives = 1 << 16

// Glob returns what a pattern matches, sorted by path, as FileSystem.globStatus does.
// The syntax is ? * [a-z] [^a] [!a] {a,b/c} and \ to escape. Hidden files match too.
// With no match, a pattern without wildcards is fs.ErrNotExist, and any other gives an empty list.
func (f *Files) Glob(pattern string) ([]Status, error) {
	written, err := ParsePath(pattern)
	if err != nil {
		return nil, err
	}
	start := written
	if start.Name = "."; strings.HasPrefix(written.Name, "/") {
		start.Name = "/"
	}
	sys, start, err := f.locate(start.String())
	if err != nil {
		return nil, err
	}
	alternatives, err := expandGroups(written.Name)
	if err != nil {
		return nil, fmt.Errorf("pattern %q: %w", pattern, err)
	}
	var all []Status
	wild := len(alternatives) > 1
	for _, alternative := range alternatives {
		from := start
		if strings.HasPrefix(alternative, "/") {
			from.Name = "/"
		}
		elements, err := compileElements(alternative)
		if err != nil {
			return nil, fmt.Errorf("pattern %q: %w", pattern, err)
		}
		wild = wild || slices.ContainsFunc(elements, func(e globElement) bool { return e.wildcard != nil })
		if all, err = appendMatches(all, sys, from, elements); err != nil {
			return nil, err
		}
	}
	if len(all) == 0 && !wild {
		p, _ := f.Resolve(pattern)
		return nil, pathError("stat", p, fs.ErrNotExist)
	}
	slices.SortStableFunc(all, func(a, b Status) int { return strings.Compare(a.Path, b.Path) })
	return all, nil
}

func appendMatches(all []Status, sys system, p Path, elements []globElement) ([]Status, error) {
	for len(elements) > 0 && elements[0].wildcard == nil {
		p, elements = p.Child(elements[0].literal), elements[1:]
	}
	status, err := sys.stat(p)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return all, nil
	case err != nil:
		return nil, pathError("stat", p, err)
	case len(elements) == 0:
		return append(all, status), nil
	case !status.IsDir:
		return all, nil
	}
	entries, err := sys.list(p)
	if err != nil {
		return nil, pathError("list", p, err)
	}
	for _, entry := range entries {
		switch name := Base(entry.Path); {
		case !elements[0].matches(name):
		case len(elements) == 1:
			all = append(all, entry)
		case entry.IsDir:
			if all, err = appendMatches(all, sys, p.Child(name), elements[1:]); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

// expandGroups spells out the groups that hold a slash, since a pattern is matched one element at a time.
func expandGroups(pattern string) ([]string, error) {
	var done []string
	for pending := []string{pattern}; len(pending) > 0; {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		cuts := groupWithSlash(next)
		if cuts == nil {
			done = append(done, next)
		}
		for i := len(cuts) - 1; i > 0; i-- {
			pending = append(pending, next[:cuts[0]]+next[cuts[i-1]+1:cuts[i]]+next[cuts[len(cuts)-1]+1:])
		}
		if len(done)+len(pending) > maxAlternatives {
			return nil, fmt.Errorf("more than %d alternatives", maxAlternatives)
		}
	}
	return done, nil
}

// groupWithSlash returns the places of the braces and commas of the first outermost group that holds a slash.
func groupWithSlash(pattern string) (cuts []int) {
	depth := 0
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '{':
			if depth++; depth == 1 {
				cuts = append(cuts[:0], i)
			}
		case c == ',' && depth == 1:
			cuts = append(cuts, i)
		case c == '}' && depth > 0:
			if depth--; depth == 0 && strings.Contains(pattern[cuts[0]:i], "/") {
				return append(cuts, i)
			}
		}
	}
	return nil
}

// globElement is the part of a pattern between two slashes.
type globElement struct {
	literal  string
	wildcard *regexp.Regexp
}

func (e globElement) matches(name string) bool {
	if e.wildcard == nil {
		return name == e.literal
	}
	return e.wildcard.MatchString(name)
}

func compileElements(pattern string) ([]globElement, error) {
	var elements []globElement
	for text := range strings.FieldsFuncSeq(pattern, func(c rune) bool { return c == '/' }) {
		element, err := compileElement(text)
		if err != nil {
			return nil, err
		}
		elements = append(elements, element)
	}
	return elements, nil
}

// compileElement matches GlobPattern, which also goes through RE2 and so lets \d and its like through.
func compileElement(text string) (globElement, error) {
	var expression, literal strings.Builder
	var wild, inSet bool
	groups := 0
	for i := 0; i < len(text); i++ {
		c := text[i : i+1]
		wild = wild || strings.ContainsAny(c, "*?[{")
		translated := c
		switch {
		case c == `\`:
			if i++; i == len(text) {
				return globElement{}, errors.New("nothing follows a backslash")
			}
			c, translated = text[i:i+1], text[i-1:i+1]
		case c == "*":
			translated = ".*"
		case c == "?":
			translated = "."
		case c == "{":
			translated, groups = "(?:", groups+1
		case c == "}" && groups > 0:
			translated, groups = ")", groups-1
		case c == "," && groups > 0:
			translated = "|"
		case c == "[" && inSet:
			return globElement{}, errors.New("a [ is not closed")
		case c == "[" || c == "]":
			inSet = c == "["
		case inSet && (c == "^" || c == "!" && text[i-1] == '['):
			translated = "^"
		default:
			translated = regexp.QuoteMeta(c)
		}
		expression.WriteString(translated)
		literal.WriteString(c)
	}
	switch {
	case inSet:
		return globElement{}, errors.New("a [ is not closed")
	case groups > 0:
		return globElement{}, errors.New("a { is not closed")
	case !wild:
		return globElement{literal: literal.String()}, nil
	}
	wildcard, err := regexp.Compile("(?s)^(?:" + expression.String() + ")$")
	return globElement{wildcard: wildcard}, err
}
