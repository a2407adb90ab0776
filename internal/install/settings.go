// Package install puts gochild where a cluster's tasks find it, and derives the configuration
// that switches it on.
package install

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"gochild/jobconf"
)

const (
	adminEnv   = "mapreduce.admin.user.env"
	childEnv   = "mapred.child.env"
	cacheFiles = "mapreduce.job.cache.files"
	link       = "gochild"
)

// Target says where tasks find the binary, and which Hadoop starts them.
type Target struct {
	// NodePath is the binary's path on every node, or "" if it comes from the distributed cache.
	NodePath string
	// Link is its name in the distributed cache, if that is not "gochild".
	Link string
	// Hadoop2 asks for the form of Hadoop 2.10, which has no property for a single variable.
	Hadoop2 bool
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
		value := fmt.Sprintf(`JAVA_HOME=%s \$(command -v %s) %[1]s`, home, binary)
		if target.Hadoop2 {
			s.Properties[env] = strings.Join(append(otherVariables(site, list), "JAVA_HOME="+value), ",")
		} else {
			s.Properties[env+".JAVA_HOME"] = value
		}
	}
	return s, nil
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

// otherVariables returns the assignments that must stay in Hadoop 2's list.
func otherVariables(site *jobconf.Conf, list string) []string {
	raw, _ := site.Raw(list)
	if list == childEnv && !strings.Contains(raw, "JAVA_HOME=") {
		// Setting mapreduce.map.env hides each job's mapred.child.env, so refer to that.
		// Where it is unset, Hadoop skips the unexpanded text, which has no "=".
		return []string{"${" + childEnv + "}"}
	}
	return slices.DeleteFunc(strings.Split(raw, ","), func(assignment string) bool {
		return assignment == "" || strings.HasPrefix(assignment, "JAVA_HOME=")
	})
}

const plainMarks = "/._+-@"

// isPlainWord reports whether s means itself to Hadoop and to the two shells that it passes through.
func isPlainWord(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(plainMarks, r)
	})
}
