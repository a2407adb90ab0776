//go:build compat

package compat

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"gochild/jobconf"
)

// confCall is one of ReadConf's commands.
type confCall struct{ method, name, value string }

func (c confCall) on(conf *jobconf.Conf) string {
	switch c.method {
	case "set":
		conf.Set(c.name, c.value)
		return ""
	case "unset":
		conf.Unset(c.name)
		return ""
	case "setDeprecated":
		conf.SetDeprecatedProperties()
		return ""
	case "listed":
		if value, ok := maps.Collect(conf.All())[c.name]; ok {
			return value
		}
		return "unset"
	}
	conf = conf.Clone()
	answer := fmt.Sprint(c.read(conf))
	if conf.Err() != nil {
		return "error"
	}
	return answer
}

func (c confCall) read(conf *jobconf.Conf) any {
	list := func(items []string) string { return fmt.Sprint(len(items), ":", strings.Join(items, "|")) }
	switch c.method {
	case "int":
		return conf.Int(c.name, -7)
	case "long":
		return conf.Long(c.name, -7)
	case "bytes":
		return conf.Bytes(c.name, -7)
	case "bool":
		return fmt.Sprint(conf.Bool(c.name, true), conf.Bool(c.name, false))
	case "float":
		return int32(math.Float32bits(conf.Float(c.name, -7)))
	case "double":
		if x := conf.Double(c.name, -7); !math.IsNaN(x) {
			return int64(math.Float64bits(x))
		}
		return 0x7ff8 << 48
	case "strings":
		return list(conf.Strings(c.name))
	case "trimmedStrings":
		return list(conf.TrimmedStrings(c.name))
	}
	return conf.Get(c.name, "unset")
}

// sameConf checks that the file loads on both sides or on neither, and that the calls give the same answers.
func sameConf(t *testing.T, path string, calls []confCall) (loaded bool) {
	t.Helper()
	var fields [][]byte
	for _, c := range calls {
		fields = append(fields, []byte(c.method), []byte(c.name), []byte(c.value))
	}
	answers := probeFields(t, "ReadConf", fields, path)
	conf, err := jobconf.Load(path)
	if refused := len(answers) == 1 && string(answers[0]) == "refused"; refused || err != nil {
		if refused != (err != nil) {
			t.Errorf("Java refuses the file: %v; our error: %v", refused, err)
		}
		return false
	}
	for i, c := range calls {
		if got := c.on(conf); got != string(answers[i]) {
			raw, _ := conf.Raw(c.name)
			t.Fatalf("call %d, %s of %s (%q): got %q, Java %q", i, c.method, c.name, raw, got, answers[i])
		}
	}
	return true
}

func gets(names ...string) (calls []confCall) {
	for _, name := range names {
		calls = append(calls, confCall{method: "get", name: name}, confCall{method: "listed", name: name})
	}
	return calls
}

func TestConfFilesReadAsInJava(t *testing.T) {
	property := func(name, value string, more ...string) string {
		return "<property><name>" + name + "</name><value>" + value + "</value>" + strings.Join(more, "") + "</property>\n"
	}
	doc := func(body ...string) string {
		return `<configuration xmlns:xi="http://www.w3.org/2001/XInclude">` + "\n" + strings.Join(body, "") + "</configuration>\n"
	}
	utf16 := func(order unicode.Endianness, text string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	const final, written = "<final>true</final>", "<final>false</final><source>x.xml</source><source>job.xml</source>"
	plain := doc(property("a", "café\n😀"))
	fallback := func(href string) string {
		return `<xi:include href="` + href + `"><xi:fallback>` + property("b", "fallback") + "</xi:fallback></xi:include>"
	}
	good := map[string]string{
		"mark":             "\uFEFF" + plain,
		"CRLF":             strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(plain, "\n", "\r"),
		"UTF-16LE":         utf16(unicode.LittleEndian, `<?xml version="1.0" encoding="UTF-16"?>`+plain),
		"UTF-16BE":         utf16(unicode.BigEndian, plain),
		"Latin-1":          `<?xml version="1.0" encoding="ISO-8859-1"?>` + doc(property("a", "caf\xe9\x80")),
		"Windows":          `<?xml version='1.0' encoding='windows-1252'?>` + doc(property("a", "caf\xe9\x80")),
		"stylesheet":       `<?xml version="1.0"?><?xml-stylesheet href="c.xsl"?><!-- c --><!DOCTYPE configuration>` + plain,
		"escapes":          doc(property("a", "&lt;&amp;&#9;&#13;&#x1F600;<![CDATA[<&]]>x<!-- c -->y")),
		"spaces":           doc(property(" a\n", " v "), property("b", " ")),
		"empty":            doc(property("a", "1"), property("a", ""), `<property name="b" value=""/>`, "<property><name>c</name></property>"),
		"empty default":    doc(property("mapreduce.job.reduces", "")),
		"short":            doc(`<property name="a" value="1" final="true"/>`, property("a", "2"), `<property name="b"><value>3</value></property>`),
		"final":            doc(property("a", "1", final), property("a", "2"), property("b", "1", "<final> true</final>"), property("b", "2")),
		"final and none":   doc(property("a", "", final), property("a", "2"), property("mapreduce.job.reduces", "", final), property("mapreduce.job.reduces", "9")),
		"old then new":     doc(property("mapred.reduce.tasks", "3"), property("mapreduce.job.reduces", "4")),
		"new then old":     doc(property("mapreduce.job.reduces", "4"), property("mapred.reduce.tasks", "3")),
		"old and final":    doc(property("mapred.reduce.tasks", "3", final), property("mapreduce.job.reduces", "4")),
		"nested":           doc("<configuration>", property("a", "1"), "</configuration><other>", property("b", "2"), "</other>"),
		"value first":      doc("<property><description>x <b>y</b></description><value>1</value><name>a</name></property>"),
		"as written":       doc(property("a", "1", written), property("a", "2", written), property("b", "1", written, final), property("b", "2")),
		"written in CDATA": doc(property("a", "<![CDATA[\n"+property("b", "1", written)+"]]>")),
		"include":          doc(property("a", "0"), `<xi:include href="sub/one.xml"/>`, property("b", "2")),
		"include by URL":   doc(`<xi:include href="file://DIR/two.xml"/>`),
		"fallback":         doc(fallback("missing.xml")),
		"idle fallback":    doc(fallback("two.xml")),
	}
	bad := map[string]string{
		"nothing":         "",
		"cut":             plain[:len(plain)-8],
		"mismatch":        doc("<property><name>a</value></property>"),
		"two roots":       plain + plain,
		"trailing text":   plain + "x",
		"bare ampersand":  doc(property("a", "b & c")),
		"control":         doc(property("a", "&#1;")),
		"undeclared":      doc(property("a", "caf\xe9")),
		"odd encoding":    `<?xml version="1.0" encoding="no-such"?>` + plain,
		"missing include": doc(`<xi:include href="missing.xml"/>`),
	}
	for want, cases := range map[bool]map[string]string{true: good, false: bad} {
		for name, text := range cases {
			t.Run(name, func(t *testing.T) {
				dir := t.TempDir()
				for name, text := range map[string]string{
					"job.xml":     strings.ReplaceAll(text, "DIR", dir),
					"sub/one.xml": doc(property("a", "1"), property("b", "1", final), `<xi:include href="two.xml"/>`),
					"sub/two.xml": doc(property("c", "beside the includer")),
					"two.xml":     doc(property("c", "beside the outermost file")),
				} {
					path := filepath.Join(dir, name)
					if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
						t.Fatal(err)
					}
					if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
						t.Fatal(err)
					}
				}
				if sameConf(t, filepath.Join(dir, "job.xml"), gets("a", "b", "c", "mapred.reduce.tasks", "mapreduce.job.reduces")) != want {
					t.Errorf("the file should load: %v", want)
				}
			})
		}
	}
}

func TestConfDefaultsAreJavas(t *testing.T) {
	var calls []confCall
	for name := range jobconf.New().All() {
		calls = append(calls, confCall{method: "get", name: name})
	}
	sameConf(t, tempFile(t, "job.xml", "<configuration/>"), calls)
}

func TestConfCallsAnswerAsJavas(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	join := func(most int, from ...string) (s string) {
		for range random.IntN(most + 1) {
			s += pick(from...)
		}
		return s
	}
	var calls []confCall
	for range 1500 {
		number := join(4, "0", "1", "7", "-", "+", "0x", "0X", "f", "d", "F", "e", "E3", ".", "p1", " ", "\t", "_", "k", "G", "NaN", "Infinity", "inf",
			"2147483647", "2147483648", "9223372036854775807", "true", "FALSE", "1e-400", "1e400")
		calls = append(calls, confCall{"set", "n", number})
		for _, method := range []string{"int", "long", "bytes", "bool", "float", "double"} {
			calls = append(calls, confCall{method: method, name: "n"})
		}
	}
	for range 500 {
		calls = append(calls, confCall{"set", "l", join(7, "a", "b", ",", ",", " ", "\n", "\t", "\r")},
			confCall{method: "strings", name: "l"}, confCall{method: "trimmedStrings", name: "l"})
	}
	for range 1500 {
		value := join(4, "${a}", "${b}", "${c}", "${none}", "${", "}", "$", "{", " ", "a", "b", "${}", "${user.name}", "${env.HOME}",
			"${env.NO_SUCH-x}", "${env.NO_SUCH:-y}", "${env.HOME:-z}", "${env.NO_SUCH}", "${env.}", "${mapred.reduce.tasks}")
		calls = append(calls, confCall{"set", pick("a", "b", "c"), value}, confCall{method: "get", name: pick("a", "b", "c")})
	}
	names := []string{
		"mapred.reduce.tasks", "mapreduce.job.reduces", "map.input.file", "mapreduce.map.input.file", "fs.default.name", "fs.defaultFS",
		"mapred.userlog.limit.kb", "mapreduce.task.userlog.limit.kb", "mapred.max.map.failures.percent", "mapreduce.map.failures.maxpercent",
		"mapred.work.output.dir", "mapreduce.task.output.dir", "mapred.create.symlink", "mapreduce.job.cache.symlink.create",
	}
	for i := range 600 {
		name := pick(names...)
		calls = append(calls, confCall{pick("set", "set", "set", "set", "setDeprecated"), name, fmt.Sprint(i)})
		calls = append(calls, gets(pick(names...))...)
	}
	sameConf(t, tempFile(t, "job.xml", "<configuration/>"), calls)
}

func TestJavaReadsWrittenConf(t *testing.T) {
	conf := jobconf.New()
	values := map[string]string{"a": " <&\"'>\r\n\t]]> é😀 ", "mapreduce.job.queuename": "", "mapred.reduce.tasks": "${x}"}
	var fields [][]byte
	var want []string
	for name, value := range values {
		conf.Set(name, value)
		fields, want = append(fields, []byte("get"), []byte(name), nil), append(want, value)
	}
	var file bytes.Buffer
	if err := conf.WriteXML(&file); err != nil {
		t.Fatal(err)
	}
	for i, got := range probeFields(t, "ReadConf", fields, tempFile(t, "job.xml", file.Bytes())) {
		if string(got) != want[i] {
			t.Errorf("Java reads %q as %q", want[i], got)
		}
	}
}
