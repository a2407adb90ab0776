package release

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// unpack runs scripts/package in a clone, removes the clone, and returns the unpacked folders.
func unpack(t *testing.T, platforms ...string) (folders []string, commit string) {
	t.Helper()
	source, dir := clone(t), t.TempDir()
	commit = strings.TrimSpace(shell(t, source, "git rev-parse HEAD"))
	shell(t, source, `scripts/package "$@"`, platforms...)
	shell(t, dir, `mv "$1"/dist/* . && rm -rf "$1"
		if command -v sha256sum; then sha256sum -c SHA256SUMS; else shasum -a 256 -c SHA256SUMS; fi
		while read -r _ archive; do tar -xzf "$archive" && rm "$archive"; done <SHA256SUMS`, source)
	folders, _ = filepath.Glob(filepath.Join(dir, "gochild-*"))
	return folders, commit
}

func TestAnArchiveWorksByItself(t *testing.T) {
	folders, commit := unpack(t, runtime.GOOS+"/"+runtime.GOARCH)
	if len(folders) != 1 {
		t.Fatalf("unpacked %q", folders)
	}
	dir := folders[0]
	if got := shell(t, dir, "bin/gochild --version"); !regexp.MustCompile(`^gochild version \d+\.\d+\.\d+, commit ` + commit + "\n$").MatchString(got) {
		t.Errorf("the version is %q", got)
	}
	for name, want := range map[string]string{"LICENSE": "Apache License", "THIRD-PARTY-LICENSES": "== github.com/klauspost/compress: LICENSE"} {
		if text, err := os.ReadFile(filepath.Join(dir, name)); !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q: %v", name, want, err)
		}
	}
	checkMainJob(t, filepath.Join(dir, "bin", "gochild"), dir)
	checkGoJob(t, dir)
}
