package dump

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"
)

func TestColumnShowsEntriesByTheirType(t *testing.T) {
	for _, c := range []struct {
		class      string
		entries    []string
		text, json string
	}{
		{"", []string{"\x03abc", "\x00"}, "abc", `"abc"`},
		{"", []string{"\x0212"}, "12", `"12"`},
		{"", []string{"\x03abc", "\x00\x00\x00\x01"}, "56713827", "56713827"},
		{"", []string{"\xff\xff\xff\xff\xff\xff\xff\xfe"}, "-2", "-2"},
		{"", []string{"\x00\x00\x00\x02\x00\xff"}, "00 ff", `"00 ff"`},
		{"", []string{""}, "(null)", "null"},
		{"", []string{"\x09ab"}, `\tab`, `"\\tab"`},
		{"org.apache.hadoop.io.Text", []string{"\x0bé\\\"\n\x1b\xff\u202e\r"}, `é\\"\n\x1b\xff\xe2\x80\xae\r`, `"é\\\\\"\\n\\x1b\\xff\\xe2\\x80\\xae\\r"`},
		{"org.apache.hadoop.io.FloatWritable", []string{"\x3f\xc0\x00\x00"}, "1.5", "1.5"},
		{"org.apache.hadoop.io.FloatWritable", []string{"\x7f\xc0\x00\x00"}, "NaN", `"NaN"`},
		{"com.example.Pair", []string{"\x01a"}, `\x01a`, `"\\x01a"`},
	} {
		column := NewColumn(c.class)
		for _, entry := range c.entries {
			if err := column.learn([]byte(entry)); err != nil {
				t.Fatal(err)
			}
		}
		first := []byte(c.entries[0])
		if text, json := column.appendText(nil, first), column.appendJSON(nil, first); string(text) != c.text || string(json) != c.json {
			t.Errorf("%q as %q: %s and %s, want %s and %s", first, c.class, text, json, c.text, c.json)
		}
	}
	if err := NewColumn("org.apache.hadoop.io.IntWritable").learn([]byte("\x01a")); err == nil {
		t.Error("two bytes pass for an IntWritable")
	}
}

func FuzzEscapingLosesNothing(f *testing.F) {
	f.Add("a\t\\x41\"\xff\ufffd😀\u00a0\x7f")
	f.Fuzz(func(t *testing.T, raw string) {
		var shown string
		if err := json.Unmarshal(NewColumn("unknown").appendJSON(nil, []byte(raw)), &shown); err != nil {
			t.Fatal(err)
		}
		if back, err := strconv.Unquote(`"` + strings.ReplaceAll(shown, `"`, `\"`) + `"`); err != nil || back != raw {
			t.Errorf("%q is shown as %s", raw, shown)
		}
	})
}
