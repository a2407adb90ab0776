// Package cli is gochild's command line.
package cli

import (
	"context"
	"os/signal"

	"github.com/spf13/cobra"

	"gochild/internal/gc"
	"gochild/internal/local"
	"gochild/internal/plan"
	"gochild/internal/stage"
	"gochild/internal/yarn"
)

// Main runs gochild with the arguments that follow its name, and returns the exit status.
func Main(args []string) int { return Serve(args, nil, rootCommand) }

// Serve is the main function of gochild, and of a job written in Go. It runs a YARN task if the
// arguments are a JVM's, and otherwise one of the root's commands.
func Serve(args []string, job *plan.Custom, root func() *cobra.Command) int {
	gc.Tune()
	if yarn.IsJVMCommand(args) {
		return yarn.Main(args, job)
	}
	stage.SpareAProcessor()
	ctx, stop := signal.NotifyContext(context.Background(), local.StopSignals()...)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends a command that is slow to notice the first
	return Execute(ctx, root(), args)
}

// NeedCommand is the RunE of a root.
func NeedCommand(*cobra.Command, []string) error { return usageErrorf("name a command") }

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "gochild",
		Short: "Run Hadoop MapReduce tasks with no JVM",
		Long: `gochild takes the place of Hadoop's task JVM, and hands the tasks that it cannot run to Java.
YARN starts it as: gochild JAVA [JVM OPTIONS] org.apache.hadoop.mapred.YarnChild ...

Exit status: 0 done, 1 failed, 2 wrong usage, 3 the job needs the JVM.`,
		Example: `  gochild run -input books -output counts -mapper "tr -s ' ' '\n'" -reducer 'uniq -c'
  gochild explain job.xml`,
		Version: version(),
		RunE:    NeedCommand,
	}
	root.AddCommand(
		MapCommand("gochild", nil),
		runCommand(),
		verifyCommand(),
		dumpCommand(),
		explainCommand(),
		installCommand(),
	)
	return root
}
