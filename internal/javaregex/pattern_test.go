package javaregex

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

func matches(t testing.TB, p *Pattern, text []byte) string {
	t.Helper()
	var all []byte
	if err := p.Each(text, func(match []byte) error { all = fmt.Appendf(all, "<%s>", match); return nil }); err != nil {
		t.Fatal(err)
	}
	return string(all)
}

func TestMatchesAsInJava(t *testing.T) {
	for _, c := range []struct {
		pattern    string
		group      int
		text, want string
	}{
		{`dfs[a-z.]+`, 0, "dfs.a dfs dfsb", "<dfs.a><dfsb>"},
		{`a|ab`, 0, "ab", "<a>"},
		{`a.+?c`, 0, "abcbc", "<abc>"},
		{`a.`, 0, "a\ra\u2028a😀", "<a😀>"},
		{`\s`, 0, "\v\u00a0", "<\v>"},
		{`^a`, 0, "aa", "<a>"},
		{`\d$`, 0, "1 2\u0085", "<2>"},
		{`(?i)ké`, 0, "Ké \u212aé kÉ", "<Ké>"},
		{`(\w+)=(\d*)`, 2, "a=1 b=", "<1><>"},
		{`[ab]*a[ab]{24}`, 0, strings.Repeat("a", 26), "<" + strings.Repeat("a", 26) + ">"}, // too many states for an automaton
	} {
		p, err := Compile(c.pattern, c.group)
		if err != nil {
			t.Errorf("%q: %v", c.pattern, err)
		} else if got := matches(t, p, []byte(c.text)); got != c.want {
			t.Errorf("%q in %q: got %q, want %q", c.pattern, c.text, got, c.want)
		}
	}
}

func TestPatternsLeftToJava(t *testing.T) {
	for _, pattern := range []string{
		``, `a*`, `(a*)+b`, `\bword`, `(a)\1`, `a++`, `a{2}{3}`, `a{`, `(?=a)a`, `(?s).`, `\p{L}`, `\Qa\E`, `[a[b]]`, `[a&&b]`,
		`[[:alpha:]]`, `[]a]`, `[\u0080-\uffff]`, `\ud83d`, `😀`, `\s$`, `(a`, `a\`, strings.Repeat("(", 5000) + "a" + strings.Repeat(")", 5000),
	} {
		if _, err := Compile(pattern, 0); err == nil {
			t.Errorf("%.40q is accepted", pattern)
		}
	}
	for _, pattern := range []string{`a`, `(a)?b`, `(a)|b`, `(a)+`} {
		if _, err := Compile(pattern, 1); err == nil {
			t.Errorf("group 1 of %q is accepted", pattern)
		}
	}
}

func FuzzAutomatonAgreesWithRegexp(f *testing.F) {
	f.Add(`(?i)(^a|b+?)[^c]{1,2}`, []byte("aébBbc"), 0)
	f.Add(`a$|ab`, []byte("ab a\n"), 0)
	f.Add(`.{2}(a+)[^b]`, []byte("é😀aaé"), 1)
	f.Fuzz(func(t *testing.T, pattern string, text []byte, group int) {
		p, err := Compile(pattern, group)
		if err != nil {
			return
		}
		text, plain := bytes.ToValidUTF8(text, nil), Pattern{group: group, dollar: p.dollar, exact: p.exact}
		if got, want := matches(t, p, text), matches(t, &plain, text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func BenchmarkEach(b *testing.B) {
	line := []byte("2026-01-02 12:00:01 INFO the quick brown fox jumps over dfs.replication and the lazy dog, 42 times")
	for _, c := range []struct {
		pattern string
		group   int
	}{{`dfs[a-z.]+`, 0}, {`\w+`, 0}, {`ERROR.*`, 0}, {`(\w+)\.`, 1}} {
		b.Run(c.pattern, func(b *testing.B) {
			p, err := Compile(c.pattern, c.group)
			b.SetBytes(int64(len(line)))
			b.ReportAllocs()
			for err == nil && b.Loop() {
				err = p.Each(line, func([]byte) error { return nil })
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}
