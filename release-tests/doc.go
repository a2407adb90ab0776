// Package release tests what a stranger gets: a clone, an archive and the manual.
// The tests build gochild from nothing, so -short skips most of them.
package release
