package jobconf

import (
	"slices"
	"strconv"
	"strings"
)

// Release is an Apache Hadoop release, such as {3, 4, 2}.
type Release [3]int

// reference is the release whose defaults and behaviour apply where no cluster names another.
var reference = Release{3, 4, 2}

// ParseRelease reads a version of three numbers. It refuses a vendor's build or a snapshot.
func ParseRelease(version string) (r Release, ok bool) {
	parts := strings.Split(version, ".")
	if len(parts) != len(r) {
		return Release{}, false
	}
	for i, part := range parts {
		n, err := strconv.ParseUint(part, 10, 16)
		if err != nil {
			return Release{}, false
		}
		r[i] = int(n)
	}
	return r, true
}

// Before reports whether r is older than the given release.
func (r Release) Before(major, minor, patch int) bool {
	return slices.Compare(r[:], []int{major, minor, patch}) < 0
}

// Release returns the release whose behaviour the job's tasks must match.
func (c *Conf) Release() Release { return c.release }

// SetRelease names the cluster's release, and drops the defaults that it may not share with 3.4.2.
func (c *Conf) SetRelease(r Release) {
	if c.release = r; r == reference {
		return
	}
	for _, name := range c.assumed {
		if !c.set[name] {
			delete(c.values, name)
		}
	}
}
