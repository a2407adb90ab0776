//go:build compat

package compat

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"gochild/internal/oracle"
	"gochild/internal/testenv"
)

type props = testenv.Props

//go:embed java
var probes embed.FS

// workDir is the working directory of the JVM and of gochild, where shipped files belong.
var workDir string

var server *oracle.Server

var startJVM = sync.OnceValue(func() error {
	classPath, err := testenv.ClassPath(context.Background())
	if err != nil {
		return err
	}
	java, err := oracle.Compile(context.Background(), classPath, probes)
	if err != nil {
		return err
	}
	java.Options = []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx" + jvmHeap, "-Dfile.encoding=UTF-8"}
	server, err = java.Start(context.Background(), workDir)
	return err
})

// jvmHeap is only a limit, which the largest records need.
const jvmHeap = "6g"

var buildGochild = sync.OnceValues(func() (string, error) {
	return testenv.Build(context.Background(), "cmd/gochild", filepath.Dir(workDir))
})

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "gochild-compat")
	workDir = filepath.Join(dir, "work")
	if err := errors.Join(err, os.Mkdir(workDir, 0o755)); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	m.Run()
	if server != nil {
		server.Close()
	}
}

// jvm returns the shared JVM.
func jvm(t testing.TB) *oracle.Server {
	t.Helper()
	if err := startJVM(); err != nil {
		t.Fatal(err)
	}
	return server
}

// gochildCommand returns the built binary, set to run in workDir.
func gochildCommand(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	binary, err := buildGochild()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Dir = workDir
	return cmd
}

// probe runs the main method of a class in java/, or of any class of Hadoop's that does not
// exit, and returns its standard output.
func probe(t testing.TB, class string, stdin []byte, args ...string) []byte {
	t.Helper()
	stdout, stderr, err := jvm(t).Call(class, stdin, args...)
	if err != nil {
		t.Fatalf("%s: %v\n%s", class, err, stderr)
	}
	return stdout
}

// probeFields is probe for a class that uses Fields.read and Fields.write.
func probeFields(t testing.TB, class string, in [][]byte, args ...string) [][]byte {
	t.Helper()
	fields, err := oracle.SplitFields(probe(t, class, oracle.AppendFields(nil, in...), args...))
	if err != nil {
		t.Fatalf("%s: %v", class, err)
	}
	return fields
}

// jobArgs gives properties to a class that calls OracleArgs.job.
func jobArgs(p props, more ...string) []string {
	return oracle.Job{Settings: p.Settings()}.Args(more...)
}

// tempFile writes a file in a new temporary folder, and returns its path.
func tempFile[T string | []byte](t testing.TB, name string, content T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// javaCompress returns data as the codec class writes it.
func javaCompress(t testing.TB, codec string, p props, data []byte) []byte {
	t.Helper()
	return probe(t, "RunCodec", data, jobArgs(p, "way=compress", "codec="+codec)...)
}

// javaDecompress returns what the codec class reads from data.
func javaDecompress(t testing.TB, codec string, p props, data []byte) []byte {
	t.Helper()
	return probe(t, "RunCodec", data, jobArgs(p, "way=decompress", "codec="+codec)...)
}

// sequenceFile describes a SequenceFile for Hadoop to write.
type sequenceFile struct {
	KeyClass, ValueClass string
	Compression          string // NONE if empty, RECORD or BLOCK
	Codec                string // DefaultCodec if empty
	SyncEvery            int    // records between sync marks, beyond Hadoop's own
	Props                props
}

// bytes returns the file that holds these serialized keys and values, given in turn.
func (s sequenceFile) bytes(t testing.TB, keysAndValues [][]byte) []byte {
	t.Helper()
	if s.Compression == "" {
		s.Compression = "NONE"
	}
	if s.Codec == "" {
		s.Codec = "org.apache.hadoop.io.compress.DefaultCodec"
	}
	return probe(t, "WriteSequenceFile", oracle.AppendFields(nil, keysAndValues...), jobArgs(s.Props,
		"keys="+s.KeyClass, "values="+s.ValueClass, "type="+s.Compression, "codec="+s.Codec, fmt.Sprint("sync=", s.SyncEvery))...)
}

// streamingProps returns the properties that Hadoop Streaming makes of its options, for a
// mapCase. It supplies -input and -output.
func streamingProps(t testing.TB, options ...string) props {
	t.Helper()
	args := append(append([]string{"settings"}, options...), "-input", "unused", "-output", filepath.Join(t.TempDir(), "unused"))
	p := props{}
	for fields := probeFields(t, "RunJob", nil, args...); len(fields) >= 2; fields = fields[2:] {
		p[string(fields[0])] = string(fields[1])
	}
	return p
}

// javaJob runs a whole job on Hadoop's local runner.
func javaJob(t testing.TB, p props) (oracle.Counters, error) {
	t.Helper()
	return runJob(t, "job", "conf="+tempFile(t, "job.xml", p.XML()))
}

// javaStreaming runs a Streaming command line on Hadoop's local runner.
func javaStreaming(t testing.TB, options ...string) (oracle.Counters, error) {
	t.Helper()
	return runJob(t, append([]string{"streaming"}, options...)...)
}

func runJob(t testing.TB, args ...string) (oracle.Counters, error) {
	t.Helper()
	stdout, stderr, err := jvm(t).Call("RunJob", nil, args...)
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, strings.TrimSpace(string(stderr)))
	}
	return oracle.ParseCounters(stdout)
}

// sameParts requires two output folders to hold the same files, up to compression and sync marks.
func sameParts(t testing.TB, javaDir, ourDir string) {
	t.Helper()
	got, err := jvm(t).CompareParts(oracle.Job{}, javaDir, ourDir)
	if err != nil || got.Verdict == oracle.Different {
		t.Fatalf("part files: %v %v", got, err)
	}
}
