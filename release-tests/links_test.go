package release

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gochild/internal/testenv"
)

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	readme := filepath.Join(testenv.Root(), "README.md")
	docs, _ := filepath.Glob(filepath.Join(testenv.Root(), "docs", "*.md"))
	for _, path := range append(docs, readme) {
		for _, link := range readPage(t, path).Links {
			u, err := url.Parse(link)
			if err != nil {
				t.Fatalf("%s: %v", path, err)
			} else if u.IsAbs() {
				continue
			}
			target := path
			if u.Path != "" {
				target = filepath.Join(filepath.Dir(path), u.Path)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if u.Fragment != "" && !slices.Contains(readPage(t, target).Anchors, u.Fragment) {
				t.Errorf("%s: no heading fits %s", path, link)
			}
		}
	}
	for _, path := range docs {
		if link := "docs/" + filepath.Base(path); !slices.Contains(readPage(t, readme).Links, link) {
			t.Errorf("the README has no link to %s", link)
		}
	}
}
