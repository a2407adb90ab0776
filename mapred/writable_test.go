package mapred_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gochild/mapred"
	"gochild/mapred/mapredtest"
)

// checkType sends values, given in their class's order, through a job as both key and value.
func checkType[T mapred.Writable](t *testing.T, sorted ...T) {
	t.Run(fmt.Sprintf("%T", sorted[0]), func(t *testing.T) {
		var in mapredtest.Input[T, T]
		want := make([][]mapredtest.Pair[T, T], 3)
		for _, v := range sorted {
			pair, part := mapredtest.Pair[T, T]{Key: v, Value: v}, mapred.HashPartition(v, len(want))
			in.Pairs, want[part] = append(in.Pairs, pair), append(want[part], pair)
		}
		slices.Reverse(in.Pairs)
		job := mapred.NewJob(
			func(key, value T, out *mapred.Output[T, T]) error { return out.Emit(key, value) },
			func(key T, values *mapred.Values[T], out *mapred.Output[T, T]) error {
				for value := range values.All() {
					_ = out.Emit(key, value)
				}
				return nil
			})
		// Printed, NaN equals itself and the zeros differ.
		if got, want := fmt.Sprint(mapredtest.Run(t, job.Reduces(3), in).Parts), fmt.Sprint(want); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if got, want := fmt.Sprint(mapredtest.Run(t, job.Reduces(1), in).Pairs), fmt.Sprint(reversed(in.Pairs)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

func reversed[T any](s []T) []T {
	s = slices.Clone(s)
	slices.Reverse(s)
	return s
}

func TestEachTypeKeepsItsValueOrderAndPartition(t *testing.T) {
	minusZero := math.Copysign(0, -1)
	checkType(t, mapred.Text{}, mapred.Text("a"), mapred.Text(strings.Repeat("b", 300_000)), mapred.Text("é"), mapred.Text("\xff"))
	checkType(t, mapred.Bytes{}, mapred.Bytes{0}, mapred.Bytes{0, 0}, mapred.Bytes{200})
	checkType(t, mapred.Null{}, mapred.Null{})
	checkType[mapred.Bool](t, false, true)
	checkType[mapred.Byte](t, -128, -1, 0, 127)
	checkType[mapred.Short](t, math.MinInt16, -1, 0, 256, math.MaxInt16)
	checkType[mapred.Int](t, math.MinInt32, -1, 0, 65536, math.MaxInt32)
	checkType[mapred.Long](t, math.MinInt64, -1, 0, 1<<32, math.MaxInt64)
	checkType[mapred.VInt](t, math.MinInt32, -113, -1, 0, 128, math.MaxInt32)
	checkType[mapred.VLong](t, math.MinInt64, -113, -1, 0, 128, 1<<50, math.MaxInt64)
	checkType(t, mapred.Float(math.Inf(-1)), -1.5, mapred.Float(minusZero), 0, 1e-40, mapred.Float(math.NaN()))
	checkType(t, mapred.Double(math.Inf(-1)), -1.5, mapred.Double(minusZero), 0, 1e-310, mapred.Double(math.NaN()))
}

func TestWordsAreStringTokenizers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{" ", " ", "\t", "\n", "\r", "\f", "\v", "\u00a0", "a", "bc", "é", "\xff", strings.Repeat("x", 63)}
	for range 5000 {
		var line string
		for range random.IntN(60) {
			line += pieces[random.IntN(len(pieces))]
		}
		want := strings.FieldsFunc(strings.ReplaceAll(line, "\xff", "\ufffd"), func(r rune) bool { return strings.ContainsRune(" \t\n\r\f", r) })
		got := []string{}
		for word := range mapred.Text(line).Words() {
			got = append(got, word.String())
		}
		if !slices.Equal(want, got) {
			t.Fatalf("%q: %s", line, cmp.Diff(want, got))
		}
	}
}
