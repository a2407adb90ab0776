// Gochild runs Hadoop MapReduce tasks with no JVM.
package main

import (
	"os"

	"gochild/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
