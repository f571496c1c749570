//go:build !linux

package main

import "os"

// Memory is measured only on Linux. Elsewhere it is 0, which stands for unknown.

func peakOfEnded(*os.ProcessState) int64 { return 0 }

func peakOfRunning(*os.Process) int64 { return 0 }

func privateOfChildren(*os.Process) int64 { return 0 }
