//go:build unix

package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/fault"
)

func (l *launcher) Explain(line, output string) []string {
	shell := l.Shell()
	if shell.Confinement == backend.Unconfined {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return explain(l.config, shell, l.last, line, output)
}

// explain guesses from a failed command's output what the sandbox stopped. It goes by the
// wording of common tools' errors, in English and Chinese.
func explain(c Config, shell backend.Shell, last Spec, line, output string) []string {
	lower := strings.ToLower(output)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(lower, phrase) })
	}
	var (
		denied   = says("permission denied", "eacces", "operation not permitted", "权限不够", "不允许的操作")
		readOnly = says("read-only file system", "erofs", "只读文件系统")
		busy     = says("resource busy", "ebusy", "设备或资源忙")
		missing  = says("no such file", "enoent", "directory nonexistent", "没有那个文件或目录")
		socket   = denied && says("socket", "dial ", "connect", "listen", "urlopen")
		ping     = says("ping: ", "ping6: ") && says("socket", "cap_net_raw")

		offline = says("network is unreachable", "enetunreach", "could not resolve", "name resolution",
			"name or service not known", "no such host", "dial tcp", "dial udp", "eai_again", "enotfound",
			"failed to establish a new connection", "网络不可达", "域名解析")
		refused = says("connection refused", "econnrefused", "couldn't connect", "failed to connect", "拒绝连接")
	)
	namedInOutput := func(path string) bool { return strings.Contains(output, path[strings.LastIndexByte(path, '/')+1:]) }
	masked := says("unsupported file type", "would be overwritten", "sparse-checkout", "paths are ignored")
	secret := (denied || busy || masked) && slices.ContainsFunc(last.Hidden, namedInOutput)
	gitIsOpen := last.WriteGit ||
		slices.ContainsFunc(c.AllowWrite, func(path string) bool { return filepath.Base(path) == ".git" })
	aboutGit := (readOnly || busy) && (says(".git/", ".git'") || strings.HasPrefix(line, "git "))
	// Git stash says nothing, or nothing of the cause, when it cannot write the index.
	stashed := strings.Contains(line, "git ") && strings.Contains(line, " stash") && len(last.Git) > 0 &&
		shell.Confinement == backend.Confined

	// There is at most one note on the network, and one on everything else.
	var notes []string
	note := func(format string, controls ...any) { notes = append(notes, fmt.Sprintf(format, controls...)) }
	switch {
	case ping && shell.Network:
		note("In the sandbox, ping works only if the host's sysctl net.ipv4.ping_group_range includes the user's group. "+
			"The user can set that, or start kidglove with %s.", fault.Unconfined)
	case offline && (shell.Hosts != "" || len(last.Hosts) > 0) && !shell.Network:
		note("The sandbox reaches allowed hosts only through the proxy in $HTTPS_PROXY, and looks up no names. "+
			"For a program that cannot use a proxy, the user can give it the whole network with %s.", fault.Network)
	case offline && !shell.Network && shell.BoundsTmp: // which, like the proxy, takes namespaces
		note(`The sandbox has no network. To ask the user for a host, run the command again with needs ["HOST"]. `+
			"The user can also allow it with %s HOST, or every host with %s.", fault.AllowDomain, fault.Network)
	case !shell.Network && (socket || offline):
		if shell.Confinement == backend.Confined && !socket {
			note(`The sandbox has no network. To ask the user for a host, run the command again with needs ["HOST"], `+
				"which serves programs that follow HTTPS_PROXY. The user can open all of it with %s.", fault.Network)
			break
		}
		note("The sandbox has no network. The user can allow it with %s.", fault.Network)
	case !shell.Network && refused:
		note("The sandbox has its own loopback, which reaches only this workspace's commands and jobs. "+
			`For a server of the user's machine, connect to 127.0.0.1 and ask with needs ["127.0.0.1:PORT"], `+
			"which serves programs that follow HTTP_PROXY. The user can also give it the host's with %s.", fault.Network)
	}
	switch {
	case secret:
		note("The sandbox hides files that hold secrets, such as .env, and any that the user has denied. "+
			"The user can show a secret with %s PATTERN.", fault.Reveal)
	case refusedConfig(output): // Caveats has said it
	case !gitIsOpen && !c.ReadOnly && (aboutGit || stashed):
		note(`The sandbox keeps .git read-only. To ask the user, run the command again with needs ["git"]. `+
			"The user can also open it with %s .git.", fault.AllowWrite)
	case gitIsOpen && !last.WriteGit && !c.ReadOnly && readOnly && says("index.lock"):
		note(`The sandbox keeps this repository read-only. To ask the user, run the command again with needs ["git"].`)
	case gitIsOpen && aboutGit && says(".git/", ".git'"):
		note("The sandbox keeps git's hooks and configuration, submodules, and the user's own repositories and " +
			"worktrees from being changed or removed. No needs lifts that.")
	case c.ReadOnly && (readOnly || denied && !socket):
		note("The workspace is read-only (%s). "+
			"The user can open a path with %s PATH.", fault.ReadOnly, fault.AllowWrite)
	case readOnly:
		note("The sandbox lets commands write only the workspace, $TMPDIR and $XDG_CACHE_HOME. "+
			`To ask the user for another path, run the command again with needs ["write:PATH"]. `+
			"The user can also add it with %s PATH.", fault.AllowWrite)
	case missing && shell.BoundsTmp && namesHostTmp(c, output):
		note("The sandbox has a /tmp of its own, without the user's files. "+
			`To ask the user for a path in theirs, run the command again with needs ["write:PATH"]. `+
			"The user can also add it with %s PATH.", fault.AllowWrite)
	case says(".sock", "no new privileges", "must be setuid", "must be owned by uid 0", "failed to connect to bus"):
		note("The sandbox keeps commands from the host's services and from privileges. "+
			"The user can turn it off with %s.", fault.Unconfined)
	case denied && !socket && !ping && !says("bash: line 1: ./"): // that one is a script without its x bit
		note("The sandbox may be the cause: it hides credentials, gives no privileges and limits writing. "+
			"The user can add a writable path with %s PATH, or turn it off with %s.", fault.AllowWrite, fault.Unconfined)
	case busy:
		note("The sandbox keeps hidden files, .git and the folders above them from being moved or removed. "+
			"The user can lift that with %s PATTERN or %s.", fault.Reveal, fault.Unconfined)
	}
	return notes
}

// namesHostTmp reports whether the output has a path in something that the host's /tmp holds, and the sandbox's does not.
func namesHostTmp(c Config, output string) bool {
	shown := slices.Concat([]string{c.Workspace}, c.AllowWrite)
	endsPath := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`:,'"‘’“”()`, r) }
	for word := range strings.FieldsFuncSeq(output, endsPath) {
		rest, inTmp := strings.CutPrefix(filepath.Clean(word), "/tmp/")
		isShown := func(dir string) bool { return strings.HasPrefix(word+"/", filepath.Clean(dir)+"/") }
		if !inTmp || slices.ContainsFunc(shown, isShown) {
			continue
		}
		top, _, _ := strings.Cut(rest, "/")
		if _, err := os.Lstat("/tmp/" + top); err == nil {
			return true
		}
	}
	return false
}
