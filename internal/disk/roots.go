package disk

import (
	"path"
	"path/filepath"
	"runtime"
	"strings"
)

// CutRoot reports whether an absolute path begins with one of a folder's absolute paths.
// It returns the rest, which is empty or begins with a slash.
func CutRoot(roots []string, name string) (rest string, ok bool) {
	if runtime.GOOS == "windows" {
		name = strings.TrimPrefix(filepath.ToSlash(name), "//?/")
	}
	for _, candidate := range []string{name, path.Clean(name)} {
		for _, root := range roots {
			root = strings.TrimSuffix(filepath.ToSlash(root), "/")
			if len(candidate) < len(root) {
				continue
			}
			head, tail := candidate[:len(root)], candidate[len(root):]
			same := head == root || (runtime.GOOS == "windows" && strings.EqualFold(head, root))
			if same && (tail == "" || tail[0] == '/') {
				return tail, true
			}
		}
	}
	return "", false
}
