package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"gochild/internal/fsys"
)

func explainCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "explain FILE-OR-DIR...",
		Short: "Tell which tasks of a job run natively, and why the others do not",
		Long: `For each job.xml, explain tells whether its maps and its reduces run natively or in the JVM.
A folder is searched for .xml files at any depth, so the job history's folder serves.
An argument is a local path, or a URI such as hdfs:///history. The answer does not change the exit status.`,
		Example: `  gochild explain job.xml
  gochild explain --json hdfs:///tmp/hadoop-yarn/staging/history/done`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			site, err := loadConf("")
			if err != nil {
				return err
			}
			files := fsys.New(site, fsys.Options{Patience: cmd.Context()})
			defer files.Close()
			report := explanation{Jobs: []jobVerdict{}, Summary: summary{Reasons: []reasonCount{}}}
			var failures []error
			for _, arg := range args {
				paths, err := findJobFiles(files, arg)
				failures = append(failures, err)
				for _, path := range paths {
					if err := cmd.Context().Err(); err != nil {
						return err
					}
					failures = append(failures, report.add(files, path))
				}
			}
			slices.SortStableFunc(report.Summary.Reasons, func(a, b reasonCount) int { return cmp.Compare(b.Jobs, a.Jobs) })
			if asJSON {
				err = json.NewEncoder(cmd.OutOrStdout()).Encode(report)
			} else {
				_, err = io.WriteString(cmd.OutOrStdout(), report.String())
			}
			if err := errors.Join(append(failures, err)...); err != nil {
				return errors.New(err.Error()) // a file that we cannot read is a failure, whatever the cause
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object, with the jobs and the summary")
	return cmd
}
