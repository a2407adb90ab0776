package submit

import (
	"debug/buildinfo"
	"debug/elf"
	"fmt"
	"runtime"
	"slices"
)

// checkPlatform returns an error, with its remedy, unless the binary starts on any Linux node of
// the architecture. Running says that it is this program.
func checkPlatform(binary, arch string, running bool) error {
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return fmt.Errorf("the binary to ship: %w", err)
	}
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	var problem string
	if built := settings["GOOS"] + "/" + settings["GOARCH"]; built != "linux/"+arch {
		problem = fmt.Sprintf("is built for %s, and the nodes are linux/%s (if they are not, give -arch)", built, arch)
	} else if dynamic, err := needsLoader(binary); err != nil {
		return fmt.Errorf("the binary to ship: %w", err)
	} else if dynamic {
		problem = "is linked dynamically, to libraries that the nodes may lack"
	} else {
		return nil
	}
	pkg := info.Path
	if pkg == "command-line-arguments" {
		pkg = "."
	}
	output, then := "job-linux-"+arch, "submit with -binary job-linux-"+arch
	if running && runtime.GOOS == "linux" && runtime.GOARCH == arch {
		then = "run ./" + output + " submit"
	}
	return fmt.Errorf("%s %s. Build the job with\n\tCGO_ENABLED=0 GOOS=linux GOARCH=%s go build -o %s %s\nand %s", binary, problem, arch, output, pkg, then)
}

func needsLoader(binary string) (bool, error) {
	file, err := elf.Open(binary)
	if err != nil {
		return false, err
	}
	defer file.Close()
	return slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }), nil
}
