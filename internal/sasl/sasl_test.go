package sasl

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"gochild/internal/protomsg"
	"gochild/internal/token"
)

// The expected values are those of the IMAP example in RFC 2831.
func TestDigestMatchesTheRFC(t *testing.T) {
	d := &digest{user: "chris", password: "secret", clientNonce: "OA6MHXh6VqTrRk"}
	response, err := d.start(offer{
		mechanism: digestMechanism, protocol: "imap", serverID: "elwood.innosoft.com",
		challenge: []byte(`realm="elwood.innosoft.com",nonce="OA6MG9tEQGm2hh",qop="auth",algorithm=md5-sess,charset=utf-8`),
	})
	if err != nil || !bytes.Contains(response, []byte("response=d388dad90d4bbd760a152321f2143af7")) {
		t.Errorf("got %s, %v", response, err)
	}
	if _, err := d.finish([]byte("rspauth=ea40f60335c427b5527b84dbabcdfffd")); err != nil {
		t.Error(err)
	}
	if _, err := d.finish([]byte("rspauth=ea40f60335c427b5527b84dbabcdfffe")); err == nil {
		t.Error("a wrong proof was accepted")
	}
}

func layerPair(t testing.TB, level Level) (client, server layer) {
	client, err := newDigestLayer(hashOf("key"), level, "client-to-server", "server-to-client")
	server, other := newDigestLayer(hashOf("key"), level, "server-to-client", "client-to-server")
	if err != nil || other != nil {
		t.Fatal(err, other)
	}
	return client, server
}

func TestLayersNoticeEveryChange(t *testing.T) {
	for _, level := range []Level{Integrity, Privacy} {
		client, server := layerPair(t, level)
		for size := range 20 {
			message := bytes.Repeat([]byte("m"), size)
			wrapped, _ := client.wrap(message)
			if size > 8 && bytes.Contains(wrapped, message) == (level == Privacy) {
				t.Errorf("%s gave %q", level, wrapped)
			}
			if got, err := server.unwrap(wrapped); err != nil || !bytes.Equal(got, message) {
				t.Errorf("%s, %d bytes: got %q, %v", level, size, got, err)
			}
		}
		client, _ = layerPair(t, level)
		wrapped, _ := client.wrap([]byte("a message"))
		for i := range wrapped {
			changed := bytes.Clone(wrapped)
			changed[i] ^= 1
			for _, bad := range [][]byte{changed, bytes.Clone(wrapped[:i])} {
				if _, server := layerPair(t, level); !errors.Is(second(server.unwrap(bad)), errDamaged) {
					t.Errorf("%s accepted a change or cut at %d", level, i)
				}
			}
		}
	}
}

func second(_ []byte, err error) error { return err }

// scripted is a server that says fixed things, whatever it hears.
type scripted struct {
	net.Conn
	says io.Reader
}

func (s scripted) Read(b []byte) (int, error)  { return s.says.Read(b) }
func (s scripted) Write(b []byte) (int, error) { return len(b), nil }

func serverFrame(message protomsg.Builder) string {
	body := message.AppendDelimited(protomsg.Builder{}.Uint(1, 1<<32+callID).AppendDelimited(nil))
	return string(append([]byte{0, 0, 0, byte(len(body))}, body...))
}

func offering(method, qop string) string {
	auth := protomsg.Builder{}.Bytes(1, []byte(method)).Bytes(2, []byte(digestMechanism)).Bytes(5, []byte(`nonce="n",qop="`+qop+`"`))
	return serverFrame(protomsg.Builder{}.Uint(fieldState, stateNegotiate).Bytes(fieldAuths, auth))
}

func connectTo(says string) error {
	_, err := Connect(scripted{says: strings.NewReader(says)}, token.New("k", "s", []byte("id"), []byte("password")), Protection{Integrity})
	return err
}

func TestAServerCannotLowerTheProtection(t *testing.T) {
	success := serverFrame(protomsg.Builder{}.Uint(fieldState, stateSuccess))
	for want, says := range map[string]string{
		"switched off":          success,
		"accepts [SIMPLE]":      offering("SIMPLE", "auth-int"),
		"hadoop.rpc.protection": offering("TOKEN", "auth"),
		"does not know":         offering("TOKEN", "auth,auth-int") + success,
	} {
		if err := connectTo(says); !errors.Is(err, ErrRefused) || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzServer(f *testing.F) {
	f.Add(offering("TOKEN", `auth-int\"`))
	f.Fuzz(func(t *testing.T, says string) {
		_, server := layerPair(t, Privacy)
		if connectTo(says) == nil || second(server.unwrap([]byte(says))) == nil {
			t.Error("a server without the password was accepted")
		}
	})
}
