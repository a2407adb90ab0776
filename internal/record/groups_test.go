package record

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

// keyList yields keys with their numbers, in one buffer that it overwrites.
type keyList struct {
	keys []string
	end  error
	next int
	buf  []byte
}

func (l *keyList) Next() (key, value []byte, err error) {
	if clear(l.buf); l.next == len(l.keys) {
		return nil, nil, l.end
	}
	l.buf = fmt.Append(l.buf[:0], l.keys[l.next], l.next)
	l.next++
	return l.buf[:len(l.buf)-1], l.buf[len(l.buf)-1:], nil
}

func TestGroupingRules(t *testing.T) {
	adjacent := func(a, b []byte) bool { return b[0]-a[0] <= 1 }
	for want, grouping := range map[string]Grouping{
		"|a0a1|b2|c3|e4": {},
		"|a0a1a2|c3|e4":  {Same: adjacent},
		"|a0a1b2c3|e4":   {Same: adjacent, KeyFollowsValues: true},
	} {
		groups, got := NewGroups(&keyList{keys: strings.Split("aabce", ""), end: io.EOF}, grouping), ""
		for groups.NextGroup() {
			for got += "|"; groups.NextValue(); {
				got += string(groups.Key()) + string(groups.Value())
			}
		}
		if got != want || groups.Err() != nil {
			t.Errorf("got %s (%v), want %s", got, groups.Err(), want)
		}
	}
}

func TestUnreadValuesAreSkippedAndAWrappedEOFIsAnError(t *testing.T) {
	cut := fmt.Errorf("connection: %w", io.EOF)
	groups, got := NewGroups(&keyList{keys: strings.Split("aabb", ""), end: cut}, Grouping{}), ""
	for groups.NextGroup() {
		got += string(groups.Key())
	}
	if got != "ab" || !errors.Is(groups.Err(), cut) {
		t.Errorf("got %s and %v", got, groups.Err())
	}
}
