package bzip2

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"testing"
	"testing/iotest"

	dsnet "github.com/dsnet/compress/bzip2"
)

func compress(t testing.TB, data []byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	w, _ := dsnet.NewWriter(&packed, &dsnet.WriterConfig{Level: 1})
	if _, err := w.Write(data); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func decompress(in io.Reader, offset int64) (data []byte, starts []int64, err error) {
	var s Scanner
	s.Reset(in, offset)
	for {
		block, err := s.Next()
		if err == io.EOF { //nolint:errorlint // it is never wrapped
			return data, starts, nil
		} else if err != nil {
			return nil, nil, err
		}
		block.Unsort()
		more, err := io.ReadAll(block)
		if err != nil {
			return nil, nil, err
		}
		data, starts = append(data, more...), append(starts, block.Start)
		block.Release()
	}
}

// The file is what CBZip2OutputStream makes of that text.
func TestRandomisedBlock(t *testing.T) {
	packed, err := os.ReadFile("testdata/randomised.bz2")
	if err != nil || packed[14]&0x80 == 0 {
		t.Fatal("no randomised block:", err)
	}
	if got, _, err := decompress(bytes.NewReader(packed), 0); err != nil || !bytes.Equal(got, bytes.Repeat([]byte("ab\n"), 30_000)) {
		t.Errorf("%.30q, %v", got, err)
	}
}

func TestRunsAndPeriods(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 40 {
		var period []byte
		for range 1 << random.IntN(15) {
			period = append(period, bytes.Repeat([]byte{byte(random.IntN(5))}, []int{1, 1, 1, 1, 2, 3, 4, 5, 1 + random.IntN(12)}[random.IntN(9)])...)
		}
		period = append(period, make([]byte, random.IntN(2)*random.IntN(600))...)
		data := bytes.Repeat(period, 1+random.IntN(2)*random.IntN(1+60_000/len(period)))
		if got, _, err := decompress(iotest.HalfReader(bytes.NewReader(compress(t, data))), 0); err != nil || !bytes.Equal(got, data) {
			t.Fatalf("%d bytes with a period of %d: got %d, %v", len(data), len(period), len(got), err)
		}
	}
}

func TestBlocksFromAnOffset(t *testing.T) {
	data := make([]byte, 250_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	packed := compress(t, data)
	_, starts, err := decompress(bytes.NewReader(packed), 0)
	if err != nil || len(starts) != 3 {
		t.Fatal(starts, err)
	}
	for offset, want := range map[int64]int{starts[1]: 2, starts[1] + 1: 1, starts[2] + 1: 0} {
		got, found, err := decompress(bytes.NewReader(packed[offset:]), offset)
		if err != nil || len(found) != want || !bytes.HasSuffix(data, got) || want > 0 && found[0] != starts[3-want] {
			t.Errorf("from %d: blocks at %v, %v; want the last %d of %v", offset, found, err, want, starts)
		}
	}
}

func FuzzScanner(f *testing.F) {
	f.Add(compress(f, []byte("aaaaaaa banana")), uint8(0))
	f.Fuzz(func(t *testing.T, packed []byte, offset uint8) {
		_, starts, _ := decompress(bytes.NewReader(packed), int64(offset))
		for _, start := range starts {
			if start < int64(offset) || start >= int64(len(packed))+int64(offset) {
				t.Errorf("a block at %d lies outside the data", start)
			}
		}
	})
}
