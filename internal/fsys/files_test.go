package fsys

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gochild/internal/handover"
	"gochild/internal/token"
	"gochild/jobconf"
)

func confWith(properties ...string) *jobconf.Conf { return jobconf.New().Define(properties...) }

func filesWith(properties ...string) *Files { return New(confWith(properties...), Options{User: "u"}) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t testing.TB, files *Files, path, content string) {
	t.Helper()
	file, err := files.Create(path)
	must(t, err)
	_, err = io.WriteString(file, content)
	must(t, errors.Join(err, file.Close()))
}

func TestQualify(t *testing.T) {
	t.Chdir("/")
	const cluster = "fs.defaultFS=hdfs://nn:9000"
	for _, test := range []struct{ path, want, conf string }{
		{"a/./b//c/", "file:/a/b/c", ""},
		{"file:///a/../b c%20#?", "file:/b c%20#?", cluster},
		{"/a/b:c", "hdfs://nn:9000/a/b:c", cluster},
		{"hdfs:///a", "hdfs://nn:9000/a", cluster},
		{"hdfs://other", "hdfs://other/", cluster},
		{"//other/a", "hdfs://other/a", cluster},
		{"../a", "hdfs://nn:9000/user/a", cluster},
		{"a", "hdfs://nn:1/user/u/a", "fs.defaultFS=nn:1"},
		{"a", "file:/job/a", "mapreduce.job.working.dir=file:/job"},
		{"s3a://bucket/a", "s3a://bucket/a", cluster},
		{"", "", ""},
		{"a:b", "", ""},
		{"12:00/a", "", ""},
		{"file://tmp/a", "", ""},
	} {
		got, err := filesWith(strings.Fields(test.conf)...).Qualify(test.path)
		if (err != nil) != (test.want == "") || err == nil && got != test.want {
			t.Errorf("%q: got %q, %v, want %q", test.path, got, err, test.want)
		}
	}
}

func FuzzParsePath(f *testing.F) {
	f.Add("hdfs://nn:1/a/../b")
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := ParsePath(text); err == nil && strings.HasPrefix(p.Name, "/") {
			if again, err := ParsePath(p.String()); again != p {
				t.Errorf("%q is %+v, and printed and read again %+v, %v", text, p, again, err)
			}
		}
	})
}

func TestWhatOnlyJavaReaches(t *testing.T) {
	for _, test := range []struct {
		path string
		conf []string
	}{
		{"viewfs://cluster/a", nil},
		{"/a", []string{"fs.defaultFS=s3a://bucket"}},
		{"/a", []string{"fs.file.impl=my.Files"}},
		{"hdfs://nn/a", []string{"fs.hdfs.impl=org.apache.hadoop.hdfs.ViewDistributedFileSystem"}},
		{"hdfs://ns/a", []string{"dfs.client.failover.proxy.provider.ns=my.Provider"}},
		{"hdfs://ns/a", []string{"dfs.client.failover.proxy.provider.ns=" + failoverClasses[0], "dfs.client.failover.resolve-needed.ns=true"}},
		{"hdfs://nn/a", []string{"dfs.encrypt.data.transfer=true", "dfs.encrypt.data.transfer.algorithm=3des"}},
		{"hdfs://nn/a", []string{"dfs.trustedchannel.resolver.class=my.Resolver"}},
		{"hdfs://nn/a", []string{"hadoop.security.saslproperties.resolver.class=my.Resolver"}},
	} {
		if err := filesWith(test.conf...).CheckSupported(test.path); len(handover.Reasons(err)) != 1 {
			t.Errorf("%s with %v: got %v", test.path, test.conf, err)
		}
	}
	for _, property := range []string{"dfs.checksum.type=CRC32", "dfs.bytes-per-checksum=1024"} {
		if err := filesWith(property).CheckWritable("hdfs://127.0.0.1:0/a"); len(handover.Reasons(err)) != 1 {
			t.Errorf("%s: got %v", property, err)
		}
	}
	secure := New(confWith("hadoop.security.authentication=kerberos"), Options{Credentials: new(token.Credentials)})
	if err := secure.CheckSupported("hdfs://127.0.0.1:0/a"); err != nil {
		t.Errorf("the configuration alone: %v", err)
	}
	if err := secure.CheckReadable("hdfs://127.0.0.1:0/a"); len(handover.Reasons(err)) != 1 {
		t.Errorf("with no token: %v", err)
	}
}

func TestUnusableTicketCache(t *testing.T) {
	cut := filepath.Join(t.TempDir(), "cut")
	must(t, os.WriteFile(cut, []byte{5, 4, 0}, 0o600))
	t.Setenv("HADOOP_TOKEN_FILE_LOCATION", "")
	for _, cache := range []string{cut, "FILE:" + cut + "-missing", "KEYRING:persistent:1"} {
		t.Setenv("KRB5CCNAME", cache)
		if _, err := filesWith("hadoop.security.authentication=kerberos").Stat("hdfs://127.0.0.1:0/a"); !strings.Contains(fmt.Sprint(err), "kinit") {
			t.Errorf("%s: got %v", cache, err)
		}
	}
}

func TestUmask(t *testing.T) {
	const invalid = fs.ModeType
	for text, want := range map[string]fs.FileMode{
		"022": 0o022, "0077": 0o077, "u=rwx,g=rx,o=": 0o027, "a=r,u=rw": 0o133, "088": invalid, "": invalid, "z=r": invalid,
	} {
		if got, err := umask(confWith("fs.permissions.umask-mode=" + text)); (err != nil) != (want == invalid) || err == nil && got != want {
			t.Errorf("%q: got %o, %v", text, got, err)
		}
	}
}

func TestLocalFiles(t *testing.T) {
	dir, files := t.TempDir(), filesWith("fs.permissions.umask-mode=007")
	put(t, files, dir+"/d/a", "hello")
	for name, want := range map[string]fs.FileMode{"/d": 0o770, "/d/a": 0o660} {
		if info, err := os.Stat(dir + name); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", name, info.Mode(), err)
		}
	}
	if _, err := files.CreateWith(dir+"/d/a", CreateOptions{Exclusive: true}); !errors.Is(err, fs.ErrExist) {
		t.Errorf("creating exclusively: %v", err)
	}
	if _, err := files.Open(dir + "/none"); !errors.Is(err, fs.ErrNotExist) || strings.Count(err.Error(), dir) != 1 {
		t.Errorf("opening a missing file: %v", err)
	}
	if _, err := files.Open(dir); err == nil {
		t.Error("a directory was opened")
	}
	must(t, files.Rename(dir+"/d/a", dir))
	if status, err := files.Stat(dir + "/a"); err != nil || status.Path != "file:"+dir+"/a" || status.Size != 5 || status.BlockSize != 32<<20 {
		t.Errorf("after a rename into a directory: %+v, %v", status, err)
	}
	if got := files.Counters(); len(got) != 1 || got[0].Counter != "FILE_BYTES_WRITTEN" || got[0].Value != 5 {
		t.Errorf("the counters are %v", got)
	}
}

func TestGlob(t *testing.T) {
	dir, files := filepath.Join(t.TempDir(), "work [1]"), filesWith()
	for _, name := range []string{"a1", "a2", "b1", "_x", ".a1.crc", "a*", "é", "d/a1", "d/e/f"} {
		put(t, files, Join(dir, name), "")
	}
	t.Chdir(dir)
	for pattern, want := range map[string]string{
		"*": "_x a* a1 a2 b1 d é", "?": "d é", "[!a]1": "b1", `a\*`: "a*", "{a{1,2},d/{a1,e/*}}": "a1 a2 d/a1 d/e/f",
		"*/a1": "d/a1", "{a1,a1/.}": "a1 a1", "x*": "", "a1/*": "", "d/../a1": "a1",
	} {
		matches, err := files.Glob(pattern)
		var got []string
		for _, match := range matches {
			got = append(got, strings.TrimPrefix(match.Path, "file:"+dir+"/"))
		}
		if err != nil || !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %v, %v", pattern, got, err)
		}
	}
	if _, err := files.Glob("none"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing name: %v", err)
	}
	for _, bad := range []string{"[a", "{a", `a\`, "[[a]]", "[z-a]", strings.Repeat("{a/b,c}", 40)} {
		if _, err := files.Glob(bad); !strings.HasPrefix(fmt.Sprint(err), "pattern ") {
			t.Errorf("%s: got %v", bad, err)
		}
	}
}

func FuzzGlob(f *testing.F) {
	f.Add(`{a,b/[!c]*}\?`)
	f.Fuzz(func(t *testing.T, pattern string) {
		alternatives, _ := expandGroups(pattern[:min(len(pattern), 60)])
		for _, alternative := range alternatives {
			if element, err := compileElement(alternative); err == nil && !strings.ContainsAny(alternative, `*?[{\`) && !element.matches(alternative) {
				t.Errorf("%q does not match itself", alternative)
			}
		}
	})
}
