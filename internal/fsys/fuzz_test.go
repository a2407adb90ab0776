package fsys

import (
	"bytes"
	"errors"
	"io"
	"os"
	"testing"
)

func FuzzChecksumFile(f *testing.F) {
	f.Add([]byte("abc"), []byte("crc\x00\x00\x00\x02\x00\x35\x24\x41\xc2"))
	f.Add([]byte("abc"), []byte("crc\x00\x00\x00\x00\x01"))
	f.Fuzz(func(t *testing.T, data, sums []byte) {
		dir := t.TempDir()
		must(t, errors.Join(os.WriteFile(dir+"/f", data, 0o644), os.WriteFile(dir+"/.f.crc", sums, 0o644)))
		file, err := filesWith().Open(dir + "/f")
		must(t, err)
		defer file.Close()
		if got, err := io.ReadAll(file); !bytes.HasPrefix(data, got) || err == nil && len(got) < len(data) {
			t.Errorf("read %q and %v from %q", got, err, data)
		}
	})
}

func FuzzUmask(f *testing.F) {
	f.Add("022")
	f.Add("u=rwx,g+rx,o=")
	f.Fuzz(func(t *testing.T, text string) {
		if mask, _ := umask(confWith("fs.permissions.umask-mode=" + text)); mask > 0o777 {
			t.Errorf("%q gives %o", text, mask)
		}
	})
}

func FuzzParseCall(f *testing.F) {
	f.Add(framed([]byte("\x02\x18\x02\x04\x0a\x02ls\x01x")))
	f.Fuzz(func(t *testing.T, data []byte) {
		if call, err := parseCall(data); err == nil && (!bytes.HasPrefix(data[4:], call.headers) || !bytes.Contains(data, call.request)) {
			t.Errorf("%+v is not from %q", call, data)
		}
	})
}
