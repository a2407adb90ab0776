package stock

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gochild/internal/record"
	"gochild/internal/writable"
)

func TestTokenizerCutsAsStringTokenizer(t *testing.T) {
	pieces := []string{" ", "\t", "\n", "\r", "\f", "\v", "\x00", "\x1f", "!", "a", "word", "é", "\xa0", "\x89", "\xe2\x82", strings.Repeat("x", 70)}
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 2))
		var got, want []string
		cutter := &tokenizer{out: record.WriterFunc(func(key, _ []byte) error {
			got = append(got, string(key))
			return nil
		})}
		for range r.IntN(30) {
			var line []byte
			for range r.IntN([]int{3, 40, 300, 15000}[r.IntN(4)]) {
				line = append(line, pieces[r.IntN(len(pieces)-int(seed%2))]...)
			}
			want = append(want, strings.FieldsFunc(string(writable.AppendDecoded(nil, line)), func(c rune) bool {
				return strings.ContainsRune(" \t\n\r\f", c)
			})...)
			if err := cutter.add(line); err != nil {
				t.Fatal(err)
			}
		}
		if err := cutter.flush(); err != nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d: %d words (%v), want %d", seed, len(got), err, len(want))
		}
	}
}
