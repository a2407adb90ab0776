package jobconf

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gochild/internal/handover"
)

func write(t *testing.T, dir, name, body string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(body), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func document(body ...string) string {
	return "<configuration>\n" + strings.Join(body, "\n") + "\n</configuration>"
}

func property(name, value string, more ...string) string {
	return "<property><name>" + name + "</name><value>" + value + "</value>" + strings.Join(more, "") + "</property>"
}

func TestSiteFilesLieBeneathTheJob(t *testing.T) {
	first, second := t.TempDir(), t.TempDir()
	write(t, first, "mapred-site.xml", document(property("io.sort.mb", "7", "<final>true</final>"), property("a", "site"), property("b", "site")))
	write(t, second, "mapred-site.xml", document(property("hidden", "1")))
	write(t, second, "core-site.xml", document(`<include href="more.xml"/>`))
	write(t, first, "more.xml", document(property("c", "${a}-${b}")))
	job := write(t, t.TempDir(), "job.xml", "\uFEFF"+document(property("mapreduce.task.io.sort.mb", "9"), property("a", "job")))
	conf, err := LoadSite([]string{first, second}, job)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"mapreduce.task.io.sort.mb": "7", "io.sort.mb": "7", "c": "job-site", "hidden": "unset", "mapreduce.task.io.sort.factor": "10",
	} {
		if got := conf.Get(name, "unset"); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestSubmittedJobGetsNoOtherReleasesDefaults(t *testing.T) {
	const newIn3, everywhere = "mapreduce.task.spill.files.count.limit", "mapreduce.task.io.sort.factor"
	for source, want := range map[string]bool{"mapred-default.xml": false, "programmatically": true} {
		conf, err := Read("job.xml", strings.NewReader(document(property("a", "1", "<final>false</final><source>"+source+"</source>"))))
		if err != nil {
			t.Fatal(err)
		}
		if _, got := conf.Lookup(newIn3); got != want || conf.Int(everywhere, 0) != 10 {
			t.Errorf("source %s: has %s: %v; %s is %d", source, newIn3, got, everywhere, conf.Int(everywhere, 0))
		}
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	for want, body := range map[string]string{
		"line 2: element <name> closed by </value>": document("<property><name>a</value></property>"),
		"unexpected EOF":               "<configuration>",
		"no <configuration>":           "a=b",
		"is not a Hadoop":              "<project/>",
		"follows the end":              document() + document(),
		"is a </property> missing?":    document("<property><name>a</name>", property("b", "1"), "</property>"),
		"write < as &lt;":              document(property("a", "cat <in/>")),
		"include with no fallback":     document(`<include href="none.xml"/>`),
		"http: URL needs the JVM":      document(`<include href="http://example.invalid/a.xml"/>`),
		"are nested more than 64 deep": document(`<include href="job.xml"/>`),
		"nested more than 64 deep":     strings.Repeat("<a>", 100_000),
		"more than 1000 includes":      document(strings.Repeat(`<include href="x"><fallback/></include>`, 1001)),
		"more than a million tags":     document(strings.Repeat("<a/>", maxTags)),
		"larger than 32 MiB":           strings.Repeat(" ", maxBytes+1),
	} {
		path := write(t, t.TempDir(), "job.xml", body)
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), want) || strings.Count(err.Error(), path) != 1 {
			t.Errorf("got %v, want the file and %q", err, want)
		}
	}
}

func TestBadValuesAreRemembered(t *testing.T) {
	conf := New()
	conf.Set("big", "2147483648")
	conf.Set("loop", "${pool}")
	conf.Set("pool", "x${loop2}")
	conf.Set("loop2", "${loop}")
	conf.Set("jvm", "${java.home}/lib")
	if conf.Long("big", 1) != 1<<31 || !conf.Bool("big", true) || conf.Err() != nil {
		t.Fatalf("good reads fail: %v", conf.Err())
	}
	if got := conf.Int("big", 5); got != 5 {
		t.Errorf("got %d, want the default", got)
	}
	conf.Get("loop", "")
	conf.Get("jvm", "")
	lines := strings.Split(conf.Err().Error(), "\n")
	for i, name := range []string{"big: ", "jvm: ", "loop: "} {
		if len(lines) != 3 || !strings.HasPrefix(lines[i], name) {
			t.Fatalf("the errors are %q", lines)
		}
	}
	if len(handover.Reasons(conf.Err())) != 1 || conf.Clone().Err() != nil {
		t.Error("only ${java.home} is a reason, and a clone starts clean")
	}
	conf.SetSystemProperties(map[string]string{"java.home": "/jdk"})
	if got := conf.Get("jvm", ""); got != "/jdk/lib" {
		t.Errorf("got %q", got)
	}
}

func TestUnsetRemovesEveryName(t *testing.T) {
	conf := New()
	conf.Set("mapred.reduce.tasks", "3")
	conf.Unset("mapreduce.job.reduces")
	for name := range conf.All() {
		if name == "mapred.reduce.tasks" || name == "mapreduce.job.reduces" {
			t.Errorf("%s is still set", name)
		}
	}
}

func TestClonesListTheirOwnNames(t *testing.T) {
	base := New()
	for _, name := range []string{"zz.first", "zz.second", "zz.first"} {
		var last string
		for last = range base.Clone().Define(name + "=1").All() {
			continue
		}
		if last != name {
			t.Errorf("the last name is %s, not %s", last, name)
		}
	}
}

func TestWriteRefusesControlCharacters(t *testing.T) {
	conf := New()
	conf.Set("separator", "\x01")
	if err := conf.WriteXML(new(bytes.Buffer)); err == nil || !strings.Contains(err.Error(), "separator") {
		t.Errorf("got %v", err)
	}
}

// FuzzRead checks that what loads can be expanded, and survives being written and read again.
func FuzzRead(f *testing.F) {
	f.Add(document(property("a", "${b} &#13;", "<final>false</final><source>x</source>"), `<property name="b" value=""/>`))
	f.Add("<?xml version='1.0' encoding='latin1'?>" + document("<!--", property("a", "\xe9", "<final>false</final><source>--></source>")))
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "include") { // it would open any file
			return
		}
		conf, err := Read("job.xml", strings.NewReader(text))
		if err != nil {
			return
		}
		conf.Get("a", "")
		conf.TrimmedStrings("a")
		var file bytes.Buffer
		if conf.WriteXML(&file) != nil {
			return
		}
		again, err := Read("again.xml", &file)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range slices.Sorted(maps.Keys(conf.values)) {
			if name != "" && Trim(name) == name && again.values[name] != conf.values[name] {
				t.Errorf("%q was %q, and is %q", name, conf.values[name], again.values[name])
			}
		}
	})
}
