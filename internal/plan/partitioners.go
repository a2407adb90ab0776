package plan

import (
	"gochild/internal/order"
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
		{mapred + "lib.TotalOrderPartitioner", bothAPIs, "", totalOrderPartitioner},
		{mapreduce + "lib.partition.TotalOrderPartitioner", newAPI, "", totalOrderPartitioner},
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

func totalOrderPartitioner(u use) (stage.Partitioner, error) {
	if u.Files == nil {
		return nil, nil
	}
	splits, err := partition.SplitPoints{Conf: u.conf, Files: u.Files, WorkDir: u.WorkDir, Key: u.types.Key, Partitions: u.partitions}.Read()
	if err != nil {
		return nil, err
	}
	// It compares deserialized keys, which KeyFieldBasedComparator leaves in their natural order.
	o := order.Natural(u.types.Key)
	if u.Job != nil && u.Job.Order != nil {
		o = *u.Job.Order
	} else if u.conf.Trimmed(orderSlot.property, "") == decreasingClass && u.types.Key == writable.Long {
		o = order.DecreasingLongs()
	}
	return partition.TotalOrder(u.conf, u.types.Key, o, splits)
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
