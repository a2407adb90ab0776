package plan

import (
	"path"
	"strings"

	"gochild/hdfsinput"
	"gochild/internal/codec"
	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/jobconf"
)

// olderReader finds the splits that an older release reads otherwise than gochild does. Were such a
// job's maps part Java and part native, they could lose or double records between them.
type olderReader struct {
	release jobconf.Release
	codecs  *codec.Finder
}

// olderReader returns nil if there is nothing to check. A Go job's maps all agree, being all native.
func (b *builder) olderReader(inputClass string) *olderReader {
	ignoresSuffixes := strings.Contains(inputClass, ".SequenceFile") || strings.HasSuffix(inputClass, ".TeraInputFormat")
	if b.Job != nil || ignoresSuffixes || !b.conf.Release().Before(3, 4, 0) {
		return nil
	}
	codecs, err := codec.NewFinder(b.conf)
	if err != nil { // the input format has reported it
		return nil
	}
	return &olderReader{b.conf.Release(), codecs}
}

func (o *olderReader) check(files *fsys.Files, split hdfsinput.Split) error {
	if o == nil {
		return nil
	}
	for _, r := range split.Ranges {
		c, err := o.codecs.ForPath(r.Path)
		switch {
		case err != nil:
			return err
		case c == nil:
		case path.Ext(r.Path) != c.Suffix(): // CompressionCodecFactory.getCodec
			return handover.Because("", "before 3.4, Hadoop takes %s for a plain file, as its suffix is not in lower case", r.Path)
		case c.Class() == codec.BZip2 && o.release.Before(3, 3, 6): // BZip2Codec and CompressedSplitLineReader
			status, err := files.Stat(r.Path)
			if err != nil {
				return err
			}
			if r.Start > 0 || r.Length < status.Size {
				return handover.Because("", "before 3.3.6, Hadoop has other borders between the splits of a bzip2 file such as %s", r.Path)
			}
		}
	}
	return nil
}
