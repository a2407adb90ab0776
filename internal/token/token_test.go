package token

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// Both files hold one token and one secret key.
const (
	writableFile = "HDTS\x00" + "\x01\x01a" + "\x05\x00\x03ann" + "\x06hidden" + "\x04kind" + "\x04nn:1" + "\x01\x03key\x06hidden"
	protobufFile = "HDTS\x01\x31" + "\x0a\x20\x0a\x01a\x12\x1b" + "\x0a\x05\x00\x03ann\x12\x06hidden\x1a\x04kind\x22\x04nn:1" + "\x12\x0d\x0a\x03key\x1a\x06hidden"
)

func TestParse(t *testing.T) {
	for _, file := range []string{writableFile, protobufFile} {
		c, err := Parse([]byte(file))
		if err != nil {
			t.Fatal(err)
		}
		found, _ := c.Token("kind", "nn:1")
		owner, err := found.Owner()
		if owner != "ann" || err != nil || string(found.Password()) != "hidden" || string(c.Secret("key")) != "hidden" {
			t.Errorf("%q: found %v of %q, %v", file, found, owner, err)
		}
		if _, ok := c.Token("kind", "nn:2"); ok || c.Secret("other") != nil {
			t.Error("another service's token or another key was found")
		}
		for length := range len(file) {
			if _, err := Parse([]byte(file[:length])); err == nil {
				t.Errorf("%q was accepted", file[:length])
			}
		}
	}
}

func TestSecretsCannotBePrinted(t *testing.T) {
	c, _ := Parse([]byte(writableFile))
	found, _ := c.OfKind("kind")
	for _, value := range []any{c, *c, found, struct{ inner Token }{found}} {
		printed, _ := json.Marshal(value)
		for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%x", "%d"} {
			printed = fmt.Appendf(printed, verb, value)
		}
		for _, form := range []string{"hidden", "68696464", "104 105 100", "0x68, 0x69", "aGlkZGVu"} {
			if strings.Contains(string(printed), form) {
				t.Errorf("%s shows the secret", printed)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(writableFile))
	f.Add([]byte(protobufFile))
	f.Fuzz(func(t *testing.T, data []byte) {
		if c, err := Parse(data); err == nil && len(c.tokens)+len(c.secrets) > len(data) {
			t.Errorf("%d bytes gave %d tokens", len(data), len(c.tokens))
		}
	})
}
