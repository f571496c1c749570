package disk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// searchOnly opens a folder to pass through it, which needs no right to read it.
const searchOnly = unix.O_PATH

// openParent opens the folder that holds p in one system call, which follows no link. If it cannot,
// as before Linux 5.6, the caller walks there name by name, and so learns what is in the way.
func (d descriptor) openParent(p string) (parent descriptor, name string, ok bool) {
	dir, name := path.Split(p)
	if dir == "" || name == "" || strings.Contains(p, "//") || strings.Contains("/"+p+"/", "/../") {
		return 0, "", false
	}
	fd, err := unix.Openat2(int(d), dir, &unix.OpenHow{
		Flags:   unix.O_DIRECTORY | searchOnly | unix.O_CLOEXEC,
		Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS,
	})
	return descriptor(fd), name, err == nil
}

func renameNoReplace(fromDir int, from string, toDir int, to string) error {
	return unix.Renameat2(fromDir, from, toDir, to, unix.RENAME_NOREPLACE)
}

func exchange(aDir int, a string, bDir int, b string) error {
	return unix.Renameat2(aDir, a, bDir, b, unix.RENAME_EXCHANGE)
}

// identity includes the birth time, because inode numbers are soon used again.
func identity(root descriptor) string {
	var st unix.Statx_t
	// If this fails, all folders have the same identity.
	_ = unix.Statx(int(root), "", unix.AT_EMPTY_PATH, unix.STATX_INO|unix.STATX_BTIME, &st)
	return fmt.Sprintf("%d-%d.%d", st.Ino, st.Btime.Sec, st.Btime.Nsec)
}

var direntBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// List reads the system's records itself, since the descriptor is no [os.File].
func (d descriptor) List() ([]Entry, error) {
	buffer := direntBuffers.Get().(*[32 << 10]byte)
	defer direntBuffers.Put(buffer)
	var entries []Entry
	for {
		var n int
		err := uninterrupted(func() (err error) {
			n, err = unix.Getdents(int(d), buffer[:])
			return err
		})
		if err != nil || n == 0 {
			return entries, err
		}
		// A record is an inode and an offset of 8 bytes, a length of 2, a type of 1, and a name.
		const nameOffset = 19
		next := func(rest []byte) []byte { return rest[binary.NativeEndian.Uint16(rest[16:]):] }
		count := 0
		for rest := buffer[:n]; len(rest) > 0; rest = next(rest) {
			count++
		}
		entries = slices.Grow(entries, count)
		// The names share one allocation, for which the records' lengths give enough room.
		var names strings.Builder
		names.Grow(n - count*(nameOffset+1))
		for rest := buffer[:n]; len(rest) > 0; rest = next(rest) {
			kind := rest[18] // the type bits of a mode, shifted right by 12
			padded := rest[nameOffset:]
			start := names.Len()
			names.Write(padded[:bytes.IndexByte(padded, 0)])
			name := names.String()[start:]
			if name == "." || name == ".." {
				continue
			}
			if kind != unix.DT_UNKNOWN {
				entries = append(entries, Entry{Name: name, Type: typeOf(uint32(kind) << 12)})
			} else if info, err := d.Lstat(name); err == nil {
				entries = append(entries, Entry{Name: name, Type: info.Mode.Type()})
			}
		}
	}
}

func (d descriptor) isFrozen(name string) bool {
	var st unix.Statx_t
	err := unix.Statx(int(d), name, unix.AT_SYMLINK_NOFOLLOW, 0, &st)
	return err == nil && st.Attributes&(unix.STATX_ATTR_IMMUTABLE|unix.STATX_ATTR_APPEND) != 0
}

// syncAround syncs the whole file system that holds the folder at p.
func (f *folder) syncAround(p string) error {
	err := f.do(p, func(dir int, name string) error {
		var root, own unix.Stat_t
		rootErr := unix.Fstat(int(f.root), &root)
		ownErr := unix.Fstatat(dir, name, &own, unix.AT_SYMLINK_NOFOLLOW)
		if rootErr != nil || ownErr != nil || root.Dev != own.Dev {
			return fs.ErrPermission
		}
		return unix.Syncfs(int(f.root))
	})
	if errors.Is(err, fs.ErrPermission) { // there is no descriptor on that file system, so all are synced
		unix.Sync()
		return nil
	}
	return err
}
