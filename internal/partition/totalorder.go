package partition

import (
	"bytes"
	"fmt"
	"sort"

	"gochild/internal/handover"
	"gochild/internal/order"
	"gochild/internal/stage"
	"gochild/internal/writable"
	"gochild/jobconf"
)

const (
	trieDepthName = "mapreduce.totalorderpartitioner.trie.maxdepth"
	// maxTrieDepth is about where Java's recursion runs out of stack.
	maxTrieDepth = 2000
)

// TotalOrder is TotalOrderPartitioner with the given split points. The order is that in which the
// job's comparator puts deserialized keys.
func TotalOrder(conf *jobconf.Conf, key *writable.Type, o order.Order, splits [][]byte) (stage.Partitioner, error) {
	for i := 1; i < len(splits); i++ {
		if o.Compare(splits[i-1], splits[i]) >= 0 {
			return nil, fmt.Errorf("%s: split points %d and %d are out of order", splitPointsName, i, i+1)
		}
	}
	if key.Prefix != writable.NoPrefix && conf.Bool("mapreduce.totalorderpartitioner.naturalorder", true) {
		t := trie{ranges: newRanges(), splits: splits, maxDepth: conf.Int(trieDepthName, 200), carried: illegal}
		if t.maxDepth > maxTrieDepth {
			return nil, handover.Because(trieDepthName, "is above %d", maxTrieDepth)
		}
		if !o.Bytewise {
			return nil, handover.Because("", "its trie needs keys that sort by their bytes")
		}
		t.visit(nil, nil, 0, len(splits))
		return t.find, nil
	}
	if o.Bytewise {
		return rangesOf(splits).find, nil
	}
	return func(key []byte) int {
		return sort.Search(len(splits), func(i int) bool { return o.Compare(key, splits[i]) < 0 })
	}, nil
}

// trie notes the ranges that the leaves of TotalOrderPartitioner.buildTrie cover. They are not
// quite those between the split points: Java builds the child for the byte 0xFF from the split
// points of 0xFE. Java's maps and ours must agree, so that is kept.
type trie struct {
	*ranges
	splits   [][]byte
	maxDepth int
	// carried is the partition of the last leaf, if that had no split point. Java reuses the leaf.
	carried int
}

// visit covers the node for prefix, whose least key is start, and which has splits[low:high].
func (t *trie) visit(prefix, start []byte, low, high int) {
	if len(prefix) >= t.maxDepth || high-low <= 1 {
		t.leaf(start, low, high)
		return
	}
	prefix = append(prefix, 0)
	last, end := len(prefix)-1, low
	for c := range 256 {
		if c < 0xff {
			prefix[last], low = byte(c+1), end
			for end < high && bytes.Compare(t.splits[end], prefix) < 0 {
				end++
			}
		}
		prefix[last] = byte(c)
		if c > 0 {
			start = prefix
		}
		t.visit(prefix, start, low, end)
	}
}

func (t *trie) leaf(start []byte, low, high int) {
	if low == high {
		if t.carried == illegal {
			t.carried = low
		}
		t.add(start, t.carried)
		return
	}
	t.carried = illegal
	t.add(start, low)
	for i := low; i < high; i++ {
		if bytes.Compare(t.splits[i], start) > 0 {
			start = t.splits[i]
		}
		t.add(start, i+1)
	}
}
