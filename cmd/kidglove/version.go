package main

import (
	"errors"
	"runtime/debug"
	"strconv"

	"github.com/spf13/pflag"
)

// version is the module's, which the Go tool takes from the tag or the commit.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// errVersion ends the parsing of a command line that asks for the version.
var errVersion = errors.New("the version was asked for")

// declareVersion adds --version. cobra's own flag would need a template for our wording. A program that can run
// templates keeps every exported method of every type, which makes this one 4 MB larger and slower to start.
func declareVersion(flags *pflag.FlagSet) {
	flags.VarPF(versionFlag{}, "version", "v", "print the version").NoOptDefVal = "true"
}

type versionFlag struct{}

func (versionFlag) Type() string     { return "bool" }
func (versionFlag) IsBoolFlag() bool { return true }
func (versionFlag) String() string   { return "false" }

func (versionFlag) Set(value string) error {
	asked, err := strconv.ParseBool(value)
	if asked {
		return errVersion
	}
	return err
}
