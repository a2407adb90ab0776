// Package jobconf reads Hadoop's Configuration: defaults, site files and job.xml, with final
// values, includes, deprecated names and ${...} expansion.
//
// A getter whose value does not parse returns its default, and Err reports the failure. So read
// all settings, then check Err once.
package jobconf

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Conf is a Hadoop Configuration. It is safe for concurrent reads.
type Conf struct {
	values map[string]string
	// set holds the names given to Set rather than loaded: Configuration's overlay.
	set    map[string]bool
	system map[string]string
	// assumed names the values that are only the reference release's defaults.
	assumed []string
	release Release
	// sorted is the last list that All made. Clones share it, since each task of a job has the same names.
	sorted *atomic.Pointer[[]string]

	mu       sync.Mutex
	failures map[string]error
}

// New returns Hadoop's defaults.
func New() *Conf {
	c := empty()
	c.addDefaults(false)
	return c
}

func empty() *Conf {
	return &Conf{
		values: make(map[string]string, len(defaults)+200), set: map[string]bool{}, release: reference,
		sorted: new(atomic.Pointer[[]string]),
	}
}

// Clone returns an independent copy, which has no remembered errors.
func (c *Conf) Clone() *Conf {
	return &Conf{
		values: maps.Clone(c.values), set: maps.Clone(c.set), system: c.system, assumed: c.assumed, release: c.release,
		sorted: c.sorted,
	}
}

// Set sets a property, even a final one. A deprecated name sets its successor too.
func (c *Conf) Set(name, value string) {
	name = Trim(name)
	for _, n := range append(c.aliases(name), name) {
		c.values[n], c.set[n] = value, true
	}
}

// Define sets each NAME=VALUE in turn, as -D does, and returns c.
func (c *Conf) Define(settings ...string) *Conf {
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		c.Set(name, value)
	}
	return c
}

// Unset removes a property.
func (c *Conf) Unset(name string) {
	names := c.aliases(name)
	if names == nil {
		names = []string{name}
	}
	for _, n := range names {
		delete(c.values, n)
		delete(c.set, n)
	}
}

// Raw returns a property's value with no ${...} expanded.
func (c *Conf) Raw(name string) (string, bool) {
	value, ok := c.values[currentName(Trim(name))]
	return value, ok
}

// Lookup returns a property's expanded value, and whether it is set.
func (c *Conf) Lookup(name string) (string, bool) {
	value, ok := c.Raw(name)
	return c.expand(name, value), ok
}

// Get returns a property's value, or def if it is not set. Either is expanded.
func (c *Conf) Get(name, def string) string {
	value, ok := c.Raw(name)
	if !ok {
		value = def
	}
	return c.expand(name, value)
}

// All yields each name and raw value as Configuration.iterator does, but in the order of the names.
// A deprecated name is among them only after Set or SetDeprecatedProperties gave it a value.
func (c *Conf) All() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, name := range c.names() {
			if !yield(name, c.values[name]) {
				return
			}
		}
	}
}

func (c *Conf) names() []string {
	lacks := func(name string) bool {
		_, ok := c.values[name]
		return !ok
	}
	if last := c.sorted.Load(); last != nil && len(*last) == len(c.values) && !slices.ContainsFunc(*last, lacks) {
		return *last
	}
	names := slices.Sorted(maps.Keys(c.values))
	c.sorted.Store(&names)
	return names
}

// WithPrefix returns the expanded values of the properties whose names start with prefix, by the
// rest of their names.
func (c *Conf) WithPrefix(prefix string) map[string]string {
	found := map[string]string{}
	for name := range c.values {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			found[rest] = c.Get(name, "")
		}
	}
	return found
}

// Err reports each value that a getter could not parse or expand.
func (c *Conf) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.failures) == 0 { // callers may ask after each property
		return nil
	}
	var all []error
	for _, name := range slices.Sorted(maps.Keys(c.failures)) {
		all = append(all, c.failures[name])
	}
	return errors.Join(all...)
}

func (c *Conf) failf(name, format string, args ...any) {
	c.fail(name, fmt.Errorf("%s: %s", name, fmt.Sprintf(format, args...)))
}

func (c *Conf) fail(name string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.failures == nil {
		c.failures = map[string]error{}
	}
	c.failures[name] = err
}
