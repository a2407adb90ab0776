//go:build compat && matrix

package cluster

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/internal/testenv"
	"gochild/internal/token"
)

// startSecure is Start with scripts/secure-cluster. This process gets the cluster's ticket too.
func startSecure(t *testing.T, settings ...string) *Cluster {
	t.Helper()
	c := startWith(t, filepath.Join(testenv.Root(), "scripts", "secure-cluster"), settings)
	t.Setenv("KRB5_CONFIG", c.Getenv("KRB5_CONFIG"))
	t.Setenv("KRB5CCNAME", c.Getenv("KRB5CCNAME"))
	return c
}

// numberedLines is an input of a few MiB, and what a job that only sorts makes of it.
func numberedLines() (input []byte, sorted string) {
	const count = 200_000
	var output strings.Builder
	for i := range count {
		input = fmt.Appendf(input, "%07d\tvalue\n", i*7919%count)
		fmt.Fprintf(&output, "%07d\tvalue\n", i)
	}
	return input, output.String()
}

func mustHoldPart(t *testing.T, c *Cluster, dir, want string) {
	t.Helper()
	if got := c.Parts(t, dir); len(got) != 1 || got["part-00000"] != want {
		t.Errorf("%s: %.1000s", dir, cmp.Diff(map[string]string{"part-00000": want}, got))
	}
}

func TestSecureCluster(t *testing.T) {
	const encrypted = "CLUSTER_SITE=hdfs dfs.encrypt.data.transfer=true"
	for i, variant := range []struct {
		name     string
		settings []string
	}{
		{"authentication", []string{"CLUSTER_PROTECTION=authentication"}},
		{"integrity", []string{"CLUSTER_PROTECTION=integrity"}},
		{"privacy", []string{"CLUSTER_PROTECTION=privacy"}},
		{"encrypted transfer", []string{encrypted + "\nhdfs dfs.encrypt.data.transfer.cipher.suites=AES/CTR/NoPadding"}},
	} {
		t.Run(variant.name, func(t *testing.T) {
			c := startSecure(t, append(variant.settings, fmt.Sprint("CLUSTER_PORT=", 23000+20*i))...)
			dir := c.TempDir()
			input, sorted := numberedLines()
			c.Put(t, dir+"/in", input)
			sort := func(out string) []string {
				return []string{"-input", dir + "/in", "-output", dir + out, "-mapper", "cat", "-reducer", "cat"}
			}

			t.Run("tasks with tokens", func(t *testing.T) {
				c.Run(t, c.Streaming(sort("/job")...).With(Maps|Reduces, "dfs.blocksize=1m"))
				mustHoldPart(t, c, dir+"/job", sorted)
			})
			t.Run("commands with a ticket", func(t *testing.T) {
				root := "hdfs://" + namenodeAddress(t, c)
				c.Output(t, Binary(t), "run", "-input", root+dir+"/in", "-output", root+dir+"/run", "-mapper", "cat", "-reducer", "cat")
				mustHoldPart(t, c, dir+"/run", sorted)

				conf := filepath.Join(t.TempDir(), "job.xml")
				must(t, os.WriteFile(conf, []byte("<configuration/>"), 0o644))
				counters := c.Output(t, Binary(t), "map", "--conf", conf, "--split", root+dir+"/in", "--out", t.TempDir(), "--json")
				if !strings.Contains(counters, "200000") {
					t.Errorf("map counted %s", counters)
				}
				c.Output(t, Binary(t), "explain", root+"/history")

				c.Output(t, Binary(t), "install", root+dir+"/bin")
				want, err := os.ReadFile(Binary(t))
				must(t, err)
				if c.Output(t, "hadoop", "fs", "-cat", dir+"/bin/*") != string(want) {
					t.Error("the installed file is not the binary")
				}

				without := c.Command(t, Binary(t), "install", root+dir+"/bin")
				without.Env = append(without.Environ(), "KRB5CCNAME="+filepath.Join(t.TempDir(), "none"))
				if message, err := without.CombinedOutput(); !isExit(err, 1) || !strings.Contains(string(message), "kinit") {
					t.Errorf("without a ticket: %v: %s", err, message)
				}
			})
			t.Run("token files", func(t *testing.T) { testTokenFiles(t, c, dir+"/in", input) })
			t.Run("another level is refused", func(t *testing.T) {
				level := map[bool]string{true: "integrity", false: "privacy"}[variant.name == "privacy"]
				if _, err := openFiles(t, c, "hadoop.rpc.protection="+level).Stat("/"); !strings.Contains(fmt.Sprint(err), "hadoop.rpc.protection") {
					t.Errorf("got %v", err)
				}
			})
			t.Run("a file still being written", func(t *testing.T) {
				files := openFiles(t, c)
				file, err := files.Create(dir + "/open")
				must(t, err)
				_, err = file.Write(noise(200_000))
				must(t, err)
				await(t, "the written bytes to show", func() bool {
					got, err := readThrough(files, dir+"/open")
					must(t, err)
					return len(got) > 0 && bytes.HasPrefix(noise(200_000), got)
				})
				must(t, file.Close())
			})
		})
	}
}

func isExit(err error, status int) bool {
	exit, ok := err.(*exec.ExitError) //nolint:errorlint // exec does not wrap it
	return ok && exit.ExitCode() == status
}

func testTokenFiles(t *testing.T, c *Cluster, path string, want []byte) {
	var issued token.Token
	for _, format := range []string{"java", "protobuf"} {
		file := filepath.Join(t.TempDir(), "tokens")
		c.Output(t, "hadoop", "org.apache.hadoop.security.token.DtUtilShell", "get", "hdfs://"+namenodeAddress(t, c), "-format", format, file)
		credentials, err := token.ReadFile(file)
		must(t, err)
		issued, _ = credentials.OfKind(token.HDFSKind)
		files := fsys.New(siteConf(t, c), fsys.Options{Credentials: credentials})
		mustReadBack(t, files, path, want)
		must(t, files.Close())

		data, err := os.ReadFile(file)
		must(t, err)
		wrong, err := token.Parse([]byte(strings.Replace(string(data), string(issued.Password()), string(noise(len(issued.Password()))), 1)))
		must(t, err)
		if _, err := fsys.New(siteConf(t, c), fsys.Options{Credentials: wrong}).Stat(path); !strings.Contains(fmt.Sprint(err), "DIGEST-MD5") {
			t.Errorf("with a wrong password: %v", err)
		}
	}
	if err := fsys.New(siteConf(t, c), fsys.Options{Credentials: new(token.Credentials)}).CheckReadable(path); len(handover.Reasons(err)) != 1 {
		t.Errorf("with no token: %v", err)
	}
}

// gate is a streaming command that stops in mid-stream until the test lets it go on.
type gate struct{ dir string }

func newGate(t *testing.T) gate {
	t.Helper()
	g := gate{t.TempDir()}
	script := fmt.Sprintf(`#!/bin/sh
awk '{ print } NR == 150000 { fflush(); system("touch %[1]s/reached; until [ -e %[1]s/open ]; do sleep 0.1; done") }'
`, g.dir)
	must(t, os.WriteFile(g.command(), []byte(script), 0o755))
	return g
}

func (g gate) command() string { return filepath.Join(g.dir, "gate") }

// meanwhile runs a step while the command waits.
func (g gate) meanwhile(t *testing.T, step func()) {
	t.Helper()
	await(t, "the command", func() bool {
		_, err := os.Stat(filepath.Join(g.dir, "reached"))
		return err == nil
	})
	step()
	must(t, os.WriteFile(filepath.Join(g.dir, "open"), nil, 0o644))
}

func mustFinishNatively(t *testing.T, job *Running) {
	t.Helper()
	result := job.Wait(t)
	result.MustSucceed(t)
	result.MustBeNative(t, Maps|Reduces)
	if failed := result.Failed(); len(failed) > 0 {
		t.Errorf("attempts failed: %+v", failed)
	}
}

func TestNamenodeFailover(t *testing.T) {
	c := startSecure(t, "CLUSTER_PORT=23100", "CLUSTER_NAMENODES=2", "CLUSTER_PROTECTION=privacy")
	dir, files := c.TempDir(), openFiles(t, c)
	input, sorted := numberedLines()
	must(t, writeThrough(files, dir+"/in", input))

	reducer := newGate(t)
	job := c.Submit(t, c.Streaming("-input", dir+"/in", "-output", dir+"/out", "-mapper", "cat", "-reducer", reducer.command()).
		With(Maps|Reduces, "dfs.blocksize=256k"))
	reducer.meanwhile(t, func() { c.Output(t, "hdfs", "haadmin", "-transitionToStandby", "namenode1") })
	// Both are on standby while the reduce writes on.
	c.Output(t, "hdfs", "haadmin", "-transitionToActive", "namenode2")
	mustFinishNatively(t, job)
	mustHoldPart(t, c, dir+"/out", sorted)
	mustReadBack(t, files, dir+"/in", input)

	file, err := openFiles(t, c, "dfs.blocksize=256k").Create(dir + "/across")
	must(t, err)
	_, err = file.Write(input[:1_000_000])
	must(t, err)
	c.Script(t, "kill", "namenode2")
	c.Output(t, "hdfs", "haadmin", "-transitionToActive", "--forceactive", "namenode1")
	_, err = file.Write(input[1_000_000:])
	must(t, err)
	must(t, file.Close())
	if c.Output(t, "hadoop", "fs", "-cat", dir+"/across") != string(input) {
		t.Error("Java reads other bytes than we wrote across the failover")
	}
}
