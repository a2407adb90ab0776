package submit

import (
	"debug/buildinfo"
	"debug/elf"
	"fmt"
	"io"
	"runtime"
	"slices"
)

// checkPlatform returns an error, with its remedy, if the binary cannot start on a Linux node of
// the architecture. One that needs the node's libraries gets a warning: a plain "go build" makes
// such a binary, and so must a job that uses cgo. Running says that it is this program.
func checkPlatform(binary, arch string, running bool, warnings io.Writer) error {
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return fmt.Errorf("the binary to ship: %w", err)
	}
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	fix := remedy(info.Path, arch, running)
	if built := settings["GOOS"] + "/" + settings["GOARCH"]; built != "linux/"+arch {
		return fmt.Errorf("%s is built for %s, and the nodes are linux/%s (if they are not, give -arch). Build the job with%s", binary, built, arch, fix)
	}
	dynamic, err := needsLoader(binary)
	if err != nil {
		return fmt.Errorf("the binary to ship: %w", err)
	}
	if dynamic {
		fmt.Fprintf(warnings, "warning: %s is linked dynamically. If the nodes lack its libraries, build the job with%s\n", binary, fix)
	}
	return nil
}

func remedy(pkg, arch string, running bool) string {
	if pkg == "command-line-arguments" {
		pkg = "."
	}
	output := "job-linux-" + arch
	then := "submit with -binary " + output
	if running && runtime.GOOS == "linux" && runtime.GOARCH == arch {
		then = "run ./" + output + " submit"
	}
	return fmt.Sprintf("\n\tCGO_ENABLED=0 GOOS=linux GOARCH=%s go build -o %s %s\nand %s", arch, output, pkg, then)
}

func needsLoader(binary string) (bool, error) {
	file, err := elf.Open(binary)
	if err != nil {
		return false, err
	}
	defer file.Close()
	return slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }), nil
}
