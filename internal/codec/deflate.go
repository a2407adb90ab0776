package codec

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"

	"gochild/jobconf"
)

const inputBufferSize = 32 << 10

// zlibLevels are the names of ZlibCompressor.CompressionLevel, from -1 up.
var zlibLevels = [...]string{
	"DEFAULT_COMPRESSION", "NO_COMPRESSION", "BEST_SPEED", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT",
	"BEST_COMPRESSION",
}

func zlibLevel(conf *jobconf.Conf, use purpose) (int, error) {
	const property = "zlib.compress.level"
	name := conf.Trimmed(property, zlibLevels[0])
	index := slices.Index(zlibLevels[:], name)
	if index < 0 {
		return 0, fmt.Errorf("%s: %q is none of %v", property, name, zlibLevels)
	}
	if conf.Trimmed("zlib.compress.strategy", "") == "HUFFMAN_ONLY" {
		return flate.HuffmanOnly, nil
	}
	if index == 0 && use == forMapOutput {
		return 3, nil
	}
	return index - 1, nil
}

func newZlib(conf *jobconf.Conf, use purpose) (algorithm, error) {
	level, err := zlibLevel(conf, use)
	return algorithm{
		newEncoder: func() (encoder, error) { return zlib.NewWriterLevel(nil, level) },
		newDecoder: func() (decoder, error) { return newJoined(startZlib), nil },
	}, err
}

func startZlib(used io.Reader, in *bufio.Reader) (io.Reader, error) {
	if used == nil {
		return zlib.NewReader(in)
	}
	return used, used.(zlib.Resetter).Reset(in, nil)
}

func newGzip(conf *jobconf.Conf, use purpose) (algorithm, error) {
	level, err := zlibLevel(conf, use)
	return algorithm{
		newEncoder: func() (encoder, error) { return gzip.NewWriterLevel(nil, level) },
		newDecoder: func() (decoder, error) { return newJoined(startGzip), nil },
	}, err
}

func startGzip(used io.Reader, in *bufio.Reader) (io.Reader, error) {
	member, ok := used.(*gzip.Reader)
	if !ok {
		member = new(gzip.Reader)
	}
	err := member.Reset(in)
	member.Multistream(false)
	return member, err
}

// joined reads one stream after another, as DecompressorStream does.
type joined struct {
	in     *bufio.Reader
	stream io.Reader
	start  startStream
}

type startStream func(used io.Reader, in *bufio.Reader) (io.Reader, error)

func newJoined(start startStream) *joined {
	return &joined{in: bufio.NewReaderSize(nil, inputBufferSize), start: start}
}

func (j *joined) Reset(r io.Reader) (err error) {
	j.in.Reset(r)
	j.stream, err = j.start(j.stream, j.in)
	return err
}

func (j *joined) Read(p []byte) (int, error) {
	n, err := j.stream.Read(p)
	if err != io.EOF { //nolint:errorlint // io.Reader's contract
		return n, err
	}
	if _, err := j.in.Peek(1); err != nil {
		return n, err
	}
	j.stream, err = j.start(j.stream, j.in)
	return n, notAtEnd(err)
}
