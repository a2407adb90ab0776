package codec

import (
	"gochild/internal/handover"
	"gochild/jobconf"
)

// The classes of the codecs.
const (
	Default   = "org.apache.hadoop.io.compress.DefaultCodec"
	Deflate   = "org.apache.hadoop.io.compress.DeflateCodec"
	Gzip      = "org.apache.hadoop.io.compress.GzipCodec"
	Snappy    = "org.apache.hadoop.io.compress.SnappyCodec"
	Lz4       = "org.apache.hadoop.io.compress.Lz4Codec"
	ZStandard = "org.apache.hadoop.io.compress.ZStandardCodec"
	BZip2     = "org.apache.hadoop.io.compress.BZip2Codec"
)

// purpose chooses the level where a job sets none.
type purpose uint8

const (
	forFiles purpose = iota
	forMapOutput
)

type row struct {
	class, suffix string
	build         func(conf *jobconf.Conf, use purpose) (algorithm, error)
}

var table = [...]row{
	{Default, ".deflate", newZlib},
	{Deflate, ".deflate", newZlib},
	{Gzip, ".gz", newGzip},
	{Snappy, ".snappy", newSnappy},
	{Lz4, ".lz4", newLz4},
	{ZStandard, ".zst", newZstd},
	{BZip2, ".bz2", newBzip2},
}

// Classes lists the codecs that ByClass knows.
func Classes() []string {
	classes := make([]string, len(table))
	for i, r := range table {
		classes[i] = r.class
	}
	return classes
}

// ByClass returns a codec, or a handover.Reason with no property if we lack it.
func ByClass(conf *jobconf.Conf, class string) (Codec, error) { return build(conf, class, forFiles) }

// ForMapOutput is ByClass for data that is soon thrown away, and has many streams open at once.
// Its default levels take less time and memory.
func ForMapOutput(conf *jobconf.Conf, class string) (Codec, error) {
	return build(conf, class, forMapOutput)
}

func build(conf *jobconf.Conf, class string, use purpose) (Codec, error) {
	for _, r := range table {
		if r.class == class {
			algorithm, err := r.build(conf, use)
			if err != nil {
				return nil, err
			}
			return &pooled{row: r, algorithm: algorithm}, nil
		}
	}
	return nil, handover.Because("", "the codec %s is not built in", class)
}
