package frame

import (
	"bytes"
	"errors"
	"strings"
	"testing"
)

const answerToCall7 = "\x00\x00\x00\x07" + "\x04\x08\x07\x10\x00" + "ok"

func TestResponses(t *testing.T) {
	if body, err := ReadResponse(strings.NewReader(answerToCall7), 7); string(body) != "ok" || err != nil {
		t.Errorf("got %q, %v", body, err)
	}
	for _, bad := range []string{answerToCall7[:9], "HTTP/1.1 400", strings.Replace(answerToCall7, "\x08\x07", "\x08\x06", 1)} {
		if _, err := ReadResponse(strings.NewReader(bad), 7); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
	_, err := ReadResponse(strings.NewReader("\x00\x00\x00\x0b\x0a\x08\x07\x10\x01\x22\x01E\x2a\x01m"), 7)
	if remote := new(RemoteError); !errors.As(err, &remote) || *remote != (RemoteError{"E", "m"}) {
		t.Errorf("got %v, want the exception", err)
	}
}

func FuzzReadResponse(f *testing.F) {
	f.Add([]byte(answerToCall7))
	f.Fuzz(func(t *testing.T, data []byte) {
		if body, err := ReadResponse(bytes.NewReader(data), 7); err == nil && !bytes.Contains(data, body) {
			t.Errorf("the body %q is not in the frame", body)
		}
	})
}
