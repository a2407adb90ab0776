package fsys

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"
)

// Path is a parsed org.apache.hadoop.fs.Path. Unlike a URI it has no escapes: %, ? and # stand for themselves.
type Path struct {
	Scheme    string
	Authority string
	// Name is the clean path within the file system. It is relative only if Scheme and Authority are empty.
	Name string
}

// ParsePath reads s as the constructor Path(String) does.
func ParsePath(s string) (Path, error) {
	if s == "" {
		return Path{}, errors.New("the path is empty")
	}
	var p Path
	rest := s
	if i := strings.IndexAny(rest, ":/"); i >= 0 && rest[i] == ':' {
		p.Scheme, rest = rest[:i], rest[i+1:]
		if !isScheme(p.Scheme) || !strings.HasPrefix(rest, "/") {
			return Path{}, fmt.Errorf("path %q: what stands before the colon is read as a scheme, which an absolute path must follow", s)
		}
	}
	if len(rest) > 2 && strings.HasPrefix(rest, "//") {
		p.Authority, _, _ = strings.Cut(rest[2:], "/")
		rest = "/" + rest[2+len(p.Authority):]
	}
	p.Name = path.Clean(rest)
	return p, nil
}

func isScheme(s string) bool {
	for i, c := range s {
		letter := c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
		if !letter && (i == 0 || !strings.ContainsRune("0123456789+-.", c)) {
			return false
		}
	}
	return s != ""
}

// String prints the path as Path.toString does.
func (p Path) String() string {
	var prefix string
	if p.Scheme != "" {
		prefix = p.Scheme + ":"
	}
	if p.Authority != "" {
		prefix += "//" + p.Authority
	}
	return prefix + p.Name
}

// URI prints the path with escapes, as properties that hold URIs need it.
func (p Path) URI() string {
	p.Name = (&url.URL{Path: p.Name}).EscapedPath()
	return p.String()
}

// Base is the last element of the path.
func (p Path) Base() string { return Base(p.Name) }

// Child is the path of name in the directory p.
func (p Path) Child(name string) Path {
	p.Name = path.Join(p.Name, name)
	return p
}

// Parent is the directory that holds p. The root is its own parent.
func (p Path) Parent() Path {
	p.Name = path.Dir(p.Name)
	return p
}

// Join returns the path of names below dir. Unlike path.Join, it keeps the slashes of an authority.
func Join(dir string, names ...string) string {
	for _, name := range names {
		dir = strings.TrimSuffix(dir, "/") + "/" + name
	}
	return dir
}

// Base returns the last element of a path, as Path.getName does.
func Base(path string) string {
	path = strings.TrimRight(path, "/")
	return path[strings.LastIndexByte(path, '/')+1:]
}
