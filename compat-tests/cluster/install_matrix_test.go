//go:build compat && matrix

package cluster

import (
	"os"
	"path/filepath"
	"testing"
)

// Streaming's -file packs the streaming classes into a new job jar, which must pass for the release's.
func TestInstallAtAFixedPath(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	for name, variant := range map[string]struct {
		path, setting string
		native        Tasks
	}{
		"present":      {Binary(t), "gochild.strict=true", Maps},
		"absent":       {"/no/such/gochild", "gochild.strict=true", 0},
		"switched off": {Binary(t), "gochild.enabled=false", 0},
	} {
		t.Run(name, func(t *testing.T) {
			dir, in, out := t.TempDir(), c.TempDir(), c.TempDir()
			conf, script := filepath.Join(dir, "gochild.xml"), filepath.Join(dir, "map.sh")
			printed := c.Output(t, Binary(t), "install", "--node-path", variant.path)
			must(t, os.WriteFile(conf, []byte(printed), 0o644))
			must(t, os.WriteFile(script, []byte("#!/bin/sh\ntest -x \"$JAVA_HOME/bin/java\" && cat\n"), 0o755))
			c.Put(t, in+"/text", []byte("a\n"))
			result := c.Launch(t, c.Command(t, "mapred", "streaming", "-conf", conf, "-D", variant.setting, "-D", "mapreduce.job.maps=1",
				"-input", in, "-output", out, "-file", script, "-mapper", "map.sh", "-numReduceTasks", "0")).Wait(t)
			result.MustSucceed(t)
			result.MustBeNative(t, variant.native)
			if got := c.Parts(t, out)["part-00000"]; got != "a\t\n" || len(result.Failed()) > 0 {
				t.Errorf("the output is %q, after %d failed attempts", got, len(result.Failed()))
			}
		})
	}
}
