package local

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/jobconf"
)

const (
	oldAPI    = "org.apache.hadoop.mapred."
	streaming = "org.apache.hadoop.streaming."

	outputProperty   = "mapreduce.output.fileoutputformat.outputdir"
	reducesProperty  = "mapreduce.job.reduces"
	filesProperty    = "tmpfiles"
	archivesProperty = "tmparchives"
)

// Conf returns the configuration that StreamJob makes of the options, over the site files in
// HADOOP_CONF_DIR.
func (o *Options) Conf() (*jobconf.Conf, error) {
	conf, err := jobconf.LoadSite(filepath.SplitList(os.Getenv("HADOOP_CONF_DIR")), o.ConfFiles...)
	if err != nil {
		return nil, err
	}
	if o.FileSystem != "" {
		conf.Set("fs.defaultFS", o.FileSystem)
	}
	conf.Define(o.Properties...)
	if err := errors.Join(o.setPaths(conf), o.setShipped(conf), o.setFormats(conf), o.setStages(conf)); err != nil {
		return nil, err
	}
	return conf, conf.Err()
}

func (o *Options) setPaths(conf *jobconf.Conf) error {
	const inputProperty = "mapreduce.input.fileinputformat.inputdir"
	files := fsys.New(conf, fsys.Options{})
	workingDir, err := files.Qualify(".")
	if err != nil {
		return err
	}
	conf.Set("mapreduce.job.working.dir", workingDir)
	var inputs []string
	if earlier, ok := conf.Lookup(inputProperty); ok {
		inputs = append(inputs, earlier)
	}
	escape := strings.NewReplacer(`\`, `\\`, ",", `\,`)
	for _, list := range o.Inputs {
		for _, input := range splitOutsideBraces(list) {
			path, err := files.Qualify(anchor(workingDir, input))
			if err != nil {
				return usagef("-input: %w", err)
			}
			inputs = append(inputs, escape.Replace(path))
		}
	}
	conf.Set(inputProperty, strings.Join(inputs, ","))
	output, err := files.Qualify(o.Output)
	if err != nil {
		return usagef("-output: %w", err)
	}
	conf.Set(outputProperty, output)
	return nil
}

// anchor puts a relative pattern below dir, whose own name must not be read as a pattern.
func anchor(dir, pattern string) string {
	written, err := fsys.ParsePath(pattern)
	if err != nil || strings.HasPrefix(written.Name, "/") {
		return pattern
	}
	base, _ := fsys.ParsePath(dir) // it is qualified
	base.Name = globSyntax.ReplaceAllString(base.Name, `\$0`)
	return base.Child(written.Name).String()
}

var globSyntax = regexp.MustCompile(`[\\*?[\]{}]`)

// splitOutsideBraces splits at each comma that is not part of a glob such as {a,b}.
func splitOutsideBraces(list string) []string {
	var paths []string
	depth, start := 0, 0
	for i, c := range list {
		switch {
		case c == '{':
			depth++
		case c == '}':
			depth--
		case c == ',' && depth <= 0:
			paths, start = append(paths, list[start:i]), i+1
		}
	}
	return append(paths, list[start:])
}

// setShipped lists files and archives as URIs. A path with no scheme is local, whatever fs.defaultFS is.
func (o *Options) setShipped(conf *jobconf.Conf) error {
	var problems error
	add := func(property string, u *url.URL) {
		if u.Scheme == "" {
			path, err := filepath.Abs(u.Path)
			problems = errors.Join(problems, err)
			u.Scheme, u.Path = "file", path
		}
		conf.Set(property, strings.Join(append(conf.Strings(property), strings.ReplaceAll(u.String(), ",", "%2C")), ","))
	}
	addLists := func(option, property string, lists []string) {
		for _, list := range lists {
			for item := range strings.SplitSeq(list, ",") {
				if u, err := url.Parse(item); err != nil || u.Path == "" {
					problems = errors.Join(problems, usagef("%s: %q is not a path or URI", option, item))
				} else {
					add(property, u)
				}
			}
		}
	}
	addLists("-files", filesProperty, o.Files)
	addLists("-archives", archivesProperty, o.Archives)
	addLists("-libjars", "tmpjars", o.LibJars)
	for _, path := range o.Packaged {
		add(filesProperty, &url.URL{Path: path})
	}
	return problems
}

func (o *Options) setFormats(conf *jobconf.Conf) error {
	if o.InputReader != "" {
		return handover.Because("-inputreader", "Streaming's record readers are not supported")
	}
	input := cmp.Or(o.InputFormat, "TextInputFormat")
	switch input {
	case "TextInputFormat", "KeyValueTextInputFormat", "SequenceFileInputFormat", "SequenceFileAsTextInputFormat":
		input = oldAPI + input
	case "AutoInputFormat", "StreamInputFormat":
		input = streaming + input
	}
	output := cmp.Or(o.OutputFormat, oldAPI+"TextOutputFormat")
	for _, class := range []string{input, output, o.Partitioner} {
		if class != "" && !strings.Contains(class, ".") {
			return usagef("class not found: %s; give its full name, as in %slib.NLineInputFormat", class, oldAPI)
		}
	}
	conf.Set("mapred.input.format.class", input)
	if o.LazyOutput {
		conf.Set("mapreduce.output.lazyoutputformat.outputformat", output)
		output = oldAPI + "lib.LazyOutputFormat"
	}
	conf.Set("mapred.output.format.class", output)
	if o.Partitioner != "" {
		conf.Set("mapred.partitioner.class", o.Partitioner)
	}
	return nil
}

// protocol is a row of Streaming's IdentifierResolver.
type protocol struct{ prefix, key, value string }

func protocolOf(conf *jobconf.Conf, property string) (protocol, error) {
	const io, typed = "org.apache.hadoop.io.", "org.apache.hadoop.typedbytes.TypedBytesWritable"
	switch id := conf.Get(property, "text"); strings.ToLower(id) {
	case "text":
		return protocol{streaming + "io.Text", io + "Text", io + "Text"}, nil
	case "keyonlytext":
		return protocol{streaming + "io.KeyOnlyText", io + "Text", io + "NullWritable"}, nil
	case "rawbytes":
		return protocol{streaming + "io.RawBytes", io + "BytesWritable", io + "BytesWritable"}, nil
	case "typedbytes":
		return protocol{streaming + "io.TypedBytes", typed, typed}, nil
	default:
		return protocol{}, usagef("%s: the protocol %q is not text, keyonlytext, rawbytes or typedbytes", property, id)
	}
}

func (o *Options) setStages(conf *jobconf.Conf) error {
	const resolverProperty = "stream.io.identifier.resolver.class"
	if class := conf.Trimmed(resolverProperty, ""); class != "" && class != streaming+"io.IdentifierResolver" {
		return handover.Because(resolverProperty, "the class %s is not supported", class)
	}
	conf.Set("stream.addenvironment", strings.Join(slices.Concat([]string{"HADOOP_ROOT_LOGGER="}, o.Env), " "))
	if o.Reduces != "" {
		conf.Set(reducesProperty, o.Reduces)
	}
	if o.Reducer == "NONE" {
		conf.Set(reducesProperty, "0")
	}
	mapOnly := conf.Int(reducesProperty, 1) == 0

	pipesMap := o.setStage(conf, o.Mapper, "mapred.mapper.class", "PipeMapper", "map")
	if pipesMap {
		conf.Set("mapred.map.runner.class", streaming+"PipeMapRunner")
	}
	o.setStage(conf, o.Combiner, "mapred.combiner.class", "PipeCombiner", "combine")
	pipesReduce := false
	switch {
	case mapOnly:
	case strings.EqualFold(o.Reducer, "aggregate"):
		conf.Set("mapred.reducer.class", oldAPI+"lib.aggregate.ValueAggregatorReducer")
		conf.Set("mapred.combiner.class", oldAPI+"lib.aggregate.ValueAggregatorCombiner")
	default:
		pipesReduce = o.setStage(conf, o.Reducer, "mapred.reducer.class", "PipeReducer", "reduce")
	}

	if pipesReduce && mapsToOffsets(conf) {
		return usagef("with no -mapper the keys are the lines' offsets, which a reducer command cannot take; add -mapper cat")
	}

	mapTypes := []string{"mapreduce.map.output"}
	if mapOnly {
		mapTypes = append(mapTypes, "mapreduce.job.output")
	}
	if err := o.setProtocols(conf, "stream.map", pipesMap, mapTypes...); err != nil {
		return err
	}
	return o.setProtocols(conf, "stream.reduce", pipesReduce, "mapreduce.job.output")
}

// mapsToOffsets says that the maps pass on TextInputFormat's keys, and that the job does not expect them.
func mapsToOffsets(conf *jobconf.Conf) bool {
	return conf.Get("mapred.input.format.class", "") == oldAPI+"TextInputFormat" &&
		conf.Get("mapred.mapper.class", "") == "" && conf.Get("mapreduce.map.output.key.class", "") == ""
}

// setProtocols sets how one stage's command reads and writes, and the types that follow from that.
func (o *Options) setProtocols(conf *jobconf.Conf, stage string, piped bool, typePrefixes ...string) error {
	if o.IO != "" {
		conf.Set(stage+".input", o.IO)
		conf.Set(stage+".output", o.IO)
	}
	in, inErr := protocolOf(conf, stage+".input")
	out, outErr := protocolOf(conf, stage+".output")
	if err := cmp.Or(inErr, outErr); err != nil {
		return err
	}
	conf.Set(stage+".input.writer.class", in.prefix+"InputWriter")
	conf.Set(stage+".output.reader.class", out.prefix+"OutputReader")
	if _, stated := conf.Lookup(stage + ".output"); stated || piped {
		for _, prefix := range typePrefixes {
			conf.Set(prefix+".key.class", out.key)
			conf.Set(prefix+".value.class", out.value)
		}
	}
	return nil
}

// setStage sets a mapper, combiner or reducer, and reports whether it is a command.
func (o *Options) setStage(conf *jobconf.Conf, value, property, pipeClass, stage string) bool {
	if value == "" {
		return false
	}
	// StreamJob tries to load the value as a class. With no jars of the job's own, only Hadoop's are there.
	if strings.HasPrefix(value, "org.apache.hadoop.") && !strings.ContainsAny(value, " /") {
		conf.Set(property, value)
		return false
	}
	conf.Set(property, streaming+pipeClass)
	conf.Set("stream."+stage+".streamprocessor", javaURLEncode(o.withShippedProgram(value)))
	return true
}

// withShippedProgram drops the folder of a program that -file ships, as StreamJob.unqualifyIfLocalPath does.
func (o *Options) withShippedProgram(command string) string {
	program, _, _ := strings.Cut(command, " ")
	if info, err := os.Stat(program); err == nil {
		for _, path := range o.Packaged {
			if shipped, err := os.Stat(path); err == nil && os.SameFile(info, shipped) {
				return filepath.Base(program) + command[len(program):]
			}
		}
	}
	return command
}

func javaURLEncode(s string) string {
	return strings.NewReplacer("%2A", "*", "~", "%7E").Replace(url.QueryEscape(s))
}
