package wire

import (
	"context"
	"path"
	"strings"

	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/fault"
)

// An Origin describes the host's folder of which the guest's workspace is a copy.
type Origin struct {
	Roots     []string // its absolute paths, by which a user names its files to the agent
	GuestRoot string   // where the copy is in the guest
	Ignored   bool     // it has ignored paths, which the copy lacks

	// WhyNotCopied, if set, returns a hint for a relative path that the guest did not find, or "".
	WhyNotCopied func(ctx context.Context, path string) string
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

// explained adds to a failure to find a path why the copy lacks it, if the host has it.
func (o Origin) explained(ctx context.Context, f failure) failure {
	if f.Code != fault.NotFound || !f.Named || o.WhyNotCopied == nil {
		return f
	}
	if why := o.WhyNotCopied(ctx, path.Clean(strings.TrimPrefix(f.Path, o.GuestRoot+"/"))); why != "" {
		f.Text += "; " + why
		f.Inner += "; " + why
	}
	return f
}
