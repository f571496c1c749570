package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/local"
	"github.com/kidglove/kidglove/backend/sandbox/internal/engine"
	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/statedir"
	"github.com/kidglove/kidglove/internal/wire"
)

// Start makes a sandbox with a copy of dir, less its ignored and hidden paths.
// The address is docker://IMAGE, podman://IMAGE or k8s://NAMESPACE/IMAGE.
// Options may be nil.
//
// If dir has a sandbox of the name in the options, Start takes that up again,
// and the address may be empty.
func Start(ctx context.Context, address, dir string, options *Options) (_ *Sandbox, err error) {
	var o Options
	if options != nil {
		o = *options
	}
	if o.Lifetime < 0 || o.MemoryBytes < 0 || o.Processes < 0 {
		return nil, fault.Invalid.Errorf("a sandbox's lifetime, memory and processes cannot be negative")
	}
	if len(o.AllowRead) > 0 {
		err := fault.Unsupported.Errorf("%s works only on a folder of this machine, not in a container", fault.AllowRead)
		return nil, fault.WithHint(err, "leave it out, or use the local backend")
	}
	if len(o.Sandbox.AllowDomain)+len(o.Sandbox.Publish) > 0 {
		return nil, fault.Unsupported.Errorf("%s and %s do not work in a container, which has the whole network or none; "+
			"use the local backend on Linux, or %s", fault.AllowDomain, fault.Publish, fault.Network)
	}
	roots, err := statedir.Roots(dir)
	if err != nil {
		return nil, err
	}
	s := &Sandbox{dir: roots[0], roots: roots, options: o.Options}
	name := cmp.Or(o.Name, strings.ToLower(rand.Text()[:8]))
	if s.slot, err = openSlot(o.StateDir, name); err != nil {
		return nil, err
	}
	unlock, err := s.slot.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()

	if err := s.createOrResume(ctx, address, &o); err != nil {
		return nil, err
	}
	if s.user, err = s.slot.use(); err != nil {
		return nil, errors.Join(err, s.guest.Close())
	}
	s.Workspace = kidglove.New(s.guest)
	if s.lateDeny != "" {
		why := fault.Denied.Errorf("the sandbox %s was made without %s %s, and a command could read what was copied; "+
			"use the file tools, or start a new sandbox", s.Name(), fault.Deny, s.lateDeny)
		s.Workspace = kidglove.New(noCommands{Client: s.guest, why: why})
	}
	return s, nil
}

// createOrResume connects s to the sandbox of its name, which it makes if need be.
// The caller holds the slot's lock.
func (s *Sandbox) createOrResume(ctx context.Context, address string, o *Options) error {
	r, err := s.slot.load()
	onlyResume := address == "" && o.Name != ""
	switch {
	case errors.Is(err, fs.ErrNotExist) && !onlyResume:
		return s.create(ctx, address, o)
	case err != nil:
		return err
	case !sameFolder(r.Dir, s.dir):
		return fault.Exists.Errorf("the sandbox %s belongs to %s; work there, or choose another name", s.Name(), r.Dir)
	case !r.Ready: // an earlier Start was cut short
		if err := s.slot.discardRecorded(ctx, r); err != nil {
			return err
		}
		return s.create(ctx, cmp.Or(address, r.Address), o)
	case address != "" && address != r.Address:
		return fault.Exists.Errorf("the sandbox %s is %s; give that address, or choose another name", s.Name(), r.Address)
	}
	return s.resume(ctx, r, o)
}

// create makes the container or pod, starts the guest in it, and sends it the copy.
func (s *Sandbox) create(ctx context.Context, address string, o *Options) (err error) {
	var image string
	if s.engine, image, err = findEngine(address); err != nil {
		return err
	}
	host, err := s.openHost()
	if err != nil {
		return err
	}
	defer host.Close()
	files, err := planUpload(ctx, host, o.Copy, host.Limits())
	if err != nil {
		return err
	}
	folder, err := statedir.Open(o.StateDir, s.dir)
	if err != nil {
		return err
	}
	spec := engine.Spec{
		Name:         s.Name(),
		Image:        image,
		Owner:        filepath.Base(folder.Path),
		Network:      o.Sandbox.Network,
		Lifetime:     cmp.Or(o.Lifetime, 24*time.Hour),
		Memory:       cmp.Or(o.MemoryBytes, 2<<30),
		Pids:         cmp.Or(o.Processes, 512),
		RuntimeClass: o.RuntimeClass,
		PodTemplate:  o.PodTemplate,
	}
	now := time.Now()
	r := &record{
		Address: address,
		Dir:     s.dir,
		Owner:   spec.Owner,
		Created: now,
		Expires: now.Add(spec.Lifetime),
		Network: spec.Network,
		Deny:    o.Deny,
		Reveal:  o.Reveal,
		Extras:  files.extras,
		Ignored: files.ignored,
	}
	// The record comes first, so that a crash leaves no sandbox that List misses.
	if err := s.slot.save(r); err != nil {
		return err
	}
	if err := s.engine.Create(ctx, spec); err != nil {
		return errors.Join(err, s.slot.forget())
	}
	defer func() {
		if err != nil {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTime)
			defer cancel()
			err = errors.Join(err, s.slot.discard(ctx, s.engine))
		}
	}()
	if err := s.connect(ctx, r, host, o.Guest); err != nil {
		return err
	}
	if r.Baseline, err = files.send(ctx, s.guest, o.Progress); err == nil {
		r.Ready = true
		err = s.slot.save(r)
	}
	if err != nil {
		s.guest.Close()
	}
	return err
}

// resume connects to a sandbox that exists, under the path rules of both its record and the options.
func (s *Sandbox) resume(ctx context.Context, r *record, o *Options) (err error) {
	if o.Sandbox.Network && !r.Network {
		return fault.Invalid.Errorf("the sandbox %s was made without a network; choose another name to get one", s.Name())
	}
	if s.engine, _, err = findEngine(r.Address); err != nil {
		return err
	}
	if i := slices.IndexFunc(o.Deny, func(rule string) bool { return !slices.Contains(r.Deny, rule) }); i >= 0 {
		s.lateDeny = o.Deny[i]
	}
	// A path that was once revealed stays so, or a later pull would leave the work on it behind.
	recorded := func(rule string) bool { return slices.Contains(r.Reveal, rule) }
	if late := slices.DeleteFunc(slices.Clone(o.Reveal), recorded); len(late) > 0 {
		r.Reveal = append(r.Reveal, late...)
		if err := s.slot.save(r); err != nil {
			return err
		}
	}
	s.options.Deny = slices.Concat(r.Deny, o.Deny)
	s.options.Reveal = r.Reveal
	host, err := s.openHost()
	if err != nil {
		return err
	}
	defer host.Close()
	box, err := s.engine.Resume(ctx, s.Name())
	if errors.Is(err, fault.NotFound) || err == nil && box.Owner != r.Owner {
		return fault.NotFound.Errorf("the sandbox %s is no longer in %s; check the engine's context, "+
			"or free the name with: kidglove sandbox rm %[1]s", s.Name(), r.Address)
	}
	if err != nil {
		return err
	}
	recordedGuest := r.Guest
	if err := s.connect(ctx, r, host, o.Guest); err != nil || r.Guest == recordedGuest {
		return err
	}
	if err := s.slot.save(r); err != nil {
		return errors.Join(err, s.guest.Close())
	}
	return nil
}

func (s *Sandbox) openHost() (*kidglove.Workspace, error) { return local.Open(s.dir, &s.options) }

// noCommands is a guest that refuses commands, because it may hold files that are now hidden.
// A container can hide a file from its commands only by never getting it.
type noCommands struct {
	*wire.Client
	why error
}

func (g noCommands) Run(context.Context, backend.Command) (backend.Ran, error) {
	return backend.Ran{}, g.why
}

func (g noCommands) Start(context.Context, backend.Command) (backend.Job, error) {
	return backend.Job{}, g.why
}
