package collect

import (
	"cmp"
	"slices"
)

// span is a range of the arena.
type span struct{ start, end uint32 }

func (s span) size() int { return int(s.end - s.start) }

// space hands out a lane's share of the arena. It reuses holes before it touches new memory.
type space struct {
	share   span
	touched int    // bytes from the share's start that have been handed out before
	holes   []span // smallest first
	idle    []span // free, but not offered until the next tidy
}

func newSpace(start, size int) space {
	return space{share: span{uint32(start), uint32(start + size)}}
}

// take returns between least and most bytes, keeping the touched part within limit.
func (s *space) take(least, most, limit int) (span, bool) {
	if n := len(s.holes); n > 1 && s.holes[n-1].size() < least && s.holes[n-2].size() >= least {
		s.holes, s.idle = s.holes[:n-1], append(s.idle, s.holes[n-1])
	}
	if n := len(s.holes); n > 0 && s.holes[n-1].size() >= least {
		hole := &s.holes[n-1]
		taken := span{hole.start, hole.start + uint32(min(most, hole.size()))}
		hole.start = taken.end
		return taken, true
	}
	size := min(most, min(limit, s.share.size())-s.touched)
	if size < least {
		return span{}, false
	}
	start := s.share.start + uint32(s.touched)
	s.touched += size
	return span{start, start + uint32(size)}, true
}

// free takes a span back. It is offered again after tidy.
func (s *space) free(freed span) { s.idle = append(s.idle, freed) }

// tidy joins the free spans that touch.
func (s *space) tidy() {
	all := append(s.idle, s.holes...) //nolint:gocritic // idle is emptied below
	slices.SortFunc(all, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	s.idle, s.holes = all[:0], s.holes[:0]
	for _, next := range all {
		if n := len(s.holes); n > 0 && s.holes[n-1].end == next.start {
			s.holes[n-1].end = next.end
		} else if next.size() > 0 {
			s.holes = append(s.holes, next)
		}
	}
	slices.SortFunc(s.holes, func(a, b span) int { return cmp.Compare(a.size(), b.size()) })
}
