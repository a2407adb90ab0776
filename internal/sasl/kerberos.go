package sasl

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"slices"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/crypto/etype"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/spnego"
	"github.com/jcmturner/gokrb5/v8/types"
)

// ConnectKerberos is Connect with a Kerberos ticket. The server names its principal, as service/host, and accept must approve it.
func ConnectKerberos(conn net.Conn, login *client.Client, accept func(principal string) error, protection Protection) (net.Conn, error) {
	return negotiate(conn, &kerberos{login: login, accept: accept, protection: protection})
}

// kerberos is the GSSAPI mechanism of RFC 4752, and its layer of RFC 4121.
type kerberos struct {
	login      *client.Client
	accept     func(principal string) error
	protection Protection

	key            types.EncryptionKey
	cipher         etype.EType
	level          Level // empty until the server has proved itself
	sent, received uint64
}

func (k *kerberos) method() string { return "KERBEROS" }

func (k *kerberos) start(o offer) ([]byte, error) {
	principal := o.protocol + "/" + o.serverID
	if err := k.accept(principal); err != nil {
		return nil, err
	}
	ticket, key, err := k.login.GetServiceTicket(principal)
	if err != nil {
		return nil, fmt.Errorf("no Kerberos ticket for %s: %w", principal, err)
	}
	request, err := spnego.NewKRB5TokenAPREQ(k.login, ticket, key, []int{gssapi.ContextFlagInteg, gssapi.ContextFlagConf}, nil)
	if err != nil {
		return nil, err
	}
	if err := request.APReq.DecryptAuthenticator(key); err != nil {
		return nil, err
	}
	k.key, k.sent = key, uint64(request.APReq.Authenticator.SeqNumber)
	if k.cipher, err = crypto.GetEtype(key.KeyType); err != nil {
		return nil, err
	}
	return request.Marshal()
}

// respond answers the server's offer, which is a byte with a bit for each level and three bytes of buffer size.
func (k *kerberos) respond(challenge []byte) ([]byte, error) {
	if k.level != "" || len(challenge) < gssapi.HdrLen {
		return nil, errDamaged
	}
	k.received = binary.BigEndian.Uint64(challenge[8:])
	body, err := k.unwrap(challenge)
	if err != nil || len(body) != 4 {
		return nil, errors.New("the server does not hold the key of its principal")
	}
	levels := []Level{Authentication, Integrity, Privacy}
	var offered []Level
	for bit, level := range levels {
		if body[0]&(1<<bit) != 0 {
			offered = append(offered, level)
		}
	}
	level, err := k.protection.choose(offered)
	if err != nil {
		return nil, err
	}
	response, err := k.wrap([]byte{1 << slices.Index(levels, level), 1, 0, 0})
	k.level = level
	return response, err
}

func (k *kerberos) finish([]byte) (layer, error) {
	switch k.level {
	case "":
		return nil, errors.New("the server did not prove itself")
	case Authentication:
		return nil, nil
	}
	return k, nil
}

const sealedFlag = 2

func (k *kerberos) wrap(message []byte) ([]byte, error) {
	sequence := k.sent
	k.sent++
	if k.level == Privacy {
		header := binary.BigEndian.AppendUint64([]byte{5, 4, sealedFlag, gssapi.FillerByte, 0, 0, 0, 0}, sequence)
		_, sealed, err := k.cipher.EncryptMessage(k.key.KeyValue, slices.Concat(message, header), keyusage.GSSAPI_INITIATOR_SEAL)
		return append(header, sealed...), err
	}
	signed := gssapi.WrapToken{EC: uint16(k.cipher.GetHMACBitLength() / 8), SndSeqNum: sequence, Payload: message}
	if err := signed.SetCheckSum(k.key, keyusage.GSSAPI_INITIATOR_SEAL); err != nil {
		return nil, err
	}
	return signed.Marshal()
}

// unwrap takes tokens as Java makes them: not rotated, and with no filler.
func (k *kerberos) unwrap(token []byte) ([]byte, error) {
	var t gssapi.WrapToken
	if t.Unmarshal(token, true) != nil || t.SndSeqNum != k.received {
		return nil, errDamaged
	}
	k.received++
	if k.level != Privacy {
		if ok, _ := t.Verify(k.key, keyusage.GSSAPI_ACCEPTOR_SEAL); !ok {
			return nil, errDamaged
		}
		return t.Payload, nil
	}
	// The library panics on a message that is shorter than its own parts.
	if len(t.Payload) < k.cipher.GetConfounderByteSize()+gssapi.HdrLen+k.cipher.GetHMACBitLength()/8 {
		return nil, errDamaged
	}
	plain, err := k.cipher.DecryptMessage(k.key.KeyValue, t.Payload, keyusage.GSSAPI_ACCEPTOR_SEAL)
	message, ok := bytes.CutSuffix(plain, token[:gssapi.HdrLen])
	if err != nil || !ok {
		return nil, errDamaged
	}
	return message, nil
}
