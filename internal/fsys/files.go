// Package fsys reaches local and HDFS files by their Hadoop paths.
package fsys

// Files reaches the file systems of one job.
type Files struct{}
