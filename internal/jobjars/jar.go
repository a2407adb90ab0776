// Package jobjars tells whether a job's own jars hold Hadoop's classes, and whether those are the
// very classes of a release.
//
// Classes are compared in groups, by the names, sizes and CRC-32s in a jar's directory, so no
// class is decompressed. That catches edits, and is no defence against a job's own author.
package jobjars

import (
	"archive/zip"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
)

const (
	hadoopRoot    = "org/apache/hadoop/"
	codecServices = "META-INF/services/org.apache.hadoop.io.compress.CompressionCodec"
	streamingPom  = "META-INF/maven/org.apache.hadoop/hadoop-streaming/pom.properties"
	maxTextBytes  = 64 << 10
)

// Group names classes that are compared together.
type Group string

// The groups that matter to every job. Each example is a group of its own.
const (
	Engine    Group = "engine"
	Streaming Group = "streaming"
)

// GroupOf returns a class's group, or "" if gochild stands in for no such class.
func GroupOf(class string) Group {
	return groupOfFile(strings.ReplaceAll(class, ".", "/") + ".class")
}

func groupOfFile(name string) Group {
	if strings.HasPrefix(name, "META-INF/versions/") {
		_, name, _ = strings.Cut(strings.TrimPrefix(name, "META-INF/versions/"), "/")
	}
	rest, ok := strings.CutPrefix(name, hadoopRoot)
	if !ok || !strings.HasSuffix(rest, ".class") {
		return ""
	}
	switch top, below, _ := strings.Cut(rest, "/"); top {
	case "conf", "crypto", "filecache", "fs", "hdfs", "io", "mapred", "mapreduce", "util":
		return Engine
	case "streaming", "typedbytes":
		return Streaming
	case "examples":
		if strings.HasPrefix(below, "terasort/") {
			return "terasort"
		}
		if strings.HasPrefix(below, "WordCount$") {
			return Group(strings.TrimSuffix(below, ".class"))
		}
	}
	return ""
}

// Jar is what one jar, or one folder of classes, holds of Hadoop's.
type Jar struct {
	Name string
	// Codecs are the classes that it registers as compression codecs.
	Codecs []string

	classes          map[Group][]classFile
	streamingVersion string
}

type classFile struct {
	name string
	size uint64
	crc  uint32
}

func (j *Jar) add(file classFile) {
	if group := groupOfFile(file.name); group != "" {
		if j.classes == nil {
			j.classes = map[Group][]classFile{}
		}
		j.classes[group] = append(j.classes[group], file)
	}
}

// Open reads the jar or the folder of classes at path.
func Open(path string) (*Jar, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return readFolder(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	jar, _, err := readJar(path, file, info.Size())
	return jar, err
}

func readJar(name string, r io.ReaderAt, size int64) (*Jar, *zip.Reader, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", name, err)
	}
	jar := &Jar{Name: name}
	for _, file := range archive.File {
		jar.add(classFile{file.Name, file.UncompressedSize64, file.CRC32})
		if file.Name == codecServices || file.Name == streamingPom {
			if err := jar.readText(file.Name, file.Open); err != nil {
				return nil, nil, fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return jar, archive, nil
}

func readFolder(path string) (*Jar, error) {
	jar, folder := &Jar{Name: path}, os.DirFS(path)
	for _, name := range []string{codecServices, streamingPom} {
		err := jar.readText(name, func() (io.ReadCloser, error) { return folder.Open(name) })
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return jar, fs.WalkDir(folder, strings.TrimSuffix(hadoopRoot, "/"), func(name string, _ fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil || groupOfFile(name) == "" {
			return err
		}
		data, err := fs.ReadFile(folder, name)
		jar.add(classFile{name, uint64(len(data)), crc32.ChecksumIEEE(data)})
		return err
	})
}

func (j *Jar) readText(name string, open func() (io.ReadCloser, error)) error {
	file, err := open()
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxTextBytes+1))
	if len(text) > maxTextBytes {
		return fmt.Errorf("%s is larger than %d KiB", name, maxTextBytes>>10)
	}
	for line := range strings.Lines(string(text)) {
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); name == codecServices && line != "" {
			j.Codecs = append(j.Codecs, line)
		} else if version, ok := strings.CutPrefix(line, "version="); ok {
			j.streamingVersion = version
		}
	}
	return err
}

// Has reports whether the jar holds a class of the group.
func (j *Jar) Has(group Group) bool { return j.classes[group] != nil }

// Digests returns a fingerprint of each group that the jar holds.
func (j *Jar) Digests() map[Group]string {
	digests := map[Group]string{}
	for group := range j.classes {
		digests[group] = j.digest(group)
	}
	return digests
}

func (j *Jar) digest(group Group) string {
	files := j.classes[group]
	slices.SortFunc(files, func(a, b classFile) int { return strings.Compare(a.name, b.name) })
	hash := sha256.New()
	for _, file := range files {
		fmt.Fprintln(hash, file.name, file.size, file.crc)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:12])
}

// FirstClass names one class of the group, for a message.
func (j *Jar) FirstClass(group Group) string {
	return strings.ReplaceAll(strings.TrimSuffix(j.classes[group][0].name, ".class"), "/", ".")
}
