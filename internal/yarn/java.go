package yarn

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"gochild/jobconf"
)

// restoreJavaHome undoes the switch, which put gochild in front of the real JAVA_HOME.
func restoreJavaHome(java string) {
	if home, ok := strings.CutSuffix(java, "/bin/java"); ok {
		os.Setenv("JAVA_HOME", home)
	}
}

// ownJavaHome returns the JAVA_HOME in a job's list of variables, which the switch hides, or "".
func ownJavaHome(conf *jobconf.Conf, kind string) (home string) {
	list, ok := conf.Lookup("mapreduce." + kind + ".env")
	if !ok {
		list = conf.Get("mapred.child.env", "")
	}
	for variable := range strings.SplitSeq(list, ",") {
		// A value of several words is the switch itself, in its form for Hadoop 2.
		if value, ok := strings.CutPrefix(variable, "JAVA_HOME="); ok && !strings.Contains(value, " ") {
			home = os.ExpandEnv(value)
		}
	}
	return home
}

// handOver logs why, and becomes the JVM.
func (c *container) handOver(args []string, why error) int {
	c.log.Info("Handing over to the JVM: " + strings.ReplaceAll(why.Error(), "\n", "; "))
	if c.javaHome != "" {
		args = append([]string{filepath.Join(c.javaHome, "bin", "java")}, args[1:]...)
	}
	return execJava(args)
}

// execJava returns only if the JVM does not start.
func execJava(args []string) int {
	java, err := exec.LookPath(args[0])
	if err == nil {
		err = syscall.Exec(java, args, os.Environ())
	}
	fmt.Fprintf(os.Stderr, "gochild: cannot start the JVM: %v\n", err)
	return exitFailed
}
