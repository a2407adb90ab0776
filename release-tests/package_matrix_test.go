//go:build matrix

package release

import (
	"debug/buildinfo"
	"path/filepath"
	"strings"
	"testing"
)

func TestEachPlatformHasItsArchive(t *testing.T) {
	folders, _ := unpack(t)
	if len(folders) != 4 {
		t.Fatalf("unpacked %q", folders)
	}
	for _, dir := range folders {
		info, err := buildinfo.ReadFile(filepath.Join(dir, "bin", "gochild"))
		if err != nil {
			t.Fatal(err)
		}
		built := map[string]string{}
		for _, setting := range info.Settings {
			built[setting.Key] = setting.Value
		}
		if !strings.HasSuffix(dir, "-"+built["GOOS"]+"-"+built["GOARCH"]) || built["CGO_ENABLED"] != "0" {
			t.Errorf("%s is built with %v", dir, built)
		}
	}
}
