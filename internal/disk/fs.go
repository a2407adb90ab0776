// Package disk is the narrow way to a task's local files, so that tests can fail each operation.
package disk

import (
	"errors"
	"io"
	"os"
)

// FS is the local file system.
type FS interface {
	// Create makes or empties a file, for reading and writing.
	Create(name string, perm os.FileMode) (File, error)
	Open(name string) (File, error)
	Rename(from, to string) error
	RemoveAll(name string) error
	MkdirAll(name string, perm os.FileMode) error
}

// File is an open local file.
type File interface {
	io.ReadWriteCloser
	io.ReaderAt
	io.WriterAt
	Name() string
}

// OS is the real file system.
type OS struct{}

func (OS) Create(name string, perm os.FileMode) (File, error) {
	f, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_TRUNC, perm)
	if err != nil {
		return nil, err
	}
	// The shuffle service must be able to read a map's output, whatever the umask.
	if err := f.Chmod(perm); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (OS) Open(name string) (File, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (OS) Rename(from, to string) error                 { return os.Rename(from, to) }
func (OS) RemoveAll(name string) error                  { return os.RemoveAll(name) }
func (OS) MkdirAll(name string, perm os.FileMode) error { return os.MkdirAll(name, perm) }
