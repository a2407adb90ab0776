package jobconf

import (
	"slices"
	"sync"
)

// rename says that a deprecated name stands for a current one. Either may have several rows.
type rename struct {
	old, current string
	// latest marks the one old name that Configuration finds from the current one.
	latest bool
}

type renameIndex struct {
	successors  map[string][]string
	predecessor map[string]string
}

var renamed = sync.OnceValue(func() renameIndex {
	index := renameIndex{make(map[string][]string, len(renames)), make(map[string]string, len(renames))}
	for _, r := range &renames {
		index.successors[r.old] = append(index.successors[r.old], r.current)
		if r.latest {
			index.predecessor[r.current] = r.old
		}
	}
	return index
})

// currentName is the name under which a property is read.
func currentName(name string) string {
	if names := renamed().successors[name]; names != nil {
		return names[len(names)-1]
	}
	return name
}

// aliases returns the names that change along with name, as in Configuration.getAlternativeNames.
func (c *Conf) aliases(name string) []string {
	index := renamed()
	if names := index.successors[name]; names != nil {
		return slices.Clip(names)
	}
	old := index.predecessor[name]
	names := slices.Clip(index.successors[old])
	if _, ok := c.values[old]; ok && names != nil {
		return append(names, old)
	}
	return names
}

// SetDeprecatedProperties copies each value that came from Set to the property's deprecated
// names, so that All yields those too. Streaming does so before it builds an environment.
func (c *Conf) SetDeprecatedProperties() {
	for _, r := range slices.Backward(renames[:]) { // the first successor wins
		if c.set[r.current] {
			c.values[r.old], c.set[r.old] = c.values[r.current], true
		}
	}
}
