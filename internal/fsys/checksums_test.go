package fsys

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func putWithChecksums(t *testing.T, dir, name string, size int) []byte {
	t.Helper()
	data, sums := make([]byte, size), []byte("crc\x00\x00\x00\x02\x00")
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for chunk := range slices.Chunk(data, 512) {
		sums = binary.BigEndian.AppendUint32(sums, crc32.ChecksumIEEE(chunk))
	}
	must(t, errors.Join(os.WriteFile(dir+"/"+name, data, 0o644), os.WriteFile(dir+"/."+name+".crc", sums, 0o644)))
	return data
}

func TestChecksummedFilesReadAsPlainOnes(t *testing.T) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{0, 1, 512, 513, 5000} {
		data := putWithChecksums(t, dir, "f", size)
		file, err := filesWith().Open(dir + "/f")
		must(t, err)
		must(t, iotest.TestReader(file, data))
		for range 100 {
			at := random.IntN(size + 1)
			got := make([]byte, random.IntN(size-at+1))
			_, err = file.Seek(int64(at), io.SeekStart)
			must(t, err)
			if _, err := io.ReadFull(file, got); err != nil || !bytes.Equal(got, data[at:at+len(got)]) {
				t.Fatalf("size %d, range %d+%d: %v", size, at, len(got), err)
			}
		}
		must(t, file.Close())
	}
}

func TestAChangedFileFailsItsChecksums(t *testing.T) {
	dir := t.TempDir()
	data := putWithChecksums(t, dir, "f", 2048)
	for offset, changed := range map[int][]byte{
		1024: slices.Concat(data[:1100], []byte{^data[1100]}, data[1101:]),
		2048: append(slices.Clone(data), 0),
		512:  data[:600],
	} {
		must(t, os.WriteFile(dir+"/f", changed, 0o644))
		file, err := filesWith().Open(dir + "/f")
		must(t, err)
		if _, err := io.ReadAll(file); !strings.Contains(fmt.Sprint(err), fmt.Sprintf("%s/f: checksum error at offset %d", dir, offset)) {
			t.Errorf("offset %d: got %v", offset, err)
		}
		must(t, file.Close())
	}
}

func TestNoStaleChecksumsAreLeft(t *testing.T) {
	files := filesWith()
	for name, change := range map[string]func(dir string){
		"create": func(dir string) { put(t, files, dir+"/f", "new") },
		"delete": func(dir string) { must(t, files.Delete(dir+"/f")) },
		"rename onto it": func(dir string) {
			put(t, files, dir+"/g", "new")
			must(t, files.Rename(dir+"/g", dir+"/f"))
		},
		"rename away": func(dir string) {
			must(t, files.Rename(dir+"/f", dir+"/g"))
			_, err := os.Stat(dir + "/.g.crc")
			must(t, err)
		},
	} {
		dir := t.TempDir()
		putWithChecksums(t, dir, "f", 10)
		change(dir)
		if _, err := os.Stat(dir + "/.f.crc"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: the checksums are left", name)
		}
	}
}
