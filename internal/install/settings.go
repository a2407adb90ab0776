// Package install puts gochild where a cluster's tasks find it, and derives the configuration
// that switches it on.
package install

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"gochild/jobconf"
)

const (
	adminEnv   = "mapreduce.admin.user.env"
	childEnv   = "mapred.child.env"
	cacheFiles = "mapreduce.job.cache.files"
	link       = "gochild"
)

// Target says where tasks find the binary.
type Target struct {
	// NodePath is the binary's path on every node, or "" if it comes from the distributed cache.
	NodePath string
	// Link is its name in the distributed cache, if that is not "gochild".
	Link string
}

// Settings is a configuration that switches gochild on.
type Settings struct {
	Properties map[string]string
	// Notes tell the operator what was made of the site's own settings.
	Notes []string
}

// Configure returns the settings for target, or an error if the site's would clash with them.
func Configure(site *jobconf.Conf, target Target) (*Settings, error) {
	binary := "./" + cmp.Or(target.Link, link)
	if target.NodePath != "" {
		if binary = target.NodePath; !path.IsAbs(binary) || !isPlainWord(binary) {
			return nil, fmt.Errorf("the path on the nodes must be absolute and hold only letters, digits and %s, unlike %q", plainMarks, binary)
		}
	}
	if _, property, ok := javaHome(site, adminEnv, adminEnv); ok {
		return nil, fmt.Errorf("%s sets JAVA_HOME; Hadoop would join that value to gochild's, and every task would fail. "+
			"Set JAVA_HOME in mapreduce.map.env and mapreduce.reduce.env instead, then install again", property)
	}
	s := &Settings{Properties: map[string]string{}}
	for _, env := range []string{"mapreduce.map.env", "mapreduce.reduce.env"} {
		list := env
		if _, ok := site.Lookup(env); !ok {
			list = childEnv
		}
		home := "$JAVA_HOME"
		if own, property, ok := javaHome(site, env, list); ok {
			if home = realHome(own); home != "$JAVA_HOME" && !isPlainWord(home) {
				return nil, fmt.Errorf("%s sets JAVA_HOME to %q, which gochild's value would replace; make it a plain path", property, own)
			}
			if note := fmt.Sprintf("%s sets JAVA_HOME, which the new value replaces. The JVM stays the one in %s.", property, home); !slices.Contains(s.Notes, note) {
				s.Notes = append(s.Notes, note)
			}
		}
		// The master runs $JAVA_HOME/bin/java through bash. With this value the command restores
		// JAVA_HOME, and is plain java on a node that lacks the binary.
		s.Properties[env+".JAVA_HOME"] = fmt.Sprintf(`JAVA_HOME=%s \$(command -v %s) %[1]s`, home, binary)
	}
	if target.NodePath != "" {
		s.makeRoomForCounters(site)
	}
	return s, nil
}

// makeRoomForCounters raises the limits by gochild's own counters, which would fail a job that is at
// them. The master takes its limits from its node's site file, so this is of no use in a job's -conf.
func (s *Settings) makeRoomForCounters(site *jobconf.Conf) {
	const counters, groups = "mapreduce.job.counters.max", "mapreduce.job.counters.groups.max"
	moreCounters, moreGroups := 2, 1
	if strings.Contains(site.Get("mapreduce.map.env.JAVA_HOME", ""), "command -v /") { // raised already
		moreCounters, moreGroups = 0, 0
	}
	s.Properties[counters] = strconv.Itoa(site.Int(counters, 120) + moreCounters)
	s.Properties[groups] = strconv.Itoa(site.Int(groups, 50) + moreGroups)
}

// Ship adds the binary at uri to the job's cache list, after the site's own entries.
func (s *Settings) Ship(site *jobconf.Conf, uri string) {
	entries := slices.DeleteFunc(site.Strings(cacheFiles), func(entry string) bool { return strings.HasSuffix(entry, "#"+link) })
	s.Properties[cacheFiles] = strings.Join(append(entries, strings.ReplaceAll(uri, ",", "%2C")+"#"+link), ",")
}

// javaHome finds JAVA_HOME as Apps.setEnvFromInputProperty does: in a property of its own below
// prefix, or else in a list of assignments.
func javaHome(site *jobconf.Conf, prefix, list string) (value, property string, ok bool) {
	if value, ok := site.Lookup(prefix + ".JAVA_HOME"); ok {
		return value, prefix + ".JAVA_HOME", true
	}
	for _, assignment := range slices.Backward(site.Strings(list)) {
		if value, ok := strings.CutPrefix(assignment, "JAVA_HOME="); ok {
			return value, list, true
		}
	}
	return "", "", false
}

// realHome sees through the value of an earlier installation, whose last word is the JVM's home.
func realHome(value string) string {
	if words := strings.Fields(value); len(words) > 1 && (strings.HasPrefix(value, "JAVA_HOME=") || strings.HasSuffix(words[0], link)) {
		return words[len(words)-1]
	}
	return value
}

const plainMarks = "/._+-@"

// isPlainWord reports whether s means itself to Hadoop and to the two shells that it passes through.
func isPlainWord(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(plainMarks, r)
	})
}
