package jobjars

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// maxJarBytes limits a jar that must be read into memory: one inside another, or on HDFS.
const maxJarBytes = 256 << 20

// InContainer reads what MRApps.setClasspath puts on a task's class path from its work directory.
// Links are the further entries that the job names.
func InContainer(workDir string, links []string) ([]*Jar, error) {
	paths := []string{workDir, filepath.Join(workDir, "job.jar", "classes")}
	for _, link := range links {
		paths = append(paths, filepath.Join(workDir, link))
		paths = append(paths, jarsIn(filepath.Join(workDir, link))...)
	}
	for _, dir := range []string{".", "job.jar", "job.jar/lib"} {
		paths = append(paths, jarsIn(filepath.Join(workDir, dir))...)
	}
	var jars []*Jar
	seen := map[string]bool{}
	for _, path := range paths {
		if seen[path] {
			continue
		}
		seen[path] = true
		if _, err := os.Stat(path); err != nil { // the JVM skips it too
			continue
		}
		jar, err := Open(path)
		if err != nil {
			return nil, err
		}
		jars = append(jars, jar)
	}
	return jars, nil
}

func jarsIn(dir string) []string {
	entries, _ := os.ReadDir(dir) // what is no folder holds no jars
	var paths []string
	for _, entry := range entries {
		if strings.EqualFold(filepath.Ext(entry.Name()), ".jar") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// JobJar reads a job's jar that no node manager has unpacked, with its classes/ and lib/.
func JobJar(name string, r io.ReaderAt, size int64) ([]*Jar, error) {
	jar, archive, err := readJar(name, r, size)
	if err != nil {
		return nil, err
	}
	classes := &Jar{Name: name + "!/classes"}
	jars := []*Jar{jar, classes}
	for _, file := range archive.File {
		if class, ok := strings.CutPrefix(file.Name, "classes/"); ok {
			classes.add(classFile{class, file.UncompressedSize64, file.CRC32})
			if class == codecServices {
				err = classes.readText(class, file.Open)
			}
		} else if strings.HasPrefix(file.Name, "lib/") && strings.HasSuffix(file.Name, ".jar") {
			jar, err = readInner(name+"!/"+file.Name, archive, file.Name)
			jars = append(jars, jar)
		}
		if err != nil {
			return nil, err
		}
	}
	return jars, nil
}

func readInner(name string, archive fs.FS, entry string) (*Jar, error) {
	file, err := archive.Open(entry)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := Buffer(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	jar, _, err := readJar(name, data, data.Size())
	return jar, err
}

// Buffer reads a jar into memory.
func Buffer(r io.Reader) (*bytes.Reader, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxJarBytes+1))
	if len(data) > maxJarBytes {
		return nil, errors.New("the jar is too large to be checked")
	}
	return bytes.NewReader(data), err
}
