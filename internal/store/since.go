package store

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/store/journal"
)

// DiffSince shows the net effect of the changes after id; 0 stands for all that are kept.
func (s *Store) DiffSince(ctx context.Context, id int64) (diff backend.Diff, err error) {
	err = s.withHistory(ctx, func() error {
		changes, err := s.changesAfter(ctx, id)
		if err != nil {
			return err
		}
		sum := netChange{live: map[rawPath]*trail{}, origins: map[rawPath]bool{}, savedIn: map[*image]int64{}}
		for _, change := range slices.Backward(changes) {
			sum.add(change)
		}
		sum.compareWith(s.newTree(nil))
		effects := sum.effects()
		diff.Files = (&intent{Effects: effects}).change().Files
		diff.Note = sum.note()
		if n := len(changes); n > 0 && id == 0 && changes[n-1].id > 1 {
			diff.Label = fmt.Sprintf("all from change %d, the oldest that is kept", changes[n-1].id)
		}
		diff.Revisions, err = s.loadRevisions(ctx, effects, sum.savedIn)
		return err
	})
	return diff, err
}

// changesAfter returns the changes after id that took effect, newest first.
func (s *Store) changesAfter(ctx context.Context, id int64) (changes []*intent, _ error) {
	if id < 0 {
		return nil, fault.Invalid.Errorf("the number of a change cannot be negative")
	}
	var oldest int64
	for change, err := range s.loggedChanges(ctx) {
		switch {
		case err != nil:
			return nil, err
		case oldest == 0 && change.id < id:
			return nil, noSuchChange(id)
		case change.id <= id:
			return changes, nil
		case change.damaged:
			return nil, fault.IO.Errorf("change %d cannot be shown: %w", change.id, journal.ErrDamaged)
		case !change.aborted:
			changes = append(changes, change.intent)
		}
		oldest = change.id
	}
	if id != 0 && oldest != id+1 {
		return nil, noSuchChange(id)
	}
	return changes, nil
}

// loadRevisions is [Store.revisions] for images that several changes have saved.
func (s *Store) loadRevisions(ctx context.Context, effects []effect, savedIn map[*image]int64) ([]backend.Revision, error) {
	// A change's contents can be loaded only while the walk is at it, so a first pass finds which are needed.
	needed := map[int64][]*image{}
	s.revisions(effects, func(_ int, img *image) ([]byte, error) {
		needed[savedIn[img]] = append(needed[savedIn[img]], img)
		return nil, nil
	})
	contents := map[*image][]byte{}
	for change, err := range s.loggedChanges(ctx) {
		if err != nil {
			return nil, err
		}
		for _, img := range needed[change.id] {
			if data, err := change.entry.Load(img.Blob); err == nil {
				contents[img] = data
			}
		}
		delete(needed, change.id)
		if len(needed) == 0 {
			break
		}
	}
	return s.revisions(effects, func(_ int, img *image) ([]byte, error) {
		data, loaded := contents[img]
		if !loaded {
			return nil, journal.ErrDamaged
		}
		return data, nil
	}), nil
}

// A trail is what several changes in a row did to one entry.
type trail struct {
	effect
	cutShort bool // something outside history changed the entry next
}

// A netChange adds changes up, oldest first.
type netChange struct {
	trails  []*trail
	live    map[rawPath]*trail // by the path that the entry has now
	origins map[rawPath]bool   // the paths at which trails begin
	savedIn map[*image]int64   // the change that has each content
	outside []rawPath          // the paths that were also changed outside history
}

func (n *netChange) add(change *intent) {
	// A change's effects happen at once, so all entries leave their places before any arrives.
	trails := make([]*trail, len(change.Effects))
	folders := map[rawPath]rawPath{} // where folders went; nowhere if they were deleted
	for i, e := range change.Effects {
		trails[i] = n.trailOf(e)
		if e.movesFolder() || e.After == nil && e.Before.Type == disk.TypeDirectory {
			folders[e.From] = e.To
		}
	}
	for _, e := range change.Effects {
		delete(n.live, e.From)
	}
	arriving := n.carry(folders)
	for i, e := range change.Effects {
		n.extend(trails[i], e, change.id)
		if e.After != nil {
			arriving = append(arriving, trails[i])
		}
	}
	for _, t := range arriving {
		if displaced := n.live[t.To]; displaced != nil {
			n.cut(displaced)
		}
		n.live[t.To] = t
	}
}

// trailOf returns the trail that an effect continues or begins.
func (n *netChange) trailOf(e effect) *trail {
	origin := e.From
	if t := n.live[e.From]; t != nil {
		if !t.After.contradicts(e.Before) {
			return t
		}
		n.cut(t)
	} else if e.Before != nil {
		folder, above, found := nearestAbove(n.live, e.From)
		if found && above.Before != nil {
			origin = above.From + e.From[len(folder):]
		}
		if found && above.Before == nil || n.origins[origin] { // history knows of nothing there
			n.outside = append(n.outside, e.From)
		}
	}
	t := &trail{effect: effect{From: origin, Before: e.Before, After: e.Before, Kept: e.Before != nil}}
	n.origins[origin] = true
	n.trails = append(n.trails, t)
	return t
}

// contradicts reports whether two images cannot be of the same content. That of a moved file has no hash.
func (i *image) contradicts(other *image) bool {
	if i.Type == disk.TypeFile && other.Type == disk.TypeFile && (i.Hash == "" || other.Hash == "") {
		return i.Size != other.Size
	}
	return !i.sameContent(other)
}

func (n *netChange) cut(t *trail) {
	t.cutShort = true
	n.outside = append(n.outside, t.To)
}

// carry takes the live trails along with the folders above them, and returns those that have a new path.
func (n *netChange) carry(folders map[rawPath]rawPath) (moved []*trail) {
	if len(folders) == 0 {
		return nil
	}
	for p, t := range n.live {
		folder, to, found := nearestAbove(folders, p)
		if !found {
			continue
		}
		delete(n.live, p)
		if to != "" {
			t.To = to + p[len(folder):]
			moved = append(moved, t)
			continue
		}
		if t.Kept { // no change has saved its content
			t.Before = &image{Type: t.Before.Type, Unsaved: true}
		}
		t.To, t.After, t.Kept = "", nil, false
	}
	return moved
}

// extend adds an effect of the change id to a trail.
func (n *netChange) extend(t *trail, e effect, id int64) {
	t.To = e.To
	if e.Kept {
		after := *t.After
		if e.modeChanged() {
			after.Mode = e.After.Mode
		}
		n.savedIn[&after] = n.savedIn[t.After]
		t.After = &after
		return
	}
	if t.Kept { // this is the first effect that has saved the old content
		before := *e.Before
		before.Mode = t.Before.Mode
		n.savedIn[&before] = id
		t.Before, t.Kept = &before, false
	}
	t.After = e.After
	n.savedIn[e.After] = id
}

// compareWith notes the paths that are no longer as the last change left them.
func (n *netChange) compareWith(now *tree) {
	for _, t := range n.trails {
		if t.cutShort || t.After == nil {
			continue
		}
		at, err := now.resolve(string(t.To), alreadyResolved)
		if err != nil { // it is hidden
			continue
		}
		same := at.node() != nil
		if same {
			same, _ = now.matches(at, t.effect)
		}
		if !same {
			n.outside = append(n.outside, t.To)
		}
	}
}

// effects returns the net effects. An entry that was deleted and made again is one modification.
func (n *netChange) effects() (effects []effect) {
	deleted := map[rawPath]int{}
	for _, t := range n.trails {
		if t.Before != nil && t.After == nil {
			deleted[t.From] = len(effects)
		}
		if t.Before != nil {
			effects = append(effects, t.effect)
		}
	}
	for _, t := range n.trails {
		if t.Before != nil || t.After == nil {
			continue
		}
		i, found := deleted[t.To]
		if found && !t.cutShort && effects[i].Before.Type == t.After.Type {
			effects[i].To, effects[i].After = t.To, t.After
			delete(deleted, t.To)
			continue
		}
		effects = append(effects, t.effect)
	}
	return effects
}

// note names the paths of which the diff does not tell the whole story.
func (n *netChange) note() string {
	const named = 10
	distinct := map[string]bool{}
	for _, p := range n.outside {
		distinct[p.shown()] = true
	}
	paths := slices.Sorted(maps.Keys(distinct))
	if len(paths) == 0 {
		return ""
	}
	return "the diff leaves out what was done outside history to " + display.Some(paths, named)
}
