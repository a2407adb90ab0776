package jobconf

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"gochild/internal/handover"
)

// Load reads each file in turn, over Hadoop's defaults.
//
// The job.xml of a submitted job lists the defaults of its own Hadoop release. Beneath such a
// file lie only the defaults on which all supported releases agree.
func Load(paths ...string) (*Conf, error) { return LoadSite(nil, paths...) }

// LoadSite is Load with the site files between the defaults and paths. As on a class path, each
// site file comes from the first of dirs that has it, and includes are looked for there first.
func LoadSite(dirs []string, paths ...string) (*Conf, error) {
	l := newLoader(dirs)
	var sites []string
	for _, name := range []string{"core-site.xml", "mapred-site.xml", "yarn-site.xml", "hdfs-site.xml"} {
		if path, ok := l.onClassPath(name); ok {
			sites = append(sites, path)
		}
	}
	for _, path := range slices.Concat(sites, paths) {
		l.base = filepath.Dir(path)
		if err := l.load(path, 0); err != nil {
			return nil, err
		}
	}
	l.conf.addDefaults(l.complete)
	return l.conf, nil
}

// Read is Load for one document that is not a local file. Errors call it name.
func Read(name string, r io.Reader) (*Conf, error) {
	l := newLoader(nil)
	if err := l.read(name, r, 0, 0); err != nil {
		return nil, err
	}
	l.conf.addDefaults(l.complete)
	return l.conf, nil
}

func newLoader(classPath []string) *loader {
	return &loader{conf: empty(), classPath: classPath, final: map[string]bool{}, budget: maxBytes}
}

type loader struct {
	conf      *Conf
	classPath []string
	final     map[string]bool
	// base is the folder of the outermost file, from which Java resolves nested includes too.
	base     string
	budget   int64
	includes int
	// complete says that a file holds its own release's defaults.
	complete bool
}

func (l *loader) onClassPath(name string) (string, bool) {
	for _, dir := range l.classPath {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); err == nil && filepath.IsLocal(name) {
			return path, true
		}
	}
	return "", false
}

func (l *loader) load(path string, depth int) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return l.read(path, file, info.Size(), depth)
}

func (l *loader) read(path string, r io.Reader, sizeHint int64, depth int) error {
	data, err := readText(r, sizeHint, &l.budget)
	if err == nil {
		err = l.parse(data, depth)
	}
	if pathErr := new(fs.PathError); err == nil || errors.As(err, &pathErr) && pathErr.Path == path {
		return err
	}
	return fmt.Errorf("%s: %w", path, err)
}

func (l *loader) parse(data []byte, depth int) error {
	l.complete = l.complete || bytes.Contains(data, []byte("<source>mapred-default.xml</source>"))
	data, runs := cutPlainLines(string(data))
	root, err := parseDocument(data)
	if err != nil {
		return err
	}
	if depth == 0 && root.Tag != "configuration" && root.FindElement("//property") == nil {
		return fmt.Errorf("<%s> is not a Hadoop <configuration>", root.Tag)
	}
	return l.walk(root, runs, depth)
}

// walk finds properties at any depth and in any namespace, as Configuration.Parser does.
func (l *loader) walk(e *etree.Element, runs plainRuns, depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	switch e.Tag {
	case "property":
		for _, s := range runs[e.SelectAttrValue(runAttribute, "")] {
			l.take(Trim(s.name), s.value, true, false)
		}
		return l.property(e)
	case "include":
		if included, err := l.include(e, depth); included || err != nil {
			return err
		}
	}
	for child := range e.ChildElementsSeq() {
		if err := l.walk(child, runs, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// include loads the file that e names, and reports false if e's fallback applies instead.
func (l *loader) include(e *etree.Element, depth int) (bool, error) {
	href := e.SelectAttr("href")
	if href == nil {
		return true, nil
	}
	if l.includes++; l.includes > maxIncludes {
		return false, fmt.Errorf("more than %d includes", maxIncludes)
	}
	path, ok := l.onClassPath(href.Value)
	if !ok {
		path = href.Value
		if u, err := url.Parse(path); err == nil && u.Scheme == "file" {
			path = u.Path + u.Opaque
		} else if err == nil && u.Scheme != "" {
			return false, handover.Because("", "the include of a %s: URL needs the JVM", u.Scheme)
		} else if !filepath.IsAbs(path) {
			path = filepath.Join(l.base, path)
		}
	}
	if _, err := os.Stat(path); err != nil {
		if e.SelectElement("fallback") == nil {
			return false, fmt.Errorf("include with no fallback: %w", err)
		}
		return false, nil
	}
	err := l.load(path, depth+1)
	if errors.Is(err, errTooDeep) {
		return true, errTooDeep // without the whole chain of files
	}
	return true, err
}

func (l *loader) property(e *etree.Element) error {
	var name, value string
	var named, valued, final bool
	field := func(kind, text string, isAttribute bool) {
		present := isAttribute || text != "" // <value/> sets nothing, and value="" does
		switch {
		case kind == "name" && present:
			if name, named = text, true; !isAttribute {
				name = Trim(name)
			}
		case kind == "value" && present:
			value, valued = text, true
		case kind == "final":
			final = text == "true"
		}
	}
	for _, attr := range e.Attr {
		// XML turns these into spaces unless they were escaped, which Go's decoder does not tell.
		if attr.Key == "value" && strings.ContainsAny(attr.Value, "\t\n") {
			return handover.Because("", "a value attribute holds a tab or a line end; use a <value> element")
		}
		field(attr.Key, attr.Value, true)
	}
	for child := range e.ChildElementsSeq() {
		if child.Tag == "property" || child.Tag == "include" {
			return fmt.Errorf("<%s> inside the <property> %.80q; is a </property> missing?", child.Tag, name)
		}
		if child.Tag != "description" {
			text, err := textOf(child)
			if err != nil {
				return fmt.Errorf("property %.80q: %w", name, err)
			}
			field(child.Tag, text, false)
		}
	}
	if named {
		l.take(name, value, valued, final)
	}
	return nil
}

func (l *loader) take(name, value string, valued, final bool) {
	names := renamed().successors[name]
	if names == nil {
		names = []string{name}
	}
	for _, name := range names {
		if valued && !l.final[name] {
			l.conf.values[name] = value
		}
		if final {
			l.final[name] = true
		}
	}
}

// textOf joins e's text across comments and CDATA sections.
func textOf(e *etree.Element) (string, error) {
	if len(e.Child) == 1 {
		if data, ok := e.Child[0].(*etree.CharData); ok {
			return data.Data, nil
		}
	}
	var text strings.Builder
	for _, token := range e.Child {
		switch t := token.(type) {
		case *etree.CharData:
			text.WriteString(t.Data)
		case *etree.Element:
			return "", fmt.Errorf("<%s> inside <%s>; write < as &lt;", t.Tag, e.Tag)
		}
	}
	return text.String(), nil
}
