package output

import (
	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/internal/record"
	"gochild/internal/writable"
	"gochild/jobconf"
)

type teraFormat struct {
	naming
	sync bool
}

// Tera is TeraOutputFormat: keys and values end to end, never compressed.
func Tera(conf *jobconf.Conf) Format {
	return teraFormat{newNaming(conf, NewAPI), conf.Bool("mapreduce.terasort.final.sync", true)}
}

func (teraFormat) Accepts(types record.Types) error {
	if types.Key != writable.Text || types.Value != writable.Text {
		return handover.Because("mapreduce.job.outputformat.class",
			"TeraOutputFormat takes Text, not %s and %s", types.Key.Class, types.Value.Class)
	}
	return nil
}

func (f teraFormat) Create(files *fsys.Files, part Part, _ record.Types) (Writer, error) {
	s, err := newSink(files, f.path(part), nil, fsys.CreateOptions{Sync: f.sync})
	if err != nil {
		return nil, err
	}
	return &lineWriter{sink: s}, nil
}
