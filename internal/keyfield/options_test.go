package keyfield

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gochild/internal/handover"
	"gochild/jobconf"
)

func partsOf(options string) ([]Part, error) {
	conf := jobconf.New()
	conf.Set("options", options)
	return FromConf(conf, "options")
}

func TestOptions(t *testing.T) {
	for options, want := range map[string][]Part{
		"":       nil,
		"-rn -k": {{FirstField: 1, FirstChar: 1}},
		"-nr -k 2.3,4.5 -k0r": {
			{FirstField: 2, FirstChar: 3, LastField: 4, LastChar: 5, Numeric: true, Reverse: true},
			{FirstField: 1, FirstChar: 1, Reverse: true},
		},
	} {
		for i := range want {
			want[i].Separator = []byte("\t")
		}
		if got, err := partsOf(options); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%q: got %v, %v; want %v", options, got, err, want)
		}
	}
}

func TestRefusedOptions(t *testing.T) {
	for options, forJava := range map[string]bool{
		"-k1,": false, "-kn": false, "-k1n.2": false, "-k1,2,3": false, "-k1g": false, "-k4294967297": false,
		"-k1.0": true, "-k1,-1": true, "-k1.2147483647": true, "-k٣": true,
	} {
		_, err := partsOf(options)
		if err == nil || !strings.HasPrefix(err.Error(), "options: ") || (handover.Reasons(err) != nil) != forJava {
			t.Errorf("%q: %v", options, err)
		}
	}
}

func FuzzLocate(f *testing.F) {
	f.Add("-k2.2,3.1n -k3,1", []byte("a\tbc\t\td"))
	f.Fuzz(func(t *testing.T, options string, key []byte) {
		parts, _ := partsOf(options)
		for _, p := range parts {
			if start, end := p.Locate(Split(new(Room), parts, key), len(key)); start < Missing || start >= len(key) || end < 0 || end > len(key) {
				t.Errorf("%+v lies at %d to %d", p, start, end)
			}
		}
	})
}
