package plan

import (
	"fmt"

	"gochild/internal/handover"
	"gochild/internal/output"
)

func outputRows() []row[output.Format] {
	const lazyNote = "around another format of this table"
	return append(baseOutputRows(),
		row[output.Format]{mapred + "lib.LazyOutputFormat", oldAPI, lazyNote, lazyOutput},
		row[output.Format]{mapreduce + "lib.output.LazyOutputFormat", newAPI, lazyNote, lazyOutput},
	)
}

func baseOutputRows() []row[output.Format] {
	text := func(u use) (output.Format, error) { return output.Text(u.conf, outputAPI(u)) }
	sequence := func(u use) (output.Format, error) { return output.SequenceFile(u.conf, outputAPI(u)) }
	binary := func(u use) (output.Format, error) { return output.SequenceFileAsBinary(u.conf, outputAPI(u)) }
	const binaryNote = "The file's keys and values must be of built-in classes."
	tera := func(u use) (output.Format, error) { return output.Tera(u.conf), nil }
	return []row[output.Format]{
		{mapred + "TextOutputFormat", oldAPI, "", text},
		{mapreduce + "lib.output.TextOutputFormat", newAPI, "", text},
		{mapred + "SequenceFileOutputFormat", oldAPI, "", sequence},
		{mapreduce + "lib.output.SequenceFileOutputFormat", newAPI, "", sequence},
		{mapred + "SequenceFileAsBinaryOutputFormat", oldAPI, binaryNote, binary},
		{mapreduce + "lib.output.SequenceFileAsBinaryOutputFormat", newAPI, binaryNote, binary},
		{mapred + "lib.NullOutputFormat", oldAPI, "", always(output.Null())},
		{mapreduce + "lib.output.NullOutputFormat", newAPI, "", always(output.Null())},
		{examples + "terasort.TeraOutputFormat", newAPI, "", tera},
	}
}

func outputAPI(u use) output.API {
	if u.api == newAPI {
		return output.NewAPI
	}
	return output.OldAPI
}

func lazyOutput(u use) (output.Format, error) {
	const property = "mapreduce.output.lazyoutputformat.outputformat"
	class := u.conf.Trimmed(property, "")
	if class == "" {
		return nil, fmt.Errorf("%s: is not set, and LazyOutputFormat needs it", property)
	}
	for _, r := range baseOutputRows() {
		if r.class == class && r.api == u.api {
			base, err := r.build(u)
			return output.Lazy(base), err
		}
	}
	return nil, handover.Because(property, "%s has no native implementation in the %s API", class, u.api)
}
