package sasl

import (
	"bytes"
	"crypto/cipher"
	"crypto/des"
	"crypto/hmac"
	"crypto/md5"
	"encoding/binary"
	"slices"
)

// A message under DIGEST-MD5 is
//
//	data | padding | 10 bytes of HMAC(sequence number, data) | int16 1 | int32 sequence number
//
// Only privacy pads. It encrypts all but the last two fields, in one CBC chain for the whole connection.
const (
	macSize     = 10
	trailerSize = 6
)

type digestLayer struct{ out, in direction }

type direction struct {
	signingKey []byte
	cipher     cipher.BlockMode // nil under Integrity
	sequence   uint32
}

func newDigestLayer(sessionKey []byte, level Level, out, in string) (layer, error) {
	sending, err := newDirection(sessionKey, level, out, cipher.NewCBCEncrypter)
	if err != nil {
		return nil, err
	}
	receiving, err := newDirection(sessionKey, level, in, cipher.NewCBCDecrypter)
	return &digestLayer{sending, receiving}, err
}

func newDirection(sessionKey []byte, level Level, name string, mode func(cipher.Block, []byte) cipher.BlockMode) (direction, error) {
	d := direction{signingKey: hashOf(string(sessionKey) + "Digest session key to " + name + " signing key magic constant")}
	if level != Privacy {
		return d, nil
	}
	key := hashOf(string(sessionKey) + "Digest H(A1) to " + name + " sealing key magic constant")
	first, second := desKey(key[:7]), desKey(key[7:14])
	block, err := des.NewTripleDESCipher(slices.Concat(first, second, first))
	if err == nil {
		d.cipher = mode(block, key[8:])
	}
	return d, err
}

// desKey spreads 56 bits over 8 bytes. DES ignores the lowest bit of each.
func desKey(seven []byte) []byte {
	bits := binary.BigEndian.Uint64(append([]byte{0}, seven...))
	key := make([]byte, 8)
	for i := range key {
		key[i] = byte(bits>>(49-7*i)) << 1
	}
	return key
}

// sign returns the MAC and the trailer of the next message.
func (d *direction) sign(data []byte) (mac, trailer []byte) {
	trailer = binary.BigEndian.AppendUint32([]byte{0, 1}, d.sequence)
	d.sequence++
	h := hmac.New(md5.New, d.signingKey)
	h.Write(trailer[2:])
	h.Write(data)
	return h.Sum(nil)[:macSize], trailer
}

func (l *digestLayer) wrap(message []byte) ([]byte, error) {
	mac, trailer := l.out.sign(message)
	if l.out.cipher == nil {
		return slices.Concat(message, mac, trailer), nil
	}
	padding := des.BlockSize - (len(message)+macSize)%des.BlockSize
	sealed := slices.Concat(message, bytes.Repeat([]byte{byte(padding)}, padding), mac)
	l.out.cipher.CryptBlocks(sealed, sealed)
	return append(sealed, trailer...), nil
}

func (l *digestLayer) unwrap(token []byte) ([]byte, error) {
	end := len(token) - trailerSize - macSize
	if end < 0 {
		return nil, errDamaged
	}
	data := token[:end]
	if l.in.cipher != nil {
		sealed := token[:end+macSize]
		if len(sealed)%des.BlockSize != 0 {
			return nil, errDamaged
		}
		l.in.cipher.CryptBlocks(sealed, sealed)
		data = data[:end-min(end, int(data[end-1]))]
	}
	if mac, trailer := l.in.sign(data); !hmac.Equal(token[end:], append(mac, trailer...)) {
		return nil, errDamaged
	}
	return data, nil
}
