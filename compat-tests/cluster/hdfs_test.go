//go:build compat

package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"gochild/internal/commit"
	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/jobconf"
)

func siteConf(t *testing.T, c *Cluster, properties ...string) *jobconf.Conf {
	t.Helper()
	conf, err := jobconf.LoadSite([]string{filepath.Join(c.Dir, "conf")})
	must(t, err)
	conf.Set("dfs.client.retry.window.base", "20")
	conf.Define(properties...)
	return conf
}

func openFiles(t *testing.T, c *Cluster, properties ...string) *fsys.Files {
	t.Helper()
	files := fsys.New(siteConf(t, c, properties...), fsys.Options{})
	t.Cleanup(func() { files.Close() })
	return files
}

func namenodeAddress(t *testing.T, c *Cluster) string {
	t.Helper()
	return strings.TrimPrefix(siteConf(t, c).Get("fs.defaultFS", ""), "hdfs://")
}

func daemonLog(t *testing.T, c *Cluster, name string) []byte {
	t.Helper()
	log, err := os.ReadFile(filepath.Join(c.Dir, "logs", name+".log"))
	must(t, err)
	return log
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
	return data
}

func writeThrough(files *fsys.Files, path string, data []byte) error {
	file, err := files.Create(path)
	if err != nil {
		return err
	}
	for part := range slices.Chunk(data, 100_003) {
		if _, err := file.Write(part); err != nil {
			break
		}
	}
	return file.Close()
}

func readThrough(files *fsys.Files, path string) ([]byte, error) {
	file, err := files.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

func mustReadBack(t *testing.T, files *fsys.Files, path string, want []byte) {
	t.Helper()
	got, err := readThrough(files, path)
	must(t, err)
	if !bytes.Equal(got, want) {
		t.Fatalf("%s: read %d bytes, which are not the %d written", path, len(got), len(want))
	}
}

func hdfsStatus(t *testing.T, c *Cluster, path string) *hdfs.FileInfo {
	t.Helper()
	client := c.client(t)
	defer client.Close()
	info, err := client.Stat(path)
	must(t, err)
	return info.(*hdfs.FileInfo)
}

func TestHDFSFilesFollowTheJobsSettings(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	dir := c.TempDir()
	files := openFiles(t, c, "dfs.blocksize=256k", "dfs.replication=2", "fs.permissions.umask-mode=027")
	var all []byte
	var group errgroup.Group
	for i, size := range []int{0, 1, 511, 64 << 10, 256 << 10, 512 << 10, 512<<10 + 1, 3<<20 + 77} {
		data := noise(size)
		all = append(all, data...)
		group.Go(func() error { return writeThrough(files, fmt.Sprintf("%s/a %%20#?é/%d", dir, i), data) })
	}
	must(t, group.Wait())
	if c.Output(t, "hadoop", "fs", "-cat", dir+"/*/*") != string(all) {
		t.Error("Java reads other bytes than we wrote")
	}
	info := hdfsStatus(t, c, dir+"/a %20#?é/7")
	if info.BlockSize() != 256<<10 || info.Replication() != 2 || info.Mode() != 0o640 {
		t.Errorf("block size %d, replication %d, mode %v", info.BlockSize(), info.Replication(), info.Mode())
	}
	must(t, files.MkdirAll(dir+"/x/y"))
	if mode := hdfsStatus(t, c, dir+"/x/y").Mode().Perm(); mode != 0o750 {
		t.Errorf("a directory has the mode %v", mode)
	}

	// Hadoop 3 lets a default ACL decide in place of the umask.
	c.Output(t, "hadoop", "fs", "-setfacl", "-m", "default:other::rwx", dir+"/x")
	must(t, writeThrough(files, dir+"/x/ours", nil))
	c.Output(t, "hadoop", "fs", "-touchz", dir+"/x/javas")
	if ours, javas := hdfsStatus(t, c, dir+"/x/ours").Mode(), hdfsStatus(t, c, dir+"/x/javas").Mode(); ours != javas {
		t.Errorf("under a default ACL the mode is %v, and Java's %v", ours, javas)
	}

	stranger := fsys.New(siteConf(t, c), fsys.Options{User: "stranger"})
	defer stranger.Close()
	if _, err := stranger.List(dir + "/x/y"); !errors.Is(err, fs.ErrPermission) || !strings.Contains(err.Error(), "user=stranger") {
		t.Errorf("another user got %v", err)
	}
	if home, _ := stranger.Qualify("in"); home != "hdfs://"+namenodeAddress(t, c)+"/user/stranger/in" {
		t.Errorf("a relative path became %s", home)
	}
}

func TestHDFSSyncedFilesEndAnywhereInABlock(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	files := openFiles(t, c, "dfs.blocksize=256k")
	for _, size := range []int{0, 100, 256 << 10, 256<<10 + 700} {
		path := c.TempDir()
		file, err := files.CreateWith(path, fsys.CreateOptions{Sync: true})
		must(t, err)
		_, err = file.Write(noise(size))
		must(t, errors.Join(err, file.Close()))
		mustReadBack(t, files, path, noise(size))
	}
}

func TestHDFSHasFileSystemsSemantics(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	dir, files := c.TempDir(), openFiles(t, c)
	for _, name := range []string{"a", "b", "d/c", "a"} {
		must(t, writeThrough(files, dir+"/"+name, []byte(name)))
	}
	_, exclusive := files.CreateWith(dir+"/a", fsys.CreateOptions{Exclusive: true})
	_, missing := files.Open(dir + "/none")
	_, belowFile := files.Stat(dir + "/a/below")
	for name, test := range map[string]struct{ got, want error }{
		"rename onto a file":    {files.Rename(dir+"/a", dir+"/b"), fs.ErrExist},
		"rename a missing file": {files.Rename(dir+"/none", dir+"/e"), fs.ErrNotExist},
		"delete a missing file": {files.Delete(dir + "/none"), nil},
		"create exclusively":    {exclusive, fs.ErrExist},
		"open a missing file":   {missing, fs.ErrNotExist},
		"stat below a file":     {belowFile, fs.ErrNotExist},
	} {
		if !errors.Is(test.got, test.want) {
			t.Errorf("%s: got %v, want %v", name, test.got, test.want)
		}
	}
	must(t, files.Rename(dir+"/b", dir+"/d"))
	if diff := cmp.Diff(map[string]string{"b": "b", "c": "d/c"}, c.Files(t, dir+"/d", "*")); diff != "" {
		t.Errorf("after a rename into a directory: %s", diff)
	}
}

func TestHDFSGlobsMatchJavas(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	dir, files := c.TempDir(), openFiles(t, c)
	for _, name := range []string{"a1", "a2", "b1", "_x", ".y", "a.b", "a*", "é", "d/a1", "d/e/f", "g/a1", "x,y"} {
		must(t, writeThrough(files, dir+"/"+name, nil))
	}
	args, got := []string{"fs", "-ls", "-d", "-C"}, ""
	for _, pattern := range []string{"*", "?", "a?", "[ab]1", "[!a]1", "[^b][0-1]", `a\*`, "a.*", "{a,b}1", "{a{1,2},d/{a1,e/*}}", "*/a1", "*/*/f", "x,*", `a\d*`} {
		matches, err := files.Glob(dir + "/" + pattern)
		must(t, err)
		for _, match := range matches {
			got += match.Path + "\n"
		}
		args = append(args, "hdfs://"+namenodeAddress(t, c)+dir+"/"+pattern)
	}
	if diff := cmp.Diff(c.Output(t, "hadoop", args...), got); diff != "" {
		t.Error(diff)
	}
}

func TestHDFSCommit(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	for _, algorithm := range []string{"1", "2"} {
		out := c.TempDir()
		conf := siteConf(t, c, "mapreduce.output.fileoutputformat.outputdir="+out, "mapreduce.fileoutputcommitter.algorithm.version="+algorithm)
		files := openFiles(t, c)
		job, err := commit.NewJob(conf, files)
		must(t, err)
		must(t, job.SetupJob())
		var tasks errgroup.Group
		for _, n := range []string{"0", "1"} {
			task, err := commit.New(conf, files, "attempt_1_0001_r_00000"+n+"_0")
			must(t, err)
			tasks.Go(func() error {
				return errors.Join(writeThrough(files, task.WorkDir()+"/side/"+n, []byte(n)), task.Commit())
			})
		}
		must(t, tasks.Wait())
		must(t, job.CommitJob())
		top, err := files.List(out)
		if err != nil || len(top) != 2 || fsys.Base(top[0].Path) != "_SUCCESS" || !cmp.Equal(c.Files(t, out+"/side", "*"), map[string]string{"0": "0", "1": "1"}) {
			t.Errorf("algorithm %s left %v, %v", algorithm, top, err)
		}
	}
}

func TestHDFSSeeksFromManyGoroutines(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	path, data, files := c.TempDir(), noise(13*256<<10+300), openFiles(t, c, "dfs.blocksize=256k")
	must(t, writeThrough(files, path, data))
	var group errgroup.Group
	for seed := range uint64(3) {
		group.Go(func() error {
			file, err := files.Open(path)
			if err != nil {
				return err
			}
			defer file.Close()
			random, at := rand.New(rand.NewPCG(seed, 0)), 0
			for range 60 {
				// The last choice is a little past the same place in the first block, which the library takes for a short skip.
				at = []int{random.IntN(len(data)), len(data) - random.IntN(600), max(0, at-100), at%(256<<10) + 700}[random.IntN(4)]
				got := make([]byte, min([]int{1, 300, 64 << 10, 300_000}[random.IntN(4)], len(data)-at))
				if _, err := file.Seek(int64(at), io.SeekStart); err != nil {
					return err
				}
				if _, err := io.ReadFull(file, got); err != nil || !bytes.Equal(got, data[at:at+len(got)]) {
					return errors.Join(err, fmt.Errorf("seed %d: wrong bytes at %d+%d", seed, at, len(got)))
				}
				at += len(got)
			}
			return nil
		})
	}
	must(t, group.Wait())
}

func TestHDFSReadsPastFaults(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	path, data := c.TempDir(), noise(1<<20+100)
	c.Put(t, path, data)
	for name, faults := range map[string][]fault{
		"a cut before the answer":      {{}},
		"cuts in mid-packet":           {{after: 100_000}, {after: 70_000}, {after: 200}},
		"a changed byte":               {{after: 100_000, flip: 200_000}},
		"a changed byte before a cut":  {{after: 100_000, flip: 2_000}},
		"a datanode that falls silent": {{after: 100_000, stall: true}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			namenode, datanode := proxyHDFS(t, c)
			datanode.inject(t, faults...)
			mustReadBack(t, openFiles(t, c, "dfs.client.socket-timeout=2000"), "hdfs://"+namenode.address+path, data)
		})
	}
	t.Run("small reads keep their connection", func(t *testing.T) {
		t.Parallel()
		namenode, datanode := proxyHDFS(t, c)
		file, err := openFiles(t, c).Open("hdfs://" + namenode.address + path)
		must(t, err)
		defer file.Close()
		n, err := io.CopyBuffer(struct{ io.Writer }{io.Discard}, file, make([]byte, 7))
		if n != int64(len(data)) || err != nil || datanode.connections.Load() != 1 {
			t.Errorf("read %d bytes over %d connections: %v", n, datanode.connections.Load(), err)
		}
	})
	t.Run("a lasting fault is an error", func(t *testing.T) {
		t.Parallel()
		namenode, datanode := proxyHDFS(t, c)
		datanode.faults = slices.Repeat([]fault{{after: 5_000}}, 100)
		if got, err := readThrough(openFiles(t, c), "hdfs://"+namenode.address+path); len(got) > 0 || !strings.Contains(fmt.Sprint(err), path+": at offset 0") {
			t.Errorf("read %d bytes: %v", len(got), err)
		}
	})
}

func TestHDFSWritesPastFaults(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	data := noise(9<<20 + 5)
	for name, faults := range map[string][]fault{
		"a cut before the first block": {{upstream: true}},
		"a cut early in a later block": {{upstream: true, after: 1 << 30}, {upstream: true, after: 300_000}},
		"a cut late in a block":        {{upstream: true, after: 5_000_000}},
		"a silent datanode":            {{upstream: true, after: 300_000, stall: true}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			namenode, datanode := proxyHDFS(t, c)
			datanode.inject(t, faults...)
			dir := c.TempDir()
			must(t, writeThrough(openFiles(t, c, "dfs.blocksize=6m", "dfs.client.socket-timeout=4000"), "hdfs://"+namenode.address+dir+"/f", data))
			if c.Files(t, dir, "f")["f"] != string(data) {
				t.Error("the file holds other bytes than we wrote")
			}
		})
	}
	t.Run("a lasting fault leaves no file", func(t *testing.T) {
		t.Parallel()
		namenode, datanode := proxyHDFS(t, c)
		datanode.faults = slices.Repeat([]fault{{upstream: true}}, 100)
		files, path := openFiles(t, c), "hdfs://"+namenode.address+c.TempDir()
		err := writeThrough(files, path, data)
		if left, _ := files.Exists(path); left || !strings.Contains(fmt.Sprint(err), path) {
			t.Errorf("the file is left: %t; error: %v", left, err)
		}
	})
}

func TestHDFSReadsAFileStillBeingWritten(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	client, dir := c.client(t), c.TempDir()
	defer client.Close()
	must(t, client.MkdirAll(dir, 0o777))
	for _, size := range []int{1000, 64<<10 + 1000} {
		path, data := fmt.Sprint(dir, "/", size), noise(size)
		writer, err := client.CreateFile(path, 1, 64<<10, 0o644)
		must(t, err)
		_, err = writer.Write(data)
		must(t, errors.Join(err, writer.Sync()))
		file, err := openFiles(t, c).Open(path)
		must(t, err)
		_, err = file.Seek(-500, io.SeekEnd)
		must(t, err)
		if got, err := io.ReadAll(file); err != nil || !bytes.Equal(got, data[size-500:]) {
			t.Errorf("of %d bytes, the size is %d and the end has %d: %v", size, file.Size(), len(got), err)
		}
		must(t, file.Close())
	}
}

func TestHDFSNoticesAReplacedFile(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	path, files := c.TempDir(), openFiles(t, c, "dfs.blocksize=512")
	must(t, writeThrough(files, path, noise(12*512)))
	file, err := files.Open(path)
	must(t, err)
	defer file.Close()
	must(t, writeThrough(files, path, noise(100)))
	if _, err := io.ReadAll(file); !strings.Contains(fmt.Sprint(err), "replaced") {
		t.Errorf("got %v", err)
	}
}

func TestHDFSNamenodeFaults(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	nameservice := func(name string, addresses ...string) []string {
		properties := []string{
			"dfs.client.failover.proxy.provider." + name + "=org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider",
			"dfs.ha.namenodes." + name + "=0,1,2", "dfs.client.failover.sleep.base.millis=10", "dfs.client.failover.max.attempts=3",
		}
		for i, address := range addresses {
			properties = append(properties, fmt.Sprintf("dfs.namenode.rpc-address.%s.%d=%s", name, i, address))
		}
		return properties
	}
	t.Run("the path's own nameservice, past a silent and a broken namenode", func(t *testing.T) {
		t.Parallel()
		other, _ := proxyHDFS(t, c)
		silent, _ := proxyHDFS(t, c)
		broken, _ := proxyHDFS(t, c)
		silent.inject(t, fault{stall: true})
		broken.inject(t, fault{})
		files := openFiles(t, c, slices.Concat(
			nameservice("other", other.address), nameservice("ours", silent.address, broken.address, namenodeAddress(t, c)),
			[]string{"fs.defaultFS=hdfs://other", "ipc.client.rpc-timeout.ms=3000"})...)
		path := "hdfs://ours" + c.TempDir()
		must(t, writeThrough(files, path, noise(10)))
		mustReadBack(t, files, path, noise(10))
		if other.connections.Load() != 0 {
			t.Error("the default nameservice was asked")
		}
	})
	t.Run("a lost answer does not repeat a rename", func(t *testing.T) {
		t.Parallel()
		namenode, _ := proxyHDFS(t, c)
		files, dir := openFiles(t, c, "fs.defaultFS=hdfs://"+namenode.address), c.TempDir()
		c.Put(t, dir+"/0", noise(10))
		// Each cut comes a little later, so that some fall on the rename's own answer.
		for i := range 12 {
			must(t, files.Close())
			namenode.faults = []fault{{after: int64(10 * i)}}
			must(t, files.Rename(fmt.Sprint(dir, "/", i), fmt.Sprint(dir, "/", i+1)))
		}
		namenode.hangUp()
		mustReadBack(t, files, dir+"/12", noise(10))
	})
	t.Run("no namenode is an error", func(t *testing.T) {
		t.Parallel()
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		must(t, listener.Close())
		_, err = openFiles(t, c, nameservice("gone", listener.Addr().String())...).Stat("hdfs://gone/")
		if !strings.Contains(fmt.Sprint(err), "namenode "+listener.Addr().String()) {
			t.Errorf("got %v", err)
		}
		ended, end := context.WithCancel(t.Context())
		end()
		files := fsys.New(siteConf(t, c, "ipc.client.connect.max.retries=1000000"), fsys.Options{Patience: ended})
		defer files.Close()
		if _, err := files.Stat("hdfs://" + listener.Addr().String()); !errors.Is(err, context.Canceled) {
			t.Errorf("with no patience: %v", err)
		}
		must(t, files.Delete(c.TempDir()))
	})
	t.Run("an open file sends no calls", func(t *testing.T) {
		t.Parallel()
		namenode, _ := proxyHDFS(t, c)
		path := c.TempDir()
		c.Put(t, path, noise(10))
		file, err := openFiles(t, c).Open("hdfs://" + namenode.address + path)
		must(t, err)
		defer file.Close()
		before := namenode.sent.Load()
		time.Sleep(1500 * time.Millisecond) // the library renews its lease every second
		if namenode.sent.Load() != before {
			t.Error("a reader renewed a lease")
		}
	})
}

func TestHDFSLeavesErasureCodingToJava(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	dir, files := c.TempDir(), openFiles(t, c)
	must(t, files.MkdirAll(dir))
	c.Output(t, "hdfs", "ec", "-setPolicy", "-path", dir, "-policy", "RS-6-3-1024k")
	c.Output(t, "hadoop", "fs", "-touchz", dir+"/in")
	mustLeaveToJava(t, files, dir, "erasure coded")
}

// mustLeaveToJava checks every way to the file dir/in, and to new files below dir.
func mustLeaveToJava(t *testing.T, files *fsys.Files, dir, why string) {
	t.Helper()
	_, open := files.Open(dir + "/in")
	_, create := files.Create(dir + "/new/file")
	for _, err := range []error{files.CheckReadable(dir + "/in"), files.CheckWritable(dir + "/new/out"), open, create} {
		if len(handover.Reasons(err)) != 1 || !strings.Contains(err.Error(), why) {
			t.Errorf("got %v, want a hand-over for %q", err, why)
		}
	}
}
