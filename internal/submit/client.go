package submit

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// client is the command that starts the streaming jar.
type client struct {
	command []string
	hadoop2 bool
}

// findClient prefers a jar that it can see, since only its name tells Hadoop 2, which has no
// "mapred streaming", from Hadoop 3.
func findClient() (client, error) {
	if hadoop, err := exec.LookPath("hadoop"); err == nil {
		if jar := findJar(hadoop); jar != "" {
			c := client{[]string{hadoop, "jar", jar}, strings.HasPrefix(filepath.Base(followLinks(jar)), "hadoop-streaming-2.")}
			if c.hadoop2 && os.Getenv("HADOOP_CONF_DIR") == "" {
				return c, errors.New("set HADOOP_CONF_DIR: on Hadoop 2 the job must repeat the site's mapreduce.map.env")
			}
			return c, nil
		}
	}
	mapred, err := exec.LookPath("mapred")
	if err != nil {
		return client{}, errors.New("no Hadoop client: put mapred on PATH, or put hadoop there and set HADOOP_STREAMING_JAR")
	}
	return client{command: []string{mapred, "streaming"}}, nil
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
