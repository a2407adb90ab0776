// Package jobconf reads Hadoop's Configuration.
package jobconf

// Conf is a Hadoop Configuration.
type Conf struct{}
