package jobconf

import "testing"

func TestAnOlderRelease(t *testing.T) {
	const algorithm = "mapreduce.fileoutputcommitter.algorithm.version"
	t.Setenv("OWN", "value")
	for version, want := range map[string][2]string{"3.4.2": {"value", "2"}, "3.3.6": {"value", ""}, "2.10.2": {"${env.OWN}", ""}} {
		release, _ := ParseRelease(version)
		conf := New()
		conf.SetRelease(release)
		conf.Set("own", "${env.OWN}")
		if got := [2]string{conf.Clone().Get("own", ""), conf.Get(algorithm, "")}; got != want {
			t.Errorf("%s: got %q, want %q", version, got, want)
		}
	}
}
