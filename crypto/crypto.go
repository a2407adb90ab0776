// Package crypto encrypts a map's segments as Hadoop's CryptoUtils does.
//
//	offset (8 bytes, big-endian)  IV (16 bytes)  AES-CTR ciphertext
//
// The offset is that of the segment in its file. The key stream is positioned as if the whole
// file were encrypted under this IV, so the first byte of ciphertext is at offset+24 in it.
// Nothing here detects a wrong key: the segment's checksum does.
package crypto

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
)

// Padding is the length of a segment's header, which the index counts in both lengths.
const Padding = 8 + aes.BlockSize

// CheckKey returns an error unless key is an AES key.
func CheckKey(key []byte) error {
	switch len(key) {
	case 16, 24, 32:
		return nil
	case 0:
		return errors.New("the job encrypts its intermediate data, but there is no spill key")
	}
	return fmt.Errorf("the spill key has %d bytes; it must have 16, 24 or 32", len(key))
}

// Writer encrypts one segment.
type Writer struct {
	dst    io.Writer
	stream cipher.Stream
	buf    []byte
}

// NewWriter writes the header of a segment that starts at offset in its file, with a new IV.
func NewWriter(dst io.Writer, key []byte, offset int64) (*Writer, error) {
	w := new(Writer)
	return w, w.Reset(dst, key, offset)
}

// Reset is NewWriter, but keeps the buffer.
func (w *Writer) Reset(dst io.Writer, key []byte, offset int64) (err error) {
	var header [Padding]byte
	binary.BigEndian.PutUint64(header[:], uint64(offset))
	_, _ = rand.Read(header[8:]) // never fails
	if w.stream, err = keyStream(key, header); err != nil {
		return err
	}
	w.dst = dst
	_, err = dst.Write(header[:])
	return err
}

func (w *Writer) Write(plain []byte) (written int, err error) {
	const most = 256 << 10
	for written < len(plain) && err == nil {
		n := min(len(plain)-written, most)
		if len(w.buf) < n {
			w.buf = make([]byte, min(2*n, most))
		}
		w.stream.XORKeyStream(w.buf[:n], plain[written:written+n])
		n, err = w.dst.Write(w.buf[:n])
		written += n
	}
	return written, err
}

// NewReader reads a segment's header from src, and decrypts what follows.
func NewReader(src io.Reader, key []byte) (io.Reader, error) {
	var header [Padding]byte
	if _, err := io.ReadFull(src, header[:]); errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("encryption header: %w", io.ErrUnexpectedEOF)
	} else if err != nil {
		return nil, fmt.Errorf("encryption header: %w", err)
	}
	stream, err := keyStream(key, header)
	if err != nil {
		return nil, err
	}
	return cipher.StreamReader{S: stream, R: src}, nil
}

// keyStream adds the block number to the IV as one 128-bit number (AesCtrCryptoCodec.calculateIV).
func keyStream(key []byte, header [Padding]byte) (cipher.Stream, error) {
	if err := CheckKey(key); err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	position, iv := binary.BigEndian.Uint64(header[:])+Padding, header[8:]
	low, carry := bits.Add64(binary.BigEndian.Uint64(iv[8:]), position/aes.BlockSize, 0)
	binary.BigEndian.PutUint64(iv, binary.BigEndian.Uint64(iv)+carry)
	binary.BigEndian.PutUint64(iv[8:], low)
	stream := cipher.NewCTR(block, iv)
	skipped := make([]byte, position%aes.BlockSize)
	stream.XORKeyStream(skipped, skipped)
	return stream, nil
}
