package streaming

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"gochild/internal/counters"
	"gochild/internal/lines"
	"gochild/internal/stage"
	"gochild/internal/writable"
	"gochild/jobconf"
)

const (
	// stderrTailSize is how much of the end of stderr a failure shows.
	stderrTailSize = 2 << 10
	// longestLogLine bounds the memory for stderr with no line ends.
	longestLogLine = 1 << 20
	statusPeriod   = 10 * time.Second
)

type reportSettings struct {
	prefix       []byte
	statusLength int
	limits       counterLimits
}

func newReportSettings(conf *jobconf.Conf) reportSettings {
	return reportSettings{
		prefix:       []byte(conf.Get("stream.stderr.reporter.prefix", "reporter:")),
		statusLength: conf.Int("mapreduce.task.max.status.length", 512),
		limits:       newCounterLimits(conf),
	}
}

// reporter is PipeMapRed.MRErrorThread: it obeys a command's reporter lines and logs the others.
type reporter struct {
	reportSettings
	task   *stage.Task
	obeys  bool
	known  map[string]*atomic.Int64 // by "group,name" as the command spells it
	unsent []byte                   // lines for the log
	tail   []byte
	alive  bool // a line has come since the last flush

	statusLock sync.Mutex // keeps our status from replacing the command's
	ownStatus  bool
	lastStatus time.Time
}

func newReporter(t *stage.Task, settings reportSettings, obeys bool) *reporter {
	return &reporter{reportSettings: settings, task: t, obeys: obeys, known: map[string]*atomic.Int64{}}
}

func (r *reporter) consume(stderr io.Reader) error {
	defer r.flush()
	scanner := lines.New(stderr)
	scanner.CutAfter = longestLogLine
	for {
		line, err := scanner.Next()
		if err != nil {
			return ignoreEOF(err)
		}
		r.alive = true
		if err := r.handle(line); err != nil {
			return err
		}
	}
}

func (r *reporter) handle(line []byte) error {
	report, isReport := bytes.CutPrefix(line, r.prefix)
	if !isReport {
		r.unsent = append(append(r.unsent, line...), '\n')
	} else if increment, ok := bytes.CutPrefix(report, []byte("counter:")); ok {
		return r.count(trim(increment), line)
	} else if status, ok := bytes.CutPrefix(report, []byte("status:")); !ok {
		r.task.Log.Warn("Cannot parse reporter line: " + decoded(line))
	} else if r.obeys {
		r.statusLock.Lock()
		defer r.statusLock.Unlock()
		r.ownStatus = true
		r.task.SetStatus(javaPrefix(decoded(trim(status)), r.statusLength))
	}
	return nil
}

// count obeys "group,name,amount".
func (r *reporter) count(increment, line []byte) error {
	increment = bytes.TrimRight(increment, ",") // String.split drops empty columns at the end
	last := bytes.LastIndexByte(increment, ',')
	amount, err := strconv.ParseInt(string(increment[last+1:]), 10, 64)
	if err != nil || bytes.Count(increment, []byte(",")) != 2 {
		r.task.Log.Warn("Cannot parse counter line: " + decoded(line))
		return nil //nolint:nilerr // Java goes on too
	}
	if !r.obeys {
		return nil
	}
	counter := r.known[string(increment[:last])]
	if counter == nil {
		group, name, _ := bytes.Cut(increment[:last], []byte(","))
		if counter, err = r.limits.find(r.task, counters.Name{Group: decoded(group), Counter: decoded(name)}); err != nil {
			return err
		}
		// Names that are cut to one counter may be endless.
		if len(r.known) < r.limits.counters {
			r.known[string(increment[:last])] = counter
		}
	}
	counter.Add(amount)
	return nil
}

// flush passes on the lines so far. As in Java, a log that cannot be written fails nothing.
func (r *reporter) flush() {
	if r.alive {
		r.alive = false
		_ = r.task.Worked()
	}
	if len(r.unsent) > 0 {
		_, _ = r.task.Stderr.Write(r.unsent)
		r.tail = append(r.tail, lastBytes(r.unsent, stderrTailSize)...)
		r.tail = append(r.tail[:0], lastBytes(r.tail, stderrTailSize)...)
		r.unsent = r.unsent[:0]
	}
}

// showRecords keeps the status current for a command that sets none.
func (r *reporter) showRecords(written int64) {
	r.statusLock.Lock()
	defer r.statusLock.Unlock()
	if r.obeys && written > 0 && !r.ownStatus && time.Since(r.lastStatus) > statusPeriod {
		r.lastStatus = time.Now()
		r.task.SetStatus(fmt.Sprintf("Records written=%d", written))
	}
}

func lastBytes(b []byte, n int) []byte { return b[max(0, len(b)-n):] }

func decoded(text []byte) string { return string(writable.AppendDecoded(nil, text)) }

// trim is String.trim.
func trim(b []byte) []byte { return bytes.TrimFunc(b, func(r rune) bool { return r <= ' ' }) }
