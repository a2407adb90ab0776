package javaregex

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// lineEnds are the characters that Java's dot does not match, and before which $ does.
const lineEnds = "\n\r\u0085\u2028\u2029"

// translator rewrites a Java pattern in Go's syntax. It knows a list of constructs, and refuses
// all others. It spells out each set of characters, so that none takes Go's meaning.
type translator struct {
	rest       string
	ignoreCase bool
	out        strings.Builder
}

func translate(pattern string) (string, error) {
	var t translator
	t.rest, t.ignoreCase = strings.CutPrefix(pattern, "(?i)")
	for t.rest != "" {
		if err := t.step(); err != nil {
			return "", err
		}
	}
	return t.out.String(), nil
}

func (t *translator) skip(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) step() error {
	switch c := t.rest[0]; {
	case t.skip("(?:"):
		t.out.WriteString("(?:")
	case strings.HasPrefix(t.rest, "(?"):
		return errors.New("flags, named groups or lookaround")
	case strings.IndexByte("()|*+?^$", c) >= 0:
		t.out.WriteByte(c)
		t.rest = t.rest[1:]
	case c == '{':
		count := regexp.MustCompile(`^\{(0|[1-9]\d{0,3})(,(0|[1-9]\d{0,3})?)?\}`).FindString(t.rest)
		if count == "" {
			return errors.New("a brace that starts no plain count")
		}
		t.out.WriteString(count)
		t.skip(count)
	case t.skip("."):
		t.out.WriteString("[^" + lineEnds + "]")
	case t.skip("["):
		return t.class()
	default:
		t.out.WriteByte('[')
		defer t.out.WriteByte(']')
		if t.namedSet() {
			return nil
		}
		r, err := t.character()
		t.writeRange(r, r)
		return err
	}
	return nil
}

func (t *translator) class() error {
	t.out.WriteByte('[')
	if t.skip("^") {
		t.out.WriteByte('^')
	}
	for first := true; first || !t.skip("]"); first = false {
		if t.rest == "" || t.rest[0] == '[' || t.rest[0] == ']' || strings.HasPrefix(t.rest, "&&") {
			return errors.New("a class that is nested, intersected, empty or unclosed")
		}
		if t.rest[0] == '-' && !strings.HasPrefix(t.rest, "-]") && (!first || strings.HasPrefix(t.rest, "--")) {
			return errors.New("a stray hyphen in a class")
		}
		if !t.namedSet() {
			if err := t.classRange(); err != nil {
				return err
			}
		}
	}
	t.out.WriteByte(']')
	return nil
}

func (t *translator) classRange() error {
	low, err := t.character()
	high := low
	if err == nil && !strings.HasPrefix(t.rest, "-]") && t.skip("-") {
		if t.rest == "" || strings.IndexByte("[&", t.rest[0]) >= 0 {
			return errors.New("a range with an unclear end")
		}
		high, err = t.character()
	}
	if err == nil && (high < low || low < 0xd800 && high > 0xdfff) {
		return errors.New("a range that runs backwards or spans the surrogates")
	}
	t.writeRange(low, high)
	return err
}

// namedSet translates \d, \s, \w and their complements.
func (t *translator) namedSet() bool {
	for _, set := range [...]struct{ java, members string }{
		{`\d`, "[:digit:]"}, {`\s`, "[:space:]"}, {`\w`, "[:word:]"},
		{`\D`, "[:^digit:]"}, {`\S`, "[:^space:]"}, {`\W`, "[:^word:]"},
	} {
		if t.skip(set.java) {
			t.out.WriteString(set.members)
			return true
		}
	}
	return false
}

// character reads one character, plain or escaped. Java can start a match between the halves of
// a surrogate pair. That makes no difference while the pattern names none.
func (t *translator) character() (rune, error) {
	escaped := t.skip(`\`)
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	if size == 0 {
		return 0, errors.New("a backslash at the end")
	}
	if escaped && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
		var ok bool
		letter := r
		if r, ok = t.escape(letter); !ok {
			return 0, fmt.Errorf(`the escape \%c`, letter)
		}
	}
	if r > 0xffff || !utf8.ValidRune(r) {
		return 0, errors.New("a character above U+FFFF")
	}
	return r, nil
}

func (t *translator) escape(letter rune) (rune, bool) {
	if i := strings.IndexRune("tnrfae", letter); i >= 0 {
		return rune("\t\n\r\f\a\x1b"[i]), true
	}
	width := 2 + 2*strings.IndexRune("xu", letter)
	if width == 0 || len(t.rest) < width {
		return 0, false
	}
	code, err := strconv.ParseUint(t.rest[:width], 16, 16)
	t.rest = t.rest[width:]
	return rune(code), err == nil
}

// writeRange adds the other case of ASCII letters only, as Java's (?i) does.
func (t *translator) writeRange(low, high rune) {
	fmt.Fprintf(&t.out, `\x{%x}-\x{%x}`, low, high)
	for r := low; t.ignoreCase && r <= min(high, 'z'); r++ {
		if unicode.IsLetter(r) {
			t.out.WriteRune(r ^ ('a' - 'A'))
		}
	}
}
