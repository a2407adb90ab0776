package merge

import (
	"bytes"
	"encoding/binary"
	"math"

	"gochild/internal/order"
)

// tree merges runs with a tree of losers. Of records that compare equal, those of the earlier
// run come first.
type tree struct {
	order   order.Order
	heads   []head
	losers  []int // of the match at each inner node; losers[0] is the winner
	started bool
}

// head is a run's next record.
type head struct {
	// prefix is the first 8 bytes of sortKey, which decide most matches.
	prefix  uint64
	record  *Record // nil once the run has ended
	sortKey []byte
	run     Run
}

func newTree(runs []Run, o order.Order) *tree {
	t := &tree{order: o, heads: make([]head, len(runs)), losers: make([]int, len(runs))}
	for i, run := range runs {
		t.heads[i].run = run
	}
	return t
}

func (t *tree) Next() (*Record, error) {
	if !t.started {
		return t.start()
	}
	winner := t.losers[0]
	if err := t.advance(&t.heads[winner]); err != nil {
		return nil, err
	}
	for node := (winner + len(t.heads)) / 2; node > 0; node /= 2 {
		other := t.losers[node]
		a, b := t.heads[other].prefix, t.heads[winner].prefix
		swap := a < b
		if a == b {
			swap = t.breakTie(other, winner)
		}
		// Who wins cannot be predicted, so the exchange is arithmetic and not a branch.
		change := (other ^ winner) & -asInt(swap)
		t.losers[node], winner = other^change, winner^change
	}
	t.losers[0] = winner
	return t.heads[winner].record, nil
}

func asInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (t *tree) start() (*Record, error) {
	if len(t.heads) == 0 {
		return nil, nil
	}
	for i := range t.heads {
		if err := t.advance(&t.heads[i]); err != nil {
			return nil, err
		}
	}
	t.started, t.losers[0] = true, t.play(1)
	return t.heads[t.losers[0]].record, nil
}

// play decides all matches below node, and returns the winner.
func (t *tree) play(node int) int {
	if node >= len(t.heads) {
		return node - len(t.heads)
	}
	winner, loser := t.play(2*node), t.play(2*node+1)
	if a, b := t.heads[loser].prefix, t.heads[winner].prefix; a < b || a == b && t.breakTie(loser, winner) {
		winner, loser = loser, winner
	}
	t.losers[node] = loser
	return winner
}

// breakTie reports whether run i goes before run j, whose prefix is the same.
func (t *tree) breakTie(i, j int) bool {
	a, b := &t.heads[i], &t.heads[j]
	if a.record == nil || b.record == nil {
		return b.record == nil
	}
	var c int
	if t.order.Bytewise || t.order.AppendSortKey != nil {
		c = bytes.Compare(a.sortKey, b.sortKey)
	} else {
		c = t.order.Compare(a.record.Key, b.record.Key)
	}
	return c < asInt(i < j)
}

func (t *tree) advance(h *head) (err error) {
	switch h.record, err = h.run.Next(); {
	case h.record == nil:
		h.prefix = math.MaxUint64
		return err
	case t.order.Bytewise:
		h.sortKey = h.record.Key
	case t.order.AppendSortKey != nil:
		h.sortKey = t.order.AppendSortKey(h.sortKey[:0], h.record.Key)
	}
	h.prefix = Prefix(h.sortKey)
	return nil
}

// Prefix returns the first 8 bytes of key as a number, padded with zeros.
func Prefix(key []byte) uint64 {
	if cap(key) < 8 {
		return paddedPrefix(key)
	}
	return binary.BigEndian.Uint64(key[:8]) &^ (math.MaxUint64 >> (8 * uint(min(len(key), 8))))
}

func paddedPrefix(key []byte) uint64 {
	var padded [8]byte
	copy(padded[:], key)
	return binary.BigEndian.Uint64(padded[:])
}
