package sasl

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"gochild/internal/token"
)

const digestMechanism = "DIGEST-MD5"

// Connect opens Hadoop IPC on conn and authenticates with a token. The caller sends the connection context and its
// calls on the result. Deadlines, and closing conn after an error, are the caller's too.
func Connect(conn net.Conn, t token.Token, protection Protection) (net.Conn, error) {
	return negotiate(conn, &digest{
		user:        base64.StdEncoding.EncodeToString(t.Identifier()),
		password:    base64.StdEncoding.EncodeToString(t.Password()),
		clientNonce: rand.Text(),
		protection:  protection,
	})
}

// digest is DIGEST-MD5, as RFC 2831 defines it.
type digest struct {
	user, password, clientNonce string
	protection                  Protection

	level       Level
	sessionKey  []byte // H(A1)
	serverProof string
}

var digestNames = map[Level]string{Authentication: "auth", Integrity: "auth-int", Privacy: "auth-conf"}

func (d *digest) method() string { return "TOKEN" }

func (d *digest) start(o offer) ([]byte, error) {
	if o.mechanism != digestMechanism {
		return nil, fmt.Errorf("the server wants the mechanism %s", o.mechanism)
	}
	challenge := parseDirectives(string(o.challenge))
	realm, nonce := challenge["realm"], challenge["nonce"]
	if nonce == "" {
		return nil, errors.New("the server's challenge has no nonce")
	}
	var offered []Level
	for _, level := range []Level{Authentication, Integrity, Privacy} {
		if lists(challenge["qop"], digestNames[level]) || level == Authentication && challenge["qop"] == "" {
			offered = append(offered, level)
		}
	}
	var err error
	if d.level, err = d.protection.choose(offered); err != nil {
		return nil, err
	}
	qop, uri := digestNames[d.level], o.protocol+"/"+o.serverID
	d.sessionKey = hashOf(string(hashOf(d.user+":"+realm+":"+d.password)) + ":" + nonce + ":" + d.clientNonce)
	proof := func(a2 string) string {
		if d.level != Authentication {
			a2 += ":" + strings.Repeat("0", 32)
		}
		return fmt.Sprintf("%x", hashOf(fmt.Sprintf("%x:%s:00000001:%s:%s:%x", d.sessionKey, nonce, d.clientNonce, qop, hashOf(a2))))
	}
	d.serverProof = proof(":" + uri)
	response := fmt.Sprintf("charset=utf-8,username=%q,realm=%q,nonce=%q,nc=00000001,cnonce=%q,digest-uri=%q,maxbuf=65536,response=%s,qop=%s",
		d.user, realm, nonce, d.clientNonce, uri, proof("AUTHENTICATE:"+uri), qop)
	if d.level == Privacy {
		if !lists(challenge["cipher"], "3des") {
			return nil, fmt.Errorf("the server offers the ciphers %q, without 3des", challenge["cipher"])
		}
		response += `,cipher="3des"`
	}
	return []byte(response), nil
}

func (d *digest) respond([]byte) ([]byte, error) {
	return nil, errors.New("the server sent a second challenge")
}

func (d *digest) finish(last []byte) (layer, error) {
	if !hmac.Equal([]byte(parseDirectives(string(last))["rspauth"]), []byte(d.serverProof)) {
		return nil, errors.New("the server does not know the token's password")
	}
	if d.level == Authentication {
		return nil, nil
	}
	return newDigestLayer(d.sessionKey, d.level, "client-to-server", "server-to-client")
}

func hashOf(s string) []byte {
	sum := md5.Sum([]byte(s))
	return sum[:]
}

func lists(list, item string) bool {
	return slices.Contains(strings.Split(strings.ReplaceAll(list, " ", ""), ","), item)
}

// parseDirectives reads name=value pairs, which commas separate and whose values may be quoted.
func parseDirectives(text string) map[string]string {
	directives := map[string]string{}
	var pair []byte
	quoted := false
	for i := 0; i <= len(text); i++ {
		switch {
		case i == len(text) || text[i] == ',' && !quoted:
			name, value, _ := strings.Cut(string(pair), "=")
			directives[strings.TrimSpace(name)], pair = value, pair[:0]
		case text[i] == '"':
			quoted = !quoted
		case text[i] == '\\' && i+1 < len(text):
			i++
			fallthrough
		default:
			pair = append(pair, text[i])
		}
	}
	return directives
}
