package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	commitFiles  = 5_000
	workbookRows = 50_000
	probePause   = 5 * time.Millisecond // between two small calls, so that they leave the long one its processor
	idleProbes   = 50
)

// A repeatedCall is a tool call whose arguments differ in each round, so that it always has something to do.
type repeatedCall struct {
	name, tool string
	arguments  func(round int) object
	want       string // a part of its result
}

func smallCalls() []repeatedCall {
	read := func(int) object { return object{"file_path": "small/read.txt"} }
	write := func(round int) object { return object{"file_path": "small/write.txt", "content": strconv.Itoa(round)} }
	return []repeatedCall{
		{"Read 4 KB", "read_file", read, "a line of text"},
		{"Write a small file", "write_file", write, "Change "},
	}
}

func longCalls() []repeatedCall {
	commit := func(round int) object {
		var steps []object
		for i := range commitFiles {
			name := fmt.Sprintf("many/%d/%d.txt", i%50, i)
			steps = append(steps, object{"op": "write", "file_path": name, "content": fmt.Sprintln(i, round)})
		}
		return object{"changes": steps}
	}
	update := func(round int) object {
		return object{"file_path": "large.xlsx", "range": "B2", "content": strconv.Itoa(round)}
	}
	return []repeatedCall{
		{fmt.Sprintf("a commit of %d files", commitFiles), "apply_changes", commit, "Change "},
		{fmt.Sprintf("an update of one cell in %d rows", workbookRows), "write_file", update, "Change "},
	}
}

// waitingTable prints how long small calls take while their server runs a long one, beside the same calls when it is idle.
func (b bench) waitingTable() error {
	dir, err := os.MkdirTemp("", "kidglove-bench-waiting")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	s, err := startServer(b.kidglove, "mcp", "-C", dir)
	if err != nil {
		return err
	}
	defer s.stop()
	if err := fillForWaiting(s, dir); err != nil {
		return err
	}
	fmt.Print("\n### Beside a long call\n\n| Call | During | Median | When idle | Ratio | Longest | The long call |\n" +
		"|---|---|--:|--:|--:|--:|--:|\n")
	for _, long := range longCalls() {
		for _, small := range smallCalls() {
			if err := b.waitingRow(s, small, long); err != nil {
				return fmt.Errorf("%s during %s: %w", small.name, long.name, err)
			}
		}
	}
	return nil
}

func fillForWaiting(s *server, dir string) error {
	var table strings.Builder
	table.WriteString("id,amount,region,product,count,price,day,note\n")
	for i := range workbookRows {
		fmt.Fprintf(&table, "%d,%d.5,region %d,product %d,%d,%d.25,2026-01-%02d,note %d\n",
			i, i%977, i%7, i%311, i%13, i%89, 1+i%28, i)
	}
	if err := os.WriteFile(filepath.Join(dir, "large.csv"), []byte(table.String()), 0o600); err != nil {
		return err
	}
	_, _, convertErr := s.call("convert", object{"sources": []string{"large.csv"}, "destination": "large.xlsx"})
	text := strings.Repeat("a line of text.\n", 256)
	_, _, writeErr := s.call("write_file", object{"file_path": "small/read.txt", "content": text})
	return errors.Join(convertErr, writeErr)
}

func (b bench) waitingRow(s *server, small, long repeatedCall) error {
	var longest, longCall []float64
	idle := func() (sample, error) {
		p := prober{server: s, small: small}
		err := p.probeUntil(func() bool { return len(p.times) == idleProbes })
		return p.sample(), err
	}
	during := func() (sample, error) {
		p := prober{server: s, small: small, long: long}
		if err := p.startLong(); err != nil {
			return sample{}, err
		}
		if err := p.probeUntil(func() bool { return p.longTime != 0 }); err != nil {
			return sample{}, err
		}
		longest = append(longest, slices.Max(p.times))
		longCall = append(longCall, p.longTime.Seconds()*1000)
		return p.sample(), nil
	}
	pairs, err := alternate(b.runs, during, idle)
	if err != nil {
		return err
	}
	busy, quiet, ratio := medians(pairs, sample.milliseconds)
	fmt.Printf("| %s | %s | %.2f ms | %.2f ms | %.2f | %.0f ms | %.0f ms |\n",
		small.name, long.name, busy, quiet, ratio, median(longest[1:]), median(longCall[1:]))
	return nil
}

// A prober makes one small call after another, while the reply to a long one may be outstanding.
type prober struct {
	*server
	small, long repeatedCall
	times       []float64 // of the small calls, in milliseconds

	longID    int
	longStart time.Time
	longTime  time.Duration // 0 until its reply has come
}

func (p *prober) sample() sample {
	if len(p.times) == 0 {
		return sample{}
	}
	return sample{wall: time.Duration(median(p.times) * float64(time.Millisecond))}
}

func (p *prober) startLong() (err error) {
	p.longStart, err = p.send(p.long)
	p.longID = p.id
	return err
}

func (p *prober) send(c repeatedCall) (start time.Time, err error) {
	p.id++
	params := object{"name": c.tool, "arguments": c.arguments(p.id)}
	line, err := json.Marshal(object{"jsonrpc": "2.0", "id": p.id, "method": "tools/call", "params": params})
	if err != nil {
		return start, err
	}
	start = time.Now()
	_, err = p.in.Write(append(line, '\n'))
	return start, err
}

func (p *prober) probeUntil(done func() bool) error {
	for !done() {
		time.Sleep(probePause)
		start, err := p.send(p.small)
		if err != nil {
			return err
		}
		end, err := p.awaitSmall()
		if err != nil {
			return err
		}
		p.times = append(p.times, end.Sub(start).Seconds()*1000)
	}
	return nil
}

// awaitSmall returns when the small call's reply came, and notes the long call's if that comes first.
func (p *prober) awaitSmall() (time.Time, error) {
	for {
		line, err := p.out.ReadBytes('\n')
		now := time.Now()
		if err != nil {
			return now, err
		}
		var reply struct {
			ID     int
			Result struct{ IsError bool }
		}
		err = json.Unmarshal(line, &reply)
		call := p.small
		if reply.ID == p.longID {
			call = p.long
		}
		if err != nil || reply.Result.IsError || !strings.Contains(string(line), call.want) {
			return now, fmt.Errorf("%s got %.500s", call.tool, line)
		}
		if reply.ID != p.longID {
			return now, nil
		}
		p.longTime = now.Sub(p.longStart)
	}
}
