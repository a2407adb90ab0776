package plan

import (
	"fmt"

	"gochild/hdfsinput"
	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/internal/record"
	"gochild/internal/stage"
	"gochild/jobconf"
)

// ForMap plans a job's map tasks. An error that holds a handover.Reason means that the JVM can
// run them; any other means that the configuration is wrong.
func ForMap(conf *jobconf.Conf, options Options) (*Map, error) {
	b := newBuilder(conf, options, true)
	m := &Map{inputName: inputSlots.in(b.api).property, mapperName: mapperSlots.in(b.api).property}
	m.api, m.inputClass = b.api, conf.Trimmed(m.inputName, "")
	if b.partitions > 0 {
		m.Shuffle = b.shuffle()
		m.Partitioner = b.partitioner()
		if b.api == newAPI { // Task.initialize takes every task's committer from the output format
			find(b, outputRows(), b.api, outputSlots.new)
		}
	} else {
		m.Output, m.commitDir = b.outputFormat()
	}
	m.Input, _ = choose(b, inputRows(), b.api, inputSlots.in(b.api))
	m.Mapper, m.customTypes = b.mapper(), b.custom.Mapper != nil
	if len(b.errs) == 0 {
		if in, known := m.Input.Types(); known {
			_, err := m.outputTypes(in)
			b.ok(err)
		}
	}
	if err := b.finish(); err != nil {
		return nil, err
	}
	m.examples, m.older = b.examples(), b.olderReader(m.inputClass)
	return m, nil
}

// Inspect is the plan's second stage: it looks at the split's files and at the output folder.
// It returns the types that the mapper reads and writes.
func (m *Map) Inspect(files *fsys.Files, split hdfsinput.Split) (in, out record.Types, err error) {
	if err := m.older.check(files, split); err != nil {
		return in, out, err
	}
	if in, err = m.Input.Inspect(files, split); err != nil {
		return in, out, err
	}
	if out, err = m.outputTypes(in); err != nil {
		return in, out, err
	}
	return in, out, checkWritable(files, m.commitDir)
}

func checkWritable(files *fsys.Files, dir string) error {
	if dir == "" {
		return nil
	}
	return blame(outputDirName, files.CheckWritable(dir))
}

func (m *Map) outputTypes(in record.Types) (record.Types, error) {
	out, err := m.Mapper.Output(in)
	switch {
	case err != nil && m.customTypes:
		return out, fmt.Errorf("%s: does not suit the Go mapper: %s", m.inputName, err.Error())
	case err != nil:
		return out, blame(m.mapperName, err)
	case m.Shuffle == nil:
		return out, m.Output.Accepts(out)
	// MapOutputBuffer.collect refuses other classes, but a map that writes nothing succeeds.
	case out.Key != m.Shuffle.Types.Key:
		return out, handover.Because(mapKeySlot.property, "is %s, but the mapper writes %s", m.Shuffle.Types.Key.Class, out.Key.Class)
	case out.Value != m.Shuffle.Types.Value:
		return out, handover.Because(mapValueSlot.property, "is %s, but the mapper writes %s", m.Shuffle.Types.Value.Class, out.Value.Class)
	}
	return out, nil
}

func (b *builder) mapper() stage.Mapper {
	s := mapperSlots.in(b.api)
	if b.overridden(s, b.custom.Mapper != nil) {
		return *b.custom.Mapper
	}
	if b.api == oldAPI {
		b.checkRunner()
	}
	mapper, _ := choose(b, append(mapperRows(), streamingMapperRows()...), b.api, s)
	return mapper
}

// checkRunner accepts the old API's plain loop over the records, and Streaming's for its own mapper.
func (b *builder) checkRunner() {
	const streaming = "org.apache.hadoop.streaming."
	runner := b.conf.Trimmed(runnerSlot.property, runnerSlot.class)
	piped := runner == streaming+"PipeMapRunner" && b.conf.Trimmed(mapperSlots.old.property, "") == streaming+"PipeMapper"
	if runner != runnerSlot.class && !piped {
		b.refuse(runnerSlot.property, "%s has no native implementation for this mapper", runner)
		return
	}
	b.classes = append(b.classes, slot{runnerSlot.property, runner})
}

func (b *builder) partitioner() stage.Partitioner {
	s := partitionerSlots.in(b.api)
	switch {
	case b.partitions == 1: // MapTask does not even load the class
		return func([]byte) int { return 0 }
	case b.overridden(s, b.custom.Partitioner != nil):
		return b.custom.Partitioner(b.partitions)
	case !b.hasTypes():
		find(b, partitionerRows(), b.api, s)
		return nil
	}
	partitioner, _ := choose(b, partitionerRows(), b.api, s)
	return partitioner
}
