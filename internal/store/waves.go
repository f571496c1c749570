package store

import (
	"crypto/rand"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/internal/disk"
)

// waves orders a plan's renames. Whatever leaves its place goes aside first, the
// deepest first; then whatever arrives is put in place, the shallowest first. So
// every step has a temporary name at one end, which tells recovery whether it
// happened, and even a swap of two names needs nothing special.
func (p *plan) waves() [][]step {
	s := scheduler{
		plan:      p,
		nonce:     strings.ToLower(rand.Text()[:10]),
		chmodded:  map[string]bool{},
		freeFrom:  map[string]int{},
		inTransit: map[int]transit{},
	}

	// A folder's mode changes first if the new one lets its owner change the entries, else last.
	var first, last []step
	for i, e := range p.effects {
		isDir := e.After != nil && e.After.Type == disk.TypeDirectory
		switch {
		case isDir && e.Kept && e.modeChanged() && !restrictsOwner(e.After):
			first = append(first, step{Do: stepChmodFirst, Effect: i})
			s.chmodded[string(e.From)] = true
		case isDir && restrictsOwner(e.After) && (!e.Kept || e.modeChanged()):
			last = append(last, step{Do: stepChmodLast, Effect: i})
			s.chmodded[string(e.From)] = true
		}
	}

	var asides, arrivals []int // indexes into p.effects
	for i, e := range p.effects {
		leaves := p.leaving[string(e.From)]
		replacesFile := leaves && !e.Kept && e.From == e.To && e.After.Type != disk.TypeDirectory
		if replacesFile && s.staysInPlace(parentOf(string(e.From))) {
			s.add(0, step{Do: stepSwap, Effect: i, Temp: s.temp(e.To, "new", i)})
			continue
		}
		if leaves {
			asides = append(asides, i)
		}
		if e.After != nil && (leaves || !e.Kept) {
			arrivals = append(arrivals, i)
		}
	}
	s.scheduleAsides(asides)
	s.scheduleArrivals(arrivals)

	all := slices.Concat([][]step{first}, s.waves, [][]step{last})
	return slices.DeleteFunc(all, func(wave []step) bool { return len(wave) == 0 })
}

// restrictsOwner reports whether a folder's mode keeps its owner from changing its entries.
func restrictsOwner(dir *image) bool { return dir.Mode != nil && *dir.Mode&0o700 != 0o700 }

func depth(p rawPath) int { return strings.Count(string(p), "/") }

// parentOf is [path.Dir] for a clean path. It does not read the whole path again, which a climb
// from a deep one would do at every step.
func parentOf(p string) string {
	if i := strings.LastIndexByte(p, '/'); i >= 0 {
		return p[:i]
	}
	return "."
}

// A scheduler puts each rename of a plan into the first wave in which it can run.
type scheduler struct {
	*plan
	nonce     string          // makes this commit's temporary names unique
	chmodded  map[string]bool // the folders whose mode changes, by origin
	freeFrom  map[string]int  // by pathKey, the first wave in which a path, or one below it, can be filled
	inTransit map[int]transit // the moved entries, by the index of their effect
	waves     [][]step
}

// A transit is where a moved entry waits between its two renames.
type transit struct {
	temp rawPath
	wave int // the first in which it is there
}

// pathKey compares paths without case, as some disks do. On the others that can only add a wave.
func pathKey(p rawPath) string { return strings.ToLower(string(p)) }

func (s *scheduler) add(wave int, st step) {
	for len(s.waves) <= wave {
		s.waves = append(s.waves, nil)
	}
	s.waves[wave] = append(s.waves[wave], st)
}

// scheduleAsides adds the steps that take entries out of their places, the deepest first.
func (s *scheduler) scheduleAsides(asides []int) {
	slices.SortStableFunc(asides, func(a, b int) int { return depth(s.effects[b].From) - depth(s.effects[a].From) })
	emptied := map[string]int{} // by pathKey, the first wave in which all that leaves a folder has left
	for _, i := range asides {
		from := s.effects[i].From
		key := pathKey(from)
		wave := emptied[key]
		temp := s.temp(from, "old", i)
		s.add(wave, step{Do: stepAside, Effect: i, Temp: temp})
		s.freeFrom[key] = max(s.freeFrom[key], wave+1)
		if s.effects[i].Kept {
			s.inTransit[i] = transit{temp: temp, wave: wave + 1}
		}
		for dir := parentOf(key); dir != "."; dir = parentOf(dir) {
			emptied[dir] = max(emptied[dir], wave+1)
		}
	}
}

// scheduleArrivals adds the steps that put entries in their places, the shallowest first.
func (s *scheduler) scheduleArrivals(arrivals []int) {
	slices.SortStableFunc(arrivals, func(a, b int) int { return depth(s.effects[a].To) - depth(s.effects[b].To) })
	outermost := map[string]rawPath{} // for each path that has arrived, the highest one on the way to it that has
	for _, i := range arrivals {
		to := s.effects[i].To
		source, isMoved := s.inTransit[i]
		key := pathKey(to)
		wave := max(source.wave, s.freeFrom[key])
		top := to
		for dir, dirKey := parentOf(string(to)), parentOf(key); dir != "."; dir, dirKey = parentOf(dir), parentOf(dirKey) {
			wave = max(wave, s.freeFrom[dirKey])
			if above, arrived := outermost[dir]; arrived { // its own wave came after all that is above it
				top = above
				break
			}
		}
		if !isMoved {
			// A new entry is written before any wave, so not inside a folder that is yet to arrive.
			source.temp = s.temp(top, "new", i)
		}
		s.add(wave, step{Do: stepPlace, Effect: i, Temp: source.temp})
		s.freeFrom[key] = wave + 1
		outermost[string(to)] = top
	}
}

// staysInPlace reports whether a folder of the disk keeps its path throughout the commit.
func (s *scheduler) staysInPlace(dir string) bool {
	for ; dir != "."; dir = parentOf(dir) {
		if s.leaving[dir] {
			return false
		}
	}
	return true
}

// temp names a temporary entry in the nearest folder above p that keeps its path
// and its mode, so that no rename crosses a device and the name holds in every wave.
func (s *scheduler) temp(p rawPath, role string, n int) rawPath {
	dir := parentOf(string(p))
	for dir != "." && (!s.staysInPlace(dir) || s.chmodded[dir]) {
		dir = parentOf(dir)
	}
	return rawPath(path.Join(dir, fmt.Sprintf("%s%s-%d.%s", tempPrefix, s.nonce, n, role)))
}
