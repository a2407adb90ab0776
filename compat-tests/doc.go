// Package compat checks gochild against real Hadoop. Its tests need a JDK and the build tag compat.
//
// harness_test.go runs the classes in java/ in one shared JVM, and samemap_test.go compares a
// map task with Java's.
package compat
