package oracle

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"sync"
	"time"
)

// Server is a JVM that runs main classes one after another. It is safe for concurrent use.
type Server struct {
	mu       sync.Mutex
	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
	stderr   bytes.Buffer
}

// Thrown is what a main class threw, with its causes.
type Thrown struct {
	Text string
	// Stderr ends with the stack trace.
	Stderr string
}

func (t *Thrown) Error() string { return t.Text }

// Start starts a Server in the working directory dir.
func (j *Java) Start(ctx context.Context, dir string) (*Server, error) {
	s := &Server{cmd: j.Command(ctx, javaPackage+"OracleServer")}
	s.cmd.Dir, s.cmd.Stderr, s.cmd.WaitDelay = dir, &s.stderr, time.Second
	replies, err := s.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	s.replies = bufio.NewReader(replies)
	if s.requests, err = s.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	return s, s.cmd.Start()
}

// Call runs a class's main method. If that throws, the error is a *Thrown.
func (s *Server) Call(class string, stdin []byte, args ...string) (stdout, stderr []byte, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	request := AppendFields(nil, []byte(class), stdin, []byte(strconv.Itoa(len(args))))
	_, err = s.requests.Write(AppendFields(request, args...))
	var reply [3][]byte
	for i := 0; err == nil && i < len(reply); i++ {
		reply[i], err = readField(s.replies)
	}
	if err != nil {
		_ = s.Close() // its stderr says more than its exit status
		return nil, nil, fmt.Errorf("the JVM ended: %w: %s", err, bytes.TrimSpace(s.stderr.Bytes()))
	}
	if len(reply[2]) > 0 {
		err = &Thrown{Text: string(reply[2]), Stderr: string(reply[1])}
	}
	return reply[0], reply[1], err
}

// Close ends the JVM.
func (s *Server) Close() error {
	s.requests.Close()
	return s.cmd.Wait()
}
