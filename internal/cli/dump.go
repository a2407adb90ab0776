package cli

import (
	"errors"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"gochild/internal/codec"
	"gochild/internal/dump"
	"gochild/jobconf"
)

type dumpOptions struct {
	conf          confOptions
	keyFile       string
	index, asJSON bool
}

func dumpCommand() *cobra.Command {
	var o dumpOptions
	cmd := &cobra.Command{
		Use:   "dump [--conf job.xml] [--spill-key-file FILE] DIR",
		Short: "Check a map output and print its records",
		Long: `Dump checks DIR/file.out and DIR/file.out.index, from gochild or from Java, and prints a record a line:
partition, key and value, between tabs. A backslash and any unprintable byte are escaped, in JSON's strings too.

The job's configuration gives the classes and the codec. Without it, dump tells Text, IntWritable, LongWritable,
BytesWritable and NullWritable by their shape. Any class that it does not know is shown as its serialized bytes.`,
		Example: `  gochild dump out | head
  gochild dump --index out
  gochild dump --conf job.xml --spill-key-file key --json out`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			signal.Ignore(syscall.SIGPIPE)
			if err := o.run(cmd, args[0]); !errors.Is(err, syscall.EPIPE) {
				return err
			}
			return nil
		},
	}
	o.conf.register(cmd)
	cmd.Flags().StringVar(&o.keyFile, "spill-key-file", "", "the `file` that holds the raw key of an encrypted output")
	cmd.Flags().BoolVar(&o.index, "index", false, "print the partitions: number, offset, raw length, stored length and records")
	cmd.Flags().BoolVar(&o.asJSON, "json", false, "print a JSON object on each line")
	return cmd
}

func (o *dumpOptions) run(cmd *cobra.Command, dir string) error {
	conf, err := o.conf.load()
	if err != nil {
		return err
	}
	output, err := dump.Open(dir)
	if err != nil {
		return err
	}
	defer output.Close()
	if conf.Bool("mapreduce.map.output.compress", false) {
		if output.Codec, err = codec.ByClass(conf, conf.Get("mapreduce.map.output.compress.codec", codec.Default)); err != nil {
			return errors.New(err.Error()) // a failure here, since no JVM can take over
		}
	}
	if output.SpillKey, err = o.spillKey(conf); err != nil {
		return err
	}
	if err := conf.Err(); err != nil {
		return err
	}
	column := func(part string) *dump.Column {
		return dump.NewColumn(conf.Trimmed("mapreduce.map.output."+part+".class", conf.Trimmed("mapreduce.job.output."+part+".class", "")))
	}
	printer := dump.Printer{Keys: column("key"), Values: column("value"), JSON: o.asJSON}
	if o.index {
		return printer.Index(cmd.Context(), cmd.OutOrStdout(), output)
	}
	return printer.Records(cmd.Context(), cmd.OutOrStdout(), output)
}

// spillKey returns nil unless the job encrypts. With no job.xml, a key file says that it does.
func (o *dumpOptions) spillKey(conf *jobconf.Conf) ([]byte, error) {
	if !conf.Bool("mapreduce.job.encrypted-intermediate-data", false) && (o.conf.file != "" || o.keyFile == "") {
		return nil, nil
	}
	if o.keyFile == "" {
		return nil, errors.New("the job encrypts its map output, so --spill-key-file is needed")
	}
	return readKey(o.keyFile)
}
