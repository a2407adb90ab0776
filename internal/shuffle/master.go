package shuffle

import (
	"context"
	"time"
)

// Master is what a reduce needs of the application master. It is safe for concurrent use.
type Master interface {
	// MapEvents is getMapCompletionEvents: at most limit events, starting with number from.
	// Reset says that the numbering has started again.
	MapEvents(ctx context.Context, from, limit int) (events []Event, reset bool, err error)
	// FetchFailed adds a map attempt to the failed fetches of the next status update.
	FetchFailed(attempt string)
}

// Event is a TaskCompletionEvent.
type Event struct {
	// Attempt is the map's attempt id, as Java prints it.
	Attempt string
	Status  Status
	// Tracker is getTaskTrackerHttp, such as http://host:13562.
	Tracker string
	// RunTime is getTaskRunTime. A reduce is more patient with maps that are slow to run again.
	RunTime time.Duration
}

// Status is the name of a TaskCompletionEvent.Status.
type Status string

// The statuses of an event.
const (
	Succeeded Status = "SUCCEEDED"
	Failed    Status = "FAILED"
	Killed    Status = "KILLED"
	Obsolete  Status = "OBSOLETE"
	TipFailed Status = "TIPFAILED"
)
