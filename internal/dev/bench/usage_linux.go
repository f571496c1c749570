package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// peakOfEnded returns the peak resident bytes of a process that has ended. The figure is
// never below this program's own size, which a child inherits.
func peakOfEnded(p *os.ProcessState) int64 {
	return p.SysUsage().(*syscall.Rusage).Maxrss << 10
}

// peakOfRunning returns the peak resident bytes of a process so far.
func peakOfRunning(p *os.Process) int64 { return statusBytes(fmt.Sprint(p.Pid), "VmHWM:") }

// privateOfChildren returns the anonymous memory of p's children. kidglove's child is the
// sandbox's supervisor, which runs the same executable, so its other pages are counted already.
func privateOfChildren(p *os.Process) (total int64) {
	processes, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, file := range processes {
		status, _ := os.ReadFile(file) // the process may have ended
		if strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", p.Pid)) {
			total += statusBytes(filepath.Base(filepath.Dir(file)), "RssAnon:")
		}
	}
	return total
}

// statusBytes returns one of the sizes in a process's status file.
func statusBytes(pid, field string) int64 {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	_, rest, _ := strings.Cut(string(status), field)
	var kib int64
	_, _ = fmt.Sscan(rest, &kib) // 0 stands for unknown
	return kib << 10
}

// processorTime returns the user and system time of a process, as text that changes when they do.
func processorTime(p *os.Process) string {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.Pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])) // those after the program's name
	if len(fields) < 13 {
		return ""
	}
	return fields[11] + " " + fields[12]
}
