package local

import (
	"log/slog"
	"strings"
	"testing"
)

func TestTextAsWindowsSavesIt(t *testing.T) {
	for name, c := range map[string]struct {
		text, part string
		warns      bool
	}{
		"UTF-8 with a mark": {"\ufeffb\r\na\r\n", "a\t\nb\t\n", false},
		"UTF-16":            {"\xff\xfea\x00", "\xff\xfea\x00\t\n", true},
		"big-endian UTF-16": {"\xfe\xff\x00a", "\xfe\xff\x00a\t\n", true},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, map[string]string{"in/a": "", "in/my text": c.text})
			var log strings.Builder
			job := &Job{Log: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelWarn}))}
			if err := run(t.Context(), job, "-input", "in", "-output", "out", "-mapper", "cat"); err != nil {
				t.Fatal(err)
			}
			wantOutput(t, c.part)
			if strings.Contains(log.String(), "in/my text looks like UTF-16") != c.warns {
				t.Errorf("the log is %q", &log)
			}
		})
	}
}
