// Package proxy carries connections across the edge of a sandbox that has no network. A [Proxy] lets one command
// out to the hosts that its rules allow, and [Forward] lets the user in to a server. The caller supplies the
// sockets inside the sandbox, so nothing here depends on the system.
package proxy

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/kidglove/kidglove/internal/fault"
)

const maxNotes = 8

// Config is what a proxy is made of.
type Config struct {
	Allowed Rules // for whoever connects
	// Granted are for this command alone. Others share its loopback, so these need the password in the proxy's URL.
	Granted Rules
	// Alone, if set, reports that no other command can have connected. Maven 3.8, which sends no password, relies on it.
	Alone    func() bool
	Upstream httpproxy.Config // the user's own proxies
	// Local, if set, answers the requests that are made to the proxy itself.
	Local http.Handler
	// Note, if set, is told in a sentence of each host that was refused or could not be reached.
	Note func(string)
	// Lookup finds a name's addresses; nil for the system's resolver.
	Lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// A Proxy is an HTTP proxy for one command.
type Proxy struct {
	config   Config
	url      url.URL
	rules    Rules // the allowed and the granted
	upstream func(*url.URL) (*url.URL, error)
	server   http.Server
	cancel   context.CancelFunc // ends the tunnels, which the server does not track

	// Plain HTTP goes through one of these. Only the first checks addresses, since the second dials only the user's proxy.
	direct, relayed http.Transport

	mu    sync.Mutex
	noted []string
}

// Serve answers on the listener until the proxy is closed.
func Serve(listener net.Listener, c Config) *Proxy {
	if c.Lookup == nil {
		c.Lookup = net.DefaultResolver.LookupNetIP
	}
	ctx, cancel := context.WithCancel(context.Background())
	p := &Proxy{
		config:   c,
		url:      url.URL{Scheme: "http", Host: listener.Addr().String()},
		rules:    slices.Concat(c.Allowed, c.Granted),
		upstream: c.Upstream.ProxyFunc(),
		cancel:   cancel,
	}
	if len(c.Granted) > 0 {
		p.url.User = url.UserPassword("kidglove", rand.Text())
	}
	p.direct = http.Transport{DialContext: p.dialChecked, DisableCompression: true, MaxIdleConns: 16}
	p.relayed = http.Transport{
		Proxy:       func(r *http.Request) (*url.URL, error) { return p.upstream(r.URL) },
		DialContext: dialer().DialContext, DisableCompression: true, MaxIdleConns: 16,
	}
	p.server = http.Server{
		Handler:           http.HandlerFunc(p.handle),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          log.New(io.Discard, "", 0),
	}
	go func() { _ = p.server.Serve(limit(listener)) }()
	return p
}

// Close ends every connection.
func (p *Proxy) Close() {
	p.cancel()
	_ = p.server.Close()
	p.direct.CloseIdleConnections()
	p.relayed.CloseIdleConnections()
}

func (p *Proxy) handle(w http.ResponseWriter, r *http.Request) {
	if r.URL.Host == "" && p.config.Local != nil {
		p.config.Local.ServeHTTP(w, r)
		return
	}
	t, ok := parseTarget(r.URL.Host)
	tunnel := r.Method == http.MethodConnect
	if !tunnel {
		t.port = cmp.Or(t.port, 80)
	}
	switch {
	case !ok || t.port == 0 || !tunnel && r.URL.Scheme != "http":
		http.Error(w, "The sandbox's proxy takes an http URL, or CONNECT with a host and a port.", http.StatusBadRequest)
	case r.Method == http.MethodTrace: // the user's proxy would echo its own credentials
		http.Error(w, "The sandbox's proxy does not pass on TRACE.", http.StatusMethodNotAllowed)
	case !p.rules.allow(t):
		p.fail(w, t, notAllowed(t))
	case !p.config.Allowed.allow(t) && !p.isOwn(r):
		if strings.Contains(r.UserAgent(), "Java") { // other programs answer this challenge with the password
			p.note(fmt.Sprintf("While other commands run, %s needs the password in $HTTPS_PROXY, which Maven 3.8 does not "+
				"send. End the jobs first, or the user can allow it with %s %[1]s.", t.host, fault.AllowDomain))
		}
		w.Header().Set("Proxy-Authenticate", `Basic realm="kidglove"`)
		http.Error(w, "This host needs the password in the command's HTTP_PROXY.", http.StatusProxyAuthRequired)
	case tunnel:
		p.tunnel(w, r, t)
	default:
		p.relay(w, r, t)
	}
}

// isOwn reports whether a request comes from the proxy's own command.
func (p *Proxy) isOwn(r *http.Request) bool {
	if p.config.Alone != nil && p.config.Alone() {
		return true
	}
	return subtle.ConstantTimeCompare([]byte(r.Header.Get("Proxy-Authorization")), []byte(basic(p.url.User))) == 1
}

// relay passes on a request in plain HTTP.
func (p *Proxy) relay(w http.ResponseWriter, r *http.Request, t target) {
	via, err := p.upstreamFor("http", t)
	if err != nil {
		p.fail(w, t, err)
		return
	}
	transport := &p.direct
	if via != nil {
		transport = &p.relayed
	}
	relay := httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Host, r.Out.URL.RawQuery = t.String(), r.In.URL.RawQuery
		},
		ModifyResponse: func(response *http.Response) error {
			if response.StatusCode == http.StatusProxyAuthRequired {
				return answered(response)
			}
			return nil
		},
		ErrorHandler:  func(w http.ResponseWriter, _ *http.Request, err error) { p.fail(w, t, err) },
		Transport:     transport,
		FlushInterval: -1,
		ErrorLog:      p.server.ErrorLog,
	}
	relay.ServeHTTP(w, r)
}

// tunnel answers CONNECT.
func (p *Proxy) tunnel(w http.ResponseWriter, r *http.Request, t target) {
	outer, err := p.connect(r.Context(), t)
	if err != nil {
		p.fail(w, t, err)
		return
	}
	defer outer.Close()
	inner, buffer, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer inner.Close()
	early, _ := buffer.Peek(buffer.Reader.Buffered())
	if _, err := outer.Write(early); err != nil {
		return
	}
	if _, err := io.WriteString(inner, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return
	}
	join(p.server.BaseContext(nil), inner, outer)
}

// fail tells both the program and the command's caller, since few programs show what a proxy said.
func (p *Proxy) fail(w http.ResponseWriter, t target, err error) {
	status, sentence := http.StatusBadGateway, fmt.Sprintf("%s is allowed, but could not be reached: %v.", t, err)
	if why, refused := errors.AsType[refusal](err); refused {
		status, sentence = http.StatusForbidden, string(why)
	}
	if !errors.Is(err, context.Canceled) {
		p.note(sentence)
	}
	http.Error(w, sentence, status)
}

func (p *Proxy) note(sentence string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.config.Note == nil || len(p.noted) > maxNotes || slices.Contains(p.noted, sentence) {
		return
	}
	if len(p.noted) == maxNotes {
		sentence = "Further connections were refused or failed, and are not listed."
	}
	p.noted = append(p.noted, sentence)
	p.config.Note(sentence)
}
