package terminal

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/tool"
)

// maxNeeds keeps a question short enough to be read.
const maxNeeds = 16

// A Grant is the part of a [Request] that asks for more than the sandbox gives. Returning true from
// [Options.Approve] does not grant it, since the function may not know of needs: call Once or ForRun too.
type Grant struct {
	kidglove.Needs

	permission tool.Permission
}

// Once grants the needs to this command.
func (g *Grant) Once() { g.permission = tool.PermitOnce }

// ForRun grants the needs to this command, and to every later one of the same [Runner] that lists them.
func (g *Grant) ForRun() { g.permission = tool.PermitForRun }

// items words each need for a person. No two needs have the same words.
func (g *Grant) items() (items []string) {
	switch {
	case g.Repository != "":
		items = append(items, "write git's data in "+strconv.Quote(g.Repository)+
			" and in the workspace, except hooks and configuration")
	case g.Git:
		items = append(items, "write git's data in the workspace, except hooks and configuration")
	}
	for _, host := range g.Hosts {
		items = append(items, "reach the host "+host)
	}
	for _, path := range g.Write {
		items = append(items, "write "+strconv.Quote(path))
	}
	return items
}

// settings names what the user can set so that nobody need be asked.
func (g *Grant) settings() string {
	var settings []string
	if g.Git && g.Repository == "" {
		settings = append(settings, fault.AllowWrite.String()+" .git")
	}
	if g.Repository != "" {
		settings = append(settings, fault.AllowWrite.String()+" "+strconv.Quote(g.Repository))
	}
	for _, host := range g.Hosts {
		settings = append(settings, fault.AllowDomain.String()+" "+host)
	}
	for _, path := range g.Write {
		settings = append(settings, fault.AllowWrite.String()+" "+strconv.Quote(path))
	}
	return strings.Join(settings, " and ")
}

// parseNeeds reads the argument needs.
func parseNeeds(words []string) (needs kidglove.Needs, err error) {
	if len(words) > maxNeeds {
		return needs, fault.TooLarge.Errorf("needs has %d entries, and the limit is %d", len(words), maxNeeds)
	}
	for _, word := range words {
		word = strings.TrimSpace(word)
		path, isWrite := strings.CutPrefix(word, "write:")
		path = strings.TrimSpace(path)
		host := hostIn(word)
		switch {
		case word == "git", word == ".git", isWrite && strings.TrimSuffix(path, "/") == ".git":
			needs.Git = true
		case isWrite && path != "":
			needs.Write = append(needs.Write, path)
		case host == "":
			return needs, fault.Invalid.Errorf(`needs cannot have %.100q; give "git", a host such as "example.com" `+
				`or "mirror:8081", or "write:PATH"`, word)
		case host == "localhost", strings.HasPrefix(host, "localhost:"):
			return needs, fault.Invalid.Errorf(`localhost is the sandbox's own loopback, which takes no needs; ` +
				`for a server of the user's machine, give "127.0.0.1:PORT" and connect to that address`)
		case !slices.Contains(needs.Hosts, host):
			needs.Hosts = append(needs.Hosts, host)
		}
	}
	return needs, nil
}

// hostIn returns the host that a word names, alone or in a URL, with any port, or else "".
// A name with no dot needs a port, so that a word such as "network" is not taken for one.
func hostIn(word string) string {
	if address, err := url.Parse(word); err == nil && address.Host != "" {
		word = address.Host
	}
	if host, port, err := net.SplitHostPort(word); err == nil {
		_, err := strconv.ParseUint(port, 10, 16)
		if err != nil || bareHost(host) == "" {
			return ""
		}
		return net.JoinHostPort(bareHost(host), port)
	}
	host := bareHost(strings.Trim(word, "[]"))
	if host != "localhost" && !strings.ContainsAny(host, ".:") {
		return ""
	}
	return host
}

// bareHost returns a name or an address in its usual form, or "" if the word is neither.
func bareHost(word string) string {
	if address, err := netip.ParseAddr(word); err == nil && address.Zone() == "" {
		return address.String()
	}
	host := strings.TrimSuffix(strings.ToLower(word), ".")
	labels := strings.Split(strings.TrimPrefix(host, "*."), ".")
	isBad := func(label string) bool {
		return label == "" || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") != ""
	}
	isTooWide := len(labels) < 2 && strings.HasPrefix(host, "*.")
	if len(host) > 253 || isTooWide || slices.ContainsFunc(labels, isBad) {
		return ""
	}
	return host
}

// standing holds what the user has granted for the rest of the run, as [Grant.items] words it.
type standing struct{ items sync.Map }

func (s *standing) covers(g *Grant) bool {
	return !slices.ContainsFunc(g.items(), func(item string) bool {
		_, ok := s.items.Load(item)
		return !ok
	})
}

func (s *standing) add(g *Grant) {
	for _, item := range g.items() {
		s.items.Store(item, true)
	}
}

// permit asks for a request's grant. The question shows the command, so a yes also approves that.
func (r *Runner) permit(ctx context.Context, q Request) (err error) {
	grant := q.Grant
	settings := grant.settings()
	ungranted := func(why error) error {
		err := fault.Denied.Errorf("the command did not run: only the user can grant its needs, and %w", why)
		return fault.WithHint(err, "the user can allow them with %s", settings)
	}
	var yes bool
	switch permit := tool.CallerOf(ctx).Permit; {
	case r.options.Approve != nil:
		yes, err = r.options.Approve(ctx, q)
	case permit != nil:
		grant.permission, err = permit(ctx, q.Question())
		yes = grant.permission != tool.Refuse
	default:
		return ungranted(errors.New("there is nobody to ask"))
	}
	switch {
	case ctx.Err() != nil:
		return fault.Denied.Errorf("the call was cancelled before it was approved: %w", ctx.Err())
	case err != nil:
		return ungranted(fmt.Errorf("asking failed: %w", err))
	case !yes:
		return errRefused
	case grant.permission == tool.Refuse:
		return ungranted(errors.New("the program's Approve function said yes without calling Grant.Once or Grant.ForRun"))
	case grant.permission == tool.PermitForRun:
		r.standing.add(grant)
	}
	return nil
}
