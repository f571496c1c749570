//go:build linux

package stress

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// killOne ends a server. Chance seldom hits a commit, so every other time it lies in wait for one.
func (s *soak) killOne(random *rand.Rand) error {
	if random.IntN(2) == 0 {
		for began := time.Now(); time.Since(began) < time.Second; time.Sleep(200 * time.Microsecond) {
			if victim := s.stopInMidCommit(); victim != nil {
				s.count("kills", "in mid-commit")
				return victim.restart(s)
			}
		}
	}
	s.count("kills", "at random")
	return s.victims[random.IntN(len(s.victims))].restart(s)
}

// stopInMidCommit returns a victim that it has stopped with the lock held and temporary files made, or nil.
func (s *soak) stopInMidCommit() *post {
	committing := func() bool {
		entries, _ := os.ReadDir(s.path("shared"))
		return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), tempPrefix) })
	}
	if !committing() {
		return nil
	}
	var lock syscall.Stat_t
	if locks, _ := filepath.Glob(s.state + "/workspaces/*/lock"); len(locks) != 1 || syscall.Stat(locks[0], &lock) != nil {
		return nil
	}
	holder := lockHolder(lock.Ino)
	for _, p := range s.victims {
		if v := p.current(); v.pid() == holder {
			_ = v.cmd.Process.Signal(syscall.SIGSTOP)
			time.Sleep(time.Millisecond)
			if lockHolder(lock.Ino) == holder && committing() {
				return p
			}
			_ = v.cmd.Process.Signal(syscall.SIGCONT)
		}
	}
	return nil
}

// fillDisk keeps the disk full for a second, and gives back a little now and then
// so that calls fail at every stage.
func (s *soak) fillDisk(random *rand.Rand) error {
	ballast, err := os.Create(filepath.Join(s.top, "ballast"))
	if err != nil {
		return err
	}
	defer os.Remove(ballast.Name())
	defer ballast.Close()
	s.count("full disk", "times")
	var size int64
	block := make([]byte, mib)
	for range 20 {
		for err = nil; err == nil; {
			var n int
			if n, err = syscall.Pwrite(int(ballast.Fd()), block, size); err == nil {
				size += int64(n)
			}
		}
		if !errors.Is(err, syscall.ENOSPC) {
			return err
		}
		size = max(0, size-random.Int64N(32*kib))
		if err := ballast.Truncate(size); err != nil {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
	return nil
}

func TestCommandThatCannotBeCapturedLeavesTheDiskFree(t *testing.T) {
	if *soakTime == 0 {
		needLong(t)
	}
	r := newTrial(t, smallDisk(t, 16*mib))
	for _, name := range []string{"a", "b", "c"} {
		r.putNoise(name, 4*mib)
	}
	r.expect("the cause", isFull(r.want("io", "execute_command", args{"command": "echo > ran"})), true)
	r.expect("the command's file", r.exists("ran"), false)
	r.want(ok, "write_file", args{"file_path": "d", "content": "there is still room"})
}
