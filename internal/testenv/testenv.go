// Package testenv finds what this repository's tests and scripts need: real Hadoop, and a
// build of gochild.
package testenv

import (
	"bytes"
	"context"
	"encoding/xml"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Root is the folder of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// ClassPath returns Hadoop's jars: GOCHILD_HADOOP_CLASSPATH, or else those that scripts/cluster fetches.
func ClassPath(ctx context.Context) (string, error) {
	if path := os.Getenv("GOCHILD_HADOOP_CLASSPATH"); path != "" {
		return path, nil
	}
	out, err := Output(exec.CommandContext(ctx, filepath.Join(Root(), "scripts", "cluster"), "jars"))
	return fmt.Sprintf("%[1]s/lib/*:%[1]s/tools/*", bytes.TrimSpace(out)), err
}

// Build compiles a main package, such as cmd/gochild, into dir and returns the binary.
func Build(ctx context.Context, pkg, dir string) (string, error) {
	binary := filepath.Join(dir, filepath.Base(pkg))
	cmd := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", binary, "./"+pkg)
	cmd.Dir, cmd.Env = Root(), append(os.Environ(), "CGO_ENABLED=0")
	_, err := Output(cmd)
	return binary, err
}

// Output is cmd.Output, with the command's stderr in its error.
func Output(cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", filepath.Base(cmd.Path), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, err
}

// Props are a job's properties.
type Props map[string]string

// With returns a copy to which the others are added.
func (p Props) With(others ...Props) Props {
	all := Props{}
	for _, each := range append([]Props{p}, others...) {
		maps.Copy(all, each)
	}
	return all
}

// Settings returns key=value for each property, in order.
func (p Props) Settings() []string {
	var settings []string
	for _, key := range slices.Sorted(maps.Keys(p)) {
		settings = append(settings, key+"="+p[key])
	}
	return settings
}

// XML returns the properties as a job.xml.
func (p Props) XML() []byte {
	var b bytes.Buffer
	b.WriteString("<configuration>\n")
	for _, key := range slices.Sorted(maps.Keys(p)) {
		fmt.Fprintf(&b, "<property><name>%s</name><value>%s</value></property>\n", escape(key), escape(p[key]))
	}
	b.WriteString("</configuration>\n")
	return b.Bytes()
}

func escape(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text)) // a Builder does not fail
	return b.String()
}
