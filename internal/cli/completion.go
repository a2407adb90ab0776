package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

// addCompletion adds cobra's completion command, and the examples that it lacks.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Example = fmt.Sprintf("  source <(%[1]s completion bash)\n  %[1]s completion fish | source", root.Name())
}
