package fsys

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"gochild/internal/disk"
	"gochild/jobconf"
)

// local matches Hadoop's LocalFileSystem, but writes no checksum files.
type local struct {
	disk      disk.FS
	umask     fs.FileMode
	blockSize int64
}

func newLocal(conf *jobconf.Conf, d disk.FS) (*local, error) {
	mask, err := umask(conf)
	return &local{disk: d, umask: mask, blockSize: conf.Long("fs.local.block.size", 32<<20)}, err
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
	if _, err := os.Lstat(p.Name); err == nil && options.Exclusive {
		return nil, syscall.EEXIST
	}
	if err := l.disk.RemoveAll(checksumFile(p)); err != nil {
		return nil, err
	}
	return l.disk.Create(p.Name, cmp.Or(options.Mode, 0o666&^l.umask))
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
	if err := l.disk.RemoveAll(checksumFile(to)); err != nil {
		return err
	}
	if err := l.disk.Rename(from.Name, to.Name); err != nil {
		return err
	}
	if err := l.disk.Rename(checksumFile(from), checksumFile(to)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (l *local) remove(p Path) error {
	if err := l.disk.RemoveAll(checksumFile(p)); err != nil {
		return err
	}
	return l.disk.RemoveAll(p.Name)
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
	if err := l.disk.MkdirAll(dir.Name, mode); err != nil {
		return err
	}
	return os.Chmod(dir.Name, mode) // the job's umask decides, not the process's
}

func (l *local) checkReadable(p Path) error {
	_, err := l.stat(p)
	return err
}

func (l *local) checkWritable(Path) error { return nil }

func (l *local) close() {}
