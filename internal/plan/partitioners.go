package plan

import (
	"gochild/internal/partition"
	"gochild/internal/stage"
	"gochild/internal/writable"
)

func partitionerRows() []row[stage.Partitioner] {
	// The old API's classes, but for HashPartitioner, extend the new API's and so serve in both.
	return []row[stage.Partitioner]{
		{mapred + "lib.HashPartitioner", oldAPI, "", hashPartitioner},
		{mapreduce + "lib.partition.HashPartitioner", newAPI, "", hashPartitioner},
		{mapred + "lib.KeyFieldBasedPartitioner", bothAPIs, "", keyFieldPartitioner},
		{mapreduce + "lib.partition.KeyFieldBasedPartitioner", newAPI, "", keyFieldPartitioner},
		{mapred + "lib.BinaryPartitioner", bothAPIs, "", binaryPartitioner},
		{mapreduce + "lib.partition.BinaryPartitioner", newAPI, "", binaryPartitioner},
		{examples + "terasort.TeraSort$TotalOrderPartitioner", newAPI, "", teraPartitioner},
		{examples + "terasort.TeraSort$SimplePartitioner", newAPI, "", simpleTeraPartitioner},
	}
}

func hashPartitioner(u use) (stage.Partitioner, error) {
	return partition.Hash(u.types.Key, u.partitions), nil
}

// keyFieldPartitioner hashes toString, which for floating-point keys depends on the JDK's release.
func keyFieldPartitioner(u use) (stage.Partitioner, error) {
	err := u.needKey(writable.Text, writable.Bytes, writable.Null, writable.Boolean, writable.Byte,
		writable.Short, writable.Int, writable.Long, writable.VInt, writable.VarLong)
	if err != nil {
		return nil, err
	}
	return partition.KeyFields(u.conf, u.types.Key, u.partitions)
}

func binaryPartitioner(u use) (stage.Partitioner, error) {
	return partition.Binary(u.conf, u.partitions), u.needKey(writable.Text, writable.Bytes)
}

func teraPartitioner(u use) (stage.Partitioner, error) {
	if err := u.needKey(writable.Text); err != nil || u.Files == nil {
		return nil, err
	}
	return partition.TeraSort(u.WorkDir, u.partitions)
}

func simpleTeraPartitioner(u use) (stage.Partitioner, error) {
	return partition.TeraSimple(u.partitions), u.needKey(writable.Text)
}
