package stage

import (
	"fmt"
	"runtime/debug"
	"sync"
)

// Parallel calls work(0) to work(n-1) at once, and returns the first error. That error is given
// to stop as it happens, so that the others can end early. A panic becomes an error with its stack.
func Parallel(n int, stop func(error), work func(i int) error) (first error) {
	var running sync.WaitGroup
	var failing sync.Once
	run := func(i int) {
		if err := Guard(func() error { return work(i) }); err != nil {
			failing.Do(func() {
				first = err
				stop(err)
			})
		}
	}
	for i := 1; i < n; i++ {
		running.Go(func() { run(i) })
	}
	if n > 0 {
		run(0)
	}
	running.Wait()
	return first
}

// Guard calls work, and turns a panic into an error with its stack.
func Guard(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}
