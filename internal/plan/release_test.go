package plan

import (
	"os"
	"path/filepath"
	"testing"

	"gochild/hdfsinput"
	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/jobconf"
)

func TestSplitsThatAnOlderReleaseReadsOtherwise(t *testing.T) {
	for _, c := range []struct {
		version, name string
		start, length int64
		native        bool
	}{
		{"2.10.2", "a.txt", 4, 6, true},
		{"2.10.2", "a.gz", 0, 10, true},
		{"2.10.2", "a.bz2", 0, 10, true},
		{"2.10.2", "a.bz2", 0, 4, false},
		{"2.10.2", "a.bz2", 4, 6, false},
		{"3.3.5", "a.bz2", 4, 6, false},
		{"3.3.6", "a.bz2", 4, 6, true},
		{"3.3.6", "a.GZ", 0, 10, false},
		{"3.3.6", "a.Bz2", 0, 10, false},
		{"3.3.6", "a.TXT", 0, 10, true},
		{"3.4.0", "a.GZ", 0, 10, true},
	} {
		for _, format := range []string{"TextInputFormat", "lib.CombineTextInputFormat"} {
			path := filepath.Join(t.TempDir(), c.name)
			if err := os.WriteFile(path, make([]byte, 10), 0o644); err != nil {
				t.Fatal(err)
			}
			conf := confOf("mapred.input.format.class=" + mapred + format)
			release, _ := jobconf.ParseRelease(c.version)
			conf.SetRelease(release)
			m, err := ForMap(conf, Options{})
			if err != nil {
				t.Fatal(err)
			}
			split, err := m.SplitOf([]hdfsinput.Range{{Path: "file:" + path, Start: c.start, Length: c.length}})
			if err != nil {
				t.Fatal(err)
			}
			if _, _, err := m.Inspect(fsys.New(conf, fsys.Options{}), split); (err == nil) != c.native || (handover.Reasons(err) == nil) != c.native {
				t.Errorf("%+v, %s: got %v", c, format, err)
			}
		}
	}
}
