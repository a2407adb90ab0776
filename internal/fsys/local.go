package fsys

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"gochild/jobconf"
)

// local matches Hadoop's LocalFileSystem, but writes no checksum files.
type local struct {
	umask     fs.FileMode
	blockSize int64
}

func newLocal(conf *jobconf.Conf) (*local, error) {
	mask, err := umask(conf)
	return &local{umask: mask, blockSize: conf.Long("fs.local.block.size", 32<<20)}, err
}

type localFile struct {
	*os.File
	size int64
}

func (f localFile) Size() int64 { return f.size }

func (l *local) open(p Path) (File, error) {
	file, err := os.Open(p.Name)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && info.IsDir() {
		err = syscall.EISDIR
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return withChecksums(localFile{file, info.Size()}, p), nil
}

func (l *local) create(p Path, options CreateOptions) (io.WriteCloser, error) {
	if err := l.mkdirAll(p.Parent()); err != nil {
		return nil, err
	}
	flags := os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	if options.Exclusive {
		flags |= os.O_EXCL
	}
	mode := cmp.Or(options.Mode, 0o666&^l.umask)
	file, err := os.OpenFile(p.Name, flags, mode)
	if err != nil {
		return nil, err
	}
	// The job's umask decides, not the process's.
	if err := cmp.Or(os.Chmod(p.Name, mode), os.RemoveAll(checksumFile(p))); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func (l *local) stat(p Path) (Status, error) {
	info, err := os.Stat(p.Name)
	if errors.Is(err, syscall.ENOTDIR) {
		err = syscall.ENOENT
	}
	if err != nil {
		return Status{}, err
	}
	return Status{Path: p.String(), Size: info.Size(), BlockSize: l.blockSize, IsDir: info.IsDir(), Modified: info.ModTime()}, nil
}

func (l *local) list(dir Path) ([]Status, error) {
	entries, err := os.ReadDir(dir.Name)
	if err != nil {
		return nil, err
	}
	all := make([]Status, 0, len(entries))
	for _, entry := range entries {
		if isChecksumFile(entry.Name()) {
			continue
		}
		switch status, err := l.stat(dir.Child(entry.Name())); {
		case err == nil:
			all = append(all, status)
		case !errors.Is(err, fs.ErrNotExist): // Java too skips a broken link
			return nil, err
		}
	}
	return all, nil
}

func (l *local) rename(from, to Path) error {
	if _, err := os.Lstat(from.Name); err != nil || from == to {
		return err
	}
	if err := l.mkdirAll(to.Parent()); err != nil {
		return err
	}
	// In this order, no failure leaves a file beside another's checksums.
	if err := os.RemoveAll(checksumFile(to)); err != nil {
		return err
	}
	if err := os.Rename(from.Name, to.Name); err != nil {
		return err
	}
	if err := os.Rename(checksumFile(from), checksumFile(to)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (l *local) remove(p Path) error {
	if err := os.RemoveAll(checksumFile(p)); err != nil {
		return err
	}
	return os.RemoveAll(p.Name)
}

func (l *local) mkdirAll(dir Path) error {
	if status, err := l.stat(dir); err == nil {
		if !status.IsDir {
			return syscall.ENOTDIR
		}
		return nil
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := l.mkdirAll(dir.Parent()); err != nil {
		return err
	}
	mode := 0o777 &^ l.umask
	if err := os.MkdirAll(dir.Name, mode); err != nil {
		return err
	}
	return os.Chmod(dir.Name, mode)
}

func (l *local) check(p Path) error {
	_, err := l.stat(p)
	return err
}

func (l *local) close() error { return nil }
