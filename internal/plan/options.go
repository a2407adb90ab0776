package plan

import (
	"gochild/internal/fsys"
	"gochild/internal/order"
	"gochild/internal/record"
	"gochild/internal/stage"
)

// Options are the surroundings in which a plan is made.
type Options struct {
	// Files is nil when a job is only explained. No file is read then, and the plan cannot be run.
	Files *fsys.Files
	// WorkDir holds the job's shipped files and its job.jar.
	WorkDir string
	// OnCluster says that WorkDir is a YARN container's.
	OnCluster bool
	// Job is nil unless the job is written in Go.
	Job *Custom
}

// CustomClass is a class that no JVM finds. A Go job's configuration names it for each part that
// is written in Go, so that a JVM which gets such a task fails.
const CustomClass = "gochild.RunsOnlyInTheJobsOwnBinary"

// Custom holds a Go job's own parts. A part that is nil comes from the configuration. For any
// other, the configuration must name no class or CustomClass.
type Custom struct {
	Mapper            *stage.Mapper
	Combiner, Reducer *stage.Reducer
	// Types are those of the map output.
	Types       record.Types
	Partitioner func(partitions int) stage.Partitioner
	Order       *order.Order
	// Grouping reports whether two bare keys go to one call of the reducer.
	Grouping func(a, b []byte) bool
}
