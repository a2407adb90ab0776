// Package token reads Hadoop's credentials files.
package token

// Credentials holds tokens and secret keys.
type Credentials struct{}
