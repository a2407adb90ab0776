package streaming

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gochild/internal/record"
	"gochild/internal/stage"
	"gochild/internal/writable"
	"gochild/jobconf"
)

type pair struct{ Key, Value string }

var textTypes = record.Types{Key: writable.Text, Value: writable.Text}

// pairs is a record.Reader and a record.Writer.
type pairs []pair

func (p *pairs) Next() (key, value []byte, err error) {
	if len(*p) == 0 {
		return nil, nil, io.EOF
	}
	next := (*p)[0]
	*p = (*p)[1:]
	return []byte(next.Key), []byte(next.Value), nil
}

func (p *pairs) Write(key, value []byte) error {
	*p = append(*p, pair{string(key), string(value)})
	return nil
}

// kibibytes is input of which a mapper gets n KiB.
func kibibytes(n int) pairs {
	in := make(pairs, n)
	for i := range in {
		in[i].Value = strings.Repeat("x", 1023)
	}
	return in
}

// trial is a task whose every role has the same command.
type trial struct {
	*stage.Task
	t           testing.TB
	cancel      context.CancelCauseFunc
	stderr, log bytes.Buffer
}

func newTrial(t testing.TB, commandLine string, settings ...string) *trial {
	r := &trial{t: t}
	r.Task = &stage.Task{Conf: jobconf.New(), WorkDir: t.TempDir(), Stderr: &r.stderr, Log: slog.New(slog.NewTextHandler(&r.log, nil))}
	r.Context, r.cancel = context.WithCancelCause(t.Context())
	r.Conf.Set("mapred.map.runner.class", MapRunnerClass)
	for _, property := range []string{mapCommand, combineCommand, reduceCommand} {
		r.Conf.Set(property, url.QueryEscape(commandLine))
	}
	r.Conf.Define(settings...)
	return r
}

// scriptTrial runs a shell script.
func scriptTrial(t testing.TB, script string, settings ...string) *trial {
	r := newTrial(t, "sh script", settings...)
	r.ship("script", script)
	return r
}

func (r *trial) ship(name, content string) {
	r.t.Helper()
	if err := os.WriteFile(filepath.Join(r.WorkDir, name), []byte(content), 0o644); err != nil {
		r.t.Fatal(err)
	}
}

func (r *trial) mapTo(in record.Reader, out record.Writer) error {
	r.t.Helper()
	mapper, err := NewMapper(r.Conf)
	if err != nil {
		return err
	}
	return mapper.Run(r.Task, textTypes, in, out)
}

func (r *trial) tryMap(in pairs) (out pairs, err error) {
	err = r.mapTo(&in, &out)
	return out, err
}

func (r *trial) mustMap(in pairs) pairs {
	r.t.Helper()
	out, err := r.tryMap(in)
	if err != nil {
		r.t.Fatal(err)
	}
	return out
}

func (r *trial) mustReduce(build func(*jobconf.Conf) (stage.Reducer, error), in pairs) (out pairs) {
	r.t.Helper()
	reducer, err := build(r.Conf)
	if err == nil {
		err = reducer.Run(r.Task, textTypes, record.NewGroups(&in, record.Grouping{}), &out)
	}
	if err != nil {
		r.t.Fatal(err)
	}
	return out
}

func mustContain(t *testing.T, got any, parts ...string) {
	t.Helper()
	text, _ := got.(string)
	if err, ok := got.(error); ok {
		text = err.Error()
	}
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from: %v", part, got)
		}
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
