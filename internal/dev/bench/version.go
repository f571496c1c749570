package main

import (
	"bytes"
	"fmt"
	"os/exec"
)

// startsPerRun is high because a start is so short that any other process disturbs it.
const startsPerRun = 30

// versionTable compares what it costs to start kidglove and ripgrep, which every search pays.
func (b bench) versionTable() error {
	pairs, err := alternate(b.runs*startsPerRun, printVersion(b.kidglove, "kidglove"), printVersion(b.ripgrep, "ripgrep"))
	if err != nil {
		return err
	}
	fmt.Print("\n### Starting\n\n| Work | kidglove | ripgrep | Ratio |\n|---|--:|--:|--:|\n")
	printPeerRow("`--version`", "ms", pairs, sample.milliseconds)
	return nil
}

func printVersion(program, name string) trial {
	return func() (sample, error) {
		out, wall, err := timed(exec.Command(program, "--version"))
		if err == nil && !bytes.HasPrefix(out, []byte(name+" ")) {
			err = fmt.Errorf("%s --version printed %q", program, out)
		}
		return sample{wall: wall}, err
	}
}
