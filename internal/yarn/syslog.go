package yarn

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// loggerKey is the attribute that names a line's logger, in place of "gochild".
const loggerKey = "logger"

// openSyslog appends to the file that the JVM's options name for log4j, or else logs to stderr.
func openSyslog(properties map[string]string) *slog.Logger {
	handler := log4jHandler{out: os.Stderr, level: slog.LevelInfo}
	switch level, _, _ := strings.Cut(properties["hadoop.root.logger"], ","); strings.ToUpper(level) {
	case "ALL", "TRACE", "DEBUG":
		handler.level = slog.LevelDebug
	case "WARN":
		handler.level = slog.LevelWarn
	case "ERROR":
		handler.level = slog.LevelError
	case "FATAL", "OFF":
		handler.level = slog.LevelError + 1
	}
	if dir := properties["yarn.app.container.log.dir"]; dir != "" {
		name := filepath.Join(dir, cmp.Or(properties["hadoop.root.logfile"], "syslog"))
		if file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666); err == nil {
			handler.out = file
		}
	}
	return slog.New(handler)
}

// log4jHandler writes the layout of container-log4j.properties: %d{ISO8601} %p [%t] %c: %m%n.
type log4jHandler struct {
	out   io.Writer
	level slog.Level
	attrs []slog.Attr
}

func (h log4jHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }

func (h log4jHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.attrs = slices.Concat(h.attrs, attrs)
	return h
}

func (h log4jHandler) WithGroup(string) slog.Handler { return h }

func (h log4jHandler) Handle(_ context.Context, record slog.Record) error {
	logger, message := "gochild", record.Message
	for _, attr := range slices.AppendSeq(slices.Clone(h.attrs), record.Attrs) {
		if attr.Key == loggerKey {
			logger = attr.Value.String()
		} else {
			message += " " + attr.Key + "=" + attr.Value.Resolve().String()
		}
	}
	_, err := fmt.Fprintf(h.out, "%s %s [main] %s: %s\n", record.Time.Format("2006-01-02 15:04:05,000"), record.Level, logger, message)
	return err
}
