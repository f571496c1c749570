//go:build !linux

package main

import (
	"os"
	"os/exec"
	"strconv"
)

// Memory is measured only on Linux. Elsewhere it is 0, which stands for unknown.

func peakOfEnded(*os.ProcessState) int64 { return 0 }

func peakOfRunning(*os.Process) int64 { return 0 }

func privateOfChildren(*os.Process) int64 { return 0 }

// processorTime returns the user and system time of a process, as text that changes when they do.
// It is empty on Windows, where a server does no work in the background.
func processorTime(p *os.Process) string {
	out, _ := exec.Command("ps", "-o", "time=", "-p", strconv.Itoa(p.Pid)).Output()
	return string(out)
}
