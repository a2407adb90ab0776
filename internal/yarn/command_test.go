package yarn

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParseCommand(t *testing.T) {
	t.Setenv("CLASSPATH", "ignored")
	t.Setenv("JAVA_TOOL_OPTIONS", "-Da=0 -Dtool")
	t.Setenv("_JAVA_OPTIONS", "-Db=last")
	got := parseCommand(strings.Fields("-Xmx1g -Da=x=1 -Db=2 --add-opens m/p=ALL-UNNAMED -cp c:d/* -Xmx200M a.Main -Dc=3 x"))
	want := jvmCommand{
		mainClass: "a.Main", arguments: []string{"-Dc=3", "x"}, classPath: "c:d/*", heap: 200 << 20,
		properties: map[string]string{"a": "x=1", "b": "last", "tool": ""},
	}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(want)); diff != "" {
		t.Error(diff)
	}
}

func TestParseSize(t *testing.T) {
	for size, want := range map[string]int64{"512": 512, "8k": 8 << 10, "2G": 2 << 30, "": 0, "m": 0, "-1m": 0, "1.5g": 0, "99999999t": 0} {
		if got := parseSize(size); got != want {
			t.Errorf("%q: got %d, want %d", size, got, want)
		}
	}
}

func FuzzParseCommand(f *testing.F) {
	f.Add("-Xmx1g -Da=b -cp c a.Main x")
	f.Fuzz(func(t *testing.T, line string) {
		if c := parseCommand(strings.Split(line, " ")); c.heap < 0 || strings.HasPrefix(c.mainClass, "-") {
			t.Errorf("%+v", c)
		}
	})
}
