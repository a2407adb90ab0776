package fsys

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"net"
	"sync"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"gochild/internal/ipc/frame"
	"gochild/internal/protomsg"
)

// leaseInterval is half the time after which another client may take a file from its writer.
const leaseInterval = 30 * time.Second

// session is a client of the HDFS library that serves one operation or one open file.
//
// It has no connection of its own: it stands in for one, and relays the library's calls to the shared namenode,
// which authenticates, retries and fails over. That also lets it set request fields that the library leaves out.
type session struct {
	*hdfs.Client
	namenode  *namenode
	datanodes datanodeDialer

	mu        sync.Mutex
	overrides map[string]protomsg.Builder // by method
	responses map[string][]byte           // the latest of each method
	exception *frame.RemoteError          // of the latest call
	renewed   time.Time                   // zero while the session holds no lease
}

// override adds fields to each later request of a method. In protobuf the last value of a field wins.
func (s *session) override(method string, fields protomsg.Builder) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.overrides[method] = fields
}

// takeResponse returns the latest response to a method, once.
func (s *session) takeResponse(method string) protomsg.Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	response, _ := protomsg.Parse(s.responses[method]) // the library has parsed the same bytes
	delete(s.responses, method)
	return response
}

func (s *session) answer(c rpcCall) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch c.method {
	case "create":
		s.renewed = time.Now()
	case "renewLease": // the library asks every second, even with no file open
		if !s.renewed.IsZero() && time.Since(s.renewed) > leaseInterval {
			if _, err := s.namenode.call(c); err == nil {
				s.renewed = time.Now()
			}
		}
		return c.reply(nil, ""), nil
	}
	c.request = append(c.request, s.overrides[c.method]...)
	response, err := s.namenode.call(c)
	s.responses[c.method] = response
	if s.exception, _ = errors.AsType[*frame.RemoteError](err); s.exception != nil && !s.namenode.mayPass(err) {
		return c.reply(nil, s.exception.Class), nil
	}
	return c.reply(response, ""), err
}

// explain strips the library's path from an error, and restores the namenode's message, which the library drops.
func (s *session) explain(err error) error {
	if e, ok := err.(*fs.PathError); ok { //nolint:errorlint // only the outermost error is replaced
		err = e.Err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil || s.exception == nil || s.namenode.mayPass(s.exception) {
		return err
	}
	return remoteError{s.exception}
}

func (s *session) close() {
	s.Close()
	s.datanodes.hangUp()
}

// remoteError is a namenode's exception that errors.Is can compare with the errors of io/fs.
type remoteError struct{ *frame.RemoteError }

func (e remoteError) Is(target error) bool {
	switch e.Class {
	case "java.io.FileNotFoundException":
		return target == fs.ErrNotExist
	case "org.apache.hadoop.fs.FileAlreadyExistsException":
		return target == fs.ErrExist
	case "org.apache.hadoop.security.AccessControlException":
		return target == fs.ErrPermission
	}
	return false
}

// relay is the library's connection to the namenode. The library writes each frame whole, and then reads the reply.
type relay struct {
	net.Conn // nil: with no timeouts set, the library calls nothing else
	session  *session
	request  []byte
	reply    bytes.Reader
}

func (s *session) dialNamenode(context.Context, string, string) (net.Conn, error) {
	return &relay{session: s}, nil
}

// Write keeps only the latest frame, and so drops the library's own handshake, which awaits no reply.
func (r *relay) Write(b []byte) (int, error) {
	r.request = bytes.Clone(b)
	return len(b), nil
}

// Read makes the call, since the library passes on the errors of reads only.
func (r *relay) Read(b []byte) (int, error) {
	if r.reply.Len() == 0 {
		call, err := parseCall(r.request)
		if err != nil {
			return 0, err
		}
		reply, err := r.session.answer(call)
		if err != nil {
			return 0, err
		}
		r.reply.Reset(reply)
	}
	return r.reply.Read(b)
}

func (r *relay) Close() error { return nil }
