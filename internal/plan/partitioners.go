package plan

import (
	"gochild/internal/partition"
	"gochild/internal/stage"
)

func partitionerRows() []row[stage.Partitioner] {
	hash := func(u use) (stage.Partitioner, error) { return partition.Hash(u.types.Key, u.partitions), nil }
	return []row[stage.Partitioner]{
		{mapred + "lib.HashPartitioner", oldAPI, "", hash},
		{mapreduce + "lib.partition.HashPartitioner", newAPI, "", hash},
	}
}
