//go:build linux

package stress

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// post sends a body to the trial's HTTP server as a client of 2025 does, and returns the answer with its status.
func (r *trial) post(session, body string) (status int, header http.Header, answer string) {
	request, err := http.NewRequestWithContext(r.t.Context(), http.MethodPost, r.session.server.url, strings.NewReader(body))
	must(r.t, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	if session != "" {
		request.Header.Set("Mcp-Session-Id", session)
	}
	response, err := r.session.RoundTrip(request)
	if err != nil {
		return 0, nil, err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body) // the caller sees what is missing
	return response.StatusCode, response.Header, string(text)
}

func (r *trial) openSession() string {
	status, header, answer := r.post("", initialize)
	if status != http.StatusOK {
		r.t.Fatal(status, answer)
	}
	return header.Get("Mcp-Session-Id")
}

const (
	initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":` +
		`{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"stress","version":"1"}}}`
	ping = `{"jsonrpc":"2.0","id":2,"method":"ping"}`
)

var serverLimits = []limit{
	{"http-calls", func(r *trial, past int) {
		r.overHTTP = true
		r.connect()
		r.put(r.t, ".gitignore", "*\n")
		var calls sync.WaitGroup
		outcomes := make([]string, 63+past)
		r.measure("the calls", func() {
			for i := range outcomes {
				command := fmt.Sprintf("touch began%d; sleep 1; until test -e go; do sleep 1; done", i)
				calls.Go(func() {
					outcomes[i] = r.session.call(r.t.Context(), "execute_command", args{"command": command}).outcome
				})
			}
			for began, deadline := []string{}, time.Now().Add(time.Minute); len(began) < len(outcomes); {
				if time.Now().After(deadline) {
					r.t.Fatalf("only %d calls began", len(began))
				}
				time.Sleep(50 * time.Millisecond)
				began, _ = filepath.Glob(r.path("began*"))
			}
			r.expect("one more call", r.session.call(r.t.Context(), "ls", args{}).outcome, []string{ok, "busy"}[past])
			r.put(r.t, "go", "")
			calls.Wait()
		})
		r.expect("the outcomes", strings.Join(outcomes, ""), strings.Repeat(ok, len(outcomes)))
	}},
	{"http-calls: all of the largest size", func(r *trial, past int) {
		r.overHTTP = true
		r.connect()
		arguments := args{"sql": "SELECT 1", "limit": 1, "padding": strings.Repeat("x", 15*mib)}
		var calls sync.WaitGroup
		r.measure("the calls", func() {
			for range 4 + 12*past { // more than the server takes in at once, so that the rest must wait
				calls.Go(func() {
					r.expect("the outcome", r.session.call(r.t.Context(), "query", arguments).outcome, "invalid_argument")
				})
			}
			calls.Wait()
		})
	}},
	{"The body of an HTTP request", func(r *trial, past int) {
		r.overHTTP = true
		r.measure("the request", func() {
			status, _, _ := r.post(r.openSession(), strings.Repeat(" ", 17*mib+past-len(ping))+ping)
			r.expect("the status", status, []int{http.StatusOK, http.StatusRequestEntityTooLarge}[past])
		})
	}},
	{"Messages in a batch on stdio", func(r *trial, past int) {
		v, err := r.start(false)
		must(r.t, err)
		defer v.kill()
		pipes := v.stdio.(*mcp.IOTransport)
		answers := bufio.NewReader(pipes.Reader)
		pings := strings.TrimSuffix(lines(256+past, `{"jsonrpc":"2.0","id":"p%d","method":"ping"},`), ",")
		var answer string
		for _, line := range []string{initialize, "[" + pings + "]"} {
			fmt.Fprintln(pipes.Writer, line)
			answer, err = answers.ReadString('\n')
			must(r.t, err)
		}
		r.most = cost{cpu: cpuTime(v.pid()), peak: memory(v.pid(), "VmHWM")}
		r.expect("the results", strings.Count(answer, `"result"`), 256*(1-past))
	}},
	{"HTTP sessions", func(r *trial, past int) {
		r.overHTTP = true
		r.measure("the sessions", func() {
			oldest := r.openSession()
			for range 1023 + past {
				r.openSession()
			}
			status, _, _ := r.post(oldest, ping)
			r.expect("the oldest one's status", status, []int{http.StatusOK, http.StatusNotFound}[past])
		})
	}},
}
