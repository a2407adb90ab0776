// Package disktest fails local file operations on purpose.
package disktest

import (
	"errors"
	"os"
	"sync/atomic"
	"testing"

	"gochild/internal/disk"
)

// ErrInjected is the error of the operation that fails.
var ErrInjected = errors.New("injected fault")

// Sweep calls run with a file system whose first operation fails, then with one whose second
// does, and so on until a run ends before its fault.
func Sweep(t *testing.T, run func(fs disk.FS)) {
	t.Helper()
	for n := int64(1); !t.Failed(); n++ {
		fs := new(faulty)
		fs.left.Store(n)
		if run(fs); fs.left.Load() > 0 {
			if n == 1 {
				t.Error("the run used no local file")
			}
			return
		}
	}
}

type faulty struct {
	disk.OS
	left atomic.Int64
}

func (f *faulty) do(operation func() error) error {
	if f.left.Add(-1) == 0 {
		return ErrInjected
	}
	return operation()
}

func (f *faulty) open(open func() (disk.File, error)) (disk.File, error) {
	file := faultyFile{fs: f}
	if err := f.do(func() (err error) { file.File, err = open(); return err }); err != nil {
		return nil, err
	}
	return file, nil
}

func (f *faulty) Create(name string, perm os.FileMode) (disk.File, error) {
	return f.open(func() (disk.File, error) { return f.OS.Create(name, perm) })
}

func (f *faulty) Open(name string) (disk.File, error) {
	return f.open(func() (disk.File, error) { return f.OS.Open(name) })
}

func (f *faulty) Rename(from, to string) error {
	return f.do(func() error { return f.OS.Rename(from, to) })
}

func (f *faulty) RemoveAll(name string) error {
	return f.do(func() error { return f.OS.RemoveAll(name) })
}

func (f *faulty) MkdirAll(name string, perm os.FileMode) error {
	return f.do(func() error { return f.OS.MkdirAll(name, perm) })
}

type faultyFile struct {
	disk.File
	fs *faulty
}

func (f faultyFile) Read(b []byte) (n int, err error) {
	err = f.fs.do(func() (err error) { n, err = f.File.Read(b); return err })
	return n, err
}

func (f faultyFile) ReadAt(b []byte, offset int64) (n int, err error) {
	err = f.fs.do(func() (err error) { n, err = f.File.ReadAt(b, offset); return err })
	return n, err
}

func (f faultyFile) Write(b []byte) (n int, err error) {
	err = f.fs.do(func() (err error) { n, err = f.File.Write(b); return err })
	return n, err
}

func (f faultyFile) WriteAt(b []byte, offset int64) (n int, err error) {
	err = f.fs.do(func() (err error) { n, err = f.File.WriteAt(b, offset); return err })
	return n, err
}

// Close always closes, as the system call does.
func (f faultyFile) Close() error {
	err := f.File.Close()
	return f.fs.do(func() error { return err })
}
