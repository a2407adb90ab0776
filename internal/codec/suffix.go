package codec

import (
	"slices"
	"strings"

	"gochild/internal/handover"
	"gochild/jobconf"
)

const codecsProperty = "io.compression.codecs"

// foreignSuffixes belong to codecs that Java may find on its class path.
var foreignSuffixes = [...]string{
	".lzo", ".lzo_deflate", ".lzf", ".lzma", ".xz", ".br", ".4mc", ".4mz", ".sz", ".snz", ".zstd", ".passthrough",
}

// foreignClasses are known to claim only foreignSuffixes, so listing them concerns no other file.
var foreignClasses = [...]string{
	"com.hadoop.compression.lzo.LzoCodec",
	"com.hadoop.compression.lzo.LzopCodec",
	"org.apache.hadoop.io.compress.LzoCodec",
}

// Finder is CompressionCodecFactory: it finds a file's codec by the end of its name.
type Finder struct{ codecs []Codec }

// NewFinder returns a handover.Reason if the job lists a codec that might claim any file.
func NewFinder(conf *jobconf.Conf) (*Finder, error) {
	classes := Classes()
	for _, class := range conf.TrimmedStrings(codecsProperty) {
		if class != "" && !slices.Contains(classes, class) && !slices.Contains(foreignClasses[:], class) {
			return nil, handover.Because(codecsProperty, "only Java knows which files the codec %s reads", class)
		}
	}
	finder := &Finder{}
	for _, class := range classes {
		codec, err := ByClass(conf, class)
		if err != nil {
			return nil, err
		}
		finder.codecs = append(finder.codecs, codec)
	}
	return finder, nil
}

// ForPath returns nil for a file that is not compressed, and a handover.Reason for a codec that we lack.
func (f *Finder) ForPath(path string) (Codec, error) {
	name := strings.ToLower(path[strings.LastIndexByte(path, '/')+1:])
	dot := strings.LastIndexByte(name, '.')
	if dot <= 0 { // CompressionCodecFactory.getCodec wants something before the suffix
		return nil, nil
	}
	for _, codec := range f.codecs {
		if codec.Suffix() == name[dot:] {
			return codec, nil
		}
	}
	if slices.Contains(foreignSuffixes[:], name[dot:]) {
		return nil, handover.Because("", "%s has the suffix of a codec that is not built in", path)
	}
	return nil, nil
}
