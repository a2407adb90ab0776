//go:build compat && matrix

package cluster

import (
	"testing"
)

func TestGoReduceFailsInAJVM(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	failGo(t, c, "examples/wordcount", []string{
		"-conf", finalConf(t, "mapreduce.reduce.env.JAVA_HOME", "$JAVA_HOME"), "-input", putText(t, c, "in", "a\n"),
	}, "ClassNotFoundException", "RunsOnlyInTheJobsOwnBinary")
}

func TestGoReducersErrorIsTheDiagnostic(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	failGo(t, c, "examples/join", []string{
		"-input", putText(t, c, "orders/all", "1\ttea\n"), putText(t, c, "customers/all", "1\tnorth\n2\twest\n2\teast\n"),
	}, `two customers have the id "2"`, "returned by main.(*joiner).join")
}

func TestGoJobWritesACompressedSequenceFile(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	_, parts := runGo(t, c, "examples/wordcount", Maps|Reduces, "-input", putText(t, c, "in", "b a\nb\n"),
		"-outputformat", "org.apache.hadoop.mapred.SequenceFileOutputFormat", "-lazyOutput", "-D", "gochild.enabled=false",
		"-D", "mapreduce.output.fileoutputformat.compress=true", "-D", "mapreduce.output.fileoutputformat.compress.type=BLOCK",
		"-D", "mapreduce.map.output.compress=true", "-D", "mapreduce.job.encrypted-intermediate-data=true")
	if got := c.Output(t, "hadoop", "fs", "-text", putText(t, c, "part", parts["part-00000"])); got != "a\t1\nb\t2\n" {
		t.Errorf("Hadoop reads %q", got)
	}
}
