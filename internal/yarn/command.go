package yarn

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const yarnChild = "org.apache.hadoop.mapred.YarnChild"

// IsJVMCommand reports whether args are a java command, as they are when gochild is in JAVA_HOME.
func IsJVMCommand(args []string) bool { return len(args) > 0 && filepath.Base(args[0]) == "java" }

// jvmCommand is what a java command line tells the JVM.
type jvmCommand struct {
	// mainClass is empty if the command runs a jar or a module.
	mainClass  string
	arguments  []string
	properties map[string]string
	classPath  string
	// heap is -Xmx in bytes, or 0.
	heap int64
}

// parseCommand reads the arguments of java, among the options that a JVM takes from the environment.
func parseCommand(args []string) jvmCommand {
	c := jvmCommand{properties: map[string]string{}, classPath: os.Getenv("CLASSPATH")}
	c.takeOptions(strings.Fields(os.Getenv("JAVA_TOOL_OPTIONS")))
	if rest := c.takeOptions(args); len(rest) > 0 && !strings.HasPrefix(rest[0], "-") {
		c.mainClass, c.arguments = rest[0], rest[1:]
	}
	c.takeOptions(strings.Fields(os.Getenv("_JAVA_OPTIONS")))
	return c
}

// takeOptions returns what follows the JVM's options. The last of an option's kind wins.
func (c *jvmCommand) takeOptions(args []string) []string {
	for ; len(args) > 0 && strings.HasPrefix(args[0], "-"); args = args[1:] {
		switch option := args[0]; {
		case option == "-jar" || option == "-m" || option == "--module":
			return args
		case slices.Contains([]string{"-cp", "-classpath", "--class-path"}, option) && len(args) > 1:
			args = args[1:]
			c.classPath = args[0]
		case takesArgument(option) && len(args) > 1:
			args = args[1:]
		case strings.HasPrefix(option, "-D"):
			name, value, _ := strings.Cut(option[len("-D"):], "=")
			c.properties[name] = value
		case strings.HasPrefix(option, "-Xmx"):
			c.heap = parseSize(option[len("-Xmx"):])
		case strings.HasPrefix(option, "-XX:MaxHeapSize="):
			c.heap = parseSize(option[len("-XX:MaxHeapSize="):])
		}
	}
	return args
}

func takesArgument(option string) bool {
	return slices.Contains([]string{
		"-p", "--module-path", "--upgrade-module-path", "--add-modules", "--limit-modules",
		"--add-opens", "--add-exports", "--add-reads", "--patch-module", "--enable-native-access",
	}, option)
}

// parseSize reads a size such as 820m, and returns 0 for anything else.
func parseSize(size string) int64 {
	shift := 0
	if size != "" {
		if i := strings.IndexByte("kmgtKMGT", size[len(size)-1]); i >= 0 {
			size, shift = size[:len(size)-1], 10*(i%4+1)
		}
	}
	n, err := strconv.ParseUint(size, 10, 62-shift)
	if err != nil {
		return 0
	}
	return int64(n) << shift
}

// classDirs returns the entries of the class path in which the JVM would look for site files.
func (c *jvmCommand) classDirs() []string {
	return slices.DeleteFunc(filepath.SplitList(c.classPath), func(entry string) bool { return strings.HasSuffix(entry, "*") })
}

// hadoopRelease returns the version in the name of the jar that holds YarnChild, or "".
func (c *jvmCommand) hadoopRelease() string {
	for _, entry := range filepath.SplitList(c.classPath) {
		names := []string{filepath.Base(entry)}
		if dir, ok := strings.CutSuffix(entry, "*"); ok {
			names = list(filepath.Clean(dir))
		}
		for _, name := range names {
			rest, named := strings.CutPrefix(name, "hadoop-mapreduce-client-app-")
			if release, ok := strings.CutSuffix(rest, ".jar"); named && ok && !strings.HasSuffix(release, "-tests") {
				return release
			}
		}
	}
	return ""
}

// list returns no names for a folder that is missing, as many on a class path are.
func list(dir string) []string {
	file, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer file.Close()
	names, _ := file.Readdirnames(0)
	return names
}
