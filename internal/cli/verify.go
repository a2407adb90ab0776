package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gochild/internal/fsys"
	"gochild/internal/oracle"
	"gochild/internal/plan"
	"gochild/jobconf"
)

type verifyOptions struct {
	mapOptions
	classPath string
}

// verification is what verify prints.
type verification struct {
	Verdict        oracle.Verdict `json:"verdict"`
	Where          string         `json:"where,omitempty"`
	JavaSeconds    float64        `json:"javaSeconds"`
	GochildSeconds float64        `json:"gochildSeconds"`
}

func verifyCommand() *cobra.Command {
	var o verifyOptions
	cmd := &cobra.Command{
		Use:   "verify --conf job.xml --split URI[:START+LENGTH] [--out DIR]",
		Short: "Run one map task here and in Java, and compare",
		Long: `verify runs a split in gochild and in Java's MapTask, and compares the outputs and the counters.
It says "identical" for the same bytes. It says "the same records" if they differ only in the order of equal keys,
in compressed or encrypted bytes, or in the batches that a combiner saw. Otherwise it names the first difference
and exits with 1.

It needs a JDK and your Hadoop: the one in $HADOOP_HOME, or else on PATH, or else the jars in --classpath.
It never writes to the job's output folder. With --out, it keeps both outputs, in DIR/gochild and DIR/java.`,
		Example: `  gochild verify --conf job.xml --split hdfs:///logs/day1:0+134217728`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			v, err := o.verify(cmd.Context(), cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			if err := v.print(cmd.OutOrStdout(), o.json); err != nil || v.Verdict != oracle.Different {
				return err
			}
			return errors.New("gochild's output is not Java's")
		},
	}
	o.register(cmd)
	cmd.Flags().StringVar(&o.classPath, "classpath", "", "Hadoop's class `path`, in place of the output of \"hadoop classpath\"")
	return cmd
}

func (o *verifyOptions) verify(ctx context.Context, stderr io.Writer) (v verification, err error) {
	conf, err := o.load()
	if err != nil {
		return v, err
	}
	dir, err := filepath.Abs(o.out)
	if o.out == "" {
		dir, err = os.MkdirTemp("", "gochild-verify")
		defer os.RemoveAll(dir)
	}
	if err != nil {
		return v, err
	}
	java, ours := oracle.Result{Dir: filepath.Join(dir, "java")}, oracle.Result{Dir: filepath.Join(dir, "gochild")}
	for _, side := range []string{java.Dir, ours.Dir} {
		if exists(side) {
			return v, fmt.Errorf("%s exists already", side)
		}
	}
	job := oracle.Job{Conf: o.file, Settings: o.defines, SpillKeyFile: o.keyFile}

	ourTask, start := o.mapOptions, time.Now()
	ourTask.defines = job.WritingTo(ours.Dir).Settings
	result, err := ourTask.run(ctx, ours.Dir, stderr)
	if err != nil {
		return v, err
	}
	ours.Counters, v.GochildSeconds = result.counters.ByGroup(), time.Since(start).Seconds()

	hadoop, err := o.hadoop(ctx, conf)
	if err != nil {
		return v, err
	}
	files := fsys.New(conf, fsys.Options{Patience: ctx})
	defer files.Close()
	split, err := o.splits.resolve(files)
	if err != nil {
		return v, err
	}
	start = time.Now()
	if java.Counters, err = hadoop.MapOnce(ctx, job.WritingTo(java.Dir), split, java.Dir); err != nil {
		return v, fmt.Errorf("gochild finished the task, but Java failed: %w", err)
	}
	v.JavaSeconds = time.Since(start).Seconds()

	c, err := hadoop.Compare(ctx, job, conf.Int("mapreduce.job.reduces", 1) == 0, java, ours)
	v.Verdict, v.Where = c.Verdict, c.Where
	return v, err
}

// hadoop returns the user's Hadoop, with the site files that gochild read and the job's own jar.
func (o *verifyOptions) hadoop(ctx context.Context, conf *jobconf.Conf) (_ *oracle.Java, err error) {
	jars := o.classPath
	if jars == "" {
		if jars, err = oracle.InstalledClassPath(ctx); err != nil {
			return nil, err
		}
	}
	entries := []string{os.Getenv("HADOOP_CONF_DIR"), jars}
	if jar := strings.TrimPrefix(conf.Get(plan.JobJar, ""), "file:"); exists(jar) {
		entries = append(entries, jar)
	}
	entries = slices.DeleteFunc(entries, func(entry string) bool { return entry == "" })
	java, err := oracle.Compile(ctx, strings.Join(entries, string(os.PathListSeparator)))
	if err != nil {
		return nil, err
	}
	java.UseInstalledLibraries()
	return java, nil
}

func (v verification) print(w io.Writer, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(w).Encode(v)
	}
	verdict := string(v.Verdict)
	if v.Where != "" {
		verdict += ": " + v.Where
	}
	_, err := fmt.Fprintf(w, "%s\nJava     %8.3f s\ngochild  %8.3f s\n", verdict, v.JavaSeconds, v.GochildSeconds)
	return err
}
