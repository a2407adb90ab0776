// Package mapred is for writing Hadoop MapReduce jobs in Go. A job is a few typed functions and one
// binary, which runs the job on this machine, submits it to a cluster, and is its own task there.
//
//	type counts = mapred.Output[mapred.Text, mapred.Long]
//
//	func split(_ mapred.Long, line mapred.Text, out *counts) error {
//		for word := range bytes.FieldsSeq(line) {
//			if err := out.Emit(word, 1); err != nil {
//				return err
//			}
//		}
//		return nil
//	}
//
//	func sum(word mapred.Text, ns *mapred.Values[mapred.Long], out *counts) error {
//		var total mapred.Long
//		for n := range ns.All() {
//			total += n
//		}
//		return out.Emit(word, total)
//	}
//
//	func main() { mapred.Main(mapred.NewJob(split, sum).Combine(sum)) }
//
// Then:
//
//	CGO_ENABLED=0 go build -o job .
//	./job run -input books -output counts
//	./job submit -input /books -output /counts
//
// # Borrowed bytes
//
// A [Text] or [Bytes] that a function is given points into the engine's buffers, and must not be
// changed. A mapper's input and a reducer's key last for the call, and a value for one step of the
// loop. Use bytes.Clone to keep one. [Output.Emit] copies before it returns.
//
// # Errors
//
// A returned error or a panic fails the attempt and becomes its diagnostic, and nothing of the
// attempt is committed. An error in reading or writing does so too, even if the job ignores it.
//
// # State
//
// Keep state in a struct, pass its methods, and fill it in a setup hook. One goroutine calls the
// mapper or the reducer, and a process runs one task at a time, unless the job is
// [Job.Concurrent]. A local run has all its tasks in one process, so setup must start afresh.
// The combiner, the partitioner and the comparisons may run alongside the mapper.
//
// Package [gochild/mapred/mapredtest] runs a job in a unit test.
package mapred
