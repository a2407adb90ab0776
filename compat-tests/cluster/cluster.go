//go:build compat

// Package cluster runs jobs on a real HDFS and YARN that scripts/cluster has started.
// The variable GOCHILD_CLUSTER names the cluster's work folder.
package cluster

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"gochild/internal/testenv"
)

// Cluster is a running cluster.
type Cluster struct {
	// Dir is the work folder, with bin, conf, logs and containers in it.
	Dir string
	// Env is the environment of client commands. A test of its own cluster may add to it.
	Env []string
	// jobs holds a slot for each job under way.
	jobs chan struct{}
}

const jobsAtOnce = 2

var shared = sync.OnceValues(func() (*Cluster, error) {
	return Open(cmp.Or(os.Getenv("GOCHILD_CLUSTER"), filepath.Join(os.TempDir(), "gochild-cluster")))
})

// Shared returns the cluster that all tests use. They must not stop its daemons.
func Shared(t testing.TB) *Cluster {
	t.Helper()
	c, err := shared()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// Open returns the cluster whose work folder is dir.
func Open(dir string) (*Cluster, error) {
	cmd := exec.Command("bash", "-c", `exports=$("$0" env) && eval "$exports" && env -0`, script())
	cmd.Env = append(os.Environ(), "GOCHILD_CLUSTER="+dir)
	env, err := output(cmd)
	if err != nil {
		return nil, err
	}
	return &Cluster{Dir: dir, Env: strings.Split(strings.TrimSuffix(env, "\x00"), "\x00"), jobs: make(chan struct{}, jobsAtOnce)}, nil
}

// Start starts a cluster that lasts for one test. The settings are those of scripts/cluster,
// such as CLUSTER_DATANODES=3, and must include a CLUSTER_PORT that no other cluster has.
func Start(t testing.TB, settings ...string) *Cluster {
	t.Helper()
	return startWith(t, script(), settings)
}

// startWith is Start with another script's "up".
func startWith(t testing.TB, up string, settings []string) *Cluster {
	t.Helper()
	// t.TempDir may hold characters of the test's name that a shell or Hadoop takes for syntax.
	dir, err := os.MkdirTemp("", "gochild-cluster-") //nolint:usetesting // see above
	if err != nil {
		t.Fatal(err)
	}
	starting := &Cluster{Env: append(append(os.Environ(), "GOCHILD_CLUSTER="+dir), settings...)}
	t.Cleanup(func() {
		starting.Script(t, "down")
		if !t.Failed() {
			os.RemoveAll(dir)
		}
	})
	starting.Output(t, up, "up")
	c, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// Script runs scripts/cluster for this cluster, as in Script(t, "freeze", "datanode1").
func (c *Cluster) Script(t testing.TB, args ...string) string {
	t.Helper()
	cmd := exec.Command(script(), args...)
	cmd.Env = c.Env
	return mustOutput(t, cmd)
}

// Getenv returns a variable of Env, such as CLUSTER_VERSION or HADOOP_EXAMPLES_JAR.
func (c *Cluster) Getenv(name string) (value string) {
	for _, entry := range c.Env {
		if rest, ok := strings.CutPrefix(entry, name+"="); ok {
			value = rest
		}
	}
	return value
}

// Command prepares a program with the cluster's environment.
// The names hadoop, hdfs, mapred and yarn stand for the cluster's own commands.
func (c *Cluster) Command(t testing.TB, name string, args ...string) *exec.Cmd {
	if own, err := exec.LookPath(filepath.Join(c.Dir, "bin", name)); err == nil {
		name = own
	}
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Env = c.Env
	return cmd
}

// Output runs a Command that must succeed, and returns its standard output.
func (c *Cluster) Output(t testing.TB, name string, args ...string) string {
	t.Helper()
	return mustOutput(t, c.Command(t, name, args...))
}

var binary = sync.OnceValues(func() (string, error) {
	return testenv.Build(context.Background(), "cmd/gochild", filepath.Join(testenv.Root(), "bin"))
})

// Binary builds gochild, once, and returns its path.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := binary()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func script() string { return filepath.Join(testenv.Root(), "scripts", "cluster") }

func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", cmd, err, stdout, &stderr)
	}
	return string(stdout), nil
}

func mustOutput(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	stdout, err := output(cmd)
	if err != nil {
		t.Fatal(err)
	}
	return stdout
}
