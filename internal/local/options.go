package local

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// Options are Hadoop Streaming's options, the generic ones included.
type Options struct {
	Inputs                                 []string
	Output                                 string
	Mapper, Combiner, Reducer              string
	InputFormat, OutputFormat, Partitioner string
	InputReader, IO                        string
	// Reduces is -numReduceTasks, or empty.
	Reduces    string
	LazyOutput bool
	Verbose    bool

	// Properties and Env hold NAME=VALUE.
	Properties, Env []string
	ConfFiles       []string
	FileSystem      string
	// Files, Archives and LibJars hold lists with commas. Packaged holds the paths given to -file.
	Files, Archives, LibJars []string
	Packaged                 []string
}

// UsageError is a mistake on the command line.
type UsageError struct{ error }

func usagef(format string, args ...any) error { return &UsageError{fmt.Errorf(format, args...)} }

// flags describes the options. A Go job, which has its own code, goes without the commands.
func (o *Options) flags(commands bool, more []func(*flag.FlagSet)) *flag.FlagSet {
	set := flag.NewFlagSet("run", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	single := func(target *string, name, usage string) {
		set.Func(name, usage, func(value string) error {
			if *target != "" {
				return errors.New("the option is given twice")
			}
			if value == "" {
				return errors.New("it is empty")
			}
			*target = value
			return nil
		})
	}
	list := func(target *[]string, name, usage string) {
		set.Func(name, usage, func(value string) error { *target = append(*target, value); return nil })
	}
	pairs := func(target *[]string, name, usage string) {
		set.Func(name, usage, func(value string) error {
			if strings.Index(value, "=") < 1 {
				return errors.New("write NAME=VALUE")
			}
			*target = append(*target, value)
			return nil
		})
	}
	list(&o.Inputs, "input", "read these files, folders or globs; `PATH...`")
	single(&o.Output, "output", "write to the folder `DIR`, which must not exist")
	if commands {
		single(&o.Mapper, "mapper", "map with this `COMMAND` or stock Java class")
		single(&o.Combiner, "combiner", "combine with this `COMMAND` or stock Java class")
		single(&o.Reducer, "reducer", "reduce with this `COMMAND` or stock Java class; or aggregate, or NONE")
		single(&o.IO, "io", "the commands' `PROTOCOL`: text, keyonlytext, rawbytes or typedbytes")
		pairs(&o.Env, "cmdenv", "put `NAME=VALUE` in the commands' environment")
	}
	single(&o.Reduces, "numReduceTasks", "write `N` part files (default 1); with 0, one for each map, unsorted")
	single(&o.InputFormat, "inputformat", "the input format's `CLASS`")
	single(&o.InputReader, "inputreader", "a Streaming record reader's `CLASS` (needs Hadoop)")
	single(&o.OutputFormat, "outputformat", "the output format's `CLASS`")
	single(&o.Partitioner, "partitioner", "the partitioner's `CLASS`")
	set.BoolVar(&o.LazyOutput, "lazyOutput", false, "write no empty part file")
	set.BoolVar(&o.Verbose, "verbose", false, "log what each task does")
	pairs(&o.Properties, "D", "set a property: `NAME=VALUE`")
	pairs(&o.Properties, "jobconf", "the old spelling of -D `NAME=VALUE`")
	list(&o.ConfFiles, "conf", "read properties from this XML `FILE`")
	single(&o.FileSystem, "fs", "the default file system's `URI`")
	list(&o.Files, "files", "copy `PATH[#NAME],...` to the tasks' work directory")
	list(&o.Files, "cacheFile", "the old spelling of -files `URI#NAME...`")
	list(&o.Packaged, "file", "copy local files to the tasks' work directory; `PATH...`")
	list(&o.Archives, "archives", "unpack `PATH[#NAME],...` in the tasks' work directory")
	list(&o.Archives, "cacheArchive", "the old spelling of -archives `URI#NAME...`")
	list(&o.LibJars, "libjars", "add `JAR,...` to the class path (needs Hadoop)")
	for _, add := range more {
		add(set)
	}
	return set
}

// Usage describes each option, with or without those that name commands.
func Usage(commands bool, more ...func(*flag.FlagSet)) string {
	var text strings.Builder
	new(Options).flags(commands, more).VisitAll(func(f *flag.Flag) {
		value, usage := flag.UnquoteUsage(f)
		fmt.Fprintf(&text, "  %-26s %s\n", "-"+f.Name+" "+value, strings.TrimSuffix(usage, "; "+value))
	})
	return text.String()
}

// Complete returns the options that a shell may complete a word to.
func Complete(begun string, commands bool, more ...func(*flag.FlagSet)) (options []string) {
	new(Options).flags(commands, more).VisitAll(func(f *flag.Flag) {
		if begun != "" && strings.HasPrefix("-"+f.Name, begun) {
			options = append(options, "-"+f.Name)
		}
	})
	return options
}

// ParseOptions reads a command line, in which options may come in any order.
// More adds options of the caller's. The error is flag.ErrHelp or a *UsageError.
func ParseOptions(args []string, commands bool, more ...func(*flag.FlagSet)) (*Options, error) {
	o := new(Options)
	set := o.flags(commands, more)
	if err := set.Parse(oneValueEach(set, args)); errors.Is(err, flag.ErrHelp) {
		return nil, err
	} else if err != nil {
		return nil, &UsageError{errors.New(strings.NewReplacer(
			"flag provided but not defined:", "unknown option", "flag needs an argument:", "a value must follow", "for flag", "for",
		).Replace(err.Error()))}
	}
	switch n, err := strconv.ParseInt(o.Reduces, 10, 32); {
	case set.NArg() > 0:
		return nil, usagef("unexpected argument %q; a command of several words needs quotes", set.Arg(0))
	case len(o.Inputs) == 0:
		return nil, usagef("-input is required")
	case o.Output == "":
		return nil, usagef("-output is required")
	case o.Reduces != "" && (err != nil || n < 0):
		return nil, usagef("-numReduceTasks takes a number from 0 up, not %q", o.Reduces)
	}
	return o, nil
}

// oneValueEach rewrites the two forms that package flag lacks: -Dname=value and -input a b.
func oneValueEach(set *flag.FlagSet, args []string) []string {
	var plain []string
	last, wantsValue := "", false
	for _, arg := range args {
		switch {
		case wantsValue:
			plain, wantsValue = append(plain, arg), false
		case strings.HasPrefix(arg, "-D") && len(arg) > 2:
			plain, last = append(plain, "-D", arg[2:]), "D"
		case strings.HasPrefix(arg, "-"):
			plain, last = append(plain, arg), strings.TrimLeft(arg, "-")
			if f := set.Lookup(last); f != nil {
				_, isSwitch := f.Value.(interface{ IsBoolFlag() bool })
				wantsValue = !isSwitch
			}
		case slices.Contains([]string{"input", "file", "cacheFile", "cacheArchive"}, last):
			plain = append(plain, "-"+last, arg)
		default:
			plain = append(plain, arg)
		}
	}
	return plain
}
