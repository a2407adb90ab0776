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
	losers  []player // of the match at each inner node; losers[0] is the winner
	started bool
}

// player is a run's number and the first 8 bytes of its head's sort key, which decide most matches.
type player struct{ prefix, run uint64 }

// head is a run's next record.
type head struct {
	record  *Record // nil once the run has ended
	sortKey []byte
	run     Run
	// Runs are read in batches, since a call to one kind of run or the other cannot be predicted.
	batch []Record
	next  int
}

func newTree(runs []Run, o order.Order) *tree {
	t := &tree{order: o, heads: make([]head, len(runs)), losers: make([]player, len(runs))}
	if len(runs) == 1 {
		t.order = order.Order{} // there is nothing to compare
	}
	for i, run := range runs {
		t.heads[i] = head{run: run, batch: make([]Record, 0, min(max(512/len(runs), 1), 32))}
	}
	return t
}

// next returns nil after the last record.
func (t *tree) next() (*Record, error) {
	if !t.started {
		return t.start()
	}
	losers := t.losers
	run := losers[0].run
	prefix, err := t.advance(&t.heads[run])
	if err != nil {
		return nil, err
	}
	for node := (run + uint64(len(losers))) / 2; node > 0; node /= 2 {
		other := &losers[node]
		swap := other.prefix < prefix
		if other.prefix == prefix {
			swap = t.breakTie(other.run, run)
		}
		// Who wins cannot be predicted, so the exchange is arithmetic and not a branch.
		mask := -uint64(asInt(swap))
		prefixes, runs := (other.prefix^prefix)&mask, (other.run^run)&mask
		other.prefix, prefix = other.prefix^prefixes, prefix^prefixes
		other.run, run = other.run^runs, run^runs
	}
	losers[0].run = run
	return t.heads[run].record, nil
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
	winner, err := t.play(1)
	if err != nil {
		return nil, err
	}
	t.started, t.losers[0] = true, winner
	return t.heads[winner.run].record, nil
}

// play reads the first records below node, decides all matches there, and returns the winner.
func (t *tree) play(node int) (winner player, err error) {
	if run := node - len(t.heads); run >= 0 {
		prefix, err := t.advance(&t.heads[run])
		return player{prefix, uint64(run)}, err
	}
	if winner, err = t.play(2 * node); err != nil {
		return winner, err
	}
	loser, err := t.play(2*node + 1)
	if err != nil {
		return winner, err
	}
	if loser.prefix < winner.prefix || loser.prefix == winner.prefix && t.breakTie(loser.run, winner.run) {
		winner, loser = loser, winner
	}
	t.losers[node] = loser
	return winner, nil
}

// breakTie reports whether run i goes before run j, whose prefix is the same.
func (t *tree) breakTie(i, j uint64) bool {
	a, b := &t.heads[i], &t.heads[j]
	if a.record == nil || b.record == nil {
		return b.record == nil
	}
	var c int
	if t.order.Bytewise || t.order.AppendSortKey != nil {
		c = bytes.Compare(a.sortKey, b.sortKey)
	} else {
		c = t.order.Compare(a.record.key(), b.record.key())
	}
	return c < asInt(i < j)
}

func (t *tree) advance(h *head) (prefix uint64, err error) {
	if h.next == len(h.batch) {
		n, err := h.run.Read(h.batch[:cap(h.batch)])
		if h.batch, h.next = h.batch[:n], 0; n == 0 {
			h.record = nil
			return math.MaxUint64, err
		}
	}
	h.record = &h.batch[h.next]
	h.next++
	var sortKey []byte
	switch {
	case t.order.Bytewise:
		sortKey = h.record.key()
	case t.order.AppendSortKey != nil:
		sortKey = t.order.AppendSortKey(h.sortKey[:0], h.record.key())
	default:
		return 0, nil
	}
	h.sortKey = sortKey
	return Prefix(sortKey), nil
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
