package install

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"gochild/internal/fsys"
)

// Copy puts the binary into dir under a name that holds its hash, and returns its URI.
// A copy that is there already is left alone: YARN fails a running job whose cached file changes.
func Copy(files *fsys.Files, binary, dir string) (string, error) {
	data, err := os.ReadFile(binary)
	if err != nil {
		return "", err
	}
	if !bytes.HasPrefix(data, []byte("\x7fELF")) {
		return "", fmt.Errorf("%s is not a Linux program; name the build for the cluster's nodes with --binary", binary)
	}
	folder, err := files.Resolve(dir)
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(data)
	target := folder.Child(fmt.Sprintf("gochild-%x", sum[:8]))
	switch status, err := files.Stat(target.String()); {
	case err == nil && status.Size == int64(len(data)):
		return target.URI(), nil
	case err == nil:
		return "", fmt.Errorf("%s exists and is not this binary; remove it", target)
	case !errors.Is(err, fs.ErrNotExist):
		return "", err
	}
	if err := files.CheckWritable(dir); err != nil {
		return "", fmt.Errorf("cannot write to %s: %s", dir, err.Error())
	}
	temporary := folder.Child(".gochild-" + rand.Text()).String()
	if err = write(files, temporary, data); err == nil {
		err = files.Rename(temporary, target.String())
	}
	if err != nil {
		_ = files.Delete(temporary) // the first error is the cause
		return "", err
	}
	return target.URI(), nil
}

func write(files *fsys.Files, path string, data []byte) error {
	// A file that everyone may read is fetched once for each node, not for each user.
	file, err := files.CreateWith(path, fsys.CreateOptions{Mode: 0o755, Exclusive: true})
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
