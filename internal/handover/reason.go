// Package handover names the reasons why a task must run in Hadoop's JVM.
package handover

import (
	"errors"
	"fmt"
)

// Reason is an error which says that gochild cannot do what a job asks, though Java may.
// Several are reported together with errors.Join.
type Reason struct {
	// Property is the job property that led to the reason, or empty if the cause lies in a file.
	Property string `json:"property,omitempty"`
	Text     string `json:"text"`
}

// Because returns a Reason.
func Because(property, format string, args ...any) error {
	return &Reason{Property: property, Text: fmt.Sprintf(format, args...)}
}

func (r *Reason) Error() string {
	if r.Property == "" {
		return r.Text
	}
	return r.Property + ": " + r.Text
}

// Reasons returns every Reason in err's tree.
func Reasons(err error) []*Reason {
	switch e := err.(type) { //nolint:errorlint // errors.As stops at the first match
	case nil:
		return nil
	case *Reason:
		return []*Reason{e}
	case interface{ Unwrap() []error }:
		var all []*Reason
		for _, inner := range e.Unwrap() {
			all = append(all, Reasons(inner)...)
		}
		return all
	}
	return Reasons(errors.Unwrap(err))
}
