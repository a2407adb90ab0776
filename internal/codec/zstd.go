package codec

import (
	"bufio"
	"io"

	"github.com/klauspost/compress/zstd"

	"gochild/jobconf"
)

const (
	// zstdWindow is what each reader of our streams must keep, and a merge has many.
	zstdWindow = 256 << 10
	// zstdMaxWindow is the limit of libzstd's streaming reader, which Java uses.
	zstdMaxWindow = 128 << 20
)

func newZstd(conf *jobconf.Conf, use purpose) (algorithm, error) {
	const hadoopsDefault = 3
	stated := conf.Int("io.compression.codec.zstd.level", hadoopsDefault)
	level := zstd.EncoderLevelFromZstd(stated)
	if stated == hadoopsDefault && use == forMapOutput {
		level = zstd.SpeedFastest
	}
	// The library's best level takes 34 MiB for each stream.
	level = min(level, zstd.SpeedBetterCompression)
	return algorithm{
		newEncoder: func() (encoder, error) {
			return zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithEncoderConcurrency(1),
				zstd.WithWindowSize(zstdWindow), zstd.WithZeroFrames(true))
		},
		newDecoder: func() (decoder, error) {
			frames, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(zstdMaxWindow))
			return &zstdDecoder{frames, bufio.NewReader(nil)}, err
		},
	}, nil
}

type zstdDecoder struct {
	*zstd.Decoder
	in *bufio.Reader
}

func (d *zstdDecoder) Reset(r io.Reader) error {
	d.in.Reset(r)
	if _, err := d.in.Peek(1); err != nil {
		return err
	}
	return d.Decoder.Reset(d.in)
}
