package oracle

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"gochild/hdfsinput"
)

// MapOnce is Server.Map in a JVM of its own.
func (j *Java) MapOnce(ctx context.Context, job Job, split []hdfsinput.Range, out string) (Counters, error) {
	var stderr bytes.Buffer
	cmd := j.MapCommand(ctx, job, split, out)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err == nil {
		return ParseCounters(stdout)
	}
	if _, thrown, ok := strings.Cut(stderr.String(), `Exception in thread "main" `); ok {
		return nil, errors.New(withoutFrames(thrown))
	}
	return nil, fmt.Errorf("%w: %s", err, withoutFrames(stderr.String()))
}

// withoutFrames puts the messages of a stack trace on one line.
func withoutFrames(trace string) string {
	var messages []string
	for line := range strings.Lines(trace) {
		if !strings.HasPrefix(line, "\t") {
			messages = append(messages, strings.TrimSpace(line))
		}
	}
	return strings.Join(messages, " ")
}

// Result is what one side's map task left.
type Result struct {
	Dir      string
	Counters Counters
}

// Compare compares two runs of one map task, counters included, in a JVM of its own.
func (j *Java) Compare(ctx context.Context, job Job, mapOnly bool, java, ours Result) (c Comparison, err error) {
	server, err := j.Start(ctx, "")
	if err != nil {
		return c, err
	}
	defer server.Close()
	if mapOnly {
		c, err = server.CompareParts(job, java.Dir, ours.Dir)
	} else {
		c, err = server.CompareOutputs(job, java.Dir, ours.Dir, java.Counters)
	}
	if found := ours.Counters.Differences(java.Counters); err == nil && c.Verdict != Different && found != nil {
		return Comparison{Different, strings.Join(found, "; ")}, nil
	}
	return c, err
}
