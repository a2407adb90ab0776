package plan

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gochild/internal/handover"
)

const (
	shadow       = "org/apache/hadoop/mapred/LineRecordReader.class"
	pipeMapper   = "org/apache/hadoop/streaming/PipeMapper.class"
	streamingPom = "META-INF/maven/org.apache.hadoop/hadoop-streaming/pom.properties"
	codecService = "META-INF/services/org.apache.hadoop.io.compress.CompressionCodec"
)

// jarOf returns a jar of names and contents, given in turn.
func jarOf(t *testing.T, entries ...string) string {
	t.Helper()
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for i := 0; i < len(entries); i += 2 {
		w, err := archive.Create(entries[i])
		if err != nil {
			t.Fatal(err)
		}
		_, _ = w.Write([]byte(entries[i+1]))
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return data.String()
}

func place(t *testing.T, name, content string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return dir
}

func checkReason(t *testing.T, name string, err error, want string) {
	t.Helper()
	if want == "" && err != nil || want != "" && (handover.Reasons(err) == nil || !strings.Contains(err.Error(), want)) {
		t.Errorf("%s: got %v, want a reason with %q", name, err, want)
	}
}

func TestJarsInTheContainer(t *testing.T) {
	for _, c := range []struct{ path, content, want string }{
		{"job.jar/job.jar", jarOf(t, "my/Job.class", "", "org/apache/hadoop/hbase/Cell.class", ""), ""},
		{"job.jar/job.jar", jarOf(t, shadow, ""), "mapred.LineRecordReader"},
		{"job.jar", jarOf(t, shadow, ""), "mapred.LineRecordReader"},
		{"job.jar/job.jar", jarOf(t, "META-INF/versions/11/"+shadow, ""), "mapred.LineRecordReader"},
		{"job.jar/lib/a.jar", jarOf(t, shadow, ""), "mapred.LineRecordReader"},
		{"job.jar/classes/" + shadow, "", "mapred.LineRecordReader"},
		{"libjar.JAR", jarOf(t, shadow, ""), "mapred.LineRecordReader"},
		{shadow, "", "mapred.LineRecordReader"},
		{"unpacked/" + shadow, "", "mapred.LineRecordReader"},
		{"data/" + shadow, "", ""},
		{"broken.jar", "PK", "broken.jar"},
		{"lzo.jar", jarOf(t, codecService, "# comment\nmy.LzoCodec # more\n"), "codec my.LzoCodec"},
		{"job.jar/job.jar", jarOf(t, pipeMapper, ""), "streaming.PipeMapper"},
		{"job.jar/job.jar", jarOf(t, pipeMapper, "", streamingPom, "version=3.4.2\n"), "streaming.PipeMapper"},
		{"job.jar/job.jar", jarOf(t, pipeMapper, "", streamingPom, "version=3.6.0-SNAPSHOT\n"), "streaming.PipeMapper"},
		{"job.jar/job.jar", jarOf(t, pipeMapper, "", streamingPom, "version=3.3.6\r\n"), ""},
	} {
		conf := confOf("mapreduce.job.classpath.archives=/apps/x.zip", "mapreduce.job.cache.archives=hdfs://n/apps/x.zip#unpacked,hdfs://n/y.zip#data")
		options := Options{WorkDir: place(t, c.path, c.content), OnCluster: true}
		_, err := ForMap(conf, options)
		checkReason(t, c.path, err, c.want)
		conf.Set(trustJars, "true")
		_, err = ForMap(conf, options)
		checkReason(t, c.path+", trusted", err, "")
	}
}

func TestExampleClassesMustBeAReleases(t *testing.T) {
	const class = "org/apache/hadoop/examples/WordCount$TokenizerMapper.class"
	wordCount := []string{newMap, textKeys, intValues, "mapreduce.job.map.class=" + examples + "WordCount$TokenizerMapper"}
	for name, c := range map[string]struct{ jar, want string }{
		"edited":            {jarOf(t, class, "edited"), "not that of a known Hadoop release"},
		"edited in classes": {jarOf(t, "classes/"+class, "edited"), "not that of a known Hadoop release"},
		"edited in lib":     {jarOf(t, "lib/a.jar", jarOf(t, class, "edited")), "not that of a known Hadoop release"},
		"absent":            {jarOf(t, "my/Job.class", ""), "not in the job's jars"},
	} {
		jar := JobJar + "=" + filepath.Join(place(t, "a.jar", c.jar), "a.jar")
		_, err := ForMap(confOf(append(wordCount, jar)...), Options{})
		checkReason(t, name, err, c.want)
		_, err = ForMap(confOf(jar), Options{})
		checkReason(t, name+", and unused", err, "")
	}
	_, err := ForMap(confOf(wordCount...), Options{})
	checkReason(t, "no jar", err, "")
	_, err = ForMap(confOf(wordCount...), Options{WorkDir: t.TempDir(), OnCluster: true})
	checkReason(t, "no jar on a cluster", err, "not in the job's jars")
}
