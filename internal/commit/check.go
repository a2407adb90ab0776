package commit

import (
	"errors"

	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/jobconf"
)

// Check returns a handover.Reason if the job's committer is not FileOutputCommitter, or its output's file system is not ours.
// newAPI is the API of the task that writes the output. Check reads only the configuration.
func Check(conf *jobconf.Conf, newAPI bool) error {
	files := fsys.New(conf, fsys.Options{})
	var scheme string
	var unreachable error
	if out := conf.Get(outputProperty, ""); out != "" {
		path, _ := files.Resolve(out) // CheckSupported gives the same error
		scheme, unreachable = path.Scheme, files.CheckSupported(out)
	}
	property, stock := "mapred.output.committer.class", "org.apache.hadoop.mapred.FileOutputCommitter"
	if newAPI {
		property, stock = "mapreduce.outputcommitter.factory.class", "org.apache.hadoop.mapreduce.lib.output.FileOutputCommitterFactory"
		if conf.Trimmed(property, "") == "" {
			property = "mapreduce.outputcommitter.factory.scheme." + scheme
		}
	}
	if class := conf.Trimmed(property, ""); class != "" && class != stock {
		return errors.Join(unreachable, handover.Because(property, "the committer %s is not supported", class))
	}
	_, err := algorithmOf(conf)
	return errors.Join(unreachable, err)
}
