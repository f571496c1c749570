package proxy

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/http/httpproxy"
)

func rules(t *testing.T, texts ...string) Rules {
	t.Helper()
	parsed, err := ParseRules(texts)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestRules(t *testing.T) {
	allowed := rules(t, "Pkg.test.", "*.cdn.test", "one.test:443", "10.0.0.5", "[::1]:81", "镜像.test")
	for text, want := range map[string]bool{
		"pkg.test:80": true, "PKG.TEST.:1": true, "a.pkg.test:80": false, "xpkg.test:80": false,
		"a.b.cdn.test:80": true, "cdn.test:80": false, "xcdn.test:80": false, "a.cdn.test.other.test:80": false,
		"one.test:443": true, "one.test:80": false, "10.0.0.5:22": true, "[::ffff:10.0.0.5]:22": true,
		"[0::1]:81": true, "[::1]:82": false, "镜像.test:80": true,
	} {
		if target, ok := parseTarget(text); !ok || allowed.allow(target) != want {
			t.Errorf("%s: parsed %v, want allowed to be %v", text, ok, want)
		}
	}
	for _, bad := range []string{
		"", "*", "*.", "a.*.test", "https://a.test", "a.test/x", "a.test,b.test", "a b.test", "a.test:0", "a.test:x",
		"*.10.0.0.5", "*.0.1", "127.1", "0x7f000001", "10.0.0.0/8", "u@a.test", "fe80::1%lo",
	} {
		if _, err := ParseRules([]string{bad}); err == nil {
			t.Errorf("%q was taken for a host", bad)
		}
	}
}

func TestOnlyPublicAddressesPass(t *testing.T) {
	for want, list := range map[bool]string{
		true: "1.2.3.4 100.63.255.255 100.128.0.0 172.32.0.1 ::ffff:1.2.3.4 2400::1 64:ff9b::102:304",
		false: "127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.1.2.3 172.16.0.1 192.168.0.1 169.254.1.1 100.64.0.0 " +
			"100.127.255.255 224.0.0.1 255.255.255.255 198.18.0.1 :: ::1 fe80::1 fe80::1%lo fd00::1 fec0::1 ff02::1 " +
			"::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1::1",
	} {
		for text := range strings.FieldsSeq(list) {
			if isPublic(netip.MustParseAddr(text)) != want {
				t.Errorf("%s: want public to be %v", text, want)
			}
		}
	}
}

// serve starts a proxy for which every name is at 127.0.0.1.
func serve(t *testing.T, c Config) *Proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	c.Lookup = func(context.Context, string, string) ([]netip.Addr, error) {
		return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
	}
	p := Serve(listener, c)
	t.Cleanup(p.Close)
	return p
}

// get returns the status and the body, or the error.
func get(via url.URL, address string) string {
	transport := &http.Transport{Proxy: http.ProxyURL(&via), TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	defer transport.CloseIdleConnections()
	response, err := (&http.Client{Transport: transport}).Get(address)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.Status + " " + string(body)
}

func wantIn(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("want %q in %q", want, got)
	}
}

func TestNameAtLoopbackNeedsItsAddressAllowed(t *testing.T) {
	for _, start := range []func(http.Handler) *httptest.Server{httptest.NewServer, httptest.NewTLSServer} {
		var asked atomic.Int32
		server := start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			asked.Add(1)
			_, _ = io.WriteString(w, "served"+r.Header.Get("Proxy-Authorization")+".")
		}))
		defer server.Close()
		address := server.Listener.Addr().String()
		named := strings.Replace(server.URL, "127.0.0.1", "pkg.test", 1)

		notes := make(chan string, 10)
		p := serve(t, Config{Allowed: rules(t, "pkg.test", "127.0.0.1:1"), Note: func(s string) { notes <- s }})
		wantIn(t, get(p.url, named), "Forbidden")
		wantIn(t, <-notes, "AllowDomain "+address)
		wantIn(t, get(p.url, server.URL), "Forbidden")

		p = serve(t, Config{Allowed: rules(t, address), Granted: rules(t, "pkg.test")})
		wantIn(t, get(url.URL{Scheme: "http", Host: p.Address()}, named), "Proxy Authentication Required")
		if asked.Load() != 0 {
			t.Error("a refused request reached the server")
		}
		wantIn(t, get(p.url, named), "served.")
	}
}

func TestUsersOwnProxy(t *testing.T) {
	answer := func(text string) *httptest.Server {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if text == "relayed" && r.Header.Get("Proxy-Authorization") != basic(url.UserPassword("me", "made-up")) {
				w.WriteHeader(http.StatusProxyAuthRequired)
			}
			_, _ = io.WriteString(w, text)
		}))
		t.Cleanup(server.Close)
		return server
	}
	theirs, near := answer("relayed").Listener.Addr().String(), answer("direct")
	with := func(setting string) url.URL {
		return serve(t, Config{
			Allowed:  rules(t, "*.test", near.Listener.Addr().String()),
			Upstream: httpproxy.Config{HTTPProxy: setting, NoProxy: "near.test"},
		}).url
	}
	wantIn(t, get(with("me:made-up@"+theirs), "http://far.test/"), "200 OK relayed")
	wantIn(t, get(with("me:made-up@"+theirs), strings.Replace(near.URL, "127.0.0.1", "near.test", 1)), "200 OK direct")
	wantIn(t, get(with("me:wrong@"+theirs), "http://far.test/"), "the user's proxy answered 407")
	got := get(with("http://me:made-up%@"+theirs), "http://far.test/")
	wantIn(t, got, "HTTP_PROXY is not")
	if strings.Contains(got, "made-up") {
		t.Errorf("the password is in %q", got)
	}
}

func TestRefusalAdvisesARuleThatWorks(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "served")
	}))
	defer server.Close()
	address := server.Listener.Addr().String()
	port := strings.TrimPrefix(address, "127.0.0.1")
	with := func(granted ...string) url.URL { return serve(t, Config{Granted: rules(t, granted...)}).url }

	wantIn(t, get(with(), "http://localhost"+port), `needs ["`+address+`"]`)
	wantIn(t, get(with(address), server.URL), "served")

	wantIn(t, get(with(), "http://mirror"+port), `needs ["mirror`+port+`"]`)
	wantIn(t, get(with("mirror"+port), "http://mirror"+port), `needs ["`+address+`"]`)
	wantIn(t, get(with("mirror"+port, address), "http://mirror"+port), "served")
}
