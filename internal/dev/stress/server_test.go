//go:build linux

package stress

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A server is one process of kidglove mcp.
type server struct {
	cmd    *exec.Cmd
	stdio  mcp.Transport // nil for HTTP
	url    string
	token  string
	killed atomic.Bool
	ended  chan struct{}
	said   strings.Builder // its stderr but for the log; read it after ended
}

func (s site) start(overHTTP bool, flags ...string) (*server, error) {
	v := &server{token: rand.Text(), ended: make(chan struct{})}
	v.cmd = exec.Command(os.Getenv(binaryVariable), append([]string{"mcp", "--structured", "--yes", "-C", s.workspace}, flags...)...)
	v.cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.top + "/home", "KIDGLOVE_CONFIG=off", "KIDGLOVE_STATE_DIR=" + s.state, "KIDGLOVE_TOKEN=" + v.token}
	v.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if s.user != 0 {
		v.cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(s.user), Gid: uint32(s.user)}
	}
	if overHTTP {
		v.cmd.Args = append(v.cmd.Args, "--http", "127.0.0.1:0")
	} else {
		in, _ := v.cmd.StdinPipe() // these fail only where Start does
		out, _ := v.cmd.StdoutPipe()
		v.stdio = &mcp.IOTransport{Reader: out, Writer: in}
	}
	stderr, _ := v.cmd.StderrPipe()
	if err := v.cmd.Start(); err != nil {
		return nil, err
	}
	listening := make(chan string, 1)
	go v.follow(stderr, listening)
	if overHTTP {
		select {
		case v.url = <-listening:
		case <-v.ended:
			return nil, fmt.Errorf("the server did not start: %s", &v.said)
		}
	}
	return v, nil
}

func (v *server) follow(stderr io.Reader, listening chan<- string) {
	defer close(v.ended)
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		var record struct{ Msg, URL string }
		if json.Unmarshal(lines.Bytes(), &record) != nil {
			fmt.Fprintln(&v.said, lines.Text())
		} else if record.Msg == "listening" {
			listening <- record.URL
		}
	}
	_ = v.cmd.Wait()
}

func (v *server) pid() int { return v.cmd.Process.Pid }

func (v *server) kill() {
	v.killed.Store(true)
	_ = v.cmd.Process.Kill()
	<-v.ended
}

// A session is the official client on one server.
type session struct {
	*mcp.ClientSession
	server *server
	web    *http.Transport
}

func (v *server) connect(ctx context.Context, protocol string) (s *session, err error) {
	s = &session{server: v, web: new(http.Transport)}
	transport := v.stdio
	if transport == nil {
		transport = &mcp.StreamableClientTransport{Endpoint: v.url, HTTPClient: &http.Client{Transport: s}, MaxRetries: -1}
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "stress", Version: "1"}, nil)
	if s.ClientSession, err = client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: protocol}); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *session) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+s.server.token)
	return s.web.RoundTrip(r)
}

func (s *session) close() {
	_ = s.Close()
	s.web.CloseIdleConnections()
}

type args = map[string]any

// The outcomes of a call, beside the error codes.
const (
	ok       = "ok"
	noAnswer = "no answer"
)

type reply struct {
	outcome, text string
	images        [][]byte
	data          struct {
		Change, Job, Total int
		Unindexed          int
		Content, Output    string
		NextPages          string `json:"next_pages"`
		ExitCode           int    `json:"exit_code"`
		Truncated          bool
		TimedOut           bool `json:"timed_out"`
		Uncovered, Notes   []string
		Rows               [][]any
		TotalRows          int `json:"total_rows"`
		Entries, Matches   []any
		Changes            []struct{ ID int }
	}
}

func (s *session) call(ctx context.Context, tool string, arguments args) (r reply) {
	result, err := s.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return reply{outcome: noAnswer, text: err.Error()}
	}
	r.outcome = ok
	for _, content := range result.Content {
		switch content := content.(type) {
		case *mcp.TextContent:
			r.text += content.Text
		case *mcp.ImageContent:
			r.images = append(r.images, content.Data)
		}
	}
	if result.IsError {
		r.outcome, _, _ = strings.Cut(r.text, ":")
	}
	data, _ := json.Marshal(result.StructuredContent) // it came from JSON
	if err := json.Unmarshal(data, &r.data); err != nil {
		return reply{outcome: "unreadable", text: err.Error()}
	}
	return r
}
