package collect

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEntriesOfEverySizeAndSpreadAreSorted(t *testing.T) {
	counts := make([]uint32, radixCounts)
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 5))
		// Digits that are the same in all entries are passed over.
		varying, fixed := r.Uint64()>>r.IntN(44)<<r.IntN(64)&^numberMask, r.Uint64()&^numberMask
		entries := make([]uint64, pick(r, 0, 1, smallRange, smallRange+1, largeRange, largeRange+1, 5000))
		for number := range entries {
			entries[number] = r.Uint64()&varying ^ fixed | uint64(number)
		}
		want := slices.Sorted(slices.Values(entries))
		if sortEntries(entries, make([]uint64, len(entries)), counts); !slices.Equal(entries, want) {
			t.Errorf("seed %d: %d entries that vary in %x are out of order", seed, len(entries), varying)
		}
	}
}

func TestManyKeysWithCommonStartsAreSorted(t *testing.T) {
	for seed := range uint64(6) {
		r := rand.New(rand.NewPCG(seed, 6))
		starts := make([]string, 2+r.IntN(40))
		for i := range starts {
			starts[i] = randomText(r, "ab\x00", pick(r, 3, 12, 200))
		}
		records := numbered(20_000)
		for i := range records {
			records[i].key = pick(r, starts...) + pick(r, starts...) + randomText(r, "ab\x00\xff", 4)
		}
		w, dir := textWorkload(records), t.TempDir()
		w.SortBytes, w.lanes = pick[int64](r, 1<<20, 64<<20), 2
		merger, err := w.run(t, dir)
		if err != nil {
			t.Fatal(err)
		}
		sameParts(t, readOutput(t, merger.Format, dir), w.want())
	}
}
