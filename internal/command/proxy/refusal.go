package proxy

import (
	"fmt"
	"net/netip"
	"strings"

	"github.com/kidglove/kidglove/internal/fault"
)

// A refusal is a sentence that says why the rules stop a connection, and which rule would let it through.
type refusal string

func (r refusal) Error() string { return string(r) }

// notAllowed refuses a target that no rule names.
func notAllowed(t target) refusal {
	if t.host == "localhost" { // no rule for this name would help, since its address is not public
		address := target{"127.0.0.1", t.port}.String()
		return refusal(fmt.Sprintf("The sandbox refused a connection to localhost through its proxy. "+
			"A job's server is reached without the proxy. For a server of the user's machine, connect to %s instead. %s",
			address, howToAllow(address)))
	}
	rule := t.host
	if !isAddress(rule) && !strings.Contains(rule, ".") { // needs takes such a word for a host only with a port
		rule = t.String()
	}
	return refusal(fmt.Sprintf("The sandbox refused a connection to %s, which is not an allowed host. %s",
		t.host, howToAllow(rule)))
}

// notPublic refuses an allowed name that leads to an address which no rule names.
func notPublic(t target, address netip.Addr) refusal {
	return refusal(fmt.Sprintf("The sandbox refused a connection to %s, because its address %s is not public. %s",
		t.host, address, howToAllow(netip.AddrPortFrom(address, t.port).String())))
}

func howToAllow(rule string) string {
	return fmt.Sprintf("To ask the user, run the command again with needs [%q], beside any that it had. "+
		"The user can also allow it with %s %s.", rule, fault.AllowDomain, rule)
}
