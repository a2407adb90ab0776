package jobjars

import (
	"slices"
	"strings"
)

// fingerprint is one group of classes in one jar of a release.
type fingerprint struct {
	group           Group
	release, digest string
}

// Released reports whether the jar's classes of the group are those of a Hadoop release.
//
// Not every release's streaming jar is published apart from its distribution. One whose version we
// have no fingerprint of is taken at its word, like the jars that the cluster itself runs.
func (j *Jar) Released(group Group) bool {
	digest := j.digest(group)
	if slices.ContainsFunc(fingerprints[:], func(f fingerprint) bool { return f.group == group && f.digest == digest }) {
		return true
	}
	version := j.streamingVersion
	return group == Streaming && (strings.HasPrefix(version, "3.") || strings.HasPrefix(version, "2.10.")) &&
		!strings.HasSuffix(version, "-SNAPSHOT") && !slices.Contains(Releases(Streaming), version)
}

// Releases lists the releases of which we have the group's fingerprint.
func Releases(group Group) []string {
	var releases []string
	for _, f := range &fingerprints {
		if f.group == group && !slices.Contains(releases, f.release) {
			releases = append(releases, f.release)
		}
	}
	return releases
}
