package fsys

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"sort"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/colinmarc/hdfs/v2"

	"gochild/internal/protomsg"
)

const (
	// packetSize is how much data a datanode sends or takes at a time.
	packetSize = 64 << 10
	// locatedBlocks is how many blocks we ask the namenode for at a time. The library would ask for all.
	locatedBlocks = 10
)

// hdfsReader returns only bytes whose checksums were verified, and gets past a datanode that fails.
type hdfsReader struct {
	system *distributed
	path   Path
	id     uint64 // tells the file from a later one of the same name
	size   int64
	window int64

	position int64  // of the next byte that the caller gets
	buffered []byte // what buffer holds from position on
	buffer   []byte

	session  *session // nil between a failure and the next read
	file     *hdfs.FileReader
	from, to int64 // the range whose blocks file knows
}

func (d *distributed) open(p Path) (File, error) {
	info, err := d.checkLayout(p)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, syscall.EISDIR
	}
	status := info.Sys().(*hdfs.FileStatus)
	blockSize := int64(status.GetBlocksize())
	r := &hdfsReader{system: d, path: p, id: status.GetFileId(), size: info.Size(), window: locatedBlocks * blockSize}
	if _, err := r.persist(func() (int, error) { return 0, r.locate(r.size) }); err != nil {
		return nil, err
	}
	// The namenode's length leaves out most of a block that is still being written. Only Seek shows the datanode's.
	r.size += int64(sort.Search(int(2*blockSize), func(more int) bool {
		_, err := r.file.Seek(r.size+int64(more)+1, io.SeekStart)
		return err != nil
	}))
	return r, nil
}

// locate opens the file anew, with fresh locations and tokens for the blocks around offset.
func (r *hdfsReader) locate(offset int64) (err error) {
	r.release()
	if r.session, err = r.system.newDataSession(); err != nil {
		return backoff.Permanent(err)
	}
	if r.file, err = r.session.Open(r.path.Name); err != nil {
		return backoff.Permanent(r.session.explain(err))
	}
	if r.file.Stat().Sys().(*hdfs.FileStatus).GetFileId() != r.id {
		return backoff.Permanent(errors.New("the file was replaced while it was read"))
	}
	r.from, r.to = offset, offset+r.window
	if known := r.file.Stat().Size(); r.to >= known {
		r.from, r.to = max(0, min(offset, known-r.window)), math.MaxInt64/2
	}
	const offsetField, lengthField = 2, 3
	r.session.override("getBlockLocations", protomsg.Builder{}.Uint(offsetField, uint64(r.from)).Uint(lengthField, uint64(r.to-r.from)))
	if _, err = r.file.Read(nil); err == nil || errors.Is(err, io.EOF) { // an empty read fetches the locations
		return nil
	}
	if r.session.takeResponse("getBlockLocations") == nil {
		return backoff.Permanent(r.session.explain(err))
	}
	return err // from the datanode that knows the length of an unfinished block
}

// persist repeats a step that a datanode fails, as often as DFSInputStream does.
func (r *hdfsReader) persist(step func() (int, error)) (int, error) {
	conf := r.system.conf
	tries := 1 + conf.Int("dfs.client.max.block.acquire.failures", 3)
	pause := milliseconds(conf, "dfs.client.retry.window.base", 3*time.Second)
	return retry(r.system.patience, tries, pause, 4*pause, func() (n int, err error) {
		for range 2 { // the library now avoids the datanode that failed, so the second try need not wait
			if n, err = step(); err == nil {
				break
			}
			r.release()
			if _, permanent := errors.AsType[*backoff.PermanentError](err); permanent {
				break
			}
		}
		return n, err
	})
}

func (r *hdfsReader) Size() int64 { return r.size }

func (r *hdfsReader) Read(b []byte) (n int, err error) {
	switch {
	case len(b) == 0:
		return 0, nil
	case len(r.buffered) > 0:
	case r.position >= r.size:
		return 0, io.EOF
	case len(b) >= packetSize:
		n, err = r.fetch(b)
		r.position += int64(n)
		return n, err
	default: // the library reconnects for small reads
		if r.buffer == nil {
			r.buffer = make([]byte, packetSize)
		}
		if n, err = r.fetch(r.buffer); err != nil {
			return 0, err
		}
		r.buffered = r.buffer[:n]
	}
	n = copy(b, r.buffered)
	r.buffered = r.buffered[n:]
	r.position += int64(n)
	return n, nil
}

// fetch reads some bytes at the position, which lies before the end.
func (r *hdfsReader) fetch(b []byte) (int, error) {
	n, err := r.tryFetch(b)
	if _, permanent := errors.AsType[*backoff.PermanentError](err); err != nil && !permanent {
		r.release()
		n, err = r.persist(func() (int, error) { return r.tryFetch(b) })
	}
	if err != nil {
		r.release()
		return 0, &fs.PathError{Op: "read", Path: r.path.String(), Err: fmt.Errorf("at offset %d: %w", r.position, err)}
	}
	return int(min(int64(n), r.size-r.position)), nil
}

func (r *hdfsReader) tryFetch(b []byte) (int, error) {
	if r.session == nil || r.position < r.from || r.position >= r.to {
		if err := r.locate(r.position); err != nil {
			return 0, err
		}
	}
	r.session.datanodes.failure.Store(nil)
	// The library's short cut for seeking mistakes an offset in the file for one in the block, and gives wrong bytes.
	// Going by way of 0 makes it drop the block.
	if at, _ := r.file.Seek(0, io.SeekCurrent); at != r.position {
		_, _ = r.file.Seek(0, io.SeekStart)
	}
	var n int
	_, err := r.file.Seek(r.position, io.SeekStart)
	if err == nil {
		n, err = r.file.Read(b)
	}
	// If a connection breaks in mid-packet, the library returns what arrived without checking it.
	if failure := r.session.datanodes.failure.Load(); failure != nil {
		return 0, *failure
	}
	if errors.Is(err, io.EOF) {
		err = fmt.Errorf("the file ends before its length of %d: %w", r.size, io.ErrUnexpectedEOF)
	}
	return n, err
}

func (r *hdfsReader) Seek(offset int64, whence int) (int64, error) {
	target, err := seekTarget(offset, whence, r.position, r.size)
	if err != nil {
		return r.position, err
	}
	if ahead := target - r.position; ahead >= 0 && ahead <= int64(len(r.buffered)) {
		r.buffered = r.buffered[ahead:]
	} else {
		r.buffered = nil
	}
	r.position = target
	return target, nil
}

func (r *hdfsReader) release() {
	if r.session != nil {
		r.session.close()
		r.session, r.file = nil, nil
	}
}

func (r *hdfsReader) Close() error {
	r.release()
	return nil
}
