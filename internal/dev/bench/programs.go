package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// timed runs cmd, and returns its output and the time from its start to its exit.
func timed(cmd *exec.Cmd) ([]byte, time.Duration, error) {
	var out bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, os.Stderr
	start := time.Now()
	err := cmd.Run()
	return out.Bytes(), time.Since(start), err
}

// call returns a trial that runs one tool in a new kidglove process.
func (b bench) call(tree string, args ...string) trial {
	return func() (sample, error) {
		cmd := exec.Command(b.kidglove, append([]string{"call", "--json", "-C", tree}, args...)...)
		out, wall, err := timed(cmd)
		if err != nil {
			return sample{}, fmt.Errorf("kidglove: %w: %s", err, out)
		}
		var reply struct {
			Data struct {
				Total   int      // from grep
				Matches []string // from glob
			}
		}
		err = json.Unmarshal(out, &reply)
		found := reply.Data.Total + len(reply.Data.Matches)
		return sample{found: found, wall: wall, peak: peakOfEnded(cmd.ProcessState)}, err
	}
}

// runRipgrep runs ripgrep with flags that make it search what kidglove does. In particular it
// ignores the ignore rules from outside the tree, which kidglove never reads.
func (b bench) runRipgrep(tree string, args ...string) (string, time.Duration, error) {
	args = append(args, "--hidden", "--no-require-git", "--no-unicode", "--no-config",
		"--no-ignore-parent", "--no-ignore-global", ".")
	cmd := exec.Command(b.ripgrep, args...)
	cmd.Dir = tree
	out, wall, err := timed(cmd)
	if cmd.ProcessState.ExitCode() == 1 { // nothing matched
		err = nil
	}
	return string(out), wall, err
}

func (b bench) ripgrepCount(tree, pattern string) trial {
	return func() (sample, error) {
		out, wall, err := b.runRipgrep(tree, "-c", "-e", pattern)
		s := sample{wall: wall}
		for line := range strings.Lines(out) {
			count := line[strings.LastIndexByte(line, ':')+1:] // a line is PATH:COUNT
			n, parseErr := strconv.Atoi(strings.TrimSpace(count))
			s.found += n
			err = errors.Join(err, parseErr)
		}
		return s, err
	}
}

func (b bench) ripgrepFiles(tree, glob string) trial {
	return func() (sample, error) {
		out, wall, err := b.runRipgrep(tree, "--files", "-g", glob)
		return sample{found: strings.Count(out, "\n"), wall: wall}, err
	}
}

var countText = regexp.MustCompile(`^(\d+) lines? match`)

// A serving is the searches of some servers, by their turn.
type serving struct {
	first, second []pair
	third         []pair // sent right after the second, when no signature is ready
	signing       []pair // the pause that the server then needs to make its signatures, beside one search of ripgrep
	later         []pair // after that pause
}

// serve repeats a search in several servers, one after another.
func (b bench) serve(tree, pattern string) (all serving, err error) {
	theirs := b.ripgrepCount(tree, pattern)
	if _, err := theirs(); err != nil { // warms the file cache
		return all, err
	}
	for range b.runs {
		if err := b.serveOnce(&all, tree, pattern, theirs); err != nil {
			return all, err
		}
	}
	return all, nil
}

// serveOnce adds the searches of one new server. ripgrep never runs while the server
// works in the background, which would slow it and so flatter the ratio.
func (b bench) serveOnce(all *serving, tree, pattern string, theirs trial) error {
	const laterSearches = 3
	s, err := startServer(b.kidglove, "mcp", "-C", tree)
	if err != nil {
		return err
	}
	defer s.stop()
	ours := s.countTrial(pattern)
	early, err := runPairs(2, ours, theirs)
	if err != nil {
		return err
	}
	reference := early[1].theirs
	third, err := runPairs(1, ours, func() (sample, error) { return reference, nil })
	if err != nil {
		return err
	}
	pause := sample{found: reference.found, wall: awaitIdle(s.cmd.Process), peak: peakOfRunning(s.cmd.Process)}
	later, err := runPairs(laterSearches, ours, theirs)
	all.first = append(all.first, early[0])
	all.second = append(all.second, early[1])
	all.third = append(all.third, third...)
	all.signing = append(all.signing, pair{pause, reference})
	all.later = append(all.later, later...)
	return err
}

// countTrial returns a trial that has the server count a pattern's lines.
func (s *server) countTrial(pattern string) trial {
	return func() (sample, error) {
		text, wall, err := s.call("grep", object{"pattern": pattern, "output": "count"})
		if err != nil {
			return sample{}, err
		}
		count := countText.FindStringSubmatch(text)
		if count == nil {
			return sample{}, fmt.Errorf("the server said %q", text)
		}
		found, err := strconv.Atoi(count[1])
		return sample{found: found, wall: wall, peak: peakOfRunning(s.cmd.Process)}, err
	}
}

// awaitIdle waits until a process has stopped using the processor, and returns for how long it went on.
func awaitIdle(p *os.Process) time.Duration {
	const interval, idleAfter = 20 * time.Millisecond, 300 * time.Millisecond
	start := time.Now()
	lastChange := start
	used := processorTime(p)
	for time.Since(lastChange) < idleAfter {
		time.Sleep(interval)
		if now := processorTime(p); now != used {
			used = now
			lastChange = time.Now()
		}
	}
	return lastChange.Sub(start)
}
