//go:build linux

package stress

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// A client makes random calls, and knows what each must do to its share.
type client struct {
	*soak
	name, protocol string
	post           *post
	session        *session
	random         *rand.Rand
	calls          int
	writesOffice   bool

	share, undone share // undone is what undoing its newest change would give
	newest        int
	appends       []appended
}

// A move is a call, and what it may answer beside a full disk.
type move struct {
	name, tool string
	args       args
	refusals   []string
	verify     func(reply) bool // of a result; may be nil
}

// slots is how many numbered files a client may have.
const slots = 6

func (c *client) file(slot int) string { return fmt.Sprintf("%s/d%d/f%d.txt", c.name, slot%2, slot) }

func (c *client) text(token string) string {
	text := "head " + token + "\n"
	for range c.random.IntN(1 << c.random.IntN(10)) {
		text += fmt.Sprintf("%x\n", c.random.Uint64())
	}
	return text
}

func (c *client) edit(next share, path, token string) args {
	old, _, _ := strings.Cut(next[path], "\n")
	line := "head " + token
	if slices.Contains(boards, path) {
		line = c.name + "=" + token + ";"
	}
	next[path] = strings.Replace(next[path], old, line, 1)
	return args{"file_path": path, "old_str": old, "new_str": line}
}

func (c *client) write(next share, path, token string) args {
	next[path] = c.text(token)
	return args{"file_path": path, "content": next[path]}
}

// transaction gives both boards and a file the same token, and moves or deletes another.
func (c *client) transaction(next share, path, other, token string) args {
	var steps []args
	add := func(op string, step args) { step["op"], steps = op, append(steps, step) }
	for _, board := range boards {
		add("edit", c.edit(next, board, token))
	}
	if content, exists := next[path]; exists {
		if _, taken := next[other]; taken {
			add("delete", args{"file_path": other})
		}
		add("move", args{"file_path": path, "destination": other})
		next[other] = content
	}
	add("write", c.write(next, path, token))
	return args{"changes": steps}
}

// choose picks a move, and does to next what it must do.
func (c *client) choose(next share, token string) move {
	if c.writesOffice && c.random.IntN(2) == 0 {
		return c.officeMove(next, token)
	}
	order := c.random.Perm(slots)
	path, other := c.file(order[0]), c.file(order[1])
	content, exists := next[path]
	_, taken := next[other]
	switch n := c.random.IntN(100); {
	case n < 20:
		return move{name: "transaction", tool: "apply_changes", args: c.transaction(next, path, other, token)}
	case n < 26:
		return move{name: "shared edit", tool: "edit_file", args: c.edit(next, boards[0], token)}
	case n < 32:
		log := fmt.Sprintf("logs/%d", time.Since(c.began)/(20*time.Second))
		c.appends = append(c.appends, appended{log, token + "\n", ""})
		return move{name: "shared append", tool: "write_file", args: args{"file_path": log, "content": token + "\n", "append": true}}
	case n < 40 && c.newest != 0:
		clear(next)
		maps.Copy(next, c.undone)
		return move{name: "undo", tool: "undo", args: args{"id": c.newest}, refusals: []string{"conflict", "not_found"}}
	case n >= 40 && n < 46:
		return move{
			name: "grep", tool: "grep", args: args{"pattern": "^head " + c.name + "-", "output": "count"},
			verify: func(r reply) bool { return r.data.Total == next.countTexts() },
		}
	case n >= 46 && n < 48:
		return move{name: "history", tool: "history", args: args{}}
	case n >= 48 && n < 53:
		return c.command(token)
	case n < 64 || !exists:
		return move{name: "write", tool: "write_file", args: c.write(next, path, token), refusals: []string{"conflict"}}
	case n < 73:
		return move{name: "edit", tool: "edit_file", args: c.edit(next, path, token)}
	case n < 81:
		next[path] += token + "\n"
		return move{name: "append", tool: "write_file", args: args{"file_path": path, "content": token + "\n", "append": true}}
	case n < 88:
		return move{name: "read", tool: "read_file", args: args{"file_path": path}, verify: func(r reply) bool { return r.data.Content == content }}
	case taken:
		delete(next, path)
		return move{name: "delete", tool: "delete_file", args: args{"file_path": path}}
	}
	delete(next, path)
	next[other] = content
	return move{name: "move", tool: "move_file", args: args{"source": path, "destination": other}}
}

const longOutput = "seq 20000"

func (c *client) command(token string) move {
	m := move{name: "command", tool: "execute_command"}
	switch n := c.random.IntN(8); {
	case n < 3 && c.writing.TryLock(): // a rollback cannot tell one command's writes from another's
		m.name = "writing command"
		if n == 0 {
			m.args = args{"command": "echo " + token + " > out/spoilt; false", "rollback_on_failure": true}
			break
		}
		c.appends = append(c.appends, appended{"out/" + c.name, token + "\n", ""})
		m.args = args{"command": fmt.Sprintf("echo %s >> out/%s", token, c.name)}
	case n == 3:
		m.args = args{"command": longOutput}
	case n == 4:
		m.args = args{"command": "sleep 0.1", "background": true}
	case n == 5:
		m.name = "terminal command"
		m.args = args{"command": "test -t 0 && echo " + token, "tty": true}
		m.verify = func(r reply) bool { return strings.Contains(r.data.Output, token) }
	case n == 6:
		m.name = "proxied command"
		m.args = args{"command": fetchThroughProxy(c.mirror, token)}
		m.verify = func(r reply) bool { return strings.Contains(r.data.Output, "served /"+token) }
	default:
		m.args = args{"command": "sleep 600 & echo " + token}
		m.verify = func(r reply) bool { return strings.Contains(r.data.Output, token) }
	}
	return m
}

// step makes one move and judges it.
func (c *client) step(ctx context.Context) error {
	c.calls++
	next, sent := maps.Clone(c.share), len(c.appends)
	m := c.choose(next, fmt.Sprintf("%s-%d", c.name, c.calls))
	r, err := c.call(ctx, m.tool, m.args)
	if m.name == "writing command" {
		c.writing.Unlock()
	}
	if err != nil {
		return err
	}
	if sent < len(c.appends) {
		c.appends[sent].outcome = r.outcome
		if r.data.ExitCode != 0 { // the shell met the full disk
			c.appends[sent].outcome = noAnswer
		}
	}
	c.count(m.name, r.outcome)
	c.count("all of "+m.tool, r.outcome)
	c.count("all calls", r.outcome)
	expected := r.outcome == ok || r.outcome == noAnswer || isFull(r) || slices.Contains(m.refusals, r.outcome)
	if !expected || r.outcome == ok && m.verify != nil && !m.verify(r) {
		return fmt.Errorf("%s %.200v answered: %.500s", m.name, m.args, r.text)
	}
	found, err := c.look(ctx, r.outcome)
	if err == nil {
		err = judge(r.outcome, c.share, next, found)
	}
	if err != nil {
		return fmt.Errorf("after %s, which answered %.300q: %w", m.name, r.text, err)
	}
	if !maps.Equal(found, c.share) {
		c.undone = c.share
		c.share = found
		c.newest = r.data.Change
		if inDoubt(r.outcome) {
			c.count("took effect in doubt", r.outcome)
		}
	}
	return nil
}

func isFull(r reply) bool { return strings.Contains(r.text, "no space left on device") }

// look reads the share. After a call in doubt, it first waits for the answer to one that
// takes the lock, and so comes after the recovery. A read of other paths would not wait for that.
func (c *client) look(ctx context.Context, outcome string) (share, error) {
	for inDoubt(outcome) || outcome == "io" {
		r, err := c.call(ctx, "history", args{"limit": 1})
		if err != nil {
			return nil, err
		}
		outcome = r.outcome
		if isFull(r) {
			c.count("waiting for recovery", outcome)
		} else if outcome != ok && outcome != noAnswer {
			return nil, fmt.Errorf("history answered: %s", r.text)
		}
	}
	return c.shareOf(c.name)
}

// call connects anew if need be. Only a server that was killed may fail to answer.
func (c *client) call(ctx context.Context, tool string, arguments args) (r reply, err error) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	for c.session == nil {
		v := c.post.current()
		if c.session, err = v.connect(ctx, c.protocol); err != nil && (!v.killed.Load() || ctx.Err() != nil) {
			return r, fmt.Errorf("connecting: %w", err)
		}
	}
	v := c.session.server
	r = c.session.call(ctx, tool, arguments)
	if r.outcome == noAnswer {
		if !v.killed.Load() {
			v.kill()
			return r, fmt.Errorf("%s got no answer from a server that nobody killed: %s\n%s", tool, r.text, &v.said)
		}
		<-v.ended
	}
	if r.outcome == noAnswer || v.stdio == nil && c.random.IntN(50) == 0 {
		c.hangUp()
	}
	return r, nil
}

func (c *client) hangUp() {
	if c.session != nil {
		c.session.close()
		c.session = nil
	}
}
