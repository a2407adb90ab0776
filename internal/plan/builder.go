package plan

import (
	"fmt"
	"math"

	"gochild/ifile"
	"gochild/internal/commit"
	"gochild/internal/output"
	"gochild/internal/record"
	"gochild/internal/sasl"
	"gochild/jobconf"
)

func newBuilder(conf *jobconf.Conf, options Options, inMap bool) *builder {
	b := &builder{use: use{Options: options, conf: conf, api: oldAPI, inMap: inMap}}
	if options.Job != nil {
		b.custom = *options.Job
	}
	if !inMap { // as in the new API; it may rely on the map's setup
		b.custom.Combiner = nil
	}
	flag := newReducerAPI
	if inMap {
		flag = newMapperAPI
	}
	if conf.Bool(flag, false) {
		b.api = newAPI
	}
	b.partitions = b.intWithin(reducesName, 1, 0, ifile.MaxPartitions)
	return b
}

func (b *builder) intWithin(property string, def, least, most int) int {
	n := b.conf.Int(property, def)
	if n >= least && n <= most {
		return n
	}
	if most == math.MaxInt32 {
		b.ok(fmt.Errorf("%s: %d is out of range; it must be at least %d", property, n, least))
	} else {
		b.ok(fmt.Errorf("%s: %d is out of range; it must be from %d to %d", property, n, least, most))
	}
	return def
}

// finish runs the checks that need all parts to be chosen.
func (b *builder) finish() error {
	b.ok(sasl.Check(b.conf))
	b.checkCommitter()
	b.checkLimits()
	b.checkJars()
	return b.err()
}

// checkCommitter serves maps too: Java sets up and commits every task, and a command may write side files.
func (b *builder) checkCommitter() {
	b.ok(blame(outputDirName, commit.Check(b.conf, b.api == newAPI)))
}

// outputFormat returns the job's output format, and the folder that it writes to, if any.
func (b *builder) outputFormat() (format output.Format, dir string) {
	format, _ = choose(b, outputRows(), b.api, outputSlots.in(b.api))
	return format, b.conf.Get(outputDirName, "")
}

func (b *builder) checkOutput(format output.Format, types record.Types) error {
	return blame(outputSlots.in(b.api).property, format.Accepts(types))
}
