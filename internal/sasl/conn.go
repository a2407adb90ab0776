package sasl

import (
	"errors"
	"net"

	"gochild/internal/protomsg"
)

// maxWrapped keeps a wrapped message within the 64 KiB that Java's mechanisms accept.
const maxWrapped = 60 << 10

var errDamaged = errors.New("a message from the server failed its integrity check")

// layer protects messages. Each direction keeps its own state, so one goroutine may wrap while another unwraps.
type layer interface {
	wrap(message []byte) ([]byte, error)
	unwrap(token []byte) ([]byte, error)
}

// wrappedConn carries a byte stream in WRAP frames. After an error it must be closed.
type wrappedConn struct {
	net.Conn
	layer   layer
	pending []byte
}

func (c *wrappedConn) Read(b []byte) (int, error) {
	for len(c.pending) == 0 && len(b) > 0 {
		message, err := readMessage(c.Conn)
		if err != nil {
			return 0, err
		}
		if message.Uint(fieldState) != stateWrap {
			return 0, errDamaged
		}
		if c.pending, err = c.layer.unwrap(message.Bytes(fieldToken)); err != nil {
			return 0, err
		}
	}
	n := copy(b, c.pending)
	c.pending = c.pending[n:]
	return n, nil
}

func (c *wrappedConn) Write(b []byte) (n int, err error) {
	for n < len(b) {
		part := b[n:min(n+maxWrapped, len(b))]
		token, err := c.layer.wrap(part)
		if err != nil {
			return n, err
		}
		if _, err := c.Conn.Write(appendFrame(nil, protomsg.Builder{}.Uint(fieldState, stateWrap).Bytes(fieldToken, token))); err != nil {
			return n, err
		}
		n += len(part)
	}
	return n, nil
}
