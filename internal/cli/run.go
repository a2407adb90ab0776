package cli

import (
	"errors"
	"flag"

	"github.com/spf13/cobra"

	"gochild/internal/local"
)

func runCommand() *cobra.Command {
	return WithStreamingOptions(&cobra.Command{
		Use:   "run -input PATH... -output DIR [OPTIONS]",
		Short: "Run a whole Streaming job on this machine, with no Java",
		Example: `  gochild run -input books -output counts -mapper "tr -s ' ' '\n'" -reducer 'uniq -c'
  gochild run -files map.py -input 'logs/*.gz' -output sums -mapper map.py -reducer aggregate`,
	}, true, func(cmd *cobra.Command, options *local.Options) error {
		conf, err := options.Conf()
		if err != nil {
			return err
		}
		return local.RunCommand(cmd.Context(), conf, nil, options.Verbose, cmd.ErrOrStderr())
	})
}

// WithStreamingOptions completes a command whose options are those of local.ParseOptions.
func WithStreamingOptions(
	command *cobra.Command, commands bool, run func(*cobra.Command, *local.Options) error, more ...func(*flag.FlagSet),
) *cobra.Command {
	// Streaming's options have one dash, which pflag would read as groups of letters.
	command.DisableFlagParsing, command.DisableFlagsInUseLine = true, true
	command.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := local.ParseOptions(args, commands, more...)
		if errors.Is(err, flag.ErrHelp) {
			return cmd.Help()
		}
		if err == nil {
			err = run(cmd, options)
		}
		if errors.As(err, new(*local.UsageError)) {
			return usageError{err}
		}
		return err
	}
	command.ValidArgsFunction = func(_ *cobra.Command, _ []string, begun string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return local.Complete(begun, commands, more...), cobra.ShellCompDirectiveDefault
	}
	command.SetUsageFunc(func(cmd *cobra.Command) error {
		cmd.Printf("Usage:\n  %s\n\nExamples:\n%s\n\nOptions:\n%s", cmd.UseLine(), cmd.Example, local.Usage(commands, more...))
		return nil
	})
	return command
}
