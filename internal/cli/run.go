package cli

import (
	"errors"
	"flag"

	"github.com/spf13/cobra"

	"gochild/internal/local"
)

func runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run -input PATH... -output DIR [OPTIONS]",
		Short: "Run a whole Streaming job on this machine, with no Java",
		Example: `  gochild run -input books -output counts -mapper "tr -s ' ' '\n'" -reducer 'uniq -c'
  gochild run -files map.py -input 'logs/*.gz' -output sums -mapper map.py -reducer aggregate`,
		// Streaming's options have one dash, which pflag would read as groups of letters.
		DisableFlagParsing:    true,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			err := runJob(cmd, args)
			if errors.Is(err, flag.ErrHelp) {
				return cmd.Help()
			}
			if errors.As(err, new(*local.UsageError)) {
				return usageError{err}
			}
			return err
		},
	}
	command.SetUsageFunc(func(cmd *cobra.Command) error {
		cmd.Printf("Usage:\n  %s\n\nExamples:\n%s\n\nOptions:\n%s", cmd.UseLine(), cmd.Example, local.Usage(true))
		return nil
	})
	return command
}

func runJob(cmd *cobra.Command, args []string) error {
	options, err := local.ParseOptions(args, true)
	if err != nil {
		return err
	}
	conf, err := options.Conf()
	if err != nil {
		return err
	}
	return local.RunCommand(cmd.Context(), conf, nil, options.Verbose, cmd.ErrOrStderr())
}
