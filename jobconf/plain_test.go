package jobconf

import (
	"maps"
	"strings"
	"testing"
)

func written(name, value string) string {
	return "<property><name>" + name + "</name><value>" + value + "</value><final>false</final><source>x</source></property>\n"
}

func TestWhatHadoopWritesIsPlain(t *testing.T) {
	rest, runs := cutPlainLines(written("a", "1") + written("b", "${a} 'x'") + written("c", "&lt;") + written("d", "4") + written("e", "5"))
	if len(runs) != 2 || runs["0"][0] != (setting{"b", "${a} 'x'"}) || strings.Count(string(rest), "\n") != 5 {
		t.Errorf("got %q and %q", runs, rest)
	}
}

func FuzzPlainLinesReadAsXML(f *testing.F) {
	lines := written("a", "1") + written("a", "2") + written(" io.sort.mb", " 7") + written("a", "&amp;") + written("b", "") + written("c", "x--y") + written("a", "3")
	for _, around := range [][2]string{
		{"", ""}, {"<!--", "-->"}, {"<?skip ", "?>"}, {"<![CDATA[", "]]>"}, {"<group>", "</group>"}, {"<property>", "</property>"},
		{"<property><name>d</name><description>", "</description></property>"}, {"<property><name>d</name><value>", "</value></property>"},
		{`<property name="a" value="0" final="true"/>`, ""}, {`<property gochild-run="9"/>`, ""}, {"</configuration>", ""},
	} {
		f.Add("<configuration>" + around[0] + "\n" + lines + around[1] + "</configuration>")
		f.Add("<configuration>" + around[0] + "\n" + written("a", "1") + written("b", "2") + around[1] + "</configuration>")
	}
	f.Add(written("a", "1") + written("b", "2"))
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "include") || strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
			// An include would open any file, and UTF-16 would garble the comment.
			return
		}
		got, err := Read("job.xml", strings.NewReader(text))
		want, wantErr := Read("job.xml", strings.NewReader(text+"<!--"+runAttribute+"-->"))
		// The comment keeps all lines in, but may also close what was left open.
		if err == nil && (wantErr != nil || !maps.Equal(got.values, want.values)) {
			t.Errorf("the XML parser reads it otherwise: %v", wantErr)
		}
		if _, bareErr := parseDocument([]byte(text)); err != nil && wantErr == nil && bareErr == nil {
			t.Errorf("the XML parser reads it, yet: %v", err)
		}
	})
}
