package fsys

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strings"
)

// ChecksumFileSystem keeps .NAME.crc beside a local file:
//
//	"crc\0" | int32 bytes in a chunk | int32 CRC-32 of each chunk...
const (
	checksumMagic      = "crc\x00"
	checksumHeaderSize = 8
	maxChecksumChunk   = 16 << 20
)

func checksumFile(p Path) string { return p.Parent().Child("." + p.Base() + ".crc").Name }

func isChecksumFile(name string) bool {
	return strings.HasPrefix(name, ".") && strings.HasSuffix(name, ".crc")
}

// withChecksums verifies file against its checksum file. Like Java, it ignores one that is missing or has no valid header.
func withChecksums(file localFile, p Path) File {
	sums, err := os.Open(checksumFile(p))
	if err != nil {
		return file
	}
	var header [checksumHeaderSize]byte
	_, err = io.ReadFull(sums, header[:])
	chunk := int64(binary.BigEndian.Uint32(header[len(checksumMagic):]))
	if err != nil || !strings.HasPrefix(string(header[:]), checksumMagic) || chunk == 0 || chunk > maxChecksumChunk {
		sums.Close()
		return file
	}
	return &checkedFile{data: file, sumFile: sums, sums: bufio.NewReader(sums), chunk: chunk}
}

// checkedFile hands out only whole chunks that it has verified.
type checkedFile struct {
	data    localFile
	sumFile *os.File
	sums    *bufio.Reader
	chunk   int64

	position int64
	nextSum  int64  // the chunk whose checksum sums yields next
	partial  []byte // one verified chunk, for reads that are small or not aligned
	pending  []byte // what partial holds from position on
}

func (c *checkedFile) Size() int64 { return c.data.size }

func (c *checkedFile) Read(b []byte) (n int, err error) {
	skip := c.position % c.chunk
	if whole := int64(len(b)) / c.chunk * c.chunk; skip == 0 && whole > 0 {
		n, err = c.readChunks(b[:whole], c.position)
		c.position += int64(n)
		return n, err
	}
	if len(c.pending) == 0 {
		if c.partial == nil {
			c.partial = make([]byte, c.chunk)
		}
		if n, err = c.readChunks(c.partial, c.position-skip); err != nil {
			return 0, err
		}
		if int64(n) <= skip {
			return 0, io.EOF
		}
		c.pending = c.partial[skip:n]
	}
	n = copy(b, c.pending)
	c.pending = c.pending[n:]
	c.position += int64(n)
	return n, nil
}

func (c *checkedFile) readChunks(b []byte, offset int64) (int, error) {
	c.pending = nil
	n, err := c.data.ReadAt(b, offset)
	if err != nil && (n == 0 || !errors.Is(err, io.EOF)) {
		return 0, err
	}
	if first := offset / c.chunk; first != c.nextSum {
		if _, err := c.sumFile.Seek(checksumHeaderSize+first*crc32.Size, io.SeekStart); err != nil {
			return 0, err
		}
		c.sums.Reset(c.sumFile)
		c.nextSum = first
	}
	for at := int64(0); at < int64(n); at += c.chunk {
		sum, err := c.sums.Peek(crc32.Size)
		if err != nil || binary.BigEndian.Uint32(sum) != crc32.ChecksumIEEE(b[at:min(at+c.chunk, int64(n))]) {
			return 0, fmt.Errorf("%s: checksum error at offset %d: the file does not match %s", c.data.Name(), offset+at, c.sumFile.Name())
		}
		_, _ = c.sums.Discard(crc32.Size) // cannot fail after Peek
		c.nextSum++
	}
	return n, nil
}

func (c *checkedFile) Seek(offset int64, whence int) (int64, error) {
	target, err := seekTarget(offset, whence, c.position, c.data.size)
	if err == nil {
		c.position, c.pending = target, nil
	}
	return c.position, err
}

func (c *checkedFile) Close() error { return errors.Join(c.data.Close(), c.sumFile.Close()) }

func seekTarget(offset int64, whence int, position, size int64) (int64, error) {
	switch whence {
	case io.SeekCurrent:
		offset += position
	case io.SeekEnd:
		offset += size
	}
	if offset < 0 {
		return 0, fmt.Errorf("seek to the negative offset %d", offset)
	}
	return offset, nil
}
