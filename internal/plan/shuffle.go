package plan

import (
	"fmt"
	"math"

	"gochild/internal/codec"
	"gochild/internal/order"
	"gochild/internal/record"
	"gochild/internal/stage"
	"gochild/internal/writable"
)

func (b *builder) shuffle() *Shuffle {
	b.types = record.Types{
		Key:   b.writableType(mapKeySlot, outputKeySlot, b.custom.Types.Key),
		Value: b.writableType(mapValueSlot, outputValueSlot, b.custom.Types.Value),
	}
	s := &Shuffle{
		Types:      b.types,
		Partitions: b.partitions,
		Order:      b.sortOrdering().Order,
		Encrypted:  b.conf.Bool(encryptedName, false),
		// Merger.MergeQueue never ends with a factor below 2.
		SortFactor:       b.intWithin("mapreduce.task.io.sort.factor", 10, 2, math.MaxInt32),
		CombineMinSpills: b.conf.Int("mapreduce.map.combine.minspills", 3),
	}
	if b.inMap {
		s.SortBytes = int64(b.intWithin("mapreduce.task.io.sort.mb", 100, 1, 2047)) << 20
		const spillPercent = "mapreduce.map.sort.spill.percent"
		if part := b.conf.Float(spillPercent, 0.8); !(part > 0 && part <= 1) {
			b.ok(fmt.Errorf("%s: %v is out of range; it must be above 0 and at most 1", spillPercent, part))
		}
	}
	if b.conf.Bool("mapreduce.map.output.compress", false) {
		s.Codec = b.codec()
	}
	s.Combiner, s.CombineGrouping = b.combiner()
	return s
}

func (b *builder) hasTypes() bool { return b.types.Key != nil && b.types.Value != nil }

// writableType returns the class that s names, or else the one that fallback does.
func (b *builder) writableType(s, fallback slot, custom *writable.Type) *writable.Type {
	_, stated := b.conf.Lookup(s.property)
	if custom != nil {
		if class := b.conf.Trimmed(s.property, custom.Class); class != custom.Class {
			b.ok(fmt.Errorf("%s: is %s, but the Go job's is %s", s.property, class, custom.Class))
		}
		return custom
	}
	if !stated {
		s = fallback
	}
	class := b.conf.Trimmed(s.property, s.class)
	t, ok := writable.ByClass(class)
	if !ok {
		b.refuse(s.property, "%s has no native implementation", class)
		return nil
	}
	b.classes = append(b.classes, slot{s.property, class})
	return t
}

// combiner follows Task.CombinerRunner.create: the old API's class wins, whichever API the task uses.
func (b *builder) combiner() (*stage.Reducer, record.Grouping) {
	a := newAPI
	if _, ok := b.conf.Lookup(combinerSlots.old.property); ok {
		a = oldAPI
	}
	s := combinerSlots.in(a)
	if _, named := b.conf.Lookup(s.property); b.custom.Combiner == nil && (!named || !b.inMap && a == newAPI) {
		return nil, record.Grouping{}
	}
	b.combining = true
	defer func() { b.combining = false }()
	combiner := b.reducer(a, s, b.custom.Combiner)
	if combiner.Output != nil && b.hasTypes() {
		if out, err := combiner.Output(b.types); b.ok(blame(s.property, err)) && out != b.types {
			b.refuse(s.property, "writes %s and %s, which are not the map's output classes", out.Key.Class, out.Value.Class)
		}
	}
	return &combiner, b.grouping(combineGroupingSlot, a, b.custom.Combiner != nil)
}

// ordering is a comparator class.
type ordering struct {
	// Order is its comparison of serialized keys.
	order.Order
	// sameObjects says whether its comparison of deserialized keys gives 0, which is how the old
	// API groups. Nil means that it leaves this to the key's compareTo, as WritableComparator does.
	sameObjects func(a, b []byte) bool
}

func (b *builder) sortOrdering() ordering {
	if b.sorting == nil {
		b.sorting = new(ordering)
		if b.overridden(orderSlot, b.custom.Order != nil) {
			*b.sorting = ordering{Order: *b.custom.Order, sameObjects: sameUnder(*b.custom.Order)}
		} else if _, named := b.conf.Lookup(orderSlot.property); named {
			*b.sorting = b.comparator(orderSlot)
		} else if b.hasTypes() {
			b.sorting.Order = order.Natural(b.types.Key)
		}
	}
	return *b.sorting
}

func (b *builder) comparator(s slot) (o ordering) {
	if b.hasTypes() {
		o, _ = choose(b, orderingRows(), bothAPIs, s)
	} else {
		find(b, orderingRows(), bothAPIs, s)
	}
	return o
}

// grouping returns the groups of the comparator that s names, or else of the sort order.
// A reducer written in Go groups as the new API does.
func (b *builder) grouping(s slot, a api, inGo bool) record.Grouping {
	o := b.sortOrdering()
	if _, named := b.conf.Lookup(s.property); named {
		o = b.comparator(s)
	}
	switch {
	case o.Compare == nil:
		return record.Grouping{}
	case a == newAPI || inGo:
		return record.Grouping{Same: sameUnder(o.Order), KeyFollowsValues: true}
	case o.sameObjects != nil:
		return record.Grouping{Same: o.sameObjects}
	}
	return record.Grouping{Same: sameUnder(order.Natural(b.types.Key))}
}

// sameUnder returns o's equality, or nil if that is identity.
func sameUnder(o order.Order) func(a, b []byte) bool {
	if o.Same != nil || o.Exact {
		return o.Same
	}
	return func(a, b []byte) bool { return o.Compare(a, b) == 0 }
}

func (b *builder) codec() codec.Codec {
	class := b.conf.Get(codecSlot.property, codecSlot.class) // JobConf does not trim this one
	b.classes = append(b.classes, slot{codecSlot.property, class})
	c, err := codec.ForMapOutput(b.conf, class)
	b.ok(blame(codecSlot.property, err))
	return c
}
