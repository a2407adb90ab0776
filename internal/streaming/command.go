package streaming

import (
	"errors"
	"math"
	"net/url"
	"sync/atomic"
	"time"

	"gochild/internal/handover"
	"gochild/internal/writable"
	"gochild/jobconf"
)

// command is a user's command with the job's settings for it.
type command struct {
	role string
	line string
	args []string

	input  inputFormat
	output outputFormat
	report reportSettings

	exitCodeMatters bool
	// enoughOutput is the number of records after which the command may leave its input unread.
	enoughOutput int64
	// patience is how long a pipe is waited for in silence once the command has exited. Then stderr
	// is given up, and so is stdout if the job has a join delay.
	patience     time.Duration
	hasJoinDelay bool
	// timeout is how long stdout is waited for otherwise. The task then fails, as records may be missing.
	timeout time.Duration

	// lastLaunch spares a combiner from building its environment for each partition.
	lastLaunch atomic.Pointer[launch]
}

const (
	timeoutProperty = "mapreduce.task.timeout"
	usualTimeout    = 10 * time.Minute
	leastPatience   = 3 * time.Second
)

// newCommand reads the command in property, and the settings of side, which is "map" or "reduce".
func newCommand(conf *jobconf.Conf, role, property, side string) (*command, error) {
	line, err := url.QueryUnescape(conf.Get(property, ""))
	if err != nil {
		return nil, handover.Because(property, "the command is not URL-encoded: %v", err)
	}
	line = string(writable.AppendDecoded(nil, []byte(line)))
	args := splitArgs(line)
	if len(args) == 0 {
		return nil, handover.Because(property, "the %s's command is empty", role)
	}
	writer, writerErr := protocolOf(conf, "stream."+side+".input.writer.class", "InputWriter")
	reader, readerErr := protocolOf(conf, "stream."+side+".output.reader.class", "OutputReader")
	if err := errors.Join(writerErr, readerErr); err != nil {
		return nil, err
	}
	joinDelay := min(conf.Long("stream.joindelay.milli", 0), math.MaxInt32)
	timeout := min(conf.Long(timeoutProperty, 0), math.MaxInt32)
	if timeout <= 0 {
		timeout = usualTimeout.Milliseconds()
	}
	separator, keyFields := conf.Get("stream."+side+".output.field.separator", "\t"), conf.Int("stream.num."+side+".output.key.fields", 1)
	if separator == "" { // it is found at the line's start, however often it is looked for
		keyFields = 1
	}
	return &command{
		role: role, line: line, args: args,
		input:           inputFormat{protocol: writer, separator: []byte(conf.Get("stream."+side+".input.field.separator", "\t"))},
		output:          outputFormat{protocol: reader, separator: []byte(separator), keyFields: keyFields},
		report:          newReportSettings(conf),
		exitCodeMatters: conf.Bool("stream.non.zero.exit.is.failure", true),
		enoughOutput:    math.MaxInt64,
		patience:        max(leastPatience, time.Duration(joinDelay)*time.Millisecond),
		hasJoinDelay:    joinDelay > 0,
		timeout:         time.Duration(timeout) * time.Millisecond,
	}, nil
}

// splitArgs is PipeMapRed.splitArgs. It is no shell: nothing escapes, only a space separates,
// a quote always ends an argument, and empty arguments vanish.
func splitArgs(line string) []string {
	var args []string
	var quote byte
	start := 0
	for i := 0; i <= len(line); i++ {
		if i < len(line) {
			switch c := line[i]; {
			case quote == 0 && (c == '\'' || c == '"'):
				quote = c
			case quote != 0 && c == quote:
				quote = 0
			case quote != 0 || c != ' ':
				continue
			}
		}
		if i > start {
			args = append(args, line[start:i])
		}
		start = i + 1
	}
	return args
}
