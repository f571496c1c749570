package command

import (
	"slices"
	"strings"
	"unicode"

	"github.com/kidglove/kidglove/internal/command/launch"
	"github.com/kidglove/kidglove/internal/display"
)

// A grid is the screen of a pseudo-terminal, on which a program can draw anywhere. It passes on each
// row as that scrolls away, and on a flush the rows that have changed. So of a line that is
// drawn many times between two flushes, only the last drawing is seen.
type grid struct {
	to     sink
	answer func(string) // types the terminal's reply to a program's question

	rows           [launch.Rows]row
	x, y           int // the cursor; x is launch.Columns when the next character starts a new row
	savedX, savedY int
	top, bottom    int // the first and last of the rows that scroll
	escape         escape
	lastDrawn      rune

	out     []byte // ready to be passed on
	midLine bool   // what was passed on does not end with a newline
	midWrap bool   // it ends with a whole row whose line goes on
}

type row struct {
	cells   []string // empty where nothing is drawn
	wrapped bool     // its line goes on in the next row
	shown   string   // its text when it was last passed on
	passed  bool     // it has been passed on to its end
	open    bool     // it was the last to be passed on, and not to its end
}

// covered fills the second cell of a wide character.
const covered = "\x00"

// cellBytes bounds the combining marks on one character.
const cellBytes = 64

func newGrid(to sink, answer func(string)) *grid {
	return &grid{to: to, answer: answer, bottom: launch.Rows - 1}
}

func (g *grid) add(p []byte) {
	for _, r := range string(p) {
		switch {
		case g.escape.isOpen() && g.inEscape(r):
		case unicode.IsControl(r):
			g.control(r)
		case r != '\ufeff':
			g.draw(r)
		}
	}
	g.pass()
}

func (g *grid) draw(r rune) {
	width := display.RuneWidth(r)
	if cells := g.rows[g.y].cells; width == 0 && g.x > 0 && g.x <= len(cells) {
		if len(cells[g.x-1]) < cellBytes {
			cells[g.x-1] += string(r)
		}
		return
	}
	width = max(width, 1)
	if g.x+width > launch.Columns {
		g.rows[g.y].wrapped = true
		g.x = 0
		g.lineFeed()
	}
	row := &g.rows[g.y]
	row.extend(g.x + width)
	row.cells[g.x] = string(r)
	if width == 2 {
		row.cells[g.x+1] = covered
	}
	g.x += width
	g.lastDrawn = r
}

func (g *grid) lineFeed() {
	if g.y == g.bottom {
		g.scrollUp(g.top)
	} else {
		g.y = min(g.y+1, launch.Rows-1)
	}
}

// scrollUp passes on the row y and removes it.
func (g *grid) scrollUp(y int) {
	g.show(y, true)
	spare := g.rows[y].cells[:0]
	copy(g.rows[y:g.bottom], g.rows[y+1:])
	g.rows[g.bottom] = row{cells: spare}
}

// scrollDown inserts an empty row at y.
func (g *grid) scrollDown(y int) {
	copy(g.rows[y+1:g.bottom+1], g.rows[y:])
	g.rows[y] = row{}
}

// clear empties the screen, but first passes on what nobody has yet read there.
func (g *grid) clear() {
	for y := range g.lastRow() + 1 {
		g.show(y, true)
	}
	g.rows = [launch.Rows]row{}
}

// lastRow returns the last row with text, or -1.
func (g *grid) lastRow() int {
	y := launch.Rows - 1
	for y >= 0 && strings.TrimSpace(g.rows[y].text()) == "" {
		y--
	}
	return y
}

// show moves what is new in a row to out. What was passed on cannot be taken back,
// so a row that has been drawn anew is shown again, on a line of its own.
func (g *grid) show(y int, toItsEnd bool) {
	row := &g.rows[y]
	text := row.text()
	if !toItsEnd && y == g.y { // the space after a prompt may be only a move of the cursor
		text += strings.Repeat(" ", max(0, g.x-row.width()))
	}
	same := strings.TrimRight(text, " ") == strings.TrimRight(row.shown, " ")
	switch {
	case row.passed && (same || strings.TrimSpace(text) == ""):
		return
	case row.open && strings.HasPrefix(text, row.shown):
		g.write(text[len(row.shown):])
	case row.open && same:
		text = row.shown
	default:
		if g.closeOpenRow() && g.midLine {
			g.write("\n")
		}
		g.write(text)
	}
	row.shown = text
	row.passed = toItsEnd
	row.open = !toItsEnd
	g.midWrap = toItsEnd && row.wrapped
	if toItsEnd && !row.wrapped {
		g.write("\n")
	}
}

// closeOpenRow reports whether the next text needs a line of its own: it does, unless it continues a wrapped row.
func (g *grid) closeOpenRow() bool {
	for y := range g.rows {
		if row := &g.rows[y]; row.open {
			row.open = false
			row.passed = row.shown != ""
			return true
		}
	}
	return !g.midWrap
}

func (g *grid) write(text string) {
	if text != "" {
		g.out = append(g.out, text...)
		g.midLine = text != "\n"
	}
}

func (g *grid) showAll() {
	last := max(g.lastRow(), g.y)
	for y := range last + 1 {
		g.show(y, y < last)
	}
}

func (g *grid) pass() {
	if len(g.out) > 0 {
		g.to.add(g.out)
		g.out = g.out[:0]
	}
}

func (g *grid) flush() {
	g.showAll()
	g.pass()
}

// unflushed returns what flush would pass on.
func (g *grid) unflushed() []byte {
	trial := *g
	trial.out = nil
	trial.showAll()
	return trial.out
}

func (g *grid) newestLine() string {
	return string(lastLine([]byte(g.rows[max(g.lastRow(), 0)].text())))
}

func (r *row) extend(width int) {
	for len(r.cells) < width {
		r.cells = append(r.cells, "")
	}
}

// erase blanks the cells from start up to end.
func (r *row) erase(start, end int) {
	clear(r.cells[min(start, len(r.cells)):min(end, len(r.cells))])
	if end >= launch.Columns {
		r.wrapped = false
	}
}

func (r *row) insert(x, n int) {
	r.extend(x)
	r.cells = slices.Insert(r.cells, x, make([]string, n)...)
	r.cells = r.cells[:min(len(r.cells), launch.Columns)]
}

func (r *row) remove(x, n int) {
	r.extend(x + n)
	r.cells = slices.Delete(r.cells, x, x+n)
}

// width counts the cells up to the last that is drawn.
func (r *row) width() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

func (r *row) text() string {
	var text strings.Builder
	for _, cell := range r.cells[:r.width()] {
		if cell == "" {
			cell = " "
		}
		text.WriteString(strings.TrimPrefix(cell, covered))
	}
	return text.String()
}
