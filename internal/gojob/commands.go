package gojob

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"gochild/internal/cli"
	"gochild/internal/local"
	"gochild/internal/plan"
	"gochild/internal/submit"
	"gochild/jobconf"
)

// Main is a job's binary. It takes the arguments that follow its name, and returns the exit status.
func (s *Spec) Main(args []string) int {
	return cli.Serve(args, &s.Custom, func() *cobra.Command {
		name := filepath.Base(os.Args[0])
		root := &cobra.Command{
			Use: name,
			Long: name + ` is a Hadoop MapReduce job. On a cluster, YARN starts it in place of each task's JVM.

Exit status: 0 done, 1 failed, 2 wrong usage, 3 the job asks for something that only Java has.`,
			Example: "  " + name + " run -input logs -output results\n  " + name + " submit -input /logs -output /results",
			RunE:    cli.NeedCommand,
		}
		root.AddCommand(s.runCommand(name), s.submitCommand(name), cli.MapCommand(name, &cli.Job{
			Custom: &s.Custom, Properties: s.Properties, Configure: s.configureMap,
		}))
		return root
	})
}

func (s *Spec) runCommand(name string) *cobra.Command {
	return cli.WithStreamingOptions(&cobra.Command{
		Use:     "run -input PATH... -output DIR [OPTIONS]",
		Short:   "Run the job on this machine, with no Java",
		Example: "  " + name + " run -input 'logs/*.gz' -output results",
	}, false, func(cmd *cobra.Command, options *local.Options) error {
		conf, err := s.Conf(options)
		if err != nil {
			return err
		}
		return local.RunCommand(cmd.Context(), conf, &s.Custom, options.Verbose, cmd.ErrOrStderr())
	})
}

func (s *Spec) submitCommand(name string) *cobra.Command {
	job := submit.Job{Name: name}
	flags := func(set *flag.FlagSet) {
		set.StringVar(&job.Binary, "binary", "", "ship this `FILE`, built for the nodes, and not the running program")
		set.StringVar(&job.Arch, "arch", "amd64", "the nodes' `GOARCH` (default amd64)")
	}
	return cli.WithStreamingOptions(&cobra.Command{
		Use:     "submit -input PATH... -output DIR [OPTIONS]",
		Short:   "Run the job on a cluster, through the hadoop or mapred command",
		Example: "  " + name + " submit -input /logs -output /results -numReduceTasks 20",
	}, false, func(cmd *cobra.Command, options *local.Options) (err error) {
		if job.Conf, err = s.Conf(options); err != nil {
			return err
		}
		job.Options, job.Classes, job.JavaReduces = options, s.classes(job.Conf), s.reducesInJava(job.Conf)
		if err := s.checkForCluster(job.Conf, options); err != nil {
			return err
		}
		return job.Run(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr())
	}, flags)
}

// checkForCluster finds now what each task would fail of.
func (s *Spec) checkForCluster(conf *jobconf.Conf, o *local.Options) error {
	for _, class := range []string{o.InputFormat, o.OutputFormat, o.Partitioner, conf.Trimmed(ReducerClass, "")} {
		if isNewAPI(class) {
			return fmt.Errorf("%s belongs to Hadoop's new API; the streaming jar submits only classes of the old, org.apache.hadoop.mapred", class)
		}
	}
	maps, err := plan.ForMap(conf, plan.Options{Job: &s.Custom})
	if err == nil && maps.Shuffle != nil && !s.reducesInJava(conf) {
		_, err = plan.ForReduce(conf, plan.Options{Job: &s.Custom})
	}
	return err
}

// configureMap completes a job.xml, in which the job's own formats may be missing.
func (s *Spec) configureMap(conf *jobconf.Conf) error {
	if isNewAPI(s.InputFormat) || isNewAPI(s.OutputFormat) {
		useNewAPI(conf, &local.Options{InputFormat: s.InputFormat, OutputFormat: s.OutputFormat})
	}
	for property, class := range map[string]string{InputFormat: s.InputFormat, OutputFormat: s.OutputFormat} {
		if _, stated := conf.Lookup(property); !stated && class != "" {
			conf.Set(property, class)
		}
	}
	return s.Configure(conf)
}
