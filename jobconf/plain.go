package jobconf

import (
	"strconv"
	"strings"
)

// runAttribute marks a <property> that stands for a run of plain lines, and holds the run's number.
const runAttribute = "gochild-run"

type setting struct{ name, value string }

// plainRuns holds each run by its number.
type plainRuns map[string][]setting

// cutPlainLines takes out the lines that Configuration.writeXml wrote for properties with nothing
// special about them. They are nearly all of a job.xml, and parsing them as XML would be a third of
// a small task's time. Each run of them leaves its first line and one element behind, so the parser
// still decides whether they count: they may lie in a comment, or where no property belongs.
func cutPlainLines(text string) (rest []byte, runs plainRuns) {
	if strings.Count(text, "<!") != strings.Count(text, "<!--") || strings.Contains(text, runAttribute) {
		return []byte(text), nil
	}
	runs = plainRuns{}
	run, afterPlain := "", false
	for line := range strings.Lines(text) {
		s, plain := plainSetting(line)
		if !plain || !afterPlain {
			rest, run, afterPlain = append(rest, line...), "", plain
			continue
		}
		if run == "" {
			run = strconv.Itoa(len(runs))
			rest = append(rest, "<property "+runAttribute+`="`+run+`"/>`...)
		}
		runs[run] = append(runs[run], s)
		rest = append(rest, '\n') // errors name their line
	}
	return rest, runs
}

func plainSetting(line string) (s setting, ok bool) {
	if s.name, line, ok = cutPlainElement(line, "<property><name>", "</name>"); !ok {
		return s, false
	}
	if s.value, line, ok = cutPlainElement(line, "<value>", "</value>"); !ok {
		return s, false
	}
	for line = strings.TrimPrefix(line, "<final>false</final>"); ok && line != "</property>\n"; {
		_, line, ok = cutPlainElement(line, "<source>", "</source>")
	}
	return s, ok
}

// cutPlainElement wants text that is not empty, stands for itself in any encoding that can spell
// the tags, and could end nothing that surrounds the line.
func cutPlainElement(line, start, end string) (text, rest string, ok bool) {
	if rest, ok = strings.CutPrefix(line, start); !ok {
		return "", "", false
	}
	n := 0
	for n < len(rest) && ' ' <= rest[n] && rest[n] <= '~' && rest[n] != '<' && rest[n] != '>' && rest[n] != '&' {
		n++
	}
	text = rest[:n]
	rest, ok = strings.CutPrefix(rest[n:], end)
	return text, rest, ok && n > 0 && !strings.Contains(text, "--")
}
