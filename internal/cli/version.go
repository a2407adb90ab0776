package cli

import (
	"cmp"
	"runtime/debug"
)

// A release sets these with -ldflags "-X gochild/internal/cli.release=... -X gochild/internal/cli.commit=...".
var release, commit string

func version() string {
	var module, revision string
	if info, ok := debug.ReadBuildInfo(); ok {
		module = info.Main.Version
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				revision = setting.Value
			}
		}
	}
	return cmp.Or(release, module, "(devel)") + ", commit " + cmp.Or(commit, revision, "unknown")
}
