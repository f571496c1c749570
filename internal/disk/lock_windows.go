package disk

import (
	"os"

	"golang.org/x/sys/windows"
)

const errLockHeld = windows.ERROR_LOCK_VIOLATION

func lockFile(file *os.File, mode lockMode) error {
	var flags uint32 // none means shared
	switch mode {
	case exclusiveOrFail:
		flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	case exclusive:
		flags = windows.LOCKFILE_EXCLUSIVE_LOCK
	case sharedOrFail:
		flags = windows.LOCKFILE_FAIL_IMMEDIATELY
	}
	return control(file, func(fd uintptr) error {
		return windows.LockFileEx(windows.Handle(fd), flags, 0, 1, 0, new(windows.Overlapped))
	})
}

func unlockFile(file *os.File) {
	// This fails only on a file that is closed or not locked.
	_ = control(file, func(fd uintptr) error {
		return windows.UnlockFileEx(windows.Handle(fd), 0, 1, 0, new(windows.Overlapped))
	})
}
