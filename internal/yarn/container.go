package yarn

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strconv"

	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/internal/ipc"
	"gochild/internal/plan"
	"gochild/internal/sasl"
	"gochild/internal/task"
	"gochild/internal/token"
	"gochild/internal/umbilical"
	"gochild/jobconf"
)

const jobFile = "job.xml"

// container is what YARN gives a task. A field stays zero if load fails before reaching it.
type container struct {
	command jvmCommand
	job     *plan.Custom
	log     *slog.Logger

	id          task.ID
	jvmID       int64
	conf        *jobconf.Conf
	javaHome    string
	workDir     string
	credentials *token.Credentials
	jobToken    token.Token
	master      *umbilical.Client
	files       *fsys.Files
}

// load reads the command line, the environment and the container's files. It calls nobody.
func (c *container) load() (err error) {
	args := c.command.arguments
	if len(args) != 4 {
		return fmt.Errorf("YarnChild takes HOST PORT ATTEMPT JVM-ID, not %q", args)
	}
	if c.id, err = task.ParseID(args[2]); err != nil {
		return err
	}
	if c.jvmID, err = strconv.ParseInt(args[3], 10, 64); err != nil {
		return fmt.Errorf("the JVM's id: %w", err)
	}
	if c.workDir, err = os.Getwd(); err != nil {
		return err
	}
	if c.conf, err = jobconf.LoadSite(c.command.classDirs(), jobFile); err != nil {
		return err
	}
	c.conf.SetSystemProperties(c.command.properties)
	if c.javaHome = ownJavaHome(c.conf, c.kind()); c.javaHome != "" {
		os.Setenv("JAVA_HOME", c.javaHome)
	}

	version := c.command.hadoopRelease()
	release, _ := jobconf.ParseRelease(version) // a vendor's build or a snapshot may differ in any way
	protocol, known := umbilical.ProtocolOf(release)
	if version == "" {
		return handover.Because("", "no jar on the class path tells Hadoop's version")
	} else if !known {
		return handover.Because("", "Hadoop %s is not a release that gochild knows", version)
	}
	c.conf.SetRelease(release)
	if c.credentials, err = token.ReadFile(os.Getenv("HADOOP_TOKEN_FILE_LOCATION")); err != nil {
		return err
	}
	if c.jobToken, known = c.credentials.OfKind(token.JobKind); !known {
		return errors.New("the container's credentials hold no job token")
	}
	dial := ipc.TokenDialer(net.JoinHostPort(args[0], args[1]), c.jobToken, sasl.ProtectionOf(c.conf))
	c.master = umbilical.NewClient(dial, protocol, c.id)
	return nil
}

// kind is the word for the task in the names of properties.
func (c *container) kind() string {
	if c.id.Map {
		return "map"
	}
	return "reduce"
}

func (c *container) mustBeNative() bool { return c.whyNative() != "" }

// whyNative says why the JVM cannot take the task, or is empty if it can.
func (c *container) whyNative() string {
	// The reduces of a Go job may be all Java's.
	if job := c.job; job != nil && (c.id.Map || job.Reducer != nil || job.Order != nil || job.Grouping != nil) {
		return "the job is written in Go"
	}
	if c.conf != nil && plan.IsStrict(c.conf) {
		return "gochild.strict is true"
	}
	return ""
}
