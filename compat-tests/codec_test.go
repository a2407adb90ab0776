//go:build compat

package compat

import (
	"bytes"
	"io"
	"math/rand/v2"
	"testing"

	"gochild/internal/codec"
)

func ourCompress(t *testing.T, c codec.Codec, data []byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	w := c.NewWriter(&packed)
	if _, err := w.Write(data); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestCodecsInBothDirections(t *testing.T) {
	noise := make([]byte, 300<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	samples := map[string][]byte{
		"nothing": nil,
		"a byte":  {0},
		"noise":   noise,
		"words":   drawPieces(rand.New(rand.NewPCG(8, 0)), 80_000, "some ", "words ", "\n", "aaaaaaaaaaa"),
	}
	// Java's writes are then larger than the codecs' buffers, so that a block holds several chunks.
	tight := props{
		bufferSizeProperty:                       "100000",
		"io.compression.codec.snappy.buffersize": "600", "io.compression.codec.lz4.buffersize": "600",
		"io.compression.codec.lz4.use.lz4hc": "true", "io.compression.codec.zstd.level": "19",
		"zlib.compress.level": "BEST_SPEED", "bzip2.compress.blocksize": "1",
	}
	for _, class := range codec.Classes() {
		for _, p := range []props{nil, tight} {
			c, err := codec.ByClass(inputConf(p), class)
			if err != nil {
				t.Fatal(err)
			}
			compress, decompress := javaCompress, javaDecompress
			if class == codec.ZStandard {
				compress = func(t testing.TB, _ string, _ props, data []byte) []byte {
					return probe(t, "RunZstd", data, "compress")
				}
				decompress = func(t testing.TB, _ string, _ props, data []byte) []byte {
					return probe(t, "RunZstd", data, "decompress")
				}
			}
			for name, data := range samples {
				if got := decompress(t, class, p, ourCompress(t, c, data)); !bytes.Equal(got, data) {
					t.Errorf("%s %v: Java reads %d other bytes for %s", class, p, len(got), name)
				}
				if got, err := io.ReadAll(c.NewReader(bytes.NewReader(compress(t, class, p, data)))); err != nil || !bytes.Equal(got, data) {
					t.Errorf("%s %v: we read %d other bytes for %s: %v", class, p, len(got), name, err)
				}
			}
		}
	}
}

func TestRandomisedBzip2(t *testing.T) {
	data := bytes.Repeat([]byte("the same line\n"), 30_000)
	packed := javaCompress(t, codec.BZip2, nil, data)
	if packed[14]&0x80 == 0 {
		t.Fatal("Java did not randomise the block")
	}
	c, _ := codec.ByClass(inputConf(nil), codec.BZip2)
	if got, err := io.ReadAll(c.NewReader(bytes.NewReader(packed))); err != nil || !bytes.Equal(got, data) {
		t.Errorf("read %d other bytes: %v", len(got), err)
	}
}
