//go:build compat && matrix

package cluster

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	quickTimeout = "dfs.client.socket-timeout=5000"
	keyStore     = "core hadoop.security.key.provider.path=jceks://file${hadoop.tmp.dir}/keys.jceks"
)

func TestThreeDatanodes(t *testing.T) {
	c := Start(t, "CLUSTER_PORT=23200", "CLUSTER_DATANODES=3", "CLUSTER_SITE="+strings.Join([]string{
		keyStore,
		"hdfs " + quickTimeout, // datanodes wait this long for each other, too
		"hdfs dfs.namenode.redundancy.considerLoad=false",
		"hdfs dfs.client.block.write.replace-datanode-on-failure.policy=NEVER",
	}, "\n"))
	t.Run("erasure coding and encryption zones", func(t *testing.T) { testSpecialLayouts(t, c) })
	t.Run("corrupt replicas", func(t *testing.T) { testCorruptReplicas(t, c) })

	undo := map[string]func(*testing.T, string){
		"freeze": func(t *testing.T, name string) { c.Script(t, "thaw", name) },
		"kill": func(t *testing.T, name string) {
			c.Script(t, "start", name)
			c.Script(t, "await", name)
		},
	}
	for _, harm := range []string{"freeze", "kill"} {
		t.Run(harm+" during a read and a write", func(t *testing.T) { testHarmedDatanodes(t, c, harm, undo[harm]) })
		t.Run(harm+" during a job", func(t *testing.T) {
			dir, reducer := c.TempDir(), newGate(t)
			input, sorted := numberedLines()
			c.Put(t, dir+"/in", input)
			job := c.Submit(t, c.Streaming("-input", dir+"/in", "-output", dir+"/out", "-mapper", "cat", "-reducer", reducer.command()).
				With(Maps|Reduces, quickTimeout))
			reducer.meanwhile(t, func() { c.Script(t, harm, "datanode2") })
			await(t, "the job's commit", func() bool { return len(c.Files(t, dir+"/out", "_SUCCESS")) == 1 })
			undo[harm](t, "datanode2")
			mustFinishNatively(t, job)
			mustHoldPart(t, c, dir+"/out", sorted)
		})
	}
}

// testHarmedDatanodes harms two of three datanodes while several files are in use, so that every place in a pipeline is met.
func testHarmedDatanodes(t *testing.T, c *Cluster, harm string, undo func(*testing.T, string)) {
	const copies, half = 4, 5 << 20
	dir, data, files := c.TempDir(), noise(32<<20), openFiles(t, c, quickTimeout, "dfs.blocksize=24m")
	must(t, writeThrough(files, dir+"/in", data))
	var rest []func() error
	for i := range copies {
		in, err := files.Open(dir + "/in")
		must(t, err)
		out, err := files.Create(fmt.Sprint(dir, "/out/", i))
		must(t, err)
		_, err = io.CopyN(out, in, int64(i*half/(copies-1)))
		must(t, err)
		rest = append(rest, func() error {
			defer in.Close()
			_, _ = io.Copy(out, in) // a short file shows below
			return out.Close()
		})
	}
	harmed := []string{"datanode1", "datanode3"}
	for _, name := range harmed {
		c.Script(t, harm, name)
	}
	results := make(chan error, copies)
	for _, finish := range rest {
		go func() { results <- finish() }()
	}
	for range copies {
		if err := <-results; err != nil {
			t.Error(err)
		}
	}
	for _, name := range harmed {
		undo(t, name)
	}
	if c.Output(t, "hadoop", "fs", "-cat", dir+"/out/*") != strings.Repeat(string(data), copies) {
		t.Error("Java reads other bytes than we copied")
	}
}

func testCorruptReplicas(t *testing.T, c *Cluster) {
	dir, files := c.TempDir(), openFiles(t, c)
	input, sorted := numberedLines()
	input = append(input, "~\t"+dir+"\n"...) // tells its replicas from those of other tests
	must(t, writeThrough(files, dir+"/in", input))
	blocks, err := filepath.Glob(filepath.Join(c.Dir, "data", "datanode*", "current", "*", "current", "finalized", "*", "*", "blk_*[0-9]"))
	must(t, err)
	var replicas []string
	for _, block := range blocks {
		if data, _ := os.ReadFile(block); bytes.Equal(data, input) {
			replicas = append(replicas, block)
		}
	}
	if len(replicas) != 3 {
		t.Fatalf("found the replicas %v", replicas)
	}
	corrupt := func(replica string) {
		damaged := bytes.Clone(input)
		damaged[700_000] ^= 1
		must(t, os.WriteFile(replica, damaged, 0o644))
	}
	corrupt(replicas[0])
	corrupt(replicas[1])
	for range 5 {
		mustReadBack(t, files, dir+"/in", input)
	}
	c.Run(t, c.Streaming("-input", dir+"/in", "-output", dir+"/out", "-mapper", "cat", "-reducer", "cat").With(Maps|Reduces))
	mustHoldPart(t, c, dir+"/out", sorted+"~\t"+dir+"\n")

	for _, replica := range replicas {
		corrupt(replica)
	}
	got, err := readThrough(files, dir+"/in")
	if message := fmt.Sprint(err); !strings.Contains(message, dir+"/in: at offset 699904") || !bytes.HasPrefix(input, got) {
		t.Errorf("with every replica corrupt: %d bytes, %v", len(got), err)
	}
}

func testSpecialLayouts(t *testing.T, c *Cluster) {
	input, sorted := numberedLines()
	plain, files := c.TempDir(), openFiles(t, c)
	c.Put(t, plain+"/in", input)
	for why, prepare := range map[string]func(dir string){
		"erasure coded": func(dir string) {
			c.Output(t, "hdfs", "ec", "-enablePolicy", "-policy", "XOR-2-1-1024k")
			c.Output(t, "hdfs", "ec", "-setPolicy", "-path", dir, "-policy", "XOR-2-1-1024k")
		},
		"encryption zone": func(dir string) { makeZone(t, c, dir) },
	} {
		dir := c.TempDir()
		must(t, files.MkdirAll(dir))
		prepare(dir)
		c.Output(t, "hadoop", "fs", "-cp", plain+"/in", dir+"/in")
		mustLeaveToJava(t, files, dir, why)
		for _, run := range []struct {
			in, out string
			native  Tasks
		}{{dir, c.TempDir(), Reduces}, {plain, dir + "/out", Maps}} {
			job := c.Streaming("-input", run.in+"/in", "-output", run.out, "-mapper", "cat", "-reducer", "cat").With(Maps | Reduces)
			job.Lenient = true
			result := c.Run(t, job)
			result.MustBeNative(t, run.native)
			for _, a := range result.Attempts {
				if a.Status == "SUCCEEDED" && !a.Native() && !strings.Contains(result.Log(a, "syslog"), why) {
					t.Errorf("the log of %s does not say %q", a.ID, why)
				}
			}
			if c.Output(t, "hadoop", "fs", "-cat", run.out+"/part-00000") != sorted {
				t.Errorf("%s: the output in %s is wrong", why, run.out)
			}
		}
	}
}

func makeZone(t *testing.T, c *Cluster, dir string) {
	t.Helper()
	c.Output(t, "hadoop", "key", "create", "zone")
	// The namenode reads a key store only when it starts.
	c.Script(t, "kill", "namenode")
	c.Script(t, "start", "namenode")
	c.Script(t, "await", "namenode")
	c.Output(t, "hdfs", "dfsadmin", "-safemode", "wait")
	c.Output(t, "hdfs", "crypto", "-createZone", "-keyName", "zone", "-path", dir)
}

// Hadoop 2 marks a zone in another field.
func TestEncryptionZoneOnHadoop2(t *testing.T) {
	c := Start(t, "CLUSTER_PORT=23300", "CLUSTER_VERSION=2.10.2", "CLUSTER_SITE="+keyStore)
	plain, zone, files := c.TempDir(), c.TempDir(), openFiles(t, c, "dfs.blocksize=1m")
	must(t, writeThrough(files, plain, noise(3_000_000)))
	mustReadBack(t, files, plain, noise(3_000_000))
	must(t, files.MkdirAll(zone))
	makeZone(t, c, zone)
	c.Output(t, "hadoop", "fs", "-cp", plain, zone+"/in")
	mustLeaveToJava(t, files, zone, "encryption zone")
}
