// Package fsys reaches local and HDFS files by their Hadoop paths, with the semantics of Hadoop's FileSystem.
//
// A path is a URI without escapes, an absolute path on fs.defaultFS, or a path relative to the working directory there.
// A missing file is fs.ErrNotExist. A file system or file that only Java can reach is a handover.Reason.
package fsys

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"gochild/internal/counters"
	"gochild/internal/disk"
	"gochild/internal/handover"
	"gochild/internal/token"
	"gochild/jobconf"
)

// Options says on whose behalf files are reached.
type Options struct {
	// Credentials holds a task's delegation tokens. Without one, a secure cluster is reached with the Kerberos ticket cache.
	Credentials *token.Credentials
	// User is the name given to a cluster without Kerberos. The default is HADOOP_USER_NAME, or else the login name.
	User string
	// Disk carries out changes to local files. The default is the real file system.
	Disk disk.FS
	// Patience, once ended, stops retries. Each operation still gets one try, so that a cancelled job can clean up.
	Patience context.Context
}

// Files reaches the file systems of one job. It connects on first use and is safe for concurrent use.
type Files struct {
	conf     *jobconf.Conf
	disk     disk.FS
	patience context.Context
	identity func() (identity, error)

	mu      sync.Mutex
	systems map[Path]system // by root
	usage   counters.Set
}

// File is an open file. One goroutine at a time may use it.
type File interface {
	io.ReadSeekCloser
	// Size is the length of the file when it was opened.
	Size() int64
}

// Status describes a file or directory.
type Status struct {
	// Path is qualified.
	Path      string
	Size      int64
	BlockSize int64
	IsDir     bool
	Modified  time.Time
}

// system is one file system. Its paths are qualified.
type system interface {
	open(p Path) (File, error)
	create(p Path, options CreateOptions) (io.WriteCloser, error)
	stat(p Path) (Status, error)
	// list returns the entries of a directory, sorted by name.
	list(dir Path) ([]Status, error)
	// rename replaces a file at the target.
	rename(from, to Path) error
	// remove deletes a tree, and accepts a missing one.
	remove(p Path) error
	mkdirAll(dir Path) error
	checkReadable(p Path) error
	checkWritable(dir Path) error
	close()
}

// New returns the file systems that conf describes.
func New(conf *jobconf.Conf, options Options) *Files {
	return &Files{
		conf:     conf,
		disk:     cmp.Or[disk.FS](options.Disk, disk.OS{}),
		patience: cmp.Or(options.Patience, context.Background()),
		identity: sync.OnceValues(func() (identity, error) { return identify(conf, options) }),
		systems:  map[Path]system{},
	}
}

// Qualify returns path with its scheme, its authority and an absolute name, as FileSystem.makeQualified does.
func (f *Files) Qualify(path string) (string, error) {
	p, err := f.Resolve(path)
	return p.String(), err
}

// Resolve is Qualify with a parsed result. It does not connect.
func (f *Files) Resolve(path string) (Path, error) {
	p, err := ParsePath(path)
	if err != nil {
		return Path{}, err
	}
	if p.Scheme != "file" && (p.Scheme == "" || p.Authority == "") {
		root, err := f.defaultRoot()
		if err != nil {
			return Path{}, err
		}
		if p.Scheme == "" {
			p.Scheme = root.Scheme
		}
		if p.Authority == "" && p.Scheme == root.Scheme {
			p.Authority = root.Authority
		}
	}
	if p.Scheme == "file" && p.Authority != "" {
		return Path{}, fmt.Errorf("path %q: a local path names no host: write file:///%s%s", path, p.Authority, p.Name)
	}
	if strings.HasPrefix(p.Name, "/") {
		return p, nil
	}
	relative := p.Name
	p.Name, err = f.workingDir(p.Scheme)
	return p.Child(relative), err
}

func (f *Files) defaultRoot() (Path, error) {
	name := f.conf.Trimmed("fs.defaultFS", "file:///")
	switch {
	case name == "local":
		name = "file:///"
	case !strings.Contains(name, "/"): // FileSystem.fixName
		name = "hdfs://" + name
	}
	root, err := ParsePath(name)
	if err != nil || root.Scheme == "" {
		return Path{}, fmt.Errorf("fs.defaultFS: %q is not the URI of a file system", name)
	}
	return root, nil
}

// workingDir is the job's working directory, which a task sets on the default file system.
func (f *Files) workingDir(scheme string) (string, error) {
	dir, err := ParsePath(f.conf.Get("mapreduce.job.working.dir", ""))
	if err == nil && strings.HasPrefix(dir.Name, "/") && (dir.Scheme == "" || dir.Scheme == scheme) {
		return dir.Name, nil
	}
	if scheme == "file" {
		return os.Getwd()
	}
	id, err := f.identity()
	return Join(f.conf.Get("dfs.user.home.dir.prefix", "/user"), id.user), err
}

// locate returns the file system that holds path, without connecting to it.
func (f *Files) locate(path string) (system, Path, error) {
	p, err := f.Resolve(path)
	if err != nil {
		return nil, p, err
	}
	root := Path{Scheme: p.Scheme, Authority: p.Authority, Name: "/"}
	f.mu.Lock()
	defer f.mu.Unlock()
	if known := f.systems[root]; known != nil {
		return known, p, nil
	}
	stock, ok := map[string]string{
		"file": "org.apache.hadoop.fs.LocalFileSystem",
		"hdfs": "org.apache.hadoop.hdfs.DistributedFileSystem",
	}[p.Scheme]
	if !ok {
		return nil, p, handover.Because("", "%s is on the file system %q; only hdfs and file are supported", p, p.Scheme)
	}
	property := "fs." + p.Scheme + ".impl"
	if class := f.conf.Trimmed(property, stock); class != stock {
		return nil, p, handover.Because(property, "the file system class %s is not supported", class)
	}
	var made system
	if p.Scheme == "file" {
		made, err = newLocal(f.conf, f.disk)
	} else {
		made, err = newDistributed(f.patience, f.conf, root, f.identity)
	}
	if err != nil {
		return nil, p, err
	}
	f.systems[root] = made
	return made, p, nil
}

// Open opens a file for reading. Reads are not buffered for local files, so make them large.
func (f *Files) Open(path string) (File, error) {
	sys, p, err := f.locate(path)
	if err != nil {
		return nil, err
	}
	file, err := sys.open(p)
	if err != nil {
		return nil, pathError("open", p, err)
	}
	f.countOperation(p, readOperations)
	return &countedFile{file, f.counter(p, bytesRead)}, nil
}

// CreateOptions overrides the job's settings for one file.
type CreateOptions struct {
	// Mode is the exact permission. The default is 0666 less the job's umask.
	Mode fs.FileMode
	// Replication applies to HDFS. The default is dfs.replication.
	Replication int
	// Exclusive refuses a file that exists, with fs.ErrExist. As in Hadoop, that is atomic only on HDFS.
	Exclusive bool
	// Sync has HDFS's datanodes force the last block to disk before the file is closed, as hsync does.
	Sync bool
}

// Create makes a file and its parents, replacing a file that exists. The data is safe only if Close succeeds.
// Writes are not buffered for local files, so make them large.
func (f *Files) Create(path string) (io.WriteCloser, error) {
	return f.CreateWith(path, CreateOptions{})
}

// CreateWith is Create with options.
func (f *Files) CreateWith(path string, options CreateOptions) (io.WriteCloser, error) {
	sys, p, err := f.locate(path)
	if err != nil {
		return nil, err
	}
	file, err := sys.create(p, options)
	if err != nil {
		return nil, pathError("create", p, err)
	}
	f.countOperation(p, writeOperations)
	return &countedWriter{file, f.counter(p, bytesWritten)}, nil
}

// Stat describes a file or directory.
func (f *Files) Stat(path string) (Status, error) {
	sys, p, err := f.locate(path)
	if err != nil {
		return Status{}, err
	}
	f.countOperation(p, readOperations)
	status, err := sys.stat(p)
	return status, pathError("stat", p, err)
}

// Exists reports whether there is a file or directory at path.
func (f *Files) Exists(path string) (bool, error) {
	_, err := f.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// List returns a directory's entries, sorted by name and without local checksum files. A file lists as itself.
func (f *Files) List(path string) ([]Status, error) {
	sys, p, err := f.locate(path)
	if err != nil {
		return nil, err
	}
	f.countOperation(p, readOperations)
	status, err := sys.stat(p)
	if err != nil {
		return nil, pathError("list", p, err)
	}
	if !status.IsDir {
		return []Status{status}, nil
	}
	entries, err := sys.list(p)
	return entries, pathError("list", p, err)
}

// Rename moves a file or directory within one file system, or into to if that is a directory.
// As in Hadoop, a target that exists is replaced on the local file system and is fs.ErrExist on HDFS.
func (f *Files) Rename(from, to string) error {
	sys, source, err := f.locate(from)
	if err != nil {
		return err
	}
	other, target, err := f.locate(to)
	if err != nil {
		return err
	}
	if sys != other {
		return fmt.Errorf("rename %s: %s is on another file system", source, target)
	}
	f.countOperation(source, writeOperations)
	if status, err := sys.stat(target); err == nil && status.IsDir && source != target {
		target = target.Child(source.Base())
	}
	return pathError("rename "+source.String()+" to", target, sys.rename(source, target))
}

// Delete removes a file, or a directory with all that it holds. A missing path is no error.
func (f *Files) Delete(path string) error {
	sys, p, err := f.locate(path)
	if err != nil {
		return err
	}
	if p.Name == "/" {
		return fmt.Errorf("delete %s: it is the root of its file system", p)
	}
	f.countOperation(p, writeOperations)
	return pathError("delete", p, sys.remove(p))
}

// MkdirAll makes a directory and its parents, under the job's umask.
func (f *Files) MkdirAll(path string) error {
	sys, p, err := f.locate(path)
	if err != nil {
		return err
	}
	f.countOperation(p, writeOperations)
	return pathError("mkdir", p, sys.mkdirAll(p))
}

// CheckSupported returns a handover.Reason if the configuration alone shows that only Java can reach path. It does not connect.
func (f *Files) CheckSupported(path string) error {
	_, _, err := f.locate(path)
	return err
}

// CheckReadable returns a handover.Reason if only Java can read the file at path.
func (f *Files) CheckReadable(path string) error {
	sys, p, err := f.locate(path)
	if err != nil {
		return err
	}
	return pathError("open", p, sys.checkReadable(p))
}

// CheckWritable returns a handover.Reason if only Java can write files below dir, which need not exist yet.
func (f *Files) CheckWritable(dir string) error {
	sys, p, err := f.locate(dir)
	if err != nil {
		return err
	}
	return pathError("stat", p, sys.checkWritable(p))
}

// Close ends all connections. A later call connects again.
func (f *Files) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, sys := range f.systems {
		sys.close()
	}
	return nil
}

// pathError names the qualified path once, in place of the bare name that a library gave.
func pathError(op string, p Path, err error) error {
	switch e := err.(type) { //nolint:errorlint // only the outermost error is replaced
	case nil, *handover.Reason:
		return err
	case *fs.PathError:
		err = e.Err
	case *os.LinkError:
		err = e.Err
	}
	return &fs.PathError{Op: op, Path: p.String(), Err: err}
}
