package partition

import (
	"gochild/internal/stage"
	"gochild/internal/writable"
	"gochild/jobconf"
)

// Binary is BinaryPartitioner, for Text and BytesWritable keys. An empty key has no partition,
// nor has one so short that a negative offset lies before it.
func Binary(conf *jobconf.Conf, partitions int) stage.Partitioner {
	leftOffset := int32(conf.Int("mapreduce.partition.binarypartitioner.left.offset", 0))
	rightOffset := int32(conf.Int("mapreduce.partition.binarypartitioner.right.offset", -1))
	m := newModulus(partitions)
	return func(key []byte) int {
		length := int32(len(key))
		if length == 0 {
			return illegal
		}
		switch left, right := (leftOffset+length)%length, (rightOffset+length)%length; {
		case right < left:
			return m.of(writable.HashBytes(nil))
		case left < 0:
			return illegal
		default:
			return m.of(writable.HashBytes(key[left : right+1]))
		}
	}
}
