// Package umbilical is a task's side of TaskUmbilicalProtocol, its line to the application master.
package umbilical

import "strings"

// Protocol is a version of TaskUmbilicalProtocol.
type Protocol int64

// The versions that we speak.
const (
	Hadoop2 Protocol = 19
	Hadoop3 Protocol = 21
)

// ProtocolOf returns the protocol of an Apache release such as 3.4.2, if we know its line.
// A vendor's build or a snapshot may differ in any way, so it is unknown.
func ProtocolOf(release string) (Protocol, bool) {
	dot := strings.LastIndexByte(release, '.')
	if patch := release[dot+1:]; dot < 0 || patch == "" || strings.Trim(patch, "0123456789") != "" {
		return 0, false
	}
	switch release[:dot] {
	case "2.10":
		return Hadoop2, true
	case "3.3", "3.4", "3.5":
		return Hadoop3, true
	}
	return 0, false
}
