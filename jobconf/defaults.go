package jobconf

type defaultValue struct {
	name, value string
	// universal says that every supported release has this default.
	universal bool
}

// addDefaults gives each property with no value its default.
func (c *Conf) addDefaults(onlyUniversal bool) {
	for i := range defaults {
		d := &defaults[i]
		if onlyUniversal && !d.universal {
			continue
		}
		if _, ok := c.values[d.name]; !ok {
			c.values[d.name] = d.value
			if !d.universal {
				c.assumed = append(c.assumed, d.name)
			}
		}
	}
}
