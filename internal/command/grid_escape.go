package command

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kidglove/kidglove/internal/command/launch"
)

const tabColumns = 8

func (g *grid) control(r rune) {
	switch r {
	case '\r':
		g.x = 0
	case '\n', '\v', '\f':
		g.lineFeed()
	case '\b':
		g.moveTo(g.x-1, g.y)
	case '\t':
		if g.x >= launch.Columns-tabColumns { // no tab stop is left, but the words must not run together
			g.draw(' ')
		} else {
			g.x += tabColumns - g.x%tabColumns
		}
	case 0: // separates the names that find -print0 and git -z print
		g.draw('␀')
	case esc:
		g.escape.advance(r)
	}
}

// inEscape advances an escape sequence by r, and reports whether r belongs to it.
func (g *grid) inEscape(r rune) bool {
	switch g.escape.advance(r) {
	case notInSequence:
		return false
	case endsShortSequence:
		g.shortSequence(r)
	case endsControlSequence:
		g.sequence(r, string(g.escape.parameters))
	}
	return true
}

// shortSequence acts on ESC and one character.
func (g *grid) shortSequence(final rune) {
	switch final {
	case '7':
		g.savedX, g.savedY = g.x, g.y
	case '8':
		g.x, g.y = g.savedX, g.savedY
	case 'D':
		g.lineFeed()
	case 'E':
		g.x = 0
		g.lineFeed()
	case 'M':
		if g.y == g.top {
			g.scrollDown(g.top)
		} else {
			g.moveTo(g.x, g.y-1)
		}
	case 'c':
		g.clear()
		g.setScrolling(0, launch.Rows-1)
	}
}

// sequence acts on ESC [, its parameters and its final letter. Colours and modes change no text.
func (g *grid) sequence(final rune, list string) {
	if list == "?1049" || list == "?1047" || list == "?47" { // to or from the screen of a full-screen program
		g.clear()
		g.moveTo(0, 0)
		return
	}
	if strings.Trim(list, "0123456789;") != "" {
		return
	}
	first, second := twoNumbers(list)
	n := max(first, 1)
	row := &g.rows[g.y]
	switch final {
	case 'A':
		g.moveTo(g.x, g.y-n)
	case 'B', 'e':
		g.moveTo(g.x, g.y+n)
	case 'C', 'a':
		g.moveTo(g.x+n, g.y)
	case 'D':
		g.moveTo(g.x-n, g.y)
	case 'E':
		g.moveTo(0, g.y+n)
	case 'F':
		g.moveTo(0, g.y-n)
	case 'G', '`':
		g.moveTo(n-1, g.y)
	case 'd':
		g.moveTo(g.x, n-1)
	case 'H', 'f':
		g.moveTo(second-1, n-1)
	case 's':
		g.shortSequence('7')
	case 'u':
		g.shortSequence('8')
	case 'J':
		g.eraseInScreen(first)
	case 'K':
		g.eraseInRow(first)
	case 'X':
		row.erase(g.x, g.x+n)
	case '@':
		row.insert(g.x, n)
	case 'P':
		row.remove(g.x, n)
	case 'b':
		for i := 0; i < n && g.lastDrawn != 0; i++ {
			g.draw(g.lastDrawn)
		}
	case 'L', 'M', 'S', 'T':
		g.scroll(final, n)
	case 'r':
		if second == 0 {
			second = launch.Rows
		}
		g.setScrolling(n-1, min(second, launch.Rows)-1)
	case 'n':
		if first == 6 {
			g.answer(fmt.Sprintf("\x1b[%d;%dR", g.y+1, min(g.x+1, launch.Columns)))
		}
	case 'c':
		g.answer("\x1b[?1;2c") // a VT100
	}
}

// twoNumbers reads the first two parameters. One that is left out is 0, and none need be larger than the screen.
func twoNumbers(list string) (first, second int) {
	numbers := strings.Split(list+";", ";")
	first, _ = strconv.Atoi(numbers[0])
	second, _ = strconv.Atoi(numbers[1])
	return min(first, launch.Columns), min(second, launch.Columns)
}

func (g *grid) moveTo(x, y int) {
	g.x = max(0, min(x, launch.Columns-1))
	g.y = max(0, min(y, launch.Rows-1))
}

func (g *grid) setScrolling(top, bottom int) {
	if top < bottom {
		g.top, g.bottom = top, bottom
		g.moveTo(0, 0)
	}
}

// scroll inserts (L) or deletes (M) rows at the cursor, or moves all rows up (S) or down (T).
func (g *grid) scroll(final rune, n int) {
	y := g.y
	if final == 'S' || final == 'T' {
		y = g.top
	}
	if y < g.top || y > g.bottom {
		return
	}
	for range n {
		if final == 'M' || final == 'S' {
			g.scrollUp(y)
		} else {
			g.scrollDown(y)
		}
	}
}

// The parts of a row or of the screen that a program can erase.
const (
	fromCursor = iota
	toCursor
	whole
)

func (g *grid) eraseInRow(part int) {
	row := &g.rows[g.y]
	switch part {
	case fromCursor:
		row.erase(g.x, launch.Columns)
	case toCursor:
		row.erase(0, g.x+1)
	case whole:
		row.erase(0, launch.Columns)
	}
}

func (g *grid) eraseInScreen(part int) {
	if part == whole {
		g.clear()
		return
	}
	g.eraseInRow(part)
	for y := range g.rows {
		if part == fromCursor && y > g.y || part == toCursor && y < g.y {
			g.rows[y].erase(0, launch.Columns)
		}
	}
}
