package yarn

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"gochild/internal/handover"
)

// localDirs are the application's folders on this node's disks.
func localDirs() []string {
	return strings.FieldsFunc(os.Getenv("LOCAL_DIRS"), func(c rune) bool { return c == ',' })
}

// localize sets the properties that YarnChild.configureTask sets.
func (c *container) localize() error {
	dirs := localDirs()
	if len(dirs) == 0 {
		return errors.New("LOCAL_DIRS is not set")
	}
	// container[_eEPOCH]_CLUSTER_APPLICATION_ATTEMPT_NUMBER
	parts := strings.Split(os.Getenv("CONTAINER_ID"), "_")
	masterAttempt, err := strconv.Atoi(parts[max(0, len(parts)-2)])
	if err != nil {
		return fmt.Errorf("CONTAINER_ID: %w", err)
	}
	c.id.Configure(c.conf)
	c.conf.Set("mapreduce.job.application.attempt.id", strconv.Itoa(masterAttempt))
	c.conf.Set("ipc.client.tcpnodelay", "true")
	c.conf.Set("mapreduce.task.local.output.class", "org.apache.hadoop.mapred.YarnOutputFiles")
	c.conf.Set("mapreduce.cluster.local.dir", strings.Join(dirs, ","))
	shared, err := sharedWorkDir(dirs)
	c.conf.Set("mapreduce.job.local.dir", shared)
	return errors.Join(err, c.localizeCache("archives"), c.localizeCache("files"))
}

// sharedWorkDir returns the folder that a job's tasks share on one node.
func sharedWorkDir(dirs []string) (string, error) {
	for _, dir := range dirs {
		work := filepath.Join(dir, "work")
		if _, err := os.Stat(work); err == nil {
			return work, nil
		}
	}
	return makeUnder(dirs, 0, "work")
}

// makeUnder makes a folder under one of dirs. It tries them in turn, from number first.
func makeUnder(dirs []string, first int, name string) (string, error) {
	var failures error
	for i := range dirs {
		dir := filepath.Join(dirs[(first+i)%len(dirs)], name)
		err := os.MkdirAll(dir, 0o777)
		if err == nil {
			return dir, nil
		}
		failures = errors.Join(failures, err)
	}
	return "", failures
}

// localizeCache lists the links to the distributed cache, as MRApps.setupDistributedCacheLocal does.
func (c *container) localizeCache(kind string) error {
	property := "mapreduce.job.cache." + kind
	var links []string
	for _, entry := range c.conf.Strings(property) {
		uri, err := url.Parse(entry)
		if err != nil {
			return handover.Because(property, "%v", errors.Unwrap(err))
		}
		links = append(links, filepath.Join(c.workDir, cmp.Or(uri.Fragment, path.Base(uri.Path))))
	}
	if len(links) > 0 {
		c.conf.Set("mapreduce.job.cache.local."+kind, strings.Join(links, ","))
	}
	return nil
}

// writeJobFile replaces the link to the job's file by the task's own, which a command may read.
func (c *container) writeJobFile() error {
	if err := os.Remove(jobFile); err != nil {
		return err
	}
	file, err := os.OpenFile(jobFile, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o640)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 64<<10)
	return errors.Join(c.conf.WriteXML(out), out.Flush(), file.Close())
}
