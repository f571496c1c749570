// Package compat has only tests. They hold kidglove to two promises: a program
// written against a release works with every later one, and what a release
// stored opens whole in every later one.
//
// The text files in testdata list what programs can rely on, one feature a line.
// After an addition, this rewrites them and docs/reference.md:
//
//	go test ./internal/dev/compat -update
//
// Each folder in testdata/stored was written by the binary of a release, and each in
// testdata/programs holds a release's examples. Neither is ever changed.
// CONTRIBUTING.md says how a release adds its own.
package compat
