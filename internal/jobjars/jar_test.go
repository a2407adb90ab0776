package jobjars

import (
	"io"
	"strings"
	"testing"
)

func FuzzCodecServices(f *testing.F) {
	f.Add("# codecs\r\n a.B # one\r\n\nc.D")
	f.Fuzz(func(t *testing.T, text string) {
		var jar Jar
		_ = jar.readText(codecServices, func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil })
		for _, class := range jar.Codecs {
			if class == "" || class != strings.TrimSpace(class) || strings.ContainsAny(class, "#\n") {
				t.Errorf("%q names the class %q", text, class)
			}
		}
	})
}
