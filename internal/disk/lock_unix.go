//go:build linux || darwin

package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

const errLockHeld = unix.EWOULDBLOCK

func lockFile(file *os.File, mode lockMode) error {
	switch mode {
	case exclusiveOrFail:
		return flock(file, unix.LOCK_EX|unix.LOCK_NB)
	case shared:
		return flock(file, unix.LOCK_SH)
	case sharedOrFail:
		return flock(file, unix.LOCK_SH|unix.LOCK_NB)
	}
	return flock(file, unix.LOCK_EX)
}

func unlockFile(file *os.File) {
	_ = flock(file, unix.LOCK_UN) // fails only on a closed file, which holds no lock
}

func flock(file *os.File, how int) error {
	return control(file, func(fd uintptr) error {
		return uninterrupted(func() error { return unix.Flock(int(fd), how) })
	})
}
