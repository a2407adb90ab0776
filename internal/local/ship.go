package local

import (
	"archive/tar"
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"gochild/hdfsinput"
	"gochild/internal/fsys"
	"gochild/jobconf"
)

// shipped is a file or archive, and its name in the work directory.
type shipped struct {
	path, name string
	archive    bool
}

func listShipped(conf *jobconf.Conf) ([]shipped, error) {
	var all []shipped
	for _, property := range []string{filesProperty, "mapreduce.job.cache.files", archivesProperty, "mapreduce.job.cache.archives"} {
		for _, item := range conf.Strings(property) {
			u, err := url.Parse(item)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", property, err)
			}
			s := shipped{
				path:    fsys.Path{Scheme: u.Scheme, Authority: u.Host, Name: u.Path}.String(),
				name:    cmp.Or(u.Fragment, fsys.Base(u.Path)),
				archive: strings.HasSuffix(property, "archives"),
			}
			switch i := slices.IndexFunc(all, func(other shipped) bool { return other.name == s.name }); {
			case !filepath.IsLocal(s.name):
				return nil, fmt.Errorf("cannot ship %s as %q, which is outside the work directory", s.path, s.name)
			case i < 0:
				all = append(all, s)
			case all[i] != s:
				return nil, fmt.Errorf("%s and %s are both shipped as %q; rename one with #NAME", all[i].path, s.path, s.name)
			}
		}
	}
	return all, nil
}

// shipper fills a work directory. Nothing that it unpacks can land outside it.
type shipper struct {
	ctx   context.Context
	files *fsys.Files
	root  *os.Root
}

// ship copies and unpacks into dir. As under YARN, every file may be executed.
func ship(ctx context.Context, files *fsys.Files, all []shipped, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	s := shipper{ctx, files, root}
	for _, item := range all {
		if err := s.place(item); err != nil {
			return fmt.Errorf("shipping %s: %w", item.name, err)
		}
	}
	return nil
}

func (s shipper) place(item shipped) error {
	status, err := s.files.Stat(item.path)
	if err != nil {
		return err
	}
	if status.IsDir {
		return s.placeFolder(item)
	}
	if err := hdfsinput.CheckStored(status); err != nil {
		return err
	}
	file, err := s.files.Open(item.path)
	if err != nil {
		return err
	}
	defer file.Close()
	is := func(suffixes ...string) bool {
		return item.archive && slices.ContainsFunc(suffixes, func(s string) bool { return strings.HasSuffix(strings.ToLower(item.path), s) })
	}
	switch {
	case is(".zip", ".jar"):
		return s.unzip(item.name, file)
	case is(".tar"):
		return s.untar(item.name, file)
	case is(".tar.gz", ".tgz"):
		plain, err := gzip.NewReader(file)
		if err != nil {
			return err
		}
		return s.untar(item.name, plain)
	}
	return s.write(item.name, file)
}

func (s shipper) placeFolder(folder shipped) error {
	entries, err := s.files.List(folder.path)
	if err == nil {
		err = s.root.MkdirAll(folder.name, 0o755)
	}
	for i := 0; err == nil && i < len(entries); i++ {
		if entries[i].Path != "file:"+filepath.Dir(s.root.Name()) { // the folder may hold the job's own scratch
			err = s.place(shipped{path: entries[i].Path, name: path.Join(folder.name, fsys.Base(entries[i].Path))})
		}
	}
	return err
}

func (s shipper) write(name string, content io.Reader) error {
	if err := cmp.Or(context.Cause(s.ctx), s.root.MkdirAll(path.Dir(name), 0o755)); err != nil {
		return err
	}
	file, err := s.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// inside returns the path of an archive's entry.
func inside(dir, entry string) (string, error) {
	if !filepath.IsLocal(entry) {
		return "", fmt.Errorf("the entry %q is outside the archive's folder", entry)
	}
	return path.Join(dir, entry), nil
}

func (s shipper) unzip(dir string, file fsys.File) error {
	archive, err := zip.NewReader(seekingReader{file}, file.Size())
	if err != nil {
		return err
	}
	for _, entry := range archive.File {
		name, err := inside(dir, entry.Name)
		if err != nil {
			return err
		}
		if err := s.unzipEntry(name, entry); err != nil {
			return err
		}
	}
	return s.root.MkdirAll(dir, 0o755)
}

func (s shipper) unzipEntry(name string, entry *zip.File) error {
	if entry.Mode()&fs.ModeDir != 0 {
		return s.root.MkdirAll(name, 0o755)
	}
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	return s.write(name, content)
}

// seekingReader is an io.ReaderAt for one goroutine.
type seekingReader struct{ io.ReadSeeker }

func (r seekingReader) ReadAt(p []byte, offset int64) (int, error) {
	if _, err := r.Seek(offset, io.SeekStart); err != nil {
		return 0, err
	}
	return io.ReadFull(r, p)
}

func (s shipper) untar(dir string, r io.Reader) error {
	for archive := tar.NewReader(r); ; {
		entry, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return s.root.MkdirAll(dir, 0o755)
		}
		if err == nil {
			err = s.untarEntry(dir, entry, archive)
		}
		if err != nil {
			return err
		}
	}
}

func (s shipper) untarEntry(dir string, entry *tar.Header, content io.Reader) error {
	name, err := inside(dir, entry.Name)
	if err == nil {
		err = s.root.MkdirAll(path.Dir(name), 0o755)
	}
	if err != nil {
		return err
	}
	switch entry.Typeflag {
	case tar.TypeDir:
		return s.root.MkdirAll(name, 0o755)
	case tar.TypeReg, tar.TypeGNUSparse:
		return s.write(name, content)
	case tar.TypeSymlink:
		return s.root.Symlink(entry.Linkname, name)
	case tar.TypeLink:
		return s.root.Link(path.Join(dir, entry.Linkname), name)
	}
	return nil
}
