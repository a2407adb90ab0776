// Package umbilical is a task's side of TaskUmbilicalProtocol, its line to the application master.
package umbilical

import "gochild/jobconf"

// Protocol is a version of TaskUmbilicalProtocol.
type Protocol int64

// The versions that we speak.
const (
	Hadoop2 Protocol = 19
	Hadoop3 Protocol = 21
)

// ProtocolOf returns the protocol of a release, if we know its line. Those before 2.10.2 count as
// unknown: 2.10.0 orders floating-point keys otherwise.
func ProtocolOf(r jobconf.Release) (Protocol, bool) {
	switch {
	case !r.Before(2, 10, 2) && r.Before(2, 11, 0):
		return Hadoop2, true
	case !r.Before(3, 3, 0) && r.Before(3, 6, 0):
		return Hadoop3, true
	}
	return 0, false
}
