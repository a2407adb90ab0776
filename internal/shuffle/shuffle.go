// Package shuffle brings one partition of every map's output to a reduce, as one sorted stream.
package shuffle

// Source is where a reduce's input comes from.
type Source interface{}
