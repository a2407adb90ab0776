package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"gochild/internal/handover"
)

// The exit statuses.
const (
	exitDone = iota
	exitFailed
	exitUsage
	exitNeedsJVM
)

// usageError is a mistake in the command line that a command finds by itself.
type usageError struct{ error }

func usageErrorf(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Execute runs one of root's commands, prints its error and returns the exit status.
// Whatever cobra refuses before the command starts is wrong usage.
func Execute(ctx context.Context, root *cobra.Command, args []string) int {
	defer startProfile()()
	started := false
	for _, command := range root.Commands() {
		if run := command.RunE; run != nil {
			command.RunE = func(c *cobra.Command, args []string) error {
				started = true
				return run(c, args)
			}
		}
	}
	addCompletion(root)
	root.SetFlagErrorFunc(explainOneDash)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitDone
	}
	name := command.CommandPath()
	switch {
	case !started || errors.As(err, new(usageError)):
		command.PrintErrf("%s: %s\nSee '%s --help'.\n", name, strings.TrimSpace(err.Error()), name)
		return exitUsage
	case len(handover.Reasons(err)) > 0:
		command.PrintErrf("%s: the job needs the JVM: %s\n", name, strings.ReplaceAll(err.Error(), "\n", "; "))
		return exitNeedsJVM
	}
	command.PrintErrf("%s: %s\n", name, err)
	return exitFailed
}

// explainOneDash is for those who carry Streaming's spelling of options over from run.
func explainOneDash(command *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		if name, _, _ := strings.Cut(unknown.GetSpecifiedShortnames(), "="); command.Flag(name) != nil {
			return fmt.Errorf("write -%[1]s with two dashes: --%[1]s", name)
		}
	}
	return err
}
