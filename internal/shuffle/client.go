package shuffle

import (
	"bufio"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"gochild/internal/writable"
)

// The protocol's name and version, which go in headers both ways.
const (
	protocolName    = "mapreduce"
	protocolVersion = "1.0.0"
)

// client speaks to ShuffleHandlers. A connection stays open if the handler is set to keep it.
type client struct {
	remote    *Remote
	transport *http.Transport
}

func newClient(remote *Remote, s settings) *client {
	dialer := &net.Dialer{Timeout: min(s.connectTimeout, time.Minute)}
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := backoff.Retry(ctx,
			func() (net.Conn, error) { return dialer.DialContext(ctx, network, address) },
			backoff.WithBackOff(backoff.NewConstantBackOff(s.retryInterval)), backoff.WithMaxElapsedTime(s.connectTimeout))
		if err != nil {
			return nil, err
		}
		return &timedConn{conn, s.readTimeout}, nil
	}
	return &client{remote, &http.Transport{DialContext: dial, DisableCompression: true, MaxResponseHeaderBytes: 1 << 16}}
}

// timedConn limits each read, so that time spent waiting for memory does not count against a host.
type timedConn struct {
	net.Conn
	timeout time.Duration
}

func (c *timedConn) Read(p []byte) (int, error) {
	if c.timeout > 0 {
		if err := c.SetReadDeadline(time.Now().Add(c.timeout)); err != nil {
			return 0, err
		}
	}
	return c.Conn.Read(p)
}

// busyError is a handler's request to come back later.
type busyError struct{ pause time.Duration }

func (e *busyError) Error() string { return "too many requests" }

// errUnreadable is a handler's answer to a whole request if it cannot open one of the outputs.
var errUnreadable = errors.New("the shuffle service cannot read a map's output")

// request returns the body of an authenticated reply: for each output, a header and a segment.
func (c *client) request(ctx context.Context, tracker string, outputs []mapOutput) (io.ReadCloser, error) {
	attempts := make([]string, len(outputs))
	for i, o := range outputs {
		attempts[i] = url.QueryEscape(o.attempt)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("%s/mapOutput?job=%s&reduce=%d&map=%s",
		tracker, url.QueryEscape(c.remote.Job), c.remote.Partition, strings.Join(attempts, ",")), nil)
	if err != nil {
		return nil, err
	}
	hash := sign(c.remote.Secret, cmp.Or(req.URL.Port(), "-1")+req.URL.RequestURI())
	req.Header = http.Header{"UrlHash": {hash}, "name": {protocolName}, "version": {protocolVersion}}
	reply, err := c.transport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if err := checkReply(reply, sign(c.remote.Secret, hash)); err != nil {
		reply.Body.Close()
		return nil, err
	}
	return reply.Body, nil
}

// sign is SecureShuffleUtils.hashFromString.
func sign(secret []byte, message string) string {
	mac := hmac.New(sha1.New, secret)
	mac.Write([]byte(message))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func checkReply(reply *http.Response, hash string) error {
	switch {
	case reply.StatusCode == http.StatusTooManyRequests:
		millis, err := strconv.ParseUint(reply.Header.Get("Retry-After"), 10, 31) // not seconds, as HTTP has it
		if err != nil {
			millis = 1000
		}
		return &busyError{time.Duration(millis) * time.Millisecond}
	case reply.StatusCode != http.StatusOK:
		text, _ := io.ReadAll(io.LimitReader(reply.Body, 300))
		if reply.StatusCode == http.StatusInternalServerError {
			return fmt.Errorf("%w: %q", errUnreadable, text)
		}
		return fmt.Errorf("the shuffle service answered %s: %q", reply.Status, text)
	case reply.Header.Get("name") != protocolName || reply.Header.Get("version") != protocolVersion:
		return errors.New("the shuffle service speaks another version of the protocol")
	case !hmac.Equal([]byte(reply.Header.Get("ReplyHash")), []byte(hash)):
		return errors.New("the shuffle service does not know the job's secret")
	}
	return nil
}

// header is the ShuffleHeader before each segment. Both lengths count the padding of encryption.
type header struct {
	attempt           string
	length, rawLength int64
	partition         int64
}

var errBadID = errors.New("no map's id is at the start of a segment")

func readHeader(r *bufio.Reader) (h header, err error) {
	const longestID = 1000
	size, err := readVLong(r)
	if err != nil {
		return h, err
	}
	if size < 0 || size > longestID {
		return h, errBadID
	}
	id := make([]byte, size)
	if _, err := io.ReadFull(r, id); err != nil {
		return h, err
	}
	h.attempt = string(id)
	if _, ok := mapNumber(h.attempt); !ok {
		return h, errBadID
	}
	for _, field := range []*int64{&h.length, &h.rawLength, &h.partition} {
		if *field, err = readVLong(r); err != nil {
			return h, err
		}
	}
	return h, nil
}

func readVLong(r *bufio.Reader) (int64, error) {
	encoded, err := r.Peek(1)
	if err == nil {
		encoded, err = r.Peek(writable.VLongWidth(encoded[0]))
	}
	if err != nil {
		return 0, err
	}
	n, size := writable.VLong(encoded)
	_, err = r.Discard(size)
	return n, err
}
