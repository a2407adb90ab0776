package codec

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"gochild/internal/handover"
	"gochild/jobconf"
)

func eachCodec(t testing.TB, do func(name string, c Codec)) {
	t.Helper()
	for _, class := range slices.DeleteFunc(Classes(), func(class string) bool { return class == Deflate }) {
		c, err := ByClass(jobconf.New(), class)
		if err != nil {
			t.Fatal(err)
		}
		do(c.Suffix()[1:], c)
	}
}

func compress(t testing.TB, c Codec, writes ...[]byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	w := c.NewWriter(&packed)
	for _, data := range writes {
		if _, err := w.Write(data); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func decompress(c Codec, packed []byte) ([]byte, error) {
	r := c.NewReader(bytes.NewReader(packed))
	defer r.Close()
	return io.ReadAll(r)
}

func words(size int) (text []byte) {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 2, 200_000)
	for len(text) < size {
		text = fmt.Appendf(text, "%x ", uint32(zipf.Uint64())*2654435761)
	}
	return text[:size]
}

func TestJoinedStreamsAndReusedState(t *testing.T) {
	text := words(200_000)
	eachCodec(t, func(name string, c Codec) {
		packed := slices.Concat(compress(t, c, text[:1]), compress(t, c, text[1:9], text[9:140_000], text[140_000:150_000]), compress(t, c, text[150_000:]))
		abandoned := c.NewReader(bytes.NewReader(packed))
		if _, err := io.CopyN(io.Discard, abandoned, 100); err != nil || abandoned.Close() != nil {
			t.Fatal(name, err)
		}
		if got, err := io.ReadAll(c.NewReader(iotest.OneByteReader(bytes.NewReader(packed)))); err != nil || !bytes.Equal(got, text) {
			t.Errorf("%s: %d bytes, %v", name, len(got), err)
		}
		if got, err := decompress(c, compress(t, c)); err != nil || len(got) != 0 {
			t.Errorf("%s: an empty stream gives %q, %v", name, got, err)
		}
	})
}

func TestCutShort(t *testing.T) {
	eachCodec(t, func(name string, c Codec) {
		one := compress(t, c, words(300))
		two := slices.Concat(one, one)
		for n := 1; n < len(two); n++ {
			if _, err := decompress(c, two[:n]); n != len(one) && (err == nil || errors.Is(err, io.EOF)) {
				t.Errorf("%s cut to %d of twice %d bytes: %v", name, n, len(one), err)
			}
		}
	})
}

func TestCorruptByte(t *testing.T) {
	text := words(300)
	eachCodec(t, func(name string, c Codec) {
		packed := compress(t, c, text)
		for i := range packed {
			corrupt := slices.Clone(packed)
			corrupt[i] ^= 0x41
			got, err := decompress(c, corrupt)
			unsummed := name == "snappy" || name == "lz4"
			if err == nil && (len(got) != len(text) || !unsummed && !bytes.Equal(got, text)) {
				t.Errorf("%s with byte %d changed gives other data and no error", name, i)
			}
		}
	})
}

func TestFailedReadsAndWrites(t *testing.T) {
	eachCodec(t, func(name string, c Codec) {
		packed := compress(t, c, words(300))
		for _, n := range []int{0, len(packed) / 2, len(packed)} {
			failing := io.MultiReader(bytes.NewReader(packed[:n]), iotest.ErrReader(io.ErrClosedPipe))
			if _, err := io.ReadAll(c.NewReader(failing)); !errors.Is(err, io.ErrClosedPipe) {
				t.Errorf("%s: a read that fails at %d gives %v", name, n, err)
			}
		}
		_, closed := io.Pipe()
		closed.Close()
		w := c.NewWriter(closed)
		_, _ = w.Write(packed)
		if err := w.Close(); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: a failed write gives %v", name, err)
		}
	})
}

func TestFinder(t *testing.T) {
	conf := jobconf.New()
	conf.Set(codecsProperty, Gzip+", com.hadoop.compression.lzo.LzopCodec,")
	finder, err := NewFinder(conf)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"/a/b.GZ": Gzip, "b.txt.zst": ZStandard, "/a.gz/b": "", "/a/.gz": "", "b.gz.txt": "", "b.tgz": "", "b.LzO": "JVM",
	} {
		got := ""
		if c, err := finder.ForPath(path); handover.Reasons(err) != nil {
			got = "JVM"
		} else if c != nil {
			got = c.Class()
		}
		if got != want {
			t.Errorf("%s: %q, want %q", path, got, want)
		}
	}
	conf.Set(codecsProperty, "com.example.Codec")
	if _, err := NewFinder(conf); handover.Reasons(err) == nil {
		t.Errorf("an unknown codec gives %v", err)
	}
}

func TestBadSettings(t *testing.T) {
	for class, setting := range map[string][2]string{
		Gzip: {"zlib.compress.level", "9"}, BZip2: {"bzip2.compress.blocksize", "10"},
		Snappy: {"io.compression.codec.snappy.buffersize", "38"}, Lz4: {"io.compression.codec.lz4.buffersize", "-1"},
	} {
		conf := jobconf.New()
		conf.Set(setting[0], setting[1])
		if _, err := ByClass(conf, class); err == nil || !strings.Contains(err.Error(), setting[0]) {
			t.Errorf("%v: %v", setting, err)
		}
	}
}

func FuzzBlockFraming(f *testing.F) {
	snappy, _ := ByClass(jobconf.New(), Snappy)
	lz4, _ := ByClass(jobconf.New(), Lz4)
	f.Add(compress(f, snappy, words(100)))
	f.Add(compress(f, lz4, words(100)))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, c := range []Codec{snappy, lz4} {
			_, _ = decompress(c, data)
			if got, err := decompress(c, compress(t, c, data)); err != nil || !bytes.Equal(got, data) {
				t.Errorf("%s: %q, %v", c.Suffix(), got, err)
			}
		}
	})
}

func BenchmarkCodecs(b *testing.B) {
	for _, size := range []int{2000, 4 << 20} {
		text := words(size)
		eachCodec(b, func(name string, c Codec) {
			packed := compress(b, c, text)
			run := func(way string, do func() error) {
				b.Run(fmt.Sprintf("%s/%d/%s", name, size, way), func(b *testing.B) {
					b.SetBytes(int64(size))
					b.ReportAllocs()
					for b.Loop() {
						if err := do(); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
			run("write", func() error {
				w := c.NewWriter(io.Discard)
				_, err := w.Write(text)
				return errors.Join(err, w.Close())
			})
			run("read", func() error {
				r := c.NewReader(bytes.NewReader(packed))
				_, err := io.Copy(io.Discard, r)
				return errors.Join(err, r.Close())
			})
		})
	}
}
