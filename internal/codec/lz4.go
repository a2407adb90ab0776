package codec

import (
	"github.com/pierrec/lz4/v4"

	"gochild/jobconf"
)

func newLz4(conf *jobconf.Conf, _ purpose) (algorithm, error) {
	const property = "io.compression.codec.lz4.buffersize"
	size := conf.Int(property, 256<<10)
	format := &blockFormat{
		property: property, bufferSize: size, overhead: size/255 + 16,
		bound:    lz4.CompressBlockBound,
		compress: func(dst, raw []byte) (int, error) { return lz4.CompressBlock(raw, dst, nil) },
		expand:   func(dst, chunk []byte) (int, error) { return lz4.UncompressBlock(chunk, dst) },
	}
	if conf.Bool("io.compression.codec.lz4.use.lz4hc", false) {
		format.compress = func(dst, raw []byte) (int, error) { return lz4.CompressBlockHC(raw, dst, lz4.Level1, nil, nil) }
	}
	return format.algorithm()
}
