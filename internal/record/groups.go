package record

// Groups presents sorted records to a reducer, a group of like keys at a time.
//
//	for groups.NextGroup() {
//		for groups.NextValue() { use(groups.Key(), groups.Value()) }
//	}
//	return groups.Err()
type Groups struct {
	in       Reader
	repeater Repeater // nil unless a repeat is sure to continue its group
	grouping Grouping

	key        []byte // a copy: it outlives the reader's next step
	read       []byte // the key of the last record read
	value      []byte
	state      groupState
	err        error
	groupCount int64
	valueCount int64
}

// Grouping says which neighbouring records go to one call of a reducer.
type Grouping struct {
	// Same reports whether key b continues the group of key a. Nil means identical bytes.
	Same func(a, b []byte) bool
	// KeyFollowsValues is the new API's rule (ReduceContextImpl): each key is compared with the
	// one before, and the reducer sees it change as it iterates. In the old API
	// (Task.ValuesIterator) the group's first key stands for all.
	KeyFollowsValues bool
}

type groupState uint8

const (
	unstarted  groupState = iota
	atFirst               // the group's first record is read, and not yet delivered
	inGroup               // the last record read was delivered
	atBoundary            // the last record read starts another group
	ended
)

// NewGroups groups the records of in.
func NewGroups(in Reader, grouping Grouping) *Groups {
	g := &Groups{in: in, grouping: grouping}
	if grouping.Same == nil {
		g.repeater, _ = in.(Repeater)
	}
	return g
}

// NextGroup skips what is left of the group and moves to the next.
func (g *Groups) NextGroup() bool {
	if g.state == unstarted && g.advance() {
		g.state = atBoundary
	}
	for g.state == atFirst || g.state == inGroup {
		if g.NextValue() && !g.grouping.KeyFollowsValues {
			g.valueCount-- // ReduceTask.ReduceValuesIterator counts only the values that were asked for
		}
	}
	if g.state == ended {
		return false
	}
	g.key, g.state = append(g.key[:0], g.read...), atFirst
	g.groupCount++
	return true
}

// NextRepeat is NextValue if the next record is known to be a copy of this one. Otherwise it stays.
func (g *Groups) NextRepeat() bool {
	if g.state != inGroup || g.repeater == nil || !g.repeater.Repeat() {
		return false
	}
	g.valueCount++
	return true
}

// NextValue moves to the group's next value.
func (g *Groups) NextValue() bool {
	if g.NextRepeat() {
		return true
	}
	switch g.state {
	case atFirst:
		g.state = inGroup
	case inGroup:
		if !g.advance() {
			return false
		}
		same := g.grouping.Same
		if same == nil && string(g.key) != string(g.read) || same != nil && !same(g.key, g.read) {
			g.state = atBoundary
			return false
		}
		if same != nil && g.grouping.KeyFollowsValues {
			g.key = append(g.key[:0], g.read...)
		}
	default:
		return false
	}
	g.valueCount++
	return true
}

func (g *Groups) advance() bool {
	var err error
	if g.read, g.value, err = g.in.Next(); err != nil {
		g.state = ended
		if !IsEnd(err) {
			g.err = err
		}
	}
	return err == nil
}

// Key is the group's key. It is valid until NextGroup, or under KeyFollowsValues until NextValue.
func (g *Groups) Key() []byte { return g.key }

// Value is the current value, borrowed until the next step.
func (g *Groups) Value() []byte { return g.value }

// Err is the read error that ended the groups, if any.
func (g *Groups) Err() error { return g.err }

// Counts returns how many groups and values were delivered.
func (g *Groups) Counts() (groups, values int64) { return g.groupCount, g.valueCount }
