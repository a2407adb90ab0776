package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gochild/jobconf"
)

func siteOf(settings ...string) *jobconf.Conf { return jobconf.New().Define(settings...) }

func TestSiteSettingsSurvive(t *testing.T) {
	const plain, ownJVM = `JAVA_HOME=$JAVA_HOME \$(command -v ./gochild) $JAVA_HOME`, `JAVA_HOME=/jdk \$(command -v ./gochild) /jdk`
	for _, c := range []struct {
		site         string
		maps, reduce string
	}{
		{"a=b", plain, plain},
		{"mapreduce.map.env=A=1,JAVA_HOME=/jdk", ownJVM, plain},
		{"mapred.child.env=JAVA_HOME=/jdk", ownJVM, ownJVM},
		{"mapreduce.reduce.env.JAVA_HOME=" + ownJVM, plain, ownJVM},
		{"mapreduce.map.env.JAVA_HOME=./gochild $JAVA_HOME", plain, plain},
	} {
		settings, err := Configure(siteOf(c.site), Target{})
		if err != nil {
			t.Fatal(err)
		}
		want := map[string]string{"mapreduce.map.env.JAVA_HOME": c.maps, "mapreduce.reduce.env.JAVA_HOME": c.reduce}
		if diff := cmp.Diff(want, settings.Properties); diff != "" {
			t.Errorf("%s: %s", c.site, diff)
		}
	}
}

func TestTheFormForAllJobsMakesRoomForOurCountersOnce(t *testing.T) {
	site := siteOf("mapreduce.job.counters.max=500")
	for range 2 {
		settings, err := Configure(site, Target{NodePath: "/opt/gochild"})
		if err != nil {
			t.Fatal(err)
		}
		for name, value := range settings.Properties {
			site.Set(name, value)
		}
		if counters, groups := site.Int("mapreduce.job.counters.max", 0), site.Int("mapreduce.job.counters.groups.max", 0); counters != 502 || groups != 51 {
			t.Errorf("the limits are %d counters and %d groups", counters, groups)
		}
	}
}

func TestClashesAreRefused(t *testing.T) {
	for _, c := range []struct{ site, path, want string }{
		{"mapreduce.admin.user.env=A=1,JAVA_HOME=/jdk", "", "mapreduce.admin.user.env sets JAVA_HOME"},
		{"mapreduce.admin.user.env.JAVA_HOME=/jdk", "", "mapreduce.admin.user.env.JAVA_HOME sets"},
		{"mapreduce.map.env=JAVA_HOME=/my jdk", "", "plain path"},
		{"a=b", "gochild", "absolute"},
		{"a=b", "/opt/a;b", "only letters"},
	} {
		if _, err := Configure(siteOf(c.site), Target{NodePath: c.path}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s, %s: got %v", c.site, c.path, err)
		}
	}
}

// The launch script exports the value in double quotes, and then runs bash -c "$JAVA_HOME/bin/java ...".
func TestCommandLineWithAndWithoutTheBinary(t *testing.T) {
	dir := t.TempDir()
	script := func(path string) {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte("#!/bin/sh\necho $JAVA_HOME $0 $@\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	java, binary := dir+"/bin/java", dir+"/gochild"
	settings, err := Configure(siteOf(), Target{NodePath: binary})
	if err != nil {
		t.Fatal(err)
	}
	value := strings.ReplaceAll(settings.Properties["mapreduce.map.env.JAVA_HOME"], "$JAVA_HOME", dir)
	for _, present := range [][]string{{java}, {binary, java}} {
		script(present[0])
		got, err := exec.Command("bash", "-c", `export JAVA_HOME="`+value+`"; exec bash -c "$JAVA_HOME/bin/java Main"`).CombinedOutput()
		if want := dir + " " + strings.Join(present, " ") + " Main\n"; err != nil || string(got) != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}
