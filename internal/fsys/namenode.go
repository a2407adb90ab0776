package fsys

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"gochild/internal/ipc/frame"
	"gochild/internal/sasl"
)

// namenode is the one connection to a nameservice's active namenode.
//
// It repeats a call that may work later, on the other namenodes too. A repeat keeps its client id and call id,
// so the namenode's retry cache answers it if the first try took effect.
type namenode struct {
	nameservice
	login    login
	patience context.Context

	mu       sync.Mutex
	current  int // in addresses
	conn     net.Conn
	replies  *bufio.Reader
	defaults []byte // the answer to getServerDefaults
}

// passingExceptions name states that a namenode leaves by itself or by a failover.
var passingExceptions = []string{
	"org.apache.hadoop.ipc.StandbyException",
	"org.apache.hadoop.ipc.ObserverRetryOnActiveException",
	"org.apache.hadoop.ipc.RetriableException",
	"org.apache.hadoop.hdfs.server.namenode.SafeModeException",
	"org.apache.hadoop.hdfs.server.namenode.NotReplicatedYetException",
}

// call returns the body of the reply. An exception is a *frame.RemoteError.
func (n *namenode) call(c rpcCall) ([]byte, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if c.method == "getServerDefaults" && n.defaults != nil {
		return n.defaults, nil
	}
	body, err := retry(n.patience, n.tries, n.firstPause, n.longestPause, func() ([]byte, error) { return n.askEach(c) })
	if c.method == "getServerDefaults" {
		n.defaults = body
	}
	return body, err
}

// askEach tries each namenode once, starting with the one that last answered.
func (n *namenode) askEach(c rpcCall) ([]byte, error) {
	var failures error
	for range n.addresses {
		reused := n.conn != nil
		body, err := n.ask(c)
		if reused && n.conn == nil && !isTimeout(err) { // a namenode closes idle connections
			body, err = n.ask(c)
		}
		if err == nil || !n.mayPass(err) {
			return body, backoff.Permanent(err)
		}
		if errors.Is(err, io.EOF) { // which a caller might take for the end of a file
			err = io.ErrUnexpectedEOF
		}
		if failures != nil {
			failures = fmt.Errorf("%w; namenode %s: %w", failures, n.addresses[n.current], err)
		} else {
			failures = fmt.Errorf("namenode %s: %w", n.addresses[n.current], err)
		}
		n.disconnect()
		n.current = (n.current + 1) % len(n.addresses)
	}
	return nil, failures
}

func (n *namenode) mayPass(err error) bool {
	if remote, ok := errors.AsType[*frame.RemoteError](err); ok {
		return slices.Contains(passingExceptions, remote.Class)
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		return n.logical
	}
	return !errors.Is(err, sasl.ErrRefused)
}

func (n *namenode) ask(c rpcCall) ([]byte, error) {
	if n.conn == nil {
		if err := n.connect(); err != nil {
			return nil, err
		}
	}
	body, err := c.exchange(n.conn, n.replies, time.Now().Add(n.callTimeout))
	if _, answered := errors.AsType[*frame.RemoteError](err); err != nil && !answered {
		n.disconnect()
	}
	return body, err
}

func (n *namenode) connect() error {
	address := n.addresses[n.current]
	conn, err := net.DialTimeout("tcp", address, n.connectTimeout)
	if err != nil {
		return err
	}
	if err = conn.SetDeadline(time.Now().Add(n.callTimeout)); err == nil {
		n.conn, err = n.login(conn, address)
	}
	if err != nil {
		n.conn = nil
		conn.Close()
		return err
	}
	n.replies = bufio.NewReader(n.conn)
	return nil
}

func (n *namenode) disconnect() {
	if n.conn != nil {
		n.conn.Close()
		n.conn = nil
	}
}

func (n *namenode) close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.disconnect()
}

func isTimeout(err error) bool {
	netErr, ok := errors.AsType[net.Error](err)
	return ok && netErr.Timeout()
}

// retry calls try until it works, fails permanently or has been called tries times, or patience has ended.
// The pause doubles each time.
func retry[T any](patience context.Context, tries int, first, longest time.Duration, try func() (T, error)) (T, error) {
	pauses := &backoff.ExponentialBackOff{InitialInterval: first, MaxInterval: longest, Multiplier: 2, RandomizationFactor: 0.5}
	result, err := backoff.Retry(patience, try, backoff.WithBackOff(pauses), backoff.WithMaxTries(uint(max(tries, 1))))
	if permanent, ok := errors.AsType[*backoff.PermanentError](err); ok { // still wrapped if it came on the last try
		err = permanent.Err
	}
	return result, err
}
