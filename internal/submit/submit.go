// Package submit sends a job written in Go to a cluster. Hadoop's streaming jar does the
// submitting, though no record passes through Streaming.
package submit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"gochild/internal/install"
	"gochild/internal/local"
	"gochild/jobconf"
)

// link is the binary's name in a container. It differs from that of a gochild which the site ships.
const link = "gochild-job"

// Job is a job to submit.
type Job struct {
	Name string
	// Binary is the file to ship, or "" for the running program. Arch is the nodes' GOARCH.
	Binary, Arch string
	Options      *local.Options
	// Conf is what the options make of the site's configuration.
	Conf *jobconf.Conf
	// Classes are the properties that name the job's parts and types.
	Classes     map[string]string
	JavaReduces bool
}

// Run submits the job, and waits for its end. Hadoop's client shows the progress.
func (j *Job) Run(ctx context.Context, stdout, stderr io.Writer) error {
	binary, err := j.binary(stderr)
	if err != nil {
		return err
	}
	// With no HADOOP_CONF_DIR, only the client knows its site files.
	if os.Getenv("HADOOP_CONF_DIR") != "" && j.Conf.Get("mapreduce.framework.name", "local") == "local" {
		return errors.New("mapreduce.framework.name is local, and Hadoop's local runner cannot run Go: set it to yarn, or use the command run")
	}
	client, err := findClient()
	if err != nil {
		return err
	}
	properties, err := j.properties(binary)
	if err != nil {
		return err
	}
	file, err := os.CreateTemp("", "gochild-job-*.xml")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(jobconf.WriteProperties(file, maps.All(properties)), file.Close()); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, client[0], append(client[1:], j.arguments(file.Name())...)...)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	switch err := cmd.Run(); {
	case err != nil && ctx.Err() != nil:
		return errors.New("stopped; a job that was submitted runs on, until 'mapred job -kill ID'")
	case err != nil:
		return fmt.Errorf("the job did not succeed: %s: %w", filepath.Base(cmd.Path), err)
	}
	return nil
}

func (j *Job) binary(warnings io.Writer) (path string, err error) {
	if j.Binary == "" {
		path, err = os.Executable()
	} else {
		path, err = filepath.Abs(j.Binary)
	}
	if err != nil {
		return "", err
	}
	return path, checkPlatform(path, j.Arch, j.Binary == "", warnings)
}

// properties go to the client in a file: its option parser strips quotes, its JVM decodes
// arguments by the locale, and anyone on the machine can read a command line.
func (j *Job) properties(binary string) (map[string]string, error) {
	properties := map[string]string{}
	if _, named := j.Conf.Lookup("mapreduce.job.name"); !named {
		properties["mapreduce.job.name"] = j.Name
	}
	for _, property := range j.Options.Properties {
		// Conf has settled which of a property's old and new names came last.
		name, _, _ := strings.Cut(property, "=")
		properties[name], _ = j.Conf.Raw(name)
	}
	settings, err := install.Configure(j.Conf, install.Target{Link: link})
	if err != nil {
		return nil, err
	}
	for name, value := range settings.Properties {
		if !j.JavaReduces || !strings.HasPrefix(name, "mapreduce.reduce.") {
			properties[name] = value
		}
	}
	uri := url.URL{Scheme: "file", Path: binary, Fragment: link}
	properties["tmpfiles"] = strings.Join(append(j.Conf.Strings("tmpfiles"), strings.ReplaceAll(uri.String(), ",", "%2C")), ",")
	if archives, ok := j.Conf.Lookup("tmparchives"); ok {
		properties["tmparchives"] = archives
	}
	return properties, nil
}

// arguments are the streaming jar's. The generic options must come first.
func (j *Job) arguments(propertiesFile string) (args []string) {
	add := func(option, value string) {
		if value != "" {
			args = append(args, option, value)
		}
	}
	o := j.Options
	for _, file := range append(slices.Clone(o.ConfFiles), propertiesFile) {
		add("-conf", plainPath(file))
	}
	// Unlike a file, -D overrides what the site has made final. An uber job runs in the master's JVM.
	add("-D", "mapreduce.job.ubertask.enable=false")
	for _, name := range slices.Sorted(maps.Keys(j.Classes)) {
		add("-D", name+"="+j.Classes[name])
	}
	add("-fs", o.FileSystem)
	add("-libjars", j.Conf.Get("tmpjars", ""))
	for _, input := range o.Inputs {
		add("-input", plainPath(input))
	}
	add("-output", plainPath(o.Output))
	add("-inputformat", o.InputFormat)
	add("-outputformat", o.OutputFormat)
	add("-partitioner", o.Partitioner)
	add("-numReduceTasks", o.Reduces)
	if o.LazyOutput {
		args = append(args, "-lazyOutput")
	}
	if o.Verbose {
		args = append(args, "-verbose")
	}
	return args
}

// plainPath respells a path that Commons CLI would take for an option, or would strip of a quote.
func plainPath(path string) string {
	if strings.HasPrefix(path, "-") || strings.HasPrefix(path, `"`) {
		path = "./" + path
	}
	if strings.HasSuffix(path, `"`) {
		path += "/"
	}
	return path
}
