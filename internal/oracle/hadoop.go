package oracle

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// InstalledClassPath returns the class path of the Hadoop in HADOOP_HOME, or else on PATH, with
// its Streaming jar.
func InstalledClassPath(ctx context.Context) (string, error) {
	hadoop := "hadoop"
	if home := os.Getenv("HADOOP_HOME"); home != "" {
		hadoop = filepath.Join(home, "bin", hadoop)
	}
	cmd := exec.CommandContext(ctx, hadoop, "classpath")
	printed, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("cannot ask Hadoop for its class path; set HADOOP_HOME, or give --classpath: %w", err)
	}
	binary, err := filepath.EvalSymlinks(cmd.Path)
	if err != nil {
		return "", err
	}
	streaming, _ := filepath.Glob(filepath.Join(binary, "../../share/hadoop/tools/lib/hadoop-streaming-*.jar"))
	return strings.Join(append([]string{strings.TrimSpace(string(printed))}, streaming...), string(os.PathListSeparator)), nil
}

// UseInstalledLibraries lets Java load the libhadoop in HADOOP_HOME, which some codecs need.
func (j *Java) UseInstalledLibraries() {
	if home := os.Getenv("HADOOP_HOME"); home != "" {
		j.Options = append(j.Options, "-Djava.library.path="+filepath.Join(home, "lib", "native"))
	}
}
