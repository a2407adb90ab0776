// Package token reads Hadoop's credentials files. No secret in its types can be printed or marshalled.
package token

import (
	"bytes"
	"errors"
	"fmt"

	"gochild/internal/wire"
)

// The kinds of token that a task uses.
const (
	JobKind  = "mapreduce.job"
	HDFSKind = "HDFS_DELEGATION_TOKEN"
)

// secret hides bytes from fmt and from encoders, which cannot look into a function.
type secret func() []byte

func hide(b []byte) secret {
	b = bytes.Clone(b)
	return func() []byte { return b }
}

func (s secret) reveal() []byte {
	if s == nil {
		return nil
	}
	return s()
}

// Token is a Hadoop token.
type Token struct {
	Kind    string
	Service string

	identifier, password secret
}

// New returns a token.
func New(kind, service string, identifier, password []byte) Token {
	return Token{Kind: kind, Service: service, identifier: hide(identifier), password: hide(password)}
}

// Identifier returns the token's identifier. The caller must not change it.
func (t Token) Identifier() []byte { return t.identifier.reveal() }

// Password returns the token's password. The caller must not change or print it.
func (t Token) Password() []byte { return t.password.reveal() }

func (t Token) String() string { return fmt.Sprintf("%s token for %s", t.Kind, t.Service) }

// Owner returns the user of a delegation token, from its AbstractDelegationTokenIdentifier.
func (t Token) Owner() (string, error) {
	d := wire.NewDecoder(t.Identifier())
	version, owner := d.Byte(), d.Text()
	if d.Err() != nil || version != 0 || owner == "" {
		return "", errors.New("the " + t.String() + " names no owner")
	}
	return owner, nil
}

// Credentials holds tokens and secret keys. A nil Credentials holds none.
type Credentials struct {
	tokens  []Token
	secrets map[string]secret
}

// Token returns the token of a kind for a service.
func (c *Credentials) Token(kind, service string) (Token, bool) {
	for _, t := range c.All(kind) {
		if t.Service == service {
			return t, true
		}
	}
	return Token{}, false
}

// OfKind returns the first token of a kind, whatever its service.
func (c *Credentials) OfKind(kind string) (Token, bool) {
	if all := c.All(kind); len(all) > 0 {
		return all[0], true
	}
	return Token{}, false
}

// All returns the tokens of a kind.
func (c *Credentials) All(kind string) []Token {
	if c == nil {
		return nil
	}
	var all []Token
	for _, t := range c.tokens {
		if t.Kind == kind {
			all = append(all, t)
		}
	}
	return all
}

// Secret returns the secret key stored under alias, or nil. The caller must not change or print it.
func (c *Credentials) Secret(alias string) []byte {
	if c == nil {
		return nil
	}
	return c.secrets[alias].reveal()
}
