package yarn

import (
	"math"

	"gochild/internal/handover"
)

// beyondBuffer covers the stacks, the I/O buffers and the heap's growth in steps of 64 MiB.
const beyondBuffer = 128 << 20

// checkVirtualMemory returns a reason if the node manager would kill the task once its buffer is
// full. Go's runtime reserves over a gigabyte of addresses, which a small container does not allow.
func (c *container) checkVirtualMemory(buffer int64) error {
	const property = "yarn.nodemanager.vmem-check-enabled"
	if c.mustBeNative() || !c.conf.Bool(property, true) {
		return nil
	}
	limit := int64(float64(c.memoryMiB()) * c.conf.Double("yarn.nodemanager.vmem-pmem-ratio", 2.1))
	if need := (processMemory()["VmSize"] + buffer + beyondBuffer) >> 20; need > limit {
		return handover.Because(property, "the container allows %d MiB of virtual memory, and the task needs %d", limit, need)
	}
	return nil
}

// memoryMiB is what JobConf.getMemoryRequired asks for, rounded up as the scheduler does.
func (c *container) memoryMiB() int {
	asked := c.conf.Int("mapreduce."+c.kind()+".memory.mb", -1)
	if asked <= 0 {
		// If the job names neither, the master derives -Xmx from 1024, and rounding must not lift that.
		asked = int(math.Floor(float64(c.command.heap>>20-1) / c.conf.Double("mapreduce.job.heap.memory-mb.ratio", 0.8)))
	}
	step := max(1, c.conf.Int("yarn.scheduler.minimum-allocation-mb", 1024))
	return max(1, (asked+step-1)/step) * step
}
