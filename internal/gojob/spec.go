// Package gojob joins the typed functions of package mapred to the engine, and gives a job's
// binary its commands.
package gojob

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gochild/internal/local"
	"gochild/internal/plan"
	"gochild/internal/record"
	"gochild/jobconf"
)

// The properties that a job's methods set.
const (
	Reduces      = "mapreduce.job.reduces"
	ReducerClass = "mapred.reducer.class"
	InputFormat  = "mapred.input.format.class"
	OutputFormat = "mapred.output.format.class"
)

// Spec is a job with its types erased.
type Spec struct {
	plan.Custom
	// In is what the mapper reads, and Out what the reducer writes.
	In, Out record.Types
	// Properties are the job's own settings, as NAME=VALUE. The command line's win.
	Properties []string
	// InputFormat and OutputFormat stand in for the options of those names.
	InputFormat, OutputFormat string
	// ConcurrentMaps and ConcurrentReduces say that one process may run several such tasks at once.
	ConcurrentMaps, ConcurrentReduces bool
	// Err is a mistake in the way that the job was put together.
	Err error
}

// Holder is embedded in a mapred.Job. It gives SpecOf a way in that go doc does not show.
type Holder struct{ build func(checked bool) *Spec }

// Hold returns a Holder. The argument of build is that of SpecOf.
func Hold(build func(checked bool) *Spec) Holder { return Holder{build} }

func (h Holder) holder() Holder { return h }

// SpecOf returns the spec of a mapred.Job. If checked is set, its loans are.
func SpecOf(job interface{ holder() Holder }, checked bool) *Spec { return job.holder().build(checked) }

// Conf returns the job's configuration for a command line, to which it adds the job's settings.
func (s *Spec) Conf(o *local.Options) (*jobconf.Conf, error) {
	o.Properties = slices.Concat(s.Properties, o.Properties)
	o.InputFormat, o.OutputFormat = cmp.Or(o.InputFormat, s.InputFormat), cmp.Or(o.OutputFormat, s.OutputFormat)
	conf, err := o.Conf()
	if err != nil {
		return nil, err
	}
	if isNewAPI(o.InputFormat) || isNewAPI(o.OutputFormat) {
		useNewAPI(conf, o)
	}
	return conf, s.Configure(conf)
}

func isNewAPI(class string) bool {
	return strings.HasPrefix(class, "org.apache.hadoop.mapreduce.") || strings.HasPrefix(class, "org.apache.hadoop.examples.terasort.")
}

// useNewAPI moves the classes from where Streaming puts them.
func useNewAPI(conf *jobconf.Conf, o *local.Options) {
	output := o.OutputFormat
	if o.LazyOutput {
		conf.Set("mapreduce.output.lazyoutputformat.outputformat", cmp.Or(output, "org.apache.hadoop.mapreduce.lib.output.TextOutputFormat"))
		output = "org.apache.hadoop.mapreduce.lib.output.LazyOutputFormat"
	}
	for property, value := range map[string]string{
		"mapred.mapper.new-api": "true", "mapred.reducer.new-api": "true",
		"mapreduce.job.inputformat.class": o.InputFormat, "mapreduce.job.outputformat.class": output,
		"mapreduce.job.partitioner.class": o.Partitioner, "mapreduce.job.reduce.class": conf.Get(ReducerClass, ""),
	} {
		if value != "" {
			conf.Set(property, value)
		}
	}
}

// classes returns the properties that tell Java what the job is made of.
func (s *Spec) classes(conf *jobconf.Conf) map[string]string {
	classes := map[string]string{
		"mapred.mapper.class":              plan.CustomClass,
		"mapreduce.map.output.key.class":   s.Types.Key.Class,
		"mapreduce.map.output.value.class": s.Types.Value.Class,
	}
	// No combiner or partitioner is named: only maps use them, and a reduce in Java would load the combiner.
	for property, inGo := range map[string]bool{
		ReducerClass: s.Reducer != nil,
		"mapreduce.job.output.key.comparator.class":   s.Order != nil,
		"mapreduce.job.output.group.comparator.class": s.Grouping != nil,
	} {
		if inGo {
			classes[property] = plan.CustomClass
		}
	}
	out := s.Written(conf)
	for property, class := range map[string]string{
		"mapreduce.job.output.key.class": out.Key.Class, "mapreduce.job.output.value.class": out.Value.Class,
	} {
		if s.reducesInJava(conf) {
			class = conf.Trimmed(property, class)
		}
		classes[property] = class
	}
	return classes
}

// Written returns the types of the job's output.
func (s *Spec) Written(conf *jobconf.Conf) record.Types {
	if conf.Int(Reduces, 1) == 0 {
		return s.Types
	}
	return s.Out
}

func (s *Spec) reducesInJava(conf *jobconf.Conf) bool {
	return s.Reducer == nil && conf.Trimmed(ReducerClass, "") != "" && conf.Int(Reduces, 1) > 0
}

// Configure completes conf for the job, or names each property in it that contradicts the job.
func (s *Spec) Configure(conf *jobconf.Conf) error {
	problems := []error{s.Err}
	if s.reducesInJava(conf) && (s.Order != nil || s.Grouping != nil) {
		problems = append(problems, fmt.Errorf("%s: a Java reducer cannot sort or group with a Go function", ReducerClass))
	}
	classes := s.classes(conf)
	for _, property := range slices.Sorted(maps.Keys(classes)) {
		switch own, stated := classes[property], conf.Trimmed(property, classes[property]); {
		case stated == own:
			conf.Set(property, own)
		case own == plan.CustomClass:
			problems = append(problems, fmt.Errorf("%s: names %s, but the Go job has its own", property, stated))
		default:
			problems = append(problems, fmt.Errorf("%s: is %s, but the Go job's is %s", property, stated, own))
		}
	}
	// The tasks of a local run share the variables of the job's code.
	if !s.ConcurrentMaps {
		conf.Set("mapreduce.local.map.tasks.maximum", "1")
	}
	if !s.ConcurrentReduces {
		conf.Set("mapreduce.local.reduce.tasks.maximum", "1")
	}
	return errors.Join(append(problems, conf.Err())...)
}
