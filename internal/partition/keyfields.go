package partition

import (
	"sync"
	"unicode/utf8"

	"gochild/internal/keyfield"
	"gochild/internal/stage"
	"gochild/internal/writable"
	"gochild/jobconf"
)

// KeyFields is KeyFieldBasedPartitioner.
func KeyFields(conf *jobconf.Conf, key *writable.Type, partitions int) (stage.Partitioner, error) {
	read, property := keyfield.Leading, "num.key.fields.for.partition"
	if _, set := conf.Lookup(property); !set {
		read, property = keyfield.FromConf, "mapreduce.partition.keypartitioner.options"
	}
	parts, err := read(conf, property)
	if err != nil {
		return nil, err
	}
	m := newModulus(partitions)
	if len(parts) == 0 {
		return ofString(key, func(s []byte) int { return m.of(writable.HashString(s)) }), nil
	}
	return ofString(key, func(s []byte) int {
		var hash int32
		starts := keyfield.Split(new(keyfield.Room), parts, s)
		for i := range parts {
			if start, end := parts[i].Locate(starts, len(s)); start != keyfield.Missing && start < end {
				hash = writable.ContinueHash(hash, s[start:end])
			}
		}
		return m.of(hash)
	}), nil
}

// ofString partitions a key by its toString.
func ofString(t *writable.Type, partition stage.Partitioner) stage.Partitioner {
	buffers := sync.Pool{New: func() any { return new([]byte) }}
	return func(key []byte) int {
		if t == writable.Text && utf8.Valid(key) {
			return partition(key)
		}
		buffer := buffers.Get().(*[]byte)
		defer buffers.Put(buffer)
		*buffer = t.AppendString((*buffer)[:0], key)
		return partition(*buffer)
	}
}
