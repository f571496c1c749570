package proxy

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	socks "golang.org/x/net/proxy"
)

const dialTime = 30 * time.Second

func dialer() *net.Dialer { return &net.Dialer{Timeout: dialTime} }

// connect opens a connection to an allowed target.
func (p *Proxy) connect(ctx context.Context, t target) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTime)
	defer cancel()
	via, err := p.upstreamFor("https", t)
	switch {
	case err != nil:
		return nil, err
	case via == nil:
		return p.dialChecked(ctx, "tcp", t.String())
	case strings.HasPrefix(via.Scheme, "socks5"):
		through, err := socks.FromURL(via, dialer())
		if err != nil {
			return nil, err
		}
		return through.(socks.ContextDialer).DialContext(ctx, "tcp", t.String())
	}
	return connectThrough(ctx, via, t)
}

// upstreamFor returns the user's proxy for a target, or nil. Its errors never quote the setting, which may hold a password.
func (p *Proxy) upstreamFor(scheme string, t target) (*url.URL, error) {
	setting := p.config.Upstream.HTTPProxy
	if scheme == "https" {
		setting = p.config.Upstream.HTTPSProxy
	}
	if setting == "" {
		return nil, nil
	}
	if !strings.Contains(setting, "://") {
		setting = "http://" + setting
	}
	// The library would go round a proxy whose setting it cannot read.
	parsed, err := url.Parse(setting)
	if err != nil || parsed.Host == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, parsed.Scheme) {
		return nil, fmt.Errorf("the user's %s_PROXY is not an http, https or socks5 URL", strings.ToUpper(scheme))
	}
	return p.upstream(&url.URL{Scheme: scheme, Host: t.String()})
}

// dialChecked looks a name up once and dials only addresses that pass the check, so no later answer can redirect it.
func (p *Proxy) dialChecked(ctx context.Context, _, hostPort string) (net.Conn, error) {
	t, _ := parseTarget(hostPort)
	addresses, err := p.addresses(ctx, t.host)
	if err != nil {
		return nil, err
	}
	first := addresses[0].Unmap()
	addresses = slices.DeleteFunc(addresses, func(a netip.Addr) bool { return !p.rules.mayDial(a, t.port) })
	if len(addresses) == 0 {
		return nil, notPublic(t, first)
	}
	// One address that does not answer, as is common with IPv6, must leave time for the others.
	each := net.Dialer{Timeout: max(dialTime/time.Duration(2*len(addresses)), 3*time.Second)}
	for _, address := range addresses {
		var conn net.Conn
		conn, err = each.DialContext(ctx, "tcp", netip.AddrPortFrom(address.Unmap(), t.port).String())
		if err == nil {
			return conn, nil
		}
	}
	return nil, err
}

// addresses returns at least one address, or an error.
func (p *Proxy) addresses(ctx context.Context, host string) ([]netip.Addr, error) {
	if address, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{address}, nil
	}
	found, err := p.config.Lookup(ctx, "ip", host)
	if err == nil && len(found) == 0 {
		err = errors.New("it has no address")
	}
	return slices.Clone(found), err
}

// connectThrough asks the user's proxy for a tunnel, and leaves the look-up to it.
func connectThrough(ctx context.Context, via *url.URL, t target) (net.Conn, error) {
	dial, port := dialer().DialContext, "80"
	if via.Scheme == "https" {
		dial, port = new(tls.Dialer).DialContext, "443"
	}
	if via.Port() != "" {
		port = via.Port()
	}
	conn, err := dial(ctx, "tcp", net.JoinHostPort(via.Hostname(), port))
	if err != nil {
		return nil, fmt.Errorf("the user's proxy: %w", err)
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer stop()
	if err := askForTunnel(conn, via.User, t); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

func askForTunnel(conn net.Conn, user *url.Userinfo, t target) error {
	request := &http.Request{
		Method: http.MethodConnect, URL: &url.URL{Opaque: t.String()}, Host: t.String(), Header: http.Header{},
	}
	if user != nil {
		request.Header.Set("Proxy-Authorization", basic(user))
	}
	if err := request.Write(conn); err != nil {
		return fmt.Errorf("the user's proxy: %w", err)
	}
	header := bufio.NewReader(io.LimitReader(byteByByte{conn}, 64<<10))
	response, err := http.ReadResponse(header, request) //nolint:bodyclose // the body is the tunnel
	if err != nil {
		return fmt.Errorf("the user's proxy: %w", err)
	}
	if response.StatusCode/100 != 2 {
		return answered(response)
	}
	return nil
}

// byteByByte keeps a buffer from reading past a header, into what the far end has already sent.
type byteByByte struct{ io.Reader }

func (r byteByByte) Read(p []byte) (int, error) { return r.Reader.Read(p[:min(len(p), 1)]) }

func answered(response *http.Response) error {
	return fmt.Errorf("the user's proxy answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
}

func basic(user *url.Userinfo) string {
	password, _ := user.Password()
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
}
