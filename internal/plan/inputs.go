package plan

import (
	"strings"

	"gochild/hdfsinput"
	"gochild/internal/handover"
	"gochild/jobconf"
)

func inputRows() []row[hdfsinput.Format] {
	const lib = mapreduce + "lib.input."
	const ownTypes = "The file's keys and values must be of built-in classes."
	return []row[hdfsinput.Format]{
		{mapred + "TextInputFormat", oldAPI, "", input(hdfsinput.NewText)},
		{lib + "TextInputFormat", newAPI, "", input(hdfsinput.NewText)},
		{mapred + "KeyValueTextInputFormat", oldAPI, "", input(hdfsinput.NewKeyValueText)},
		{lib + "KeyValueTextInputFormat", newAPI, "", input(hdfsinput.NewKeyValueText)},
		{mapred + "lib.NLineInputFormat", oldAPI, "", input(hdfsinput.NewNLine)},
		{lib + "NLineInputFormat", newAPI, "", input(hdfsinput.NewNLine)},
		{mapred + "lib.CombineTextInputFormat", oldAPI, "", input(hdfsinput.NewCombineText)},
		{lib + "CombineTextInputFormat", newAPI, "", input(hdfsinput.NewCombineText)},
		{mapred + "FixedLengthInputFormat", oldAPI, "", input(hdfsinput.NewFixedLength)},
		{lib + "FixedLengthInputFormat", newAPI, "", input(hdfsinput.NewFixedLength)},
		{mapred + "SequenceFileInputFormat", oldAPI, ownTypes, input(hdfsinput.NewSequenceFile)},
		{lib + "SequenceFileInputFormat", newAPI, ownTypes, input(hdfsinput.NewSequenceFile)},
		{mapred + "SequenceFileAsTextInputFormat", oldAPI, ownTypes, input(hdfsinput.NewSequenceFileAsText)},
		{lib + "SequenceFileAsTextInputFormat", newAPI, ownTypes, input(hdfsinput.NewSequenceFileAsText)},
		{mapred + "SequenceFileAsBinaryInputFormat", oldAPI, "", input(hdfsinput.NewSequenceFileAsBinary)},
		{lib + "SequenceFileAsBinaryInputFormat", newAPI, "", input(hdfsinput.NewSequenceFileAsBinary)},
		{examples + "terasort.TeraInputFormat", newAPI, "", input(hdfsinput.NewTera)},
		{"org.apache.hadoop.streaming.StreamInputFormat", oldAPI, "Only without a record reader of its own.", input(streamInput)},
	}
}

func input(build func(*jobconf.Conf, hdfsinput.API) (hdfsinput.Format, error)) func(use) (hdfsinput.Format, error) {
	return func(u use) (hdfsinput.Format, error) { return build(u.conf, u.api == newAPI) }
}

func streamInput(conf *jobconf.Conf, a hdfsinput.API) (hdfsinput.Format, error) {
	const property = "stream.recordreader.class"
	if class, ok := conf.Lookup(property); ok && !strings.Contains(class, "LineRecordReader") {
		return nil, handover.Because(property, "%s has no native implementation", class)
	}
	return hdfsinput.NewKeyValueText(conf, a)
}
