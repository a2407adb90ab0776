package jobconf

import (
	"os"
	"os/user"
	"strings"

	"gochild/internal/handover"
)

const (
	maxSubstitutions = 20 // Configuration.MAX_SUBST
	maxExpandedBytes = maxBytes
)

// SetSystemProperties gives the JVM's -D options, which ${...} prefers to the configuration.
func (c *Conf) SetSystemProperties(properties map[string]string) { c.system = properties }

// expand is Configuration.substituteVars. It stops at the first variable that has no value.
func (c *Conf) expand(name, raw string) string {
	value := raw
	for range maxSubstitutions {
		start, end := findVariable(value)
		if start < 0 {
			return value
		}
		reference := value[start:end]
		replacement, ok := c.variable(name, reference[2:len(reference)-1])
		if !ok {
			return value
		}
		if strings.Contains(replacement, reference) {
			return raw
		}
		if len(value)+len(replacement) > maxExpandedBytes {
			c.failf(name, "expands to more than %d MiB", maxExpandedBytes>>20)
			return raw
		}
		value = value[:start] + replacement + value[end:]
	}
	c.failf(name, "needs %d or more ${...} substitutions; do its variables form a loop?", maxSubstitutions)
	return raw
}

// findVariable returns the bounds of the first ${name} with no space or $ in its name, or -1.
func findVariable(s string) (start, end int) {
	for from := 0; ; {
		i := strings.Index(s[from:], "${")
		if i < 0 {
			return -1, -1
		}
		start = from + i
		length := strings.IndexAny(s[start+2:], "} $")
		if length < 0 {
			return -1, -1
		}
		from = start + 2 + length
		if length > 0 && s[from] == '}' {
			return start, from + 1
		}
	}
}

func (c *Conf) variable(property, name string) (value string, ok bool) {
	if rest, isEnv := strings.CutPrefix(name, "env."); isEnv && rest != "" && !c.release.Before(3, 0, 0) {
		value, ok = environment(rest)
	} else {
		value, ok = c.systemProperty(property, name)
	}
	if ok {
		return value, true
	}
	return c.Raw(name)
}

// environment reads NAME, NAME-default (if unset) or NAME:-default (if unset or empty).
func environment(expression string) (string, bool) {
	name, def, hasDefault := strings.Cut(expression, "-")
	if !hasDefault {
		return os.LookupEnv(name)
	}
	name, evenIfEmpty := strings.CutSuffix(name, ":")
	if value, ok := os.LookupEnv(name); ok && (value != "" || !evenIfEmpty) {
		return value, true
	}
	return def, true
}

func (c *Conf) systemProperty(property, name string) (string, bool) {
	if value, ok := c.system[name]; ok {
		return value, true
	}
	switch name {
	case "user.name", "user.home":
		account, err := user.Current()
		if err != nil {
			c.fail(property, handover.Because(property, "${%s} is unknown: %v", name, err))
			return "", false
		}
		if name == "user.home" {
			return account.HomeDir, true
		}
		return account.Username, true
	case "user.dir":
		dir, err := os.Getwd()
		return dir, err == nil
	case "java.io.tmpdir":
		return "/tmp", true
	case "file.separator":
		return "/", true
	case "path.separator":
		return ":", true
	case "line.separator":
		return "\n", true
	}
	if _, ok := c.values[name]; !ok && describesJVM(name) {
		c.fail(property, handover.Because(property, "only the JVM knows ${%s}", name))
	}
	return "", false
}

func describesJVM(name string) bool {
	switch family, _, _ := strings.Cut(name, "."); family {
	case "java", "jdk", "sun", "os":
		return family != name
	}
	switch name {
	case "file.encoding", "native.encoding", "user.language", "user.country", "user.timezone":
		return true
	}
	return false
}
