package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"gochild/internal/testenv"
)

// cluster is the one that GOCHILD_CLUSTER names, or else one of the benchmark's own.
type cluster struct {
	env []string
	own bool
	// dir is this run's folder on HDFS, and switchOn is what gochild install printed.
	dir, switchOn             string
	streamingJar, examplesJar string
}

func (c *cluster) script(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(testenv.Root(), "scripts", "cluster"), args...)
	cmd.Env = c.env
	return cmd
}

func (c *cluster) output(ctx context.Context, args ...string) (string, error) {
	out, err := testenv.Output(c.script(ctx, args...))
	return strings.TrimSpace(string(out)), err
}

func (b *bench) needCluster() (*cluster, error) {
	if b.cluster != nil {
		return b.cluster, nil
	}
	c := &cluster{env: os.Environ(), own: os.Getenv("GOCHILD_CLUSTER") == ""}
	if c.own {
		// There is room for the master and for one task on each core.
		c.env = append(c.env, "GOCHILD_CLUSTER="+filepath.Join(b.work, "cluster"), "CLUSTER_PORT=27000",
			"CLUSTER_TASK_JVM=stock", fmt.Sprint("CLUSTER_MEMORY=", 1024*(1+runtime.NumCPU())))
		if _, err := c.output(b.ctx, "up"); err != nil {
			return nil, err
		}
	}
	b.cluster = c
	exports, err := c.output(b.ctx, "env")
	if err != nil {
		return nil, err
	}
	printed, err := testenv.Output(b.command("bash", "-c", exports+"\n"+`printf '%s\n' "$HADOOP_STREAMING_JAR" "$HADOOP_EXAMPLES_JAR" "$HADOOP_CONF_DIR"`))
	if err != nil {
		return nil, err
	}
	values := strings.Split(string(printed), "\n")
	c.streamingJar, c.examplesJar = values[0], values[1]
	c.env = append(c.env, "HADOOP_CONF_DIR="+values[2])
	c.dir = fromFile(filepath.Join(values[2], "core-site.xml"), `(hdfs://[^<]*)`) + "/bench-" + filepath.Base(b.work)
	return c, nil
}

func (c *cluster) stop() (err error) {
	switch {
	case c == nil:
	case c.own:
		_, err = c.output(context.Background(), "down")
	case c.dir != "":
		_, err = c.output(context.Background(), "hdfs", "dfs", "-rm", "-r", "-f", c.dir)
	}
	return err
}

// upload copies an input to HDFS, and returns its folder there.
func (b *bench) upload(in generated) (string, error) {
	c, err := b.needCluster()
	if err != nil {
		return "", err
	}
	if _, err := c.output(b.ctx, "hdfs", "dfs", "-mkdir", "-p", c.dir); err != nil {
		return "", err
	}
	_, err = c.output(b.ctx, "hdfs", "dfs", "-put", "-f", in.dir, c.dir)
	return c.dir + "/" + filepath.Base(in.dir), err
}

func (b *bench) install(c *cluster) error {
	if c.switchOn != "" {
		return nil
	}
	install := b.command(b.gochild, "install", c.dir+"/bin")
	install.Env = c.env
	conf, err := testenv.Output(install)
	if err != nil {
		return err
	}
	c.switchOn, err = b.workFile("on*.xml", conf)
	return err
}

// clusterJob is one job on YARN, with gochild switched on and off.
type clusterJob struct {
	input input
	// example is a program in Hadoop's examples jar. Without one, the job is a Streaming job.
	example string
	options []string
}

func (j clusterJob) prepare(b *bench) (contest, error) {
	in, err := b.generate(j.input)
	if err != nil {
		return contest{}, err
	}
	inDir, err := b.upload(in)
	if err != nil {
		return contest{}, err
	}
	c := b.cluster
	if err := b.install(c); err != nil {
		return contest{}, err
	}
	runs, outputs := 0, map[string]string{}
	submit := func(name string, switches ...string) side {
		return side{name, func(string) *exec.Cmd {
			runs++
			out := fmt.Sprintf("%s-%s%d", inDir, j.example, runs)
			outputs[name] = out
			program, paths := []string{c.streamingJar}, []string{"-input", inDir, "-output", out}
			if j.example != "" {
				program, paths = []string{c.examplesJar, j.example}, []string{inDir, out}
			}
			// A reduce that starts early would count its wait for the maps as its own time.
			late := []string{"-D", "mapreduce.job.reduce.slowstart.completedmaps=1", "-D", "mapreduce.map.speculative=false", "-D", "mapreduce.reduce.speculative=false"}
			return c.script(b.ctx, slices.Concat([]string{"hadoop", "jar"}, program, switches, late, j.options, paths)...)
		}}
	}
	return contest{
		inputBytes: in.bytes, onCluster: true,
		sides: []side{submit(ourSide, "-conf", c.switchOn, "-D", "gochild.strict=true"), submit(javaSide)},
		check: func(ours, _ trial) error {
			if ours.counter("NATIVE_MAPS") == 0 || ours.counter("NATIVE_REDUCES") == 0 {
				return errors.New("not every kind of task was native")
			}
			return c.sameParts(b.ctx, outputs[ourSide], outputs[javaSide])
		},
	}, nil
}

func (c *cluster) sameParts(ctx context.Context, dirs ...string) error {
	var sums [][]byte
	for _, dir := range dirs {
		hash := sha256.New()
		cat := c.script(ctx, "hdfs", "dfs", "-cat", dir+"/part-*")
		cat.Stdout, cat.Stderr = hash, os.Stderr
		if err := cat.Run(); err != nil {
			return err
		}
		sums = append(sums, hash.Sum(nil))
	}
	if !bytes.Equal(sums[0], sums[1]) {
		return errors.New("the part files differ")
	}
	return nil
}

// counter finds a counter in what Hadoop's client printed.
func (t *trial) counter(name string) float64 {
	match := regexp.MustCompile(`\t` + regexp.QuoteMeta(name) + `=(\d+)`).FindSubmatch(slices.Concat(t.stdout, t.stderr))
	if match == nil {
		return 0
	}
	value, _ := strconv.ParseFloat(string(match[1]), 64)
	return value
}

func (t *trial) readTaskTimes() error {
	maps := t.counter("Total time spent by all map tasks (ms)") / 1000
	if maps == 0 {
		return fmt.Errorf("the client printed no counters: %s", t.stderr)
	}
	t.InTasks = maps + t.counter("Total time spent by all reduce tasks (ms)")/1000
	t.PerMap = maps / t.counter("Launched map tasks")
	return nil
}
