package yarn

import (
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"

	"gochild/internal/counters"
	"gochild/internal/disk"
	"gochild/internal/stage"
)

// meter keeps the counters of what a task uses: files, CPU and memory.
type meter struct {
	task  *stage.Task
	isMap bool
	// read and written are the bytes of spills and map outputs.
	read, written atomic.Int64
}

func (m *meter) measure() {
	files := map[string]int64{"FILE_BYTES_READ": m.read.Load(), "FILE_BYTES_WRITTEN": m.written.Load()}
	for _, total := range m.task.Files.Counters() {
		files[total.Counter] += total.Value
	}
	m.store(counters.FileSystemGroup, files)

	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	kind, memory := "REDUCE", processMemory()
	if m.isMap {
		kind = "MAP"
	}
	m.store(counters.TaskGroup, map[string]int64{
		"CPU_MILLISECONDS":                  cpuMillis(syscall.RUSAGE_SELF) + cpuMillis(syscall.RUSAGE_CHILDREN),
		"GC_TIME_MILLIS":                    int64(heap.PauseTotalNs / 1e6),
		"COMMITTED_HEAP_BYTES":              int64(heap.HeapSys - heap.HeapReleased),
		"PHYSICAL_MEMORY_BYTES":             memory["VmRSS"],
		"VIRTUAL_MEMORY_BYTES":              memory["VmSize"],
		kind + "_PHYSICAL_MEMORY_BYTES_MAX": memory["VmHWM"],
		kind + "_VIRTUAL_MEMORY_BYTES_MAX":  memory["VmPeak"],
	})
}

func (m *meter) store(group string, values map[string]int64) {
	for name, value := range values {
		m.task.Counters.Counter(counters.Name{Group: group, Counter: name}).Store(value)
	}
}

func cpuMillis(who int) int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(who, &usage) // it fails only for an unknown who
	return (usage.Utime.Nano() + usage.Stime.Nano()) / 1e6
}

// processMemory returns the sizes in /proc/self/status, in bytes. They are 0 where there is no such file.
func processMemory() map[string]int64 {
	status, _ := os.ReadFile("/proc/self/status")
	sizes := map[string]int64{}
	for line := range strings.Lines(string(status)) {
		name, value, _ := strings.Cut(line, ":")
		if number, ok := strings.CutSuffix(strings.TrimSpace(value), " kB"); ok {
			kibibytes, _ := strconv.ParseInt(number, 10, 64)
			sizes[name] = kibibytes << 10
		}
	}
	return sizes
}

// meteredFS is the local file system, with its bytes counted.
type meteredFS struct {
	disk.OS
	meter *meter
}

func (fs meteredFS) Create(name string, perm os.FileMode) (disk.File, error) {
	return fs.metered(fs.OS.Create(name, perm))
}

func (fs meteredFS) Open(name string) (disk.File, error) { return fs.metered(fs.OS.Open(name)) }

func (fs meteredFS) metered(file disk.File, err error) (disk.File, error) {
	if err != nil {
		return nil, err
	}
	return meteredFile{file, fs.meter}, nil
}

type meteredFile struct {
	disk.File
	meter *meter
}

// Fd lets disk.Reserve reach the file.
func (f meteredFile) Fd() uintptr { return f.File.(*os.File).Fd() }

func (f meteredFile) Read(b []byte) (int, error) {
	n, err := f.File.Read(b)
	f.meter.read.Add(int64(n))
	return n, err
}

func (f meteredFile) ReadAt(b []byte, offset int64) (int, error) {
	n, err := f.File.ReadAt(b, offset)
	f.meter.read.Add(int64(n))
	return n, err
}

func (f meteredFile) Write(b []byte) (int, error) {
	n, err := f.File.Write(b)
	f.meter.written.Add(int64(n))
	return n, err
}

func (f meteredFile) WriteAt(b []byte, offset int64) (int, error) {
	n, err := f.File.WriteAt(b, offset)
	f.meter.written.Add(int64(n))
	return n, err
}
