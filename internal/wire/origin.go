package wire

import (
	"strings"

	"github.com/kidglove/kidglove/internal/disk"
)

// An Origin describes the host's folder of which the guest's workspace is a copy.
type Origin struct {
	Roots     []string // its absolute paths, by which a user names its files to the agent
	GuestRoot string   // where the copy is in the guest
	Ignored   bool     // it has ignored paths, which the copy lacks
}

// SetOrigin must come before the client's first call.
func (c *Client) SetOrigin(o Origin) { c.conn.origin = o }

// inGuest turns an absolute path in the host's folder into a relative one, and leaves any other as it is.
// A path in both folders is the guest's, since that is how its commands print it.
func (o Origin) inGuest(name string) string {
	if strings.HasPrefix(name+"/", o.GuestRoot+"/") {
		return name
	}
	if rest, ok := disk.CutRoot(o.Roots, name); ok && name != "" {
		return "." + rest
	}
	return name
}
