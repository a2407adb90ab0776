package plan

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gochild/internal/codec"
	"gochild/internal/jobjars"
	"gochild/internal/writable"
)

var update = flag.Bool("update", false, "rewrite docs/compatibility.md")

const (
	root     = "../.."
	pagePath = root + "/docs/compatibility.md"
)

// listed is a row of any table.
type listed struct {
	class, note string
	api         api
}

type table struct {
	title string
	rows  []listed
}

func list[T any](title string, rows []row[T]) table {
	t := table{title: title}
	for _, r := range rows {
		t.rows = append(t.rows, listed{r.class, r.note, r.api})
	}
	return t
}

func tables() []table {
	return []table{
		list("Input formats", inputRows()),
		list("Mappers", append(mapperRows(), streamingMapperRows()...)),
		list("Partitioners", partitionerRows()),
		list("Comparators", orderingRows()),
		list("Combiners and reducers", append(reducerRows(), streamingReducerRows()...)),
		list("Output formats", outputRows()),
	}
}

func short(class string) string { return "`" + strings.TrimPrefix(class, "org.apache.hadoop.") + "`" }

func classSection() string {
	var text strings.Builder
	for _, t := range tables() {
		fmt.Fprintf(&text, "### %s\n\n| Class | API | Limits |\n| --- | --- | --- |\n", t.title)
		for _, r := range t.rows {
			fmt.Fprintf(&text, "| %s | %s | %s |\n", short(r.class), r.api, strings.ReplaceAll(r.note, "|", `\|`))
		}
		text.WriteString("\n")
	}
	text.WriteString("### Keys and values\n\n")
	for _, t := range writable.All() {
		fmt.Fprintf(&text, "- %s\n", short(t.Class))
	}
	text.WriteString("\n### Codecs\n\n")
	for _, class := range codec.Classes() {
		fmt.Fprintf(&text, "- %s\n", short(class))
	}
	return text.String()
}

func releaseSection() string {
	text := "| Jar | Known releases |\n| --- | --- |\n"
	for _, jar := range []struct {
		name  string
		group jobjars.Group
	}{
		{"`hadoop-mapreduce-examples`", jobjars.GroupOf(examples + "terasort.TeraSort")},
		{"`hadoop-streaming`", jobjars.Streaming},
		{"`hadoop-common`, `hadoop-mapreduce-client-core`", jobjars.Engine},
	} {
		text += fmt.Sprintf("| %s | %s |\n", jar.name, strings.Join(jobjars.Releases(jar.group), ", "))
	}
	return text
}

func limitSection() string {
	names := map[tasks]string{allTasks: "all", allMaps: "maps", sortingMaps: "maps that sort", reduces: "reduces", sortingMaps | reduces: "all that sort"}
	text := "| Property | Tasks | When it |\n| --- | --- | --- |\n"
	for _, l := range limits() {
		text += fmt.Sprintf("| `%s` | %s | %s |\n", l.property, names[l.tasks], l.when)
	}
	return text
}

// section cuts the page around the text between two markers.
func section(t *testing.T, page, name string) (before, inside, after string) {
	t.Helper()
	begin, end := "<!-- begin "+name+" -->\n", "<!-- end "+name+" -->"
	before, rest, _ := strings.Cut(page, begin)
	inside, after, ok := strings.Cut(rest, end)
	if !ok {
		t.Fatalf("the page has no section %q", name)
	}
	return before + begin, inside, end + after
}

func readPage(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile(pagePath)
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func TestCompatibilityPageIsCurrent(t *testing.T) {
	page := readPage(t)
	want := page
	for name, text := range map[string]string{"classes": classSection(), "releases": releaseSection(), "limits": limitSection()} {
		before, _, after := section(t, want, name)
		want = before + text + after
	}
	if *update {
		if err := os.WriteFile(pagePath, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(page, want); diff != "" {
		t.Errorf("run: go test ./internal/plan -run CompatibilityPage -update\n%s", diff)
	}
}

func TestHonouredPropertiesAreRead(t *testing.T) {
	var source strings.Builder
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.Contains(path, "test") || strings.HasSuffix(path, "jobconf/tables.go") {
			return err
		}
		text, err := os.ReadFile(path)
		source.Write(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	_, honoured, _ := section(t, readPage(t), "honoured")
	for _, match := range regexp.MustCompile("`([^`*]+)\\*?`").FindAllStringSubmatch(honoured, -1) {
		if !strings.Contains(source.String(), `"`+match[1]) {
			t.Errorf("the page says that %s is honoured, but no code names it", match[0])
		}
	}
}

func TestEveryExampleClassHasFingerprints(t *testing.T) {
	for _, table := range tables() {
		for _, r := range table.rows {
			if strings.HasPrefix(r.class, examples) && len(jobjars.Releases(jobjars.GroupOf(r.class))) == 0 {
				t.Errorf("%s is in no group of package jobjars", r.class)
			}
		}
	}
}
