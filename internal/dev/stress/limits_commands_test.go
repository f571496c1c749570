//go:build linux

package stress

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// newMirror starts a web server on loopback that names the path that it was asked for, and returns its address.
func newMirror(t *testing.T) string {
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, "served", r.URL.Path)
	}))
	t.Cleanup(mirror.Close)
	return mirror.Listener.Addr().String()
}

// dialProxy is a line of bash that connects a new descriptor, $fd, to the command's own proxy.
const dialProxy = `proxy=${HTTP_PROXY##*[/@]}; exec {fd}<>/dev/tcp/${proxy%:*}/${proxy#*:}`

// fetchThroughProxy is a command that prints the proxy's answer to a request for the mirror.
func fetchThroughProxy(mirror, path string) string {
	request := fmt.Sprintf(`GET http://%s/%s HTTP/1.0\r\n\r\n`, mirror, path)
	return dialProxy + `; printf '` + request + `' >&$fd; cat <&$fd`
}

func (r *trial) run(command string) reply {
	r.t.Helper()
	return r.want(ok, "execute_command", args{"command": command})
}

func (r *trial) startJob(command string, tty bool) int {
	r.t.Helper()
	return r.want(ok, "execute_command", args{"command": command, "background": true, "tty": tty}).data.Job
}

// expectEnded wants a command to have run to its end, or to have been ended with the name of its limit.
func (r *trial) expectEnded(got reply, limit string, past int) {
	r.t.Helper()
	r.expect("the status", got.data.ExitCode, 137*past)
	r.expectIn(got.text, limit, past > 0)
	r.expect("the next command", r.run("echo next").data.Output, "next\n")
}

// Each of these commands asks for a fixed amount, so it does no harm if its limit fails.
var commandLimits = []limit{
	{"command-bytes", func(r *trial, past int) {
		r.lower("command-bytes=256MiB")
		// The block stays in memory while dd waits for a reader.
		command := fmt.Sprintf("dd if=/dev/zero bs=%dM count=1 status=none | sleep %d", 240+32*past, 2+30*past)
		r.expectEnded(r.run(command), "command-bytes", past)
	}},
	{"command-processes", func(r *trial, past int) {
		r.lower("command-processes=256")
		command := fmt.Sprintf("for ((i = 0; i < %d; i++)); do sleep %d & done; wait", 255+past, 3+30*past)
		r.expectEnded(r.run(command), "command-processes", past)
	}},
	{"tmp-bytes", func(r *trial, past int) {
		r.lower("tmp-bytes=256MiB")
		got := r.run(fmt.Sprintf("head -c %d /dev/zero > /tmp/a", 256*mib+past))
		r.expect("the status", got.data.ExitCode, past)
		r.expectIn(got.text, "tmp-bytes", true) // at the limit it is full too
	}},
	{"cache-bytes", func(r *trial, past int) {
		r.lower("cache-bytes=256MiB")
		got := r.run(fmt.Sprintf(`head -c %d /dev/zero > "$XDG_CACHE_HOME/a"`, (255+2*past)*mib))
		r.expectIn(got.text, "cache-bytes", past > 0)
		r.expect("the status of a look at it", r.run(`test -e "$XDG_CACHE_HOME/a"`).data.ExitCode, past)
	}},
	{"A command line", func(r *trial, past int) {
		command := "echo ran #" + strings.Repeat("x", 120*kib-10+past)
		r.expect("the output", r.want(refusedIf(past), "execute_command", args{"command": command}).data.Output, ifAt(past, "ran\n"))
	}},
	{"Entries of needs", func(r *trial, past int) {
		needs := strings.Fields(lines(16+past, "h%d.invalid "))
		r.want([]string{"denied", "too_large"}[past], "execute_command", args{"command": "true", "needs": needs})
	}},
	{"Input that waits for a job", func(r *trial, past int) {
		id := r.startJob("wc -c", false)
		r.want(refusedIf(past), "job", args{"id": id, "stdin": sized(4*mib+past-1) + "\n"})
		got := r.want(ok, "job", args{"id": id, "eof": true, "until": "exit"})
		r.expect("the bytes read", got.data.Output, fmt.Sprintln(4*mib*(1-past)))
	}},
	{"Input that waits for a job: unread", func(r *trial, past int) {
		id := r.startJob("sleep 600", false)
		r.want(ok, "job", args{"id": id, "stdin": sized(3*mib-1) + "\n"})
		r.want([]string{ok, "busy"}[past], "job", args{"id": id, "stdin": sized(mib+past*mib-1) + "\n"})
	}},
	{"A line typed into a terminal", func(r *trial, past int) {
		id := r.startJob(`stty -echo; echo ready; read -r line; echo "=${#line}="`, true)
		r.want(ok, "job", args{"id": id, "until": "ready"})
		got := r.want(refusedIf(past), "job", args{"id": id, "stdin": strings.Repeat("x", 4095+past) + "\n", "until": "exit"})
		r.expectIn(got.text, "=4095=", past == 0)
	}},
	{"Connections to the proxy", func(r *trial, past int) {
		mirror := newMirror(r.t)
		r.flags = []string{"--allow-domain", mirror}
		idle := fmt.Sprintf("for ((i = 0; i < %d; i++)); do %s; done; ", 511+past, dialProxy)
		r.expectIn(r.run(idle+fetchThroughProxy(mirror, "a")).data.Output, "served /a", past == 0)
		r.expectIn(r.run(fetchThroughProxy(mirror, "b")).data.Output, "served /b", true)
	}},
}
