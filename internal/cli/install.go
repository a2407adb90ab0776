package cli

import (
	"context"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"gochild/internal/fsys"
	"gochild/internal/install"
	"gochild/jobconf"
)

func installCommand() *cobra.Command {
	var (
		conf   confOptions
		target install.Target
		binary string
	)
	cmd := &cobra.Command{
		Use:   "install {DIR-URI | --node-path PATH}",
		Short: "Copy gochild to HDFS, and print the configuration that switches it on",
		Long: `With DIR-URI, install copies the binary there under a name that holds its hash, and prints a
configuration for one job's -conf. With --node-path it copies nothing, and prints the form for
mapred-site.xml, which runs the binary at that path on each node and plain Java where it is missing.

The site files in $HADOOP_CONF_DIR are checked for a JAVA_HOME that would clash.`,
		Example: `  gochild install hdfs:///apps/gochild > gochild.xml
  mapred streaming -conf gochild.xml -input books -output counts -mapper cat
  gochild install --node-path /opt/gochild/gochild`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if (len(args) == 1) == (target.NodePath != "") {
				return usageErrorf("give either DIR-URI or --node-path")
			}
			site, err := conf.load()
			if err != nil {
				return err
			}
			settings, err := install.Configure(site, target)
			if err != nil {
				return err
			}
			if len(args) == 1 {
				uri, err := copyBinary(cmd.Context(), site, binary, args[0])
				if err != nil {
					return err
				}
				settings.Ship(site, uri)
			}
			for _, note := range settings.Notes {
				cmd.PrintErrln(note)
			}
			return jobconf.WriteProperties(cmd.OutOrStdout(), func(yield func(string, string) bool) {
				for _, name := range slices.Sorted(maps.Keys(settings.Properties)) {
					if !yield(name, settings.Properties[name]) {
						return
					}
				}
			})
		},
	}
	conf.register(cmd)
	cmd.Flags().StringVar(&target.NodePath, "node-path", "", "the binary's absolute `path` on every node")
	cmd.Flags().StringVar(&binary, "binary", "", "copy this `file`, built for the nodes, and not the running program")
	cmd.MarkFlagsMutuallyExclusive("node-path", "binary")
	return cmd
}

func copyBinary(ctx context.Context, site *jobconf.Conf, binary, dir string) (uri string, err error) {
	if binary == "" {
		if binary, err = os.Executable(); err != nil {
			return "", err
		}
	}
	files := fsys.New(site, fsys.Options{Patience: ctx})
	defer files.Close()
	return install.Copy(files, binary, dir)
}
