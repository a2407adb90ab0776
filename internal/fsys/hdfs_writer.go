package fsys

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/colinmarc/hdfs/v2"

	"gochild/internal/protomsg"
)

const (
	checksumChunk = 512
	// replaySize is well above what the library sends before datanodes must acknowledge it, which is under 10 packets.
	replaySize = 16 * packetSize
)

// hdfsWriter gets past a datanode that fails, which the library cannot.
//
// It has the namenode close the file at a length on which the other datanodes agree, opens the file again
// to append, and sends the rest once more from the latest bytes, which it keeps.
type hdfsWriter struct {
	system  *distributed
	path    Path
	session *session
	file    *hdfs.FileWriter
	err     error // ends the writer
	sync    bool

	latest []byte
	start  int64 // of latest in the file
	sent   int64

	block    protomsg.Message // the LocatedBlockProto being written
	excluded protomsg.Builder // datanodes, as fields of AddBlockRequestProto
}

func (d *distributed) create(p Path, options CreateOptions) (io.WriteCloser, error) {
	blockSize := d.conf.Bytes("dfs.blocksize", 128<<20)
	if blockSize <= 0 || blockSize%checksumChunk != 0 {
		return nil, fmt.Errorf("dfs.blocksize: %d is not a positive multiple of %d", blockSize, checksumChunk)
	}
	if err := d.checkWritable(p.Parent()); err != nil {
		return nil, err
	}
	s, err := d.newDataSession()
	if err != nil {
		return nil, err
	}
	replication := cmp.Or(options.Replication, d.conf.Int("dfs.replication", 3))
	// As in DFSClient, each datanode down the pipeline gets time to find the next one silent.
	s.datanodes.timeout += time.Duration(min(replication-1, 10)) * 5 * time.Second

	const createFlag, createParent, unmasked = 4, 5, 9
	const onlyNew, newOrReplaced = 1, 3
	flag := uint64(newOrReplaced)
	if options.Exclusive {
		flag = onlyNew
	}
	s.override("create", protomsg.Builder{}.Uint(createFlag, flag).Uint(createParent, 1).Bytes(unmasked, permission(cmp.Or(options.Mode, 0o666))))
	file, err := s.CreateFile(p.Name, replication, blockSize, cmp.Or(options.Mode, 0o666&^d.umask))
	if err != nil {
		defer s.close()
		return nil, s.explain(err)
	}
	return &hdfsWriter{system: d, path: p, session: s, file: file, sync: options.Sync}, nil
}

func (w *hdfsWriter) end() int64 { return w.start + int64(len(w.latest)) }

func (w *hdfsWriter) Write(b []byte) (n int, err error) {
	for n < len(b) && w.err == nil {
		if len(w.latest) >= 3*replaySize {
			drop := len(w.latest) - replaySize
			w.latest, w.start = append(w.latest[:0], w.latest[drop:]...), w.start+int64(drop)
		}
		part := b[n:min(len(b), n+packetSize)]
		w.latest = append(w.latest, part...)
		if n += len(part); w.end()-w.sent >= packetSize {
			w.persist(w.send)
		}
	}
	return n, w.err
}

func (w *hdfsWriter) send() error {
	for w.sent < w.end() {
		part := w.latest[w.sent-w.start:]
		n, err := w.file.Write(part[:min(len(part), packetSize)])
		if err != nil {
			return err
		}
		w.sent += int64(n)
	}
	return nil
}

// Close makes the file whole, or else removes it.
func (w *hdfsWriter) Close() error {
	if w.session == nil {
		return w.err
	}
	if w.err == nil {
		w.persist(w.complete)
	}
	w.session.close()
	w.session = nil
	if w.err != nil {
		_ = w.system.remove(w.path) // the first error is the one to tell
		return w.err
	}
	w.err = fs.ErrClosed
	return nil
}

func (w *hdfsWriter) complete() error {
	if err := w.send(); err != nil {
		return err
	}
	if w.sync {
		if err := w.file.Sync(); err != nil {
			return err
		}
	}
	// The namenode refuses until a datanode has reported the last block. These pauses add up to about a minute.
	_, err := retry(w.system.patience, 70, time.Millisecond, time.Second, func() (struct{}, error) {
		err := w.file.Close()
		if !hdfs.IsErrReplicating(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	})
	if err != nil {
		return err
	}
	info, err := w.session.Stat(w.path.Name)
	if err == nil && info.Size() != w.end() {
		err = fmt.Errorf("the namenode holds %d bytes, not %d", info.Size(), w.end())
	}
	return err
}

// persist runs a step, mends the file after each failure of a datanode, and keeps the error if all of that fails.
func (w *hdfsWriter) persist(step func() error) {
	err := step()
	for tries := w.system.conf.Int("dfs.client.block.write.retries", 3); tries > 0 && hdfs.IsErrWritePipelineFailed(err); tries-- {
		if failure := w.reopen(); failure != nil {
			w.fail(fmt.Errorf("%w, and then: %w", err, w.session.explain(failure)))
			return
		}
		err = step()
	}
	if err != nil {
		w.fail(w.session.explain(err))
	}
}

func (w *hdfsWriter) fail(err error) {
	w.err = &fs.PathError{Op: "write", Path: w.path.String(), Err: err}
}

func (w *hdfsWriter) reopen() error {
	w.noteBlock("addBlock")
	alive, err := w.excludeDeadDatanodes()
	if err != nil {
		return err
	}
	const offsetField = 2
	if int64(w.block.Uint(offsetField)) >= w.start { // we can send the whole block again
		err = w.file.Abandon()
	} else if alive == 0 {
		err = errors.New("no datanode that holds the block is left")
	}
	if err != nil {
		return err
	}
	if err := w.closeAtAgreedLength(); err != nil {
		return err
	}
	if w.file, err = w.session.Append(w.path.Name); err != nil {
		return err
	}
	w.noteBlock("append")
	info, err := w.session.Stat(w.path.Name)
	if err != nil {
		return err
	}
	if w.sent = info.Size(); w.sent < w.start || w.sent > w.end() {
		return fmt.Errorf("the datanodes kept %d of %d bytes", w.sent, w.end())
	}
	return nil
}

func (w *hdfsWriter) noteBlock(method string) {
	if block, _ := protomsg.Parse(w.session.takeResponse(method).Bytes(1)); block != nil {
		w.block = block
	}
}

// excludeDeadDatanodes keeps the dead of the current pipeline out of later ones. The namenode takes minutes to notice them.
func (w *hdfsWriter) excludeDeadDatanodes() (alive int, err error) {
	const locations, excludeNodes = 3, 4
	const nodeID, rack = 1, 8
	const ipAddress, hostName, transferPort = 1, 2, 4
	pipeline, err := w.block.Repeated(locations)
	for _, datanode := range pipeline {
		id, err := protomsg.Parse(datanode.Bytes(nodeID))
		if err != nil {
			return 0, err
		}
		host := id.Text(ipAddress)
		if w.system.conf.Bool("dfs.client.use.datanode.hostname", false) {
			host = id.Text(hostName)
		}
		if w.session.datanodes.isAlive(net.JoinHostPort(host, strconv.FormatUint(id.Uint(transferPort), 10))) {
			alive++
		} else {
			w.excluded = w.excluded.Bytes(excludeNodes, protomsg.Builder{}.Bytes(nodeID, datanode.Bytes(nodeID)).Bytes(rack, datanode.Bytes(rack)))
		}
	}
	w.session.override("addBlock", w.excluded)
	return alive, err
}

// closeAtAgreedLength runs lease recovery, which as a rule takes a heartbeat. Asking again after 30 heartbeats starts
// it anew. That is needed if the namenode chose a dead datanode to lead it, but spoils one that is waiting for a silent
// datanode. So we ask in short bursts, ever further apart.
func (w *hdfsWriter) closeAtAgreedLength() error {
	pending := errors.New("the datanodes did not agree on the block's length in time")
	ask := func() (struct{}, error) {
		closed, err := w.session.RecoverLease(w.path.Name)
		if err == nil && !closed {
			return struct{}{}, pending
		}
		return struct{}{}, backoff.Permanent(err)
	}
	_, err := retry(w.system.patience, 5, 30*time.Second, 150*time.Second, func() (struct{}, error) {
		_, err := retry(w.system.patience, 12, 100*time.Millisecond, 2*time.Second, ask)
		if !errors.Is(err, pending) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	})
	return err
}
