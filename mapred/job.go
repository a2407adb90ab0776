package mapred

import (
	"errors"
	"os"
	"strconv"

	"gochild/internal/gojob"
	"gochild/internal/order"
	"gochild/internal/stage"
	"gochild/internal/stock"
	"gochild/internal/writable"
)

// A Mapper is called with each input record. Text input has the line's offset as a [Long] key,
// and the line as a [Text] value.
type Mapper[KIn, VIn, K, V Writable] = func(key KIn, value VIn, out *Output[K, V]) error

// A Reducer is called with each key and its values, in the order of the keys.
type Reducer[K, V, KOut, VOut Writable] = func(key K, values *Values[V], out *Output[KOut, VOut]) error

// Job is a job that reads KIn and VIn, shuffles K and V, and writes KOut and VOut.
// Its methods change it and return it, so that calls can be chained.
type Job[KIn, VIn, K, V, KOut, VOut Writable] struct {
	holder
	mapping  mapping[KIn, VIn, K, V]
	reducing reducing[K, V, KOut, VOut]

	combine   Reducer[K, V, K, V]
	sums      bool
	partition func(key K, partitions int) int
	compare   func(a, b K) int
	same      func(a, b K) bool

	concurrent                bool
	properties                []string
	inputFormat, outputFormat string
}

type holder = gojob.Holder

// NewJob returns a job with one reduce task. It reads and writes text files, unless told otherwise.
func NewJob[KIn, VIn, K, V, KOut, VOut Writable](mapper Mapper[KIn, VIn, K, V], reducer Reducer[K, V, KOut, VOut]) *Job[KIn, VIn, K, V, KOut, VOut] {
	j := new(Job[KIn, VIn, K, V, KOut, VOut])
	j.holder, j.mapping.each, j.reducing.each = gojob.Hold(j.spec), mapper, reducer
	return j
}

// NewMapJob returns a job with no reducer: each map writes its own part file, unsorted.
// If it is given reduce tasks, they sort the records and write them unchanged.
func NewMapJob[KIn, VIn, K, V Writable](mapper Mapper[KIn, VIn, K, V]) *Job[KIn, VIn, K, V, K, V] {
	return NewJob[KIn, VIn, K, V, K, V](mapper, nil).Reduces(0)
}

// NewJavaReduceJob returns a job with one reduce task, whose reducer is a Java class that
// implements org.apache.hadoop.mapred.Reducer. Ship its jar with -libjars. The job may have a
// combiner and a partitioner in Go, but no order or grouping. Only Hadoop's stock reducers run locally.
func NewJavaReduceJob[KIn, VIn, K, V Writable](mapper Mapper[KIn, VIn, K, V], class string) *Job[KIn, VIn, K, V, K, V] {
	return NewJob[KIn, VIn, K, V, K, V](mapper, nil).Set(gojob.ReducerClass, class)
}

// Main runs the command that the program's arguments name, and exits. The commands are run, submit
// and map; on a cluster, the arguments are those of a task's JVM.
//
// Each task calls the program's main function, which must put the same job together every time.
// Pass parameters with -D, and read them from [Task.Conf].
func Main[KIn, VIn, K, V, KOut, VOut Writable](job *Job[KIn, VIn, K, V, KOut, VOut]) {
	os.Exit(job.spec(false).Main(os.Args[1:]))
}

// Combine shrinks a map's output before the shuffle. The combiner may run any number of times, on
// its own output too, and must emit only the key that it is given. It runs in map tasks: after
// their setup, alongside the mapper, and perhaps after their cleanup.
func (j *Job[KIn, VIn, K, V, KOut, VOut]) Combine(combiner Reducer[K, V, K, V]) *Job[KIn, VIn, K, V, KOut, VOut] {
	j.combine, j.sums = combiner, false
	return j
}

// CombineSums combines [Int] or [Long] values as [Sum] does, and much faster: they are added up as
// they are emitted, before any sorting.
func (j *Job[KIn, VIn, K, V, KOut, VOut]) CombineSums() *Job[KIn, VIn, K, V, KOut, VOut] {
	j.combine, j.sums = nil, true
	return j
}

// PartitionBy chooses each key's reduce task, from 0 to partitions-1, in place of [HashPartition].
// The function may be called from several goroutines, and need not be called for every record.
func (j *Job[KIn, VIn, K, V, KOut, VOut]) PartitionBy(partition func(key K, partitions int) int) *Job[KIn, VIn, K, V, KOut, VOut] {
	j.partition = partition
	return j
}

// SortBy orders the keys, in place of their class's order, which is faster. The function's result is
// that of cmp.Compare, and it may be called from several goroutines.
func (j *Job[KIn, VIn, K, V, KOut, VOut]) SortBy(compare func(a, b K) int) *Job[KIn, VIn, K, V, KOut, VOut] {
	j.compare = compare
	return j
}

// GroupBy says which neighbours among the sorted keys go to one call of the reducer, which gets the
// first of them. By default those do that sort as equal. Give a group's keys the same partition.
func (j *Job[KIn, VIn, K, V, KOut, VOut]) GroupBy(same func(a, b K) bool) *Job[KIn, VIn, K, V, KOut, VOut] {
	j.same = same
	return j
}

// SetupMap runs before the first record of each map task.
func (j *Job[KIn, VIn, K, V, KOut, VOut]) SetupMap(setup func(*Task) error) *Job[KIn, VIn, K, V, KOut, VOut] {
	j.mapping.setup = setup
	return j
}

// CleanupMap runs after the last record of each map task that has not failed. It may emit.
func (j *Job[KIn, VIn, K, V, KOut, VOut]) CleanupMap(cleanup func(*Output[K, V]) error) *Job[KIn, VIn, K, V, KOut, VOut] {
	j.mapping.cleanup = cleanup
	return j
}

// SetupReduce runs before the first key of each reduce task.
func (j *Job[KIn, VIn, K, V, KOut, VOut]) SetupReduce(setup func(*Task) error) *Job[KIn, VIn, K, V, KOut, VOut] {
	j.reducing.setup = setup
	return j
}

// CleanupReduce runs after the last key of each reduce task that has not failed. It may emit.
func (j *Job[KIn, VIn, K, V, KOut, VOut]) CleanupReduce(cleanup func(*Output[KOut, VOut]) error) *Job[KIn, VIn, K, V, KOut, VOut] {
	j.reducing.cleanup = cleanup
	return j
}

// Concurrent promises that the mapper, the combiner and the reducer may each be called from several
// goroutines at once. A map task then works on several parts of its split, and a local run on
// several tasks. The output stays the same. A stage with a setup or cleanup hook has state, and is
// left on one goroutine.
func (j *Job[KIn, VIn, K, V, KOut, VOut]) Concurrent() *Job[KIn, VIn, K, V, KOut, VOut] {
	j.concurrent = true
	return j
}

// Set gives a property a value, which -D on the command line overrides.
func (j *Job[KIn, VIn, K, V, KOut, VOut]) Set(name, value string) *Job[KIn, VIn, K, V, KOut, VOut] {
	j.properties = append(j.properties, name+"="+value)
	return j
}

// Reduces sets the number of reduce tasks, which -numReduceTasks overrides.
func (j *Job[KIn, VIn, K, V, KOut, VOut]) Reduces(n int) *Job[KIn, VIn, K, V, KOut, VOut] {
	return j.Set(gojob.Reduces, strconv.Itoa(n))
}

// InputFormat names the input format's class, such as org.apache.hadoop.mapred.SequenceFileInputFormat.
// The option -inputformat overrides it.
func (j *Job[KIn, VIn, K, V, KOut, VOut]) InputFormat(class string) *Job[KIn, VIn, K, V, KOut, VOut] {
	j.inputFormat = class
	return j
}

// OutputFormat names the output format's class, such as org.apache.hadoop.mapred.SequenceFileOutputFormat.
// The option -outputformat overrides it.
func (j *Job[KIn, VIn, K, V, KOut, VOut]) OutputFormat(class string) *Job[KIn, VIn, K, V, KOut, VOut] {
	j.outputFormat = class
	return j
}

func (j *Job[KIn, VIn, K, V, KOut, VOut]) spec(checked bool) *gojob.Spec {
	s := &gojob.Spec{
		In: typesOf[KIn, VIn](), Out: typesOf[KOut, VOut](),
		Properties: j.properties, InputFormat: j.inputFormat, OutputFormat: j.outputFormat,
		ConcurrentMaps:    j.concurrent && !j.mapping.hasHooks(),
		ConcurrentReduces: (j.concurrent || j.reducing.each == nil && j.same == nil) && !j.reducing.hasHooks(),
	}
	s.Types, s.Mapper = typesOf[K, V](), j.mapping.stage(s.ConcurrentMaps, checked)
	if j.reducing.each != nil {
		s.Reducer = j.reducing.stage(s.ConcurrentReduces, checked)
	} else if j.reducing.hasHooks() {
		s.Err = errors.New("the job has SetupReduce or CleanupReduce, but no reducer in Go")
	}
	switch value := s.Types.Value; {
	case j.combine != nil:
		s.Combiner = reducing[K, V, K, V]{each: j.combine}.stage(j.concurrent, checked)
	case j.sums && (value == writable.Int || value == writable.Long):
		s.Combiner = new(stock.Sum(value))
	case j.sums:
		s.Err = errors.Join(s.Err, errors.New("the values of CombineSums must be Int or Long; use Combine(mapred.Sum)"))
	}
	j.addKeyFunctions(s)
	return s
}

func (j *Job[KIn, VIn, K, V, KOut, VOut]) addKeyFunctions(s *gojob.Spec) {
	class, partition, compare, same := s.Types.Key, j.partition, j.compare, j.same
	if partition != nil {
		s.Partitioner = func(partitions int) stage.Partitioner {
			return func(key []byte) int { return partition(gojob.Decode[K](class, key), partitions) }
		}
	}
	if compare != nil {
		s.Order = &order.Order{Compare: func(a, b []byte) int { return compare(gojob.Decode[K](class, a), gojob.Decode[K](class, b)) }}
	}
	if same != nil {
		s.Grouping = func(a, b []byte) bool { return same(gojob.Decode[K](class, a), gojob.Decode[K](class, b)) }
	}
}
