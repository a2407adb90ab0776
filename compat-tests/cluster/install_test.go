//go:build compat

package cluster

import (
	"encoding/json"
	"os"
	"os/user"
	"path/filepath"
	"testing"
)

func TestInstallSwitchesAJobOn(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	conf := filepath.Join(t.TempDir(), "gochild.xml")
	printed := c.Output(t, Binary(t), "install", c.TempDir())
	must(t, os.WriteFile(conf, []byte(printed), 0o644))

	in, out := c.TempDir(), c.TempDir()
	c.Put(t, in+"/text", []byte("b\na\n"))
	result := c.Launch(t, c.Command(t, "mapred", "streaming", "-conf", conf,
		"-D", "gochild.strict=true", "-D", "mapreduce.job.maps=1", "-D", "mapred.child.env=GREETING=hello", "-input", in, "-output", out,
		"-mapper", `sh -c 'test -x $JAVA_HOME/bin/java && sed s/^/$GREETING-/'`, "-reducer", "cat")).Wait(t)
	result.MustSucceed(t)
	result.MustBeNative(t, Maps|Reduces)
	if got := c.Parts(t, out)["part-00000"]; got != "hello-a\t\nhello-b\t\n" {
		t.Errorf("the output is %q", got)
	}

	// The job history holds the job's configuration, which explain must judge as the tasks did.
	me, err := user.Current()
	must(t, err)
	history := "hdfs:///history/" + me.Username + "/" + result.Jobs[0] + "_conf.xml"
	var report struct {
		Summary struct{ NativeMaps, NativeReduces int }
	}
	explained := c.Output(t, Binary(t), "explain", "--json", history)
	must(t, json.Unmarshal([]byte(explained), &report))
	if report.Summary.NativeMaps != 1 || report.Summary.NativeReduces != 1 {
		t.Errorf("explain says %s", explained)
	}
}
