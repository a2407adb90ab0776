package codec

import (
	"github.com/klauspost/compress/s2"

	"gochild/jobconf"
)

func newSnappy(conf *jobconf.Conf, _ purpose) (algorithm, error) {
	const property = "io.compression.codec.snappy.buffersize"
	size := conf.Int(property, 256<<10)
	format := &blockFormat{
		property: property, bufferSize: size, overhead: size/6 + 32,
		bound:    s2.MaxEncodedLen,
		compress: func(dst, raw []byte) (int, error) { return len(s2.EncodeSnappy(dst, raw)), nil },
		expand:   expandSnappy,
	}
	return format.algorithm()
}

func expandSnappy(dst, chunk []byte) (int, error) {
	if n, err := s2.DecodedLen(chunk); err == nil && n > len(dst) {
		return 0, s2.ErrTooLarge
	}
	raw, err := s2.Decode(dst, chunk)
	return len(raw), err
}
