package search

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"regexp"
	"regexp/syntax"
	"slices"

	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/search/prefilter"
	"github.com/kidglove/kidglove/internal/text"
)

// A matcher is a compiled query. The filter is a quick first test, which rules most
// lines out and is sure of some matches. The pattern decides the other lines.
type matcher struct {
	pattern *regexp.Regexp
	filter  *prefilter.Filter
	context int // lines to show before and after each match
	hint    text.Hint
}

// A request says which of a file's matching lines to describe. Counting ends at
// the first matching line after those.
type request struct {
	skip int // matching lines to pass over
	keep int // matching lines to describe after that
}

// findings answer a request.
type findings struct {
	count   int
	matches []Match
}

func newMatcher(q GrepQuery, prefer text.Encoding) (*matcher, error) {
	if err := notNegative("context", q.Context); err != nil {
		return nil, err
	}
	if q.Context > maxContext {
		return nil, fault.TooLarge.Errorf(
			"context is %d lines, and at most %d are shown: read the file instead", q.Context, maxContext)
	}
	pattern, err := compileRegexp(q)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(pattern.String(), syntax.Perl)
	if err != nil {
		return nil, err
	}
	m := &matcher{pattern: pattern, filter: prefilter.New(tree), hint: text.Hint{Prefer: prefer}}
	if q.Output == Lines {
		m.context = q.Context
	}
	return m, nil
}

func compileRegexp(q GrepQuery) (*regexp.Regexp, error) {
	const invalid = "the pattern is not valid RE2, which has no lookaround or backreferences (%.200v): " +
		"mend it, or set literal to search for it as plain text"
	source := q.Pattern
	if q.Literal {
		source = regexp.QuoteMeta(source)
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		source = withRE2Escapes(source)
		tree, err = syntax.Parse(source, syntax.Perl)
	}
	if err != nil {
		return nil, fault.Invalid.Errorf(invalid, err)
	}
	if hasLineBreak(tree) {
		return nil, fault.Invalid.Errorf(`the pattern has a line break (\n), but lines are matched one by one: ` +
			`search for one line, with $ for its end and context for its neighbours, or write \\n for a backslash and an n`)
	}
	if q.IgnoreCase {
		source = "(?i)" + source
	}
	pattern, err := regexp.Compile(source)
	if err != nil {
		return nil, fault.Invalid.Errorf(invalid, err)
	}
	return pattern, nil
}

// withRE2Escapes rewrites \u4e00 as \x{4e00}. Most languages name a character in the
// first way, which RE2 does not accept.
func withRE2Escapes(source string) string {
	return regexp.MustCompile(`\\u[[:xdigit:]]{4}|\\.`).ReplaceAllStringFunc(source, func(escape string) string {
		if len(escape) == len(`\u4e00`) {
			return `\x{` + escape[2:] + "}"
		}
		return escape
	})
}

func hasLineBreak(re *syntax.Regexp) bool {
	if re.Op == syntax.OpLiteral && slices.Contains(re.Rune, '\n') {
		return true
	}
	return slices.ContainsFunc(re.Sub, hasLineBreak)
}

// describe answers a request about the file e, line by line.
func (c *counter) describe(ctx context.Context, e entry, want request) (findings, error) {
	file, err := e.parent.Open(e.name)
	if err != nil {
		return findings{}, err
	}
	defer file.Close()
	return c.readLines(ctx, file, e.shown, want)
}

// readLines answers a request about an open file, whose shown path its matches get.
func (c *counter) readLines(ctx context.Context, file disk.File, shown string, want request) (findings, error) {
	source := cancellable{ctx, file}
	size := file.Info().Size
	form, err := text.Detect(source, size, c.hint)
	if err != nil {
		return findings{}, err
	}
	if c.lines == nil {
		c.lines = newLineReader()
	}
	c.lines.reset(func() io.Reader { return form.NewReader(source, size) })
	found := c.scan(c.lines, shown, want)
	return found, c.lines.failure()
}

// scan counts the matching lines, and describes the wanted ones with their context.
func (c *counter) scan(lines *lineReader, file string, want request) findings {
	var (
		found   findings
		before  []string // the last lines, as context
		waiting int      // the first match that still lacks lines after it
	)
	for number := 1; lines.next(); number++ {
		position := found.count - want.skip // where on the page the next match would be
		counting := position <= want.keep
		if !counting && waiting == len(found.matches) {
			break
		}
		earlier := len(found.matches) // the matches before this line
		if counting {
			onPage := 0 <= position && position < want.keep
			if hit, ok := c.find(lines, onPage); ok {
				found.count++
				if onPage {
					content, column, cut := lines.window(hit[0], hit[1])
					found.matches = append(found.matches, Match{
						File: file, Line: number, Column: column, Content: content, Cut: cut,
						Before: slices.Clone(before),
					})
				}
			}
		}
		if c.context > 0 {
			line := contextLine(lines.head)
			for i := waiting; i < earlier; i++ {
				found.matches[i].After = append(found.matches[i].After, line)
			}
			before = append(before[max(0, len(before)+1-c.context):], line)
		}
		for waiting < len(found.matches) && len(found.matches[waiting].After) == c.context {
			waiting++
		}
	}
	return found
}

// find reports whether the current line matches and, if asked, where.
func (c *counter) find(lines *lineReader, locate bool) (hit []int, ok bool) {
	switch {
	case lines.long:
		hit = c.pattern.FindReaderIndex(bufio.NewReader(io.MultiReader(bytes.NewReader(lines.head), lines)))
	case !c.mayMatch(lines.head):
		return nil, false
	case locate:
		hit = c.pattern.FindIndex(lines.head)
	default:
		return nil, c.pattern.Match(lines.head)
	}
	return hit, hit != nil
}

func (c *counter) mayMatch(line []byte) bool {
	// The filter takes a block of lines. To it, an empty block has no line, and a
	// final CR may belong to a line ending. So such lines are left to the pattern.
	if len(line) == 0 || line[len(line)-1] == '\r' {
		return true
	}
	start, _, _ := c.scanner.Next(line)
	return start >= 0
}

// cancellable is a file whose reads fail once the context has ended. That stops
// every pass over the file, including those that other packages make.
type cancellable struct {
	ctx  context.Context
	file io.ReaderAt
}

func (c cancellable) ReadAt(p []byte, offset int64) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.file.ReadAt(p, offset)
}
