package cli

import (
	"fmt"
	"os"
	"runtime/pprof"
)

// startProfile writes a CPU profile to the file that GOCHILD_CPUPROFILE names, until stop is called.
func startProfile() (stop func()) {
	path := os.Getenv("GOCHILD_CPUPROFILE")
	if path == "" {
		return func() {}
	}
	file, err := os.Create(path)
	if err == nil {
		err = pprof.StartCPUProfile(file)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "gochild: no CPU profile:", err)
	}
	return func() {
		pprof.StopCPUProfile()
		file.Close()
	}
}
