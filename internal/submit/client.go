package submit

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
)

// findClient returns the command that starts the streaming jar. It prefers a jar that it can see,
// since Hadoop 2 has no "mapred streaming".
func findClient() ([]string, error) {
	if hadoop, err := exec.LookPath("hadoop"); err == nil {
		if jar := findJar(hadoop); jar != "" {
			return []string{hadoop, "jar", jar}, nil
		}
	}
	mapred, err := exec.LookPath("mapred")
	if err != nil {
		return nil, errors.New("no Hadoop client: put mapred on PATH, or put hadoop there and set HADOOP_STREAMING_JAR")
	}
	return []string{mapred, "streaming"}, nil
}

func findJar(hadoop string) string {
	if jar := os.Getenv("HADOOP_STREAMING_JAR"); jar != "" {
		return jar
	}
	tools := filepath.Join(followLinks(hadoop), "..", "..", "share", "hadoop", "tools", "lib")
	entries, _ := os.ReadDir(tools) // other layouts lack it
	for _, entry := range entries {
		if found, _ := filepath.Match("hadoop-streaming*.jar", entry.Name()); found {
			return filepath.Join(tools, entry.Name())
		}
	}
	return ""
}

func followLinks(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
