package bzip2

import (
	"slices"
	"sync"
)

// Inverting the Burrows-Wheeler transform follows a chain of links through a table larger than the
// cache. To wait for several loads at once, the chain is cut at every stride-th entry, and lanes
// walk the pieces side by side. The pieces are then copied into their order.
const (
	stride   = 4096
	lanes    = 16
	pageSize = 256
)

type unsorter struct {
	links []uint32 // the next entry<<8 | this entry's byte
	pages []page   // the first pages start the pieces, in the order of their entries
}

// page holds bytes of one piece.
type page struct {
	data   [pageSize]byte
	length int
	next   int
}

var unsorters sync.Pool

// Unsort inverts the Burrows-Wheeler transform. Call it once, before Read.
func (b *Block) Unsort() {
	u, ok := unsorters.Get().(*unsorter)
	if !ok {
		u = new(unsorter)
	}
	defer unsorters.Put(u)
	u.link(b.data)
	u.walk(uint32(b.origin % stride))
	// In periodic data the chain is a loop shorter than the block, which is then gone round again.
	for rest, at := b.data, b.origin/stride; len(rest) > 0; at = u.pages[at].next {
		rest = rest[copy(rest, u.pages[at].data[:u.pages[at].length]):]
	}
	if b.randomised {
		unrandomise(b.data)
	}
}

func (u *unsorter) link(data []byte) {
	var starts [256]uint32
	for _, c := range data {
		starts[c]++
	}
	sum := uint32(0)
	for c, n := range starts {
		starts[c], sum = sum, sum+n
	}
	links := slices.Grow(u.links[:0], len(data))[:len(data)]
	for i, c := range data {
		links[starts[c]] = uint32(i)<<8 | uint32(c)
		starts[c]++
	}
	u.links = links
}

// walk fills the pages of the pieces that start at the entries first, first+stride and so on.
func (u *unsorter) walk(first uint32) {
	links := u.links
	pieces := (len(links) - int(first) + stride - 1) / stride
	most := pieces + len(links)/pageSize
	pages := slices.Grow(u.pages[:0], most)[:most]
	var lane [lanes]struct {
		entry, length uint32
		page          *page
	}
	for busy, started, used := 0, 0, pieces; busy > 0 || started < pieces; {
		for ; busy < lanes && started < pieces; busy, started = busy+1, started+1 {
			l := &lane[busy]
			l.entry, l.length, l.page = first+uint32(started)*stride, 0, &pages[started]
		}
		for i := 0; i < busy; i++ {
			l := &lane[i]
			link := links[l.entry]
			l.page.data[l.length%pageSize] = byte(link)
			l.entry, l.length = link>>8, l.length+1
			if l.entry%stride == first {
				l.page.length, l.page.next = int(l.length), int(l.entry/stride)
				busy--
				*l = lane[busy]
			} else if l.length == pageSize {
				l.page.length, l.page.next = pageSize, used
				l.page, l.length = &pages[used], 0
				used++
			}
		}
	}
	u.pages = pages
}
