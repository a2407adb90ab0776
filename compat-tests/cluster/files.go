//go:build compat

package cluster

import (
	"bytes"
	"crypto/rand"
	"os"
	"os/user"
	"path"
	"path/filepath"
	"testing"

	"github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"
)

// The tests reach HDFS without gochild's own code: through the client library, or on a cluster
// with Kerberos through "hadoop fs".

// TempDir returns a new HDFS path, at which nothing exists yet.
func (c *Cluster) TempDir() string { return "/tests/" + rand.Text() }

// Put writes a file to HDFS, with its parents.
func (c *Cluster) Put(t testing.TB, name string, data []byte) {
	t.Helper()
	client := c.client(t)
	if client == nil {
		c.Output(t, "hadoop", "fs", "-mkdir", "-p", path.Dir(name))
		cmd := c.Command(t, "hadoop", "fs", "-put", "-", name)
		cmd.Stdin = bytes.NewReader(data)
		mustOutput(t, cmd)
		return
	}
	defer client.Close()
	must(t, client.MkdirAll(path.Dir(name), 0o777))
	file, err := client.Create(name)
	must(t, err)
	if len(data) > 0 { // an empty Write adds a block that is never completed
		_, err = file.Write(data)
		must(t, err)
	}
	await(t, "the last block of "+name, func() bool {
		err = file.Close()
		return !hdfs.IsErrReplicating(err)
	})
	must(t, err)
}

// Files returns the contents, by name, of the files in an HDFS folder that match a pattern such as "part-*".
func (c *Cluster) Files(t testing.TB, dir, pattern string) map[string]string {
	t.Helper()
	client := c.client(t)
	if client == nil {
		return c.filesByCommand(t, dir, pattern)
	}
	defer client.Close()
	entries, err := client.ReadDir(dir)
	must(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		if matches, _ := path.Match(pattern, entry.Name()); matches && !entry.IsDir() {
			data, err := client.ReadFile(path.Join(dir, entry.Name()))
			must(t, err)
			files[entry.Name()] = string(data)
		}
	}
	return files
}

// Parts returns a job's part files by name. There must be at least one.
func (c *Cluster) Parts(t testing.TB, dir string) map[string]string {
	t.Helper()
	parts := c.Files(t, dir, "part-*")
	if len(parts) == 0 {
		t.Fatalf("%s holds no part file", dir)
	}
	return parts
}

func (c *Cluster) filesByCommand(t testing.TB, dir, pattern string) map[string]string {
	t.Helper()
	local := t.TempDir()
	if log, err := c.Command(t, "hadoop", "fs", "-get", path.Join(dir, pattern), local).CombinedOutput(); err != nil {
		t.Logf("hadoop fs -get: %v\n%s", err, log)
	}
	entries, err := os.ReadDir(local)
	must(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		if !entry.IsDir() {
			data, err := os.ReadFile(filepath.Join(local, entry.Name()))
			must(t, err)
			files[entry.Name()] = string(data)
		}
	}
	return files
}

// client returns nil if the cluster uses Kerberos.
func (c *Cluster) client(t testing.TB) *hdfs.Client {
	t.Helper()
	conf, err := hadoopconf.Load(filepath.Join(c.Dir, "conf"))
	must(t, err)
	options := hdfs.ClientOptionsFromConf(conf)
	if options.KerberosClient != nil {
		return nil
	}
	me, err := user.Current()
	must(t, err)
	options.User = me.Username
	client, err := hdfs.NewClient(options)
	must(t, err)
	return client
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
