package streaming

import (
	"fmt"
	"log/slog"
	"os"
	"strings"
	"unicode/utf16"

	"gochild/jobconf"
)

const (
	truncateLimit = "stream.jobconf.truncate.limit"
	// maxExpanded bounds all values together, since each of many may repeat a long one through ${...}.
	maxExpanded = 64 << 20
)

// environment builds a command's environment as PipeMapRed.configure does. Each of these
// overrides those before it: the inherited variables, the job's properties, -cmdenv, TMPDIR.
func environment(inherited []string, taskConf *jobconf.Conf, log *slog.Logger) ([]string, error) {
	const usualCount = 1500
	env, places := make([]string, 0, usualCount), make(map[string]int, usualCount)
	set := func(variable string) {
		name, _, ok := strings.Cut(variable, "=")
		if !ok {
			return
		}
		if i, seen := places[name]; seen {
			env[i] = variable
			return
		}
		places[name] = len(env)
		env = append(env, variable)
	}

	for _, variable := range inherited {
		// Streaming's Environment parses the lines that env(1) prints.
		for line := range strings.FieldsFuncSeq(variable, func(r rune) bool { return r == '\n' || r == '\r' }) {
			set(line)
		}
	}
	conf := taskConf.Clone()
	conf.SetDeprecatedProperties()
	limit := conf.Int(truncateLimit, -1)
	var name []byte
	expanded := 0
	for property := range conf.All() {
		name = appendVariableName(name[:0], property)
		value := conf.Get(property, "")
		if err := conf.Err(); err != nil {
			return nil, err
		}
		if expanded += len(value); expanded > maxExpanded {
			return nil, fmt.Errorf("the job's properties expand to more than %d MiB, at %.80s", maxExpanded>>20, property)
		}
		if limit >= 0 && javaLength(value) > limit {
			log.Warn(fmt.Sprintf("Environment variable %s truncated to %d to fit system limits", name, limit))
			value = javaPrefix(value, limit)
		}
		set(string(name) + "=" + value)
	}
	for variable := range strings.SplitSeq(conf.Get("stream.addenvironment", ""), " ") {
		set(variable)
	}
	set("TMPDIR=" + os.TempDir())

	for _, variable := range env {
		if strings.IndexByte(variable, 0) >= 0 {
			name, _, _ := strings.Cut(variable, "=")
			return nil, fmt.Errorf("the environment variable %q holds a NUL character", name)
		}
	}
	return env, conf.Err()
}

// appendVariableName puts _ for each Java char of a property's name that is no ASCII letter or digit.
func appendVariableName(name []byte, property string) []byte {
	for _, r := range property {
		if '0' <= r && r <= '9' || 'A' <= r && r <= 'Z' || 'a' <= r && r <= 'z' {
			name = append(name, byte(r))
		} else {
			name = append(name, "__"[:utf16.RuneLen(r)]...)
		}
	}
	return name
}

// javaLength is String.length.
func javaLength(s string) int {
	n := 0
	for _, r := range s {
		n += utf16.RuneLen(r)
	}
	return n
}

// javaPrefix keeps at most n Java chars. Half of a surrogate pair is encoded as "?".
func javaPrefix(s string, n int) string {
	for i, r := range s {
		if n <= 0 {
			return s[:i]
		}
		if n -= utf16.RuneLen(r); n < 0 {
			return s[:i] + "?"
		}
	}
	return s
}
