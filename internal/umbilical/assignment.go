package umbilical

import "gochild/internal/wire"

// Assignment is what a task learns from getTask, beyond its command line and job.xml.
type Assignment struct {
	// Maps is the number of maps in the job. Only a reduce is told.
	Maps int
	// SpillKey is nil unless the job encrypts its intermediate data. It must not be printed.
	SpillKey []byte
}

// readAssignment is MapTask.readFields and ReduceTask.readFields.
func (c *Client) readAssignment(d *wire.Decoder) (a Assignment) {
	d.Text() // job.xml's path
	id, partition := readAttempt(d), d.Int()
	if id != c.id || partition != id.Task {
		d.Fail("the task is %s, partition %d", id, partition)
	}
	d.Int() // slots
	readStatus(d)
	d.Long() // the count of records to skip
	skipRanges := d.Int()
	skipping, jobCleanup, jobSetup, _, taskCleanup := d.Bool(), d.Bool(), d.Bool(), d.Bool(), d.Bool()
	if skipRanges != 0 || skipping || jobCleanup || jobSetup || taskCleanup {
		d.Fail("the task skips records, sets up or cleans up, which no YARN master asks for")
	}
	d.Text() // user
	keyLength := d.Int()
	d.Bytes(d.Int()) // extra data
	// A job with no key sends a single byte.
	if key := d.Bytes(keyLength); len(key) > 1 {
		a.SpillKey = key
	}
	if id.Map {
		d.Text()  // job.split's path and the offset in it,
		d.VLong() // which job.splitmetainfo gave before
	} else {
		a.Maps = d.Int()
	}
	return a
}
