package gc

import "testing"

func TestPercent(t *testing.T) {
	const mib = 1 << 20
	for _, c := range []struct {
		floor, live uint64
		want        int
	}{
		{smallHeap, 0, 250}, {smallHeap, 5 * mib, 100}, {smallHeap, 100 * mib, 50},
		{roomyHeap, mib, 800}, {roomyHeap, 8 * mib, 300},
	} {
		if got := percent(c.floor, c.live); got != c.want {
			t.Errorf("with %d of %d bytes live, GOGC is %d, not %d", c.live, c.floor, got, c.want)
		}
	}
}
