package pdf

import (
	"strconv"
	"strings"

	"github.com/kidglove/kidglove/document/internal/markdown"
	"github.com/kidglove/kidglove/document/internal/pdf/canvas"
)

// A strip is a slice across the page that is never split, such as a line.
type strip struct {
	gap, height float64 // the gap above it is dropped at the top of a page
	keep        bool    // on the same page as the next strip, if that can be
	pageBreak   bool    // it begins a page
	header      []strip // drawn first if this strip begins a page
	draw        func(page *canvas.Page, y float64)
	bars        []bar
}

// A bar marks a strip as quoted.
type bar struct {
	x      float64
	joined bool // to the bar of the strip above
}

// space asks for a gap before the next strip. Of several, the largest counts.
func (l *layout) space(gap float64) { l.gap = max(l.gap, gap) }

func (l *layout) add(s strip) {
	s.gap = l.gap
	l.gap = 0
	s.pageBreak = l.pageBreak
	l.pageBreak = false
	l.strips = append(l.strips, s)
}

// keepEnds reports whether line i of n stays with the next, so that neither
// the first nor the last is alone on a page.
func keepEnds(i, n int) bool { return i < n-1 && (i == 0 || i == n-2) }

func heightOf(strips []strip) (height float64) {
	for _, s := range strips {
		height += s.gap + s.height
	}
	return height
}

// paginate draws the strips on as many pages as they need.
func (l *layout) paginate() []*canvas.Page {
	pages := []*canvas.Page{l.doc.AddPage()}
	used := 0.0 // of the last page's height
	place := func(s strip) {
		if used == 0 {
			s.gap = 0
		}
		page := pages[len(pages)-1]
		y := marginY + used + s.gap
		s.draw(page, y)
		for _, b := range s.bars {
			top := y
			if b.joined && used > 0 {
				top -= s.gap + seam
			}
			page.Rect(b.x, top, 2.5, y+s.height-top, border)
		}
		used += s.gap + s.height
	}
	for rest := l.strips; len(rest) > 0 && !l.cancelled(); {
		// The next n strips want to share a page.
		n := 1
		for n < len(rest) && rest[n-1].keep && !rest[n].pageBreak {
			n++
		}
		for i, s := range rest[:n] {
			need := s.gap + s.height
			if i == 0 { // The first asks for room for them all, if any page has that much.
				if all := heightOf(rest[:n]); all+heightOf(s.header) <= bodyHeight {
					need = all
				}
			}
			if used > 0 && (s.pageBreak || used+need > bodyHeight) {
				pages = append(pages, l.doc.AddPage())
				used = 0
				for _, h := range s.header {
					h.bars = s.bars
					place(h)
				}
			}
			place(s)
		}
		rest = rest[n:]
	}
	return pages
}

// number writes the header and the footer on each page, and "2 / 5" unless they number the pages.
func (l *layout) number(pages []*canvas.Page) {
	footer := l.Footer
	if !strings.Contains(l.Header+footer, markdown.PageNumber) {
		footer = strings.TrimSpace(footer + "    " + markdown.PageNumber + " / " + markdown.PageCount)
	}
	for i, page := range pages {
		fill := strings.NewReplacer(markdown.PageNumber, strconv.Itoa(i+1), markdown.PageCount, strconv.Itoa(len(pages)))
		l.header(page, fill.Replace(l.Header))
		l.margin(page, fill.Replace(footer), pageHeight-marginY+20, markdown.Center)
	}
}

// header draws the label in the middle, or else the logo on the left and the label on the right.
func (l *layout) header(page *canvas.Page, label string) {
	const y, logoHeight, gap = marginY - 36, 28.0, 12.0
	if l.Logo == "" || l.image(l.Logo) == nil {
		l.margin(page, label, y, markdown.Center)
		return
	}
	logo := l.image(l.Logo)
	room := max(bodyWidth-gap-box{}.measure(l.plain(label, marginLook())), logoHeight)
	width, height := box{width: room, imageHeight: logoHeight}.size(char{look: &look{image: logo}})
	page.Image(logo, marginX, y+6-height/2, width, height)
	l.margin(page, label, y, markdown.Right)
}

func marginLook() look { return look{Style: canvas.Style{Size: 8.5, Color: muted}} }

func (l *layout) margin(page *canvas.Page, label string, y float64, align markdown.Align) {
	if label != "" {
		line := box{width: bodyWidth, lineHeight: 12, align: align}
		line.line(l.plain(label, marginLook())).draw(page, marginX, y)
	}
}

func (l *layout) plain(s string, lk look) text { return l.text([]markdown.Span{{Text: s}}, lk) }
