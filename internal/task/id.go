package task

import (
	"fmt"
	"strconv"
	"strings"

	"gochild/jobconf"
)

// ID names a task attempt, as in attempt_1700000000000_0001_m_000002_0.
type ID struct {
	// Cluster is the resource manager's start time, or a word such as "local".
	Cluster string
	Job     int
	Map     bool
	Task    int
	Attempt int
}

// ParseID reads the name of a map or reduce attempt.
func ParseID(name string) (ID, error) {
	parts := strings.Split(name, "_")
	if len(parts) == 6 && parts[0] == "attempt" && (parts[3] == "m" || parts[3] == "r") {
		job, jobErr := strconv.ParseUint(parts[2], 10, 31)
		task, taskErr := strconv.ParseUint(parts[4], 10, 31)
		attempt, attemptErr := strconv.ParseUint(parts[5], 10, 31)
		if jobErr == nil && taskErr == nil && attemptErr == nil {
			return ID{Cluster: parts[1], Job: int(job), Map: parts[3] == "m", Task: int(task), Attempt: int(attempt)}, nil
		}
	}
	return ID{}, fmt.Errorf("%q is not the name of a map or reduce attempt", name)
}

// JobName is as in job_1700000000000_0001.
func (id ID) JobName() string { return fmt.Sprintf("job_%s_%04d", id.Cluster, id.Job) }

// TaskName is as in task_1700000000000_0001_m_000002.
func (id ID) TaskName() string {
	kind := 'r'
	if id.Map {
		kind = 'm'
	}
	return fmt.Sprintf("task_%s_%04d_%c_%06d", id.Cluster, id.Job, kind, id.Task)
}

func (id ID) String() string {
	return fmt.Sprintf("attempt%s_%d", strings.TrimPrefix(id.TaskName(), "task"), id.Attempt)
}

// Configure sets the properties that name the attempt.
func (id ID) Configure(conf *jobconf.Conf) {
	conf.Set("mapreduce.job.id", id.JobName())
	conf.Set("mapreduce.task.id", id.TaskName())
	conf.Set("mapreduce.task.attempt.id", id.String())
	conf.Set("mapreduce.task.ismap", strconv.FormatBool(id.Map))
	conf.Set("mapreduce.task.partition", strconv.Itoa(id.Task))
}
