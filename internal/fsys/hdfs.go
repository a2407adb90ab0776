package fsys

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"gochild/internal/handover"
	"gochild/internal/protomsg"
	"gochild/internal/sasl"
	"gochild/jobconf"
)

// distributed matches Hadoop's DistributedFileSystem.
type distributed struct {
	conf     *jobconf.Conf
	umask    fs.FileMode
	patience context.Context
	// namenode finds our identity on first use, so that checking the configuration needs no ticket.
	namenode func() (*namenode, error)
	used     atomic.Bool
}

func newDistributed(patience context.Context, conf *jobconf.Conf, root Path, identify func() (identity, error)) (*distributed, error) {
	service, err := nameserviceOf(conf, root)
	if err != nil {
		return nil, err
	}
	mask, err := umask(conf)
	if err := errors.Join(err, checkSecurity(conf)); err != nil {
		return nil, err
	}
	return &distributed{conf: conf, umask: mask, patience: patience, namenode: sync.OnceValues(func() (*namenode, error) {
		id, err := identify()
		if err != nil {
			return nil, err
		}
		login, err := id.login(conf, service)
		return &namenode{nameservice: service, login: login, patience: patience}, err
	})}, nil
}

// checkSecurity returns a handover.Reason for settings that neither we nor the library can follow.
func checkSecurity(conf *jobconf.Conf) error {
	all := sasl.Check(conf)
	for _, property := range []string{"dfs.trustedchannel.resolver.class", "dfs.data.transfer.saslproperties.resolver.class"} {
		if class := conf.Trimmed(property, ""); class != "" {
			all = errors.Join(all, handover.Because(property, "the class %s is not supported", class))
		}
	}
	const algorithm = "dfs.encrypt.data.transfer.algorithm"
	if name := conf.Trimmed(algorithm, ""); name != "" && !strings.Contains(name, "rc4") && conf.Bool("dfs.encrypt.data.transfer", false) {
		all = errors.Join(all, handover.Because(algorithm, "%s is not supported for data transfer", name))
	}
	return all
}

// newSession returns a session that can ask the namenode, but perhaps not a datanode.
func (d *distributed) newSession(options hdfs.ClientOptions) (*session, error) {
	d.used.Store(true)
	node, err := d.namenode()
	if err != nil {
		return nil, err
	}
	s := &session{namenode: node, overrides: map[string]protomsg.Builder{}, responses: map[string][]byte{}}
	options.Addresses, options.User = []string{"relay"}, "relay"
	options.NamenodeDialFunc, options.DatanodeDialFunc = s.dialNamenode, s.datanodes.dial
	s.Client, err = hdfs.NewClient(options)
	return s, err
}

// newDataSession returns a session that protects data transfer as SaslDataTransferClient does.
func (d *distributed) newDataSession() (*session, error) {
	defaults, err := ask(d, func(s *session) (hdfs.ServerDefaults, error) { return s.ServerDefaults() })
	if err != nil {
		return nil, err
	}
	options := hdfs.ClientOptions{UseDatanodeHostname: d.conf.Bool("dfs.client.use.datanode.hostname", false)}
	if defaults.EncryptDataTransfer {
		options.DataTransferProtection = hdfs.DataTransferProtectionPrivacy
	} else if isSecure(d.conf) {
		options.SkipSaslForPrivilegedDatanodePorts = true
		levels := strings.ToLower(d.conf.Get("dfs.data.transfer.protection", ""))
		for _, level := range []sasl.Level{sasl.Privacy, sasl.Integrity, sasl.Authentication} {
			if strings.Contains(levels, string(level)) {
				options.DataTransferProtection = string(level) // the library wants the weakest that we accept
			}
		}
	}
	s, err := d.newSession(options)
	if err == nil {
		s.datanodes.timeout = milliseconds(d.conf, "dfs.client.socket-timeout", time.Minute)
	}
	return s, err
}

// ask runs one operation in a session of its own.
func ask[T any](d *distributed, operation func(*session) (T, error)) (T, error) {
	s, err := d.newSession(hdfs.ClientOptions{})
	if err != nil {
		return *new(T), err
	}
	defer s.close()
	result, err := operation(s)
	return result, s.explain(err)
}

func (d *distributed) do(operation func(*session) error) error {
	_, err := ask(d, func(s *session) (struct{}, error) { return struct{}{}, operation(s) })
	return err
}

func (d *distributed) info(p Path) (fs.FileInfo, error) {
	info, err := ask(d, func(s *session) (fs.FileInfo, error) { return s.Stat(p.Name) })
	// The namenode reports a file in the middle of a path as a lack of permission.
	if errors.Is(err, fs.ErrPermission) && strings.Contains(err.Error(), "is not a directory") {
		err = fs.ErrNotExist
	}
	return info, err
}

func statusOf(p Path, info fs.FileInfo) Status {
	blockSize := int64(info.Sys().(*hdfs.FileStatus).GetBlocksize())
	return Status{Path: p.String(), Size: info.Size(), BlockSize: blockSize, IsDir: info.IsDir(), Modified: info.ModTime()}
}

func (d *distributed) stat(p Path) (Status, error) {
	info, err := d.info(p)
	if err != nil {
		return Status{}, err
	}
	return statusOf(p, info), nil
}

func (d *distributed) list(dir Path) ([]Status, error) {
	entries, err := ask(d, func(s *session) ([]fs.FileInfo, error) { return s.ReadDir(dir.Name) })
	all := make([]Status, len(entries))
	for i, entry := range entries {
		all[i] = statusOf(dir.Child(entry.Name()), entry)
	}
	return all, err
}

func (d *distributed) rename(from, to Path) error {
	if from == to {
		_, err := d.info(from)
		return err
	}
	return d.do(func(s *session) error {
		const overwriteDest = 3
		s.override("rename2", protomsg.Builder{}.Uint(overwriteDest, 0))
		return s.Rename(from.Name, to.Name)
	})
}

func (d *distributed) remove(p Path) error {
	return d.do(func(s *session) error { return s.RemoveAll(p.Name) })
}

func (d *distributed) mkdirAll(dir Path) error {
	return d.do(func(s *session) error {
		const unmasked = 4 // which the namenode uses under a default ACL
		s.override("mkdirs", protomsg.Builder{}.Bytes(unmasked, permission(0o777)))
		return s.MkdirAll(dir.Name, 0o777&^d.umask)
	})
}

func permission(mode fs.FileMode) protomsg.Builder { return protomsg.Builder{}.Uint(1, uint64(mode)) }

// checkLayout returns a handover.Reason unless a file, or what is made in a directory, is stored as plain replicas.
func (d *distributed) checkLayout(p Path) (fs.FileInfo, error) {
	info, err := d.info(p)
	if err != nil {
		return nil, err
	}
	const encryptedFlag, encryptedPermission = 2, 1 << 13 // Hadoop 2 has only the second
	status := info.Sys().(*hdfs.FileStatus)
	if policy := status.GetEcPolicy(); policy != nil {
		return nil, handover.Because("", "%s is erasure coded", p)
	}
	if status.GetFileEncryptionInfo() != nil || status.GetFlags()&encryptedFlag != 0 || status.GetPermission().GetPerm()&encryptedPermission != 0 {
		return nil, handover.Because("", "%s is in an encryption zone", p)
	}
	return info, nil
}

func (d *distributed) checkReadable(p Path) error {
	_, err := d.checkLayout(p)
	return err
}

func (d *distributed) checkWritable(dir Path) error {
	// The library writes no other checksums, and they decide whether two copies of a file compare equal.
	if kind := d.conf.Trimmed("dfs.checksum.type", "CRC32C"); kind != "CRC32C" {
		return handover.Because("dfs.checksum.type", "writing %s checksums is not supported", kind)
	}
	if size := d.conf.Int("dfs.bytes-per-checksum", checksumChunk); size != checksumChunk {
		return handover.Because("dfs.bytes-per-checksum", "writing a checksum for every %d bytes is not supported", size)
	}
	for ; ; dir = dir.Parent() {
		if _, err := d.checkLayout(dir); !errors.Is(err, fs.ErrNotExist) || dir.Name == "/" {
			return err
		}
	}
}

func (d *distributed) close() {
	if !d.used.Load() {
		return
	}
	if node, err := d.namenode(); err == nil {
		node.close()
	}
}
