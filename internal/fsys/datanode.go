package fsys

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"
)

// datanodeDialer makes a session's connections to datanodes, of which the library uses one at a time.
type datanodeDialer struct {
	timeout time.Duration
	current net.Conn
	// failure is the first failed read since it was last cleared.
	failure atomic.Pointer[error]
}

func (d *datanodeDialer) dial(ctx context.Context, network, address string) (net.Conn, error) {
	d.hangUp() // the library leaves a failed connection open
	conn, err := (&net.Dialer{Timeout: d.timeout}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	d.current = conn
	return &datanodeConn{Conn: conn, dialer: d, buffered: bufio.NewReader(conn)}, nil
}

func (d *datanodeDialer) hangUp() {
	if d.current != nil {
		d.current.Close()
		d.current = nil
	}
}

// isAlive reports whether a datanode closes a connection that ends without a request. A frozen one only accepts it.
func (d *datanodeDialer) isAlive(address string) bool {
	conn, err := net.DialTimeout("tcp", address, d.timeout)
	if err != nil {
		return false
	}
	defer conn.Close()
	if conn.SetDeadline(time.Now().Add(d.timeout)) != nil || conn.(*net.TCPConn).CloseWrite() != nil {
		return false
	}
	_, err = io.Copy(io.Discard, conn)
	return !isTimeout(err)
}

// datanodeConn gives each read and write its own deadline, and makes failed reads known.
type datanodeConn struct {
	net.Conn
	dialer   *datanodeDialer
	buffered *bufio.Reader // joins the small reads of a packet's header; large reads pass it by
}

func (c *datanodeConn) Read(b []byte) (n int, err error) {
	if c.buffered.Buffered() == 0 {
		err = c.SetReadDeadline(time.Now().Add(c.dialer.timeout))
	}
	if err == nil {
		n, err = c.buffered.Read(b)
	}
	if err == nil {
		return n, nil
	}
	if errors.Is(err, io.EOF) { // which the library would take for the end of the block
		err = io.ErrUnexpectedEOF
	}
	failure := fmt.Errorf("datanode %s: %w", c.RemoteAddr(), err)
	c.dialer.failure.CompareAndSwap(nil, &failure)
	c.Close() // frees a writer that the same datanode holds up
	return n, failure
}

func (c *datanodeConn) Write(b []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(c.dialer.timeout)); err != nil {
		return 0, err
	}
	return c.Conn.Write(b)
}
