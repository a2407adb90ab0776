// Package ipc calls a Hadoop server that uses WritableRpcEngine.
//
// After authentication the client sends the connection's context, and then one call at a time.
// The body of a request is an Invocation, and that of a response an ObjectWritable.
package ipc

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"gochild/internal/ipc/frame"
	"gochild/internal/protomsg"
	"gochild/internal/sasl"
	"gochild/internal/token"
	"gochild/internal/wire"
)

// Dialer opens an authenticated connection.
type Dialer func(context.Context) (net.Conn, error)

// TokenDialer logs in to address with a token.
func TokenDialer(address string, t token.Token, protection sasl.Protection) Dialer {
	return func(ctx context.Context) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err != nil {
			return nil, err
		}
		defer context.AfterFunc(ctx, func() { conn.Close() })()
		secured, err := sasl.Connect(conn, t, protection)
		if err != nil {
			conn.Close()
		}
		return secured, err
	}
}

// Client calls one protocol of one server. It is safe for concurrent use.
type Client struct {
	Dial     Dialer
	Protocol string
	Version  int64
	// Timeout bounds one try of a call. A call that has failed for as long as Patience is given up.
	Timeout, Patience time.Duration

	mu    sync.Mutex
	conn  net.Conn
	id    []byte
	calls int32
}

const contextCallID = -3

// Call returns the method's result, an Object. If the connection breaks it sends the call again.
func (c *Client) Call(ctx context.Context, method string, args ...Object) ([]byte, error) {
	const engineVersion, unusedMethodsHash = 2, 0
	invocation := wire.AppendUTF8(wire.AppendUTF8(wire.AppendLong(nil, engineVersion), c.Protocol), method)
	invocation = wire.AppendInt(wire.AppendInt(wire.AppendLong(invocation, c.Version), unusedMethodsHash), len(args))
	for _, arg := range args {
		invocation = append(invocation, arg...)
	}

	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.MaxInterval = c.Patience/1000, c.Patience/10
	result, err := backoff.Retry(ctx, func() ([]byte, error) {
		result, err := c.try(ctx, invocation)
		var remote *frame.RemoteError
		if errors.Is(err, sasl.ErrRefused) || errors.As(err, &remote) && !strings.HasSuffix(remote.Class, ".RetriableException") {
			return nil, backoff.Permanent(err)
		}
		return result, err
	}, backoff.WithBackOff(pause), backoff.WithMaxElapsedTime(c.Patience))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", method, err)
	}
	return result, nil
}

func (c *Client) try(ctx context.Context, invocation []byte) (result []byte, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("no answer in %v", c.Timeout))
	defer cancel()

	var request []byte
	if c.conn == nil {
		if c.conn, err = c.Dial(ctx); err != nil {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
		c.id = []byte(rand.Text()[:16])
		// Under a token the server knows the user, so the context names only the protocol.
		request = frame.AppendRequest(nil, frame.Protobuf, contextCallID, c.id, protomsg.Builder{}.Bytes(3, []byte(c.Protocol)).AppendDelimited(nil))
	}
	conn := c.conn
	keep := context.AfterFunc(ctx, func() { conn.Close() })
	c.calls++
	if _, err = conn.Write(frame.AppendRequest(request, frame.Writable, c.calls, c.id, invocation)); err == nil {
		result, err = frame.ReadResponse(conn, c.calls)
	}
	if !keep() || err != nil {
		conn.Close()
		c.conn = nil
	}
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return result, nil
}

// Close closes the connection. A later call opens another.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.conn != nil {
		c.conn.Close()
		c.conn = nil
	}
}
