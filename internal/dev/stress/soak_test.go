//go:build linux

package stress

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"
	"time"
)

const (
	clients      = 64
	httpServers  = 4
	stdioServers = 8 // each has one client
	diskBytes    = 128 * mib
	historyLimit = "history-bytes=8MiB" // so that segments are made and dropped all the time
)

// A soak is many clients of several servers on one workspace.
type soak struct {
	site
	began           time.Time
	clients         []*client
	steady, victims []*post
	writing         sync.Mutex // held by the command that writes
	largestCapture  int64
	mirror          string // the address of a web server that commands may reach

	mu    sync.Mutex
	tally map[string]map[string]int
}

// A post is a place for a server, which is filled again after each kill.
type post struct {
	overHTTP bool
	mu       sync.Mutex
	server   *server
}

func (p *post) current() *server {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.server
}

func (p *post) restart(s *soak) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.server != nil {
		p.server.kill()
	}
	next, err := s.start(p.overHTTP, "--limit", historyLimit, "--allow-domain", s.mirror)
	if err == nil {
		p.server = next
	}
	return err
}

func (s *soak) count(what, outcome string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tally[what] == nil {
		s.tally[what] = map[string]int{}
	}
	s.tally[what][outcome]++
}

func newSoak(t *testing.T) *soak {
	s := &soak{site: newSite(t, smallDisk(t, diskBytes)), began: time.Now(), tally: map[string]map[string]int{}}
	s.mirror = newMirror(t)
	var posts []*post
	for i := range httpServers + stdioServers {
		p := &post{overHTTP: i < httpServers}
		must(t, p.restart(s))
		t.Cleanup(func() { p.server.kill() })
		posts = append(posts, p)
		if i == 0 || i == httpServers {
			s.steady = append(s.steady, p)
		} else {
			s.victims = append(s.victims, p)
		}
	}
	var board string
	for i := range clients {
		c := &client{soak: s, name: fmt.Sprintf("c%02d", i), post: posts[i%httpServers], random: rand.New(rand.NewPCG(*seed, uint64(i))), share: share{}}
		c.protocol = []string{"2025-11-25", "2026-07-28"}[i/httpServers%2]
		c.writesOffice = i%3 == 0 // both steady servers have such a client
		if i < stdioServers {
			c.post = posts[httpServers+i]
		}
		line := c.name + "=0;\n"
		for _, path := range boards {
			c.share[path] = line
		}
		must(t, os.Mkdir(s.path(c.name), 0o755))
		t.Cleanup(c.hangUp)
		board, s.clients = board+line, append(s.clients, c)
	}
	for _, path := range boards {
		s.put(t, path, board)
	}
	s.put(t, "out/spoilt", "")
	return s
}

// run loads the servers for a time, and returns the steady ones' median resident bytes.
func (s *soak) run(t *testing.T, length time.Duration) (resident []int) {
	running, stop := context.WithTimeout(t.Context(), length)
	defer stop()
	calling, abandon := context.WithCancel(t.Context())
	defer abandon()
	var all sync.WaitGroup
	repeat := func(name string, pause func() time.Duration, do func() error) {
		all.Go(func() {
			for running.Err() == nil {
				select {
				case <-running.Done():
				case <-time.After(pause()):
					if err := do(); err != nil && calling.Err() == nil {
						t.Errorf("%s: %v", name, err)
						stop()
						abandon()
					}
				}
			}
		})
	}
	for _, c := range s.clients {
		repeat(c.name, func() time.Duration { return 0 }, func() error { return c.step(calling) })
	}
	trouble := func(name string, stream uint64, longestPause time.Duration, do func(*rand.Rand) error) {
		random := rand.New(rand.NewPCG(*seed+uint64(length), stream))
		repeat(name, func() time.Duration { return time.Duration(random.Int64N(int64(longestPause))) }, func() error { return do(random) })
	}
	trouble("killing", clients, time.Second, s.killOne)
	trouble("filling the disk", clients+1, 8*time.Second, s.fillDisk)
	samples := make([][]int, len(s.steady))
	repeat("sampling", func() time.Duration { return length / 50 }, func() error {
		s.largestCapture = max(s.largestCapture, sizeOf(s.state+"/workspaces/*/capture/*"))
		for i, p := range s.steady {
			samples[i] = append(samples[i], memory(p.server.pid(), "VmRSS"))
		}
		return nil
	})
	all.Wait()
	if t.Failed() {
		t.Fatal(s.tally)
	}
	for _, some := range samples {
		slices.Sort(some)
		resident = append(resident, some[len(some)/2])
	}
	return resident
}

// atRest returns what the steady servers hold with no call under way.
func (s *soak) atRest(t *testing.T) (held []holdings) {
	for _, p := range s.steady {
		c := s.clients[slices.IndexFunc(s.clients, func(c *client) bool { return c.post == p })]
		for range 5 { // a server keeps its last few long outputs open
			if r, err := c.call(t.Context(), "execute_command", args{"command": longOutput}); err != nil || r.outcome != ok {
				t.Fatal(r.text, err)
			}
		}
	}
	for _, c := range s.clients {
		if c.post.overHTTP {
			c.hangUp()
		}
	}
	for _, p := range s.steady {
		now := holdingsOf(p.server.pid())
		for last := (holdings{}); now.processes != last.processes || now.descriptors != last.descriptors; {
			time.Sleep(time.Second)
			last, now = now, holdingsOf(p.server.pid())
		}
		held = append(held, now)
	}
	return held
}

func TestSoak(t *testing.T) {
	if *soakTime == 0 {
		t.Skip("give a time, as in -soak 1m, or run make stress")
	}
	s := newSoak(t)
	s.run(t, *soakTime*2/10)
	s.atRest(t) // its commands complete the warm-up of a server with one client
	early, before := s.run(t, *soakTime/10), s.atRest(t)
	s.run(t, *soakTime*6/10)
	late, after := s.run(t, *soakTime/10), s.atRest(t)

	slack := 8 * mib
	if *soakTime < 5*time.Minute { // too short for a heap to reach its working size in the warm-up
		slack = 24 * mib
	}
	for i, p := range s.steady {
		report := t.Logf
		if after[i].processes > before[i].processes || after[i].descriptors > before[i].descriptors ||
			late[i] > early[i]*5/4+slack || after[i].resident > before[i].resident*3/2 {
			report = t.Errorf
		}
		report("steady server, HTTP %t: %d to %d MiB under load; at rest with its children, %d to %d MiB, %d to %d descriptors, %d to %d processes",
			p.overHTTP, early[i]/mib, late[i]/mib, before[i].resident/mib, after[i].resident/mib,
			before[i].descriptors, after[i].descriptors, before[i].processes, after[i].processes)
	}
	var appends []appended
	for _, c := range s.clients {
		found, err := s.shareOf(c.name)
		must(t, errors.Join(err, judge(ok, nil, c.share, found)))
		appends = append(appends, c.appends...)
	}
	must(t, s.judgeAppends(appends))
	if left, err := s.leftovers(); len(left) > 0 || err != nil {
		t.Errorf("left behind: %q, %v", left, err)
	}
	s.report(t)
}

// report also fails a run that has not met what it is about.
func (s *soak) report(t *testing.T) {
	for _, what := range slices.Sorted(maps.Keys(s.tally)) {
		t.Logf("%-22s %v", what, s.tally[what])
	}
	t.Logf("history %d KiB, capture %d KiB and at most %d KiB",
		sizeOf(s.state+"/workspaces/*/*.log")/kib, sizeOf(s.state+"/workspaces/*/capture/*")/kib, s.largestCapture/kib)
	for _, tool := range []string{"convert", "query"} {
		if s.tally["all of "+tool][ok] == 0 {
			t.Errorf("no call of %s succeeded; run for longer", tool)
		}
	}
	for _, outcome := range []string{ok, noAnswer, "io"} {
		if s.tally["transaction"][outcome] == 0 {
			t.Errorf("no transaction had the outcome %q; run for longer", outcome)
		}
	}
}
