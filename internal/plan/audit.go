package plan

import (
	"slices"
	"strings"
)

// limit is a property that Java's task reads, and some of whose values send the task to the JVM.
type limit struct {
	property string
	tasks    tasks
	// when says which values, for the compatibility page and for the reason.
	when    string
	exceeds func(b *builder, property string) bool
}

// tasks is a set of kinds of task.
type tasks uint8

const (
	lastMaps    tasks = 1 << iota // the maps of a job with no reducers
	sortingMaps                   // the maps of any other
	reduces
	allMaps  = lastMaps | sortingMaps
	allTasks = allMaps | reduces
)

func (b *builder) kind() tasks {
	switch {
	case !b.inMap:
		return reduces
	case b.partitions > 0:
		return sortingMaps
	}
	return lastMaps
}

const enabledName = "gochild.enabled"

func limits() []limit {
	return []limit{
		{enabledName, allTasks, "is false, which switches gochild off", switchedOff},
		{"mapreduce.map.skip.maxrecords", allMaps, "is above 0, so bad records are skipped", atLeast(1)},
		{"mapreduce.reduce.skip.maxgroups", reduces, "is above 0, so bad groups are skipped", atLeast(1)},
		{"mapreduce.task.profile", allTasks, "is true, so the JVM is profiled", isTrue},
		{"mapreduce.map.java.opts", allMaps, agentOption, loadsAgent},
		{"mapreduce.admin.map.child.java.opts", allMaps, agentOption, loadsAgent},
		{"mapreduce.reduce.java.opts", reduces, agentOption, loadsAgent},
		{"mapreduce.admin.reduce.child.java.opts", reduces, agentOption, loadsAgent},
		{"mapred.child.java.opts", allTasks, agentOption, loadsAgent},
		{"io.serializations", allTasks, "lacks WritableSerialization, or has another vendor's before it", otherSerialization},
		{"mapreduce.job.map.output.collector.class", sortingMaps, "is not Hadoop's MapOutputBuffer", isNot(mapred + "MapTask$MapOutputBuffer")},
		{"map.sort.class", sortingMaps, "is neither QuickSort nor HeapSort", isNot("org.apache.hadoop.util.QuickSort", "org.apache.hadoop.util.HeapSort")},
		{"mapreduce.job.reduce.shuffle.consumer.plugin.class", reduces, "is not Hadoop's Shuffle", isNot(mapreduce + "task.reduce.Shuffle")},
		{"mapreduce.shuffle.ssl.enabled", reduces, "is true, so the shuffle uses TLS", isTrue},
		{"hadoop.security.crypto.cipher.suite", sortingMaps | reduces, "is not AES/CTR/NoPadding, and spills are encrypted", otherCipher},
		{"mapreduce.task.spill.files.count.limit", sortingMaps, "is not -1, so the number of spills is limited", isNot("-1")},
		{"mapreduce.task.local-fs.write-limit.bytes", allTasks, "is 0 or more, so local writes are limited", atLeast(0)},
		{"mapreduce.job.local-fs.single-disk-limit.bytes", allTasks, "is 0 or more, so use of the local disk is limited", atLeast(0)},
		{"mapreduce.job.net.static.resolutions", allTasks, "is set, so the job renames hosts", isNot("")},
		{"hadoop.rpc.socket.factory.class.default", allTasks, "is not StandardSocketFactory", isNot("", "org.apache.hadoop.net.StandardSocketFactory")},
	}
}

const agentOption = "has -javaagent, -agentlib, -agentpath, -Xrun or -Xbootclasspath, so the JVM runs other code"

func (b *builder) checkLimits() {
	for _, l := range limits() {
		if l.tasks&b.kind() != 0 && l.exceeds(b, l.property) {
			b.refuse(l.property, "%s", l.when)
		}
	}
}

// switchedOff spares a Go job, which no JVM can run.
func switchedOff(b *builder, property string) bool {
	return b.Job == nil && !b.conf.Bool(property, true)
}

func isTrue(b *builder, property string) bool { return b.conf.Bool(property, false) }

func atLeast(least int64) func(*builder, string) bool {
	return func(b *builder, property string) bool { return b.conf.Long(property, -1) >= least }
}

// isNot accepts a property that is unset or has one of the values.
func isNot(values ...string) func(*builder, string) bool {
	return func(b *builder, property string) bool {
		return !slices.Contains(values, b.conf.Trimmed(property, values[0]))
	}
}

func loadsAgent(b *builder, property string) bool {
	options, _ := b.conf.Raw(property)
	if strings.Contains(options, "${") { // on a clone: a variable that only the JVM knows is no reason here
		options = b.conf.Clone().Get(property, "")
	}
	return b.Job == nil && slices.ContainsFunc(strings.Fields(options), func(option string) bool {
		return slices.ContainsFunc([]string{"-javaagent", "-agentlib", "-agentpath", "-Xrun", "-Xbootclasspath"},
			func(prefix string) bool { return strings.HasPrefix(option, prefix) })
	})
}

// otherSerialization follows SerializationFactory, which takes the first that accepts a class.
func otherSerialization(b *builder, property string) bool {
	const stock = "org.apache.hadoop.io.serializer."
	if _, ok := b.conf.Lookup(property); !ok {
		return false
	}
	for _, class := range b.conf.TrimmedStrings(property) {
		if class == stock+"WritableSerialization" {
			return false
		} else if !strings.HasPrefix(class, stock) {
			return true
		}
	}
	return true
}

func otherCipher(b *builder, property string) bool {
	return b.conf.Bool(encryptedName, false) && isNot("AES/CTR/NoPadding")(b, property)
}
