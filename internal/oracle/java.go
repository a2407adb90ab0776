// Package oracle runs real Hadoop code in a JVM, to check gochild against it.
// The Java side is embedded as source, and compiled against the Hadoop at hand.
package oracle

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed java
var ownSources embed.FS

// javaPackage holds the Java side, which uses classes that Hadoop keeps to that package.
const javaPackage = "org.apache.hadoop.mapred."

// Java is a JDK with Hadoop and the compiled Java side on its class path.
type Java struct {
	// Options go to each JVM.
	Options   []string
	classPath string
}

// Compile builds the Java side and any further sources, unless the user's cache has them already.
// The JDK is the one in JAVA_HOME, or else on PATH.
func Compile(ctx context.Context, hadoopClassPath string, more ...fs.FS) (*Java, error) {
	sources, err := readSources(append(more, ownSources))
	if err != nil {
		return nil, err
	}
	javac, err := exec.LookPath(jdkTool("javac"))
	if err != nil {
		return nil, fmt.Errorf("a JDK is needed; set JAVA_HOME: %w", err)
	}
	if javac, err = filepath.EvalSymlinks(javac); err != nil {
		return nil, err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	hash := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", javac, hadoopClassPath, sources))
	classes := filepath.Join(cache, "gochild", "oracle", fmt.Sprintf("%x", hash[:12]))
	if _, err := os.Stat(classes); err != nil {
		if err := compileInto(ctx, classes, javac, hadoopClassPath, sources); err != nil {
			return nil, err
		}
	}
	return &Java{classPath: classes + string(os.PathListSeparator) + hadoopClassPath}, nil
}

// Command returns a fresh JVM that runs a main class.
func (j *Java) Command(ctx context.Context, class string, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, jdkTool("java"), slices.Concat(j.Options, []string{"-cp", j.classPath, class}, args)...)
}

func jdkTool(name string) string {
	if home := os.Getenv("JAVA_HOME"); home != "" {
		return filepath.Join(home, "bin", name)
	}
	return name
}

func readSources(trees []fs.FS) (map[string]string, error) {
	sources := map[string]string{}
	for _, tree := range trees {
		err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			text, err := fs.ReadFile(tree, name)
			sources[path.Base(name)] = string(text)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return sources, nil
}

// compileInto makes the folder appear whole, since other processes may be doing the same.
func compileInto(ctx context.Context, classes, javac, classPath string, sources map[string]string) error {
	if err := os.MkdirAll(filepath.Dir(classes), 0o755); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(filepath.Dir(classes), "new")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	args := []string{"-J-XX:TieredStopAtLevel=1", "-nowarn", "-proc:none", "-encoding", "UTF-8", "-cp", classPath, "-d", dir}
	for name, text := range sources {
		file := filepath.Join(dir, name)
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			return err
		}
		if strings.HasSuffix(name, ".java") {
			args = append(args, file)
		}
	}
	if out, err := exec.CommandContext(ctx, javac, args...).CombinedOutput(); err != nil {
		if strings.Contains(string(out), "package org.apache.hadoop") {
			return fmt.Errorf("the class path lacks Hadoop's MapReduce jars: %s", classPath)
		}
		return fmt.Errorf("javac: %w\n%s", err, out)
	}
	if err := os.Rename(dir, classes); err != nil && !os.IsExist(err) {
		return err
	}
	return nil
}
