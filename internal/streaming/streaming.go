// Package streaming runs a user's command as mapper, combiner or reducer, as Hadoop Streaming's
// PipeMapper, PipeCombiner and PipeReducer do.
//
// Each of the command's three pipes has a goroutine of its own, so none can block another:
//
//	records ──encode──▶ stdin   stdout ──decode──▶ records
//	                            stderr ──report──▶ counters, status and the task's log
package streaming

import (
	"math"

	"gochild/internal/handover"
	"gochild/internal/record"
	"gochild/internal/stage"
	"gochild/internal/stock"
	"gochild/jobconf"
)

// Hadoop's classes.
const (
	MapperClass    = javaPackage + "PipeMapper"
	MapRunnerClass = javaPackage + "PipeMapRunner"
	CombinerClass  = javaPackage + "PipeCombiner"
	ReducerClass   = javaPackage + "PipeReducer"

	javaPackage = "org.apache.hadoop.streaming."
)

const (
	mapCommand     = "stream.map.streamprocessor"
	combineCommand = "stream.combine.streamprocessor"
	reduceCommand  = "stream.reduce.streamprocessor"
)

// NewMapper returns PipeMapper, as PipeMapRunner runs it.
func NewMapper(conf *jobconf.Conf) (stage.Mapper, error) {
	const runner, textInput = "mapred.map.runner.class", "org.apache.hadoop.mapred.TextInputFormat"
	if conf.Trimmed(runner, "") != MapRunnerClass {
		return stage.Mapper{}, handover.Because(runner, "PipeMapper works only under %s", MapRunnerClass)
	}
	c, err := newCommand(conf, "mapper", mapCommand, "map")
	if err != nil {
		return stage.Mapper{}, err
	}
	c.input.ignoreKey = c.input.protocol == text &&
		conf.Bool("stream.map.input.ignoreKey", conf.Trimmed("mapred.input.format.class", textInput) == textInput)
	c.enoughOutput = conf.Long("stream.minRecWrittenToEnableSkip_", math.MaxInt64)
	return stage.Mapper{Output: c.output.types, Run: c.runMapper}, nil
}

// NewCombiner returns PipeCombiner, which has the reducer's protocols and separators.
func NewCombiner(conf *jobconf.Conf) (stage.Reducer, error) {
	return newReducer(conf, "combiner", combineCommand)
}

// NewReducer returns PipeReducer.
func NewReducer(conf *jobconf.Conf) (stage.Reducer, error) {
	if conf.Get(reduceCommand, "") == "NONE" {
		return stock.IdentityReducer(), nil
	}
	return newReducer(conf, "reducer", reduceCommand)
}

// newReducer's result is not Concurrent: Java runs one combiner at a time, and commands may
// share files in the work directory.
func newReducer(conf *jobconf.Conf, role, property string) (stage.Reducer, error) {
	if _, set := conf.Lookup(property); !set {
		return stock.IdentityReducer(), nil
	}
	c, err := newCommand(conf, role, property, "reduce")
	if err != nil {
		return stage.Reducer{}, err
	}
	return stage.Reducer{Output: c.output.types, Run: c.runReducer}, nil
}

func (c *command) runMapper(t *stage.Task, types record.Types, in record.Reader, out record.Writer) error {
	return c.run(t, types, out, true, func(stdin *encoder) error {
		for {
			key, value, err := in.Next()
			if err != nil {
				return ignoreEOF(err)
			}
			if err := stdin.write(key, value); err != nil {
				return err
			}
			if c.input.ignoreKey { // then the text protocol is the lines as they are
				if err := stdin.writeLines(record.TakeLines(in)); err != nil {
					return err
				}
			}
		}
	})
}

func (c *command) runReducer(t *stage.Task, types record.Types, in *record.Groups, out record.Writer) error {
	// With no input the command still runs, but PipeMapRed drops its records, counters and status.
	hasInput := in.NextGroup()
	if err := in.Err(); err != nil {
		return err
	}
	if !hasInput {
		out = record.WriterFunc(func(_, _ []byte) error { return nil })
	}
	return c.run(t, types, out, hasInput, func(stdin *encoder) error {
		for more := hasInput; more; more = in.NextGroup() {
			for in.NextValue() {
				if err := stdin.write(in.Key(), in.Value()); err != nil {
					return err
				}
			}
		}
		return in.Err()
	})
}
