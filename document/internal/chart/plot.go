package chart

import (
	"math"
	"strconv"
	"strings"
)

// A plot is the part of a drawing between its axes.
type plot struct {
	*drawing
	scale    scale
	sideways bool
	labelled bool // whether values are written at their bars or points
}

func (d *drawing) drawPlot() {
	p := plot{drawing: d, scale: d.scale(), sideways: d.sideways(), labelled: d.showsValues()}
	if p.sideways {
		p.drawSideLabels()
	} else {
		p.drawBottomLabels()
	}
	p.drawGrid()
	for i, s := range d.series {
		if d.kind == line {
			p.drawLine(i, s)
		} else {
			p.drawBars(i, s)
		}
	}
	base := min(max(0, p.scale.low), p.scale.high)
	d.on.Stroke([]Point{p.at(0, base), p.at(float64(len(d.categories)), base)}, 0.75, axis)
}

// at returns the place of a value. Along the other axis, category i reaches from i to i+1.
func (p plot) at(category, value float64) Point {
	along := category / float64(len(p.categories))
	up := (value - p.scale.low) / (p.scale.high - p.scale.low)
	if p.sideways {
		return Point{p.left + up*(p.right-p.left), p.top + along*(p.bottom-p.top)}
	}
	return Point{p.left + along*(p.right-p.left), p.bottom - up*(p.bottom-p.top)}
}

// ticks returns the numbers on the value axis as they are written, from the lowest.
func (p plot) ticks() (texts []string) {
	prefix, suffix := p.axisSigns()
	factor := 1.0
	if suffix == "%" {
		factor = 100
	}
	for i := range int(math.Round((p.scale.high-p.scale.low)/p.scale.step)) + 1 {
		steps := math.Round(p.scale.low/p.scale.step) + float64(i)
		text := prefix + figure(math.Abs(steps)*p.scale.step*factor, decimalsOf(p.scale.step*factor)) + suffix
		if steps < 0 {
			text = "-" + text
		}
		texts = append(texts, text)
	}
	return texts
}

// figure writes a number that is not negative, with commas between its thousands.
func figure(number float64, decimals int) string {
	const mostDigits = 15
	if number >= 1e15 || decimals > mostDigits {
		return strconv.FormatFloat(number, 'g', mostDigits-3, 64)
	}
	text := strconv.FormatFloat(number, 'f', decimals, 64)
	whole, _, _ := strings.Cut(text, ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// drawSideLabels makes room for the labels of sideways bars, and writes the categories.
func (p plot) drawSideLabels() {
	width := min(widest(p.categories, p.measure), 0.4*(p.right-p.left))
	end := p.left + width
	p.left = end + 1.5*padding
	p.bottom -= lineHeight + padding
	beyond := widest(p.ticks(), p.measure) / 2
	for _, s := range p.series {
		for j, v := range s.values {
			if !p.labelled || !isNumber(v) {
				continue
			}
			if v.Number < 0 {
				p.left = max(p.left, end+2*padding+p.measure(s.labels[j]))
			} else {
				beyond = max(beyond, padding+p.measure(s.labels[j]))
			}
		}
	}
	p.right -= beyond
	lines := max(1, int((p.bottom-p.top)/float64(len(p.categories))/lineHeight))
	for i, category := range p.categories {
		p.write(p.wrap(category, width, lines), Point{end, p.at(float64(i)+0.5, 0).Y}, anchorEnd, muted)
	}
}

// drawBottomLabels makes room for the labels of an upright chart, and writes the categories.
func (p plot) drawBottomLabels() {
	leftEdge, rightEdge := p.left, p.right
	p.left += widest(p.ticks(), p.measure) + 1.5*padding
	p.top += lineHeight / 2
	step := p.labelStep()
	slot := (p.right - p.left) / float64(len(p.categories))
	width := slot*float64(step) - 2
	if widest(p.categories, p.measure) > width { // Wrapped labels fill their room, and must not read as one.
		width -= padding
	}
	var labels [][]string
	lines := 1
	for i := 0; i < len(p.categories); i += step {
		labels = append(labels, p.wrap(p.categories[i], width, 4))
		lines = max(lines, len(labels[len(labels)-1]))
	}
	// The first and the last label may reach past the ends of the axis.
	p.left = max(p.left, leftEdge+widest(labels[0], p.measure)/2-slot/2)
	last := float64((len(labels)-1)*step) + 0.5
	p.right -= max(0, p.at(last, 0).X+widest(labels[len(labels)-1], p.measure)/2-rightEdge)
	p.bottom -= lineHeight*float64(lines) + padding
	top := p.bottom + padding
	if p.labelled && (p.scale.low < 0 || p.kind == line) { // A value may stand below the lowest line of the grid.
		p.bottom -= lineHeight
	}
	for i, label := range labels {
		x := p.at(float64(i*step)+0.5, 0).X
		p.write(label, Point{x, top + lineHeight*float64(len(label))/2}, anchorMiddle, muted)
	}
}

func (p plot) drawGrid() {
	ticks := p.ticks()
	every := 1 // Long numbers side by side would run together.
	if p.sideways {
		every = int(math.Ceil((widest(ticks, p.measure) + padding) * float64(len(ticks)-1) / max(1, p.right-p.left)))
	}
	for i, text := range ticks {
		value := p.scale.low + float64(i)*p.scale.step
		from, to := p.at(0, value), p.at(float64(len(p.categories)), value)
		p.on.Stroke([]Point{from, to}, 0.5, grid)
		if !p.sideways {
			p.write([]string{text}, Point{from.X - 1.5*padding, from.Y}, anchorEnd, muted)
		} else if i%every == 0 {
			p.write([]string{text}, Point{to.X, to.Y + padding + lineHeight/2}, anchorMiddle, muted)
		}
	}
}

func (p plot) drawBars(i int, s series) {
	thickness := 1 / (float64(len(p.series)) + barGap)
	for j, v := range s.values {
		if !isNumber(v) {
			continue
		}
		from := float64(j) + thickness*(barGap/2+float64(i))
		p.fillBox(p.at(from, 0), p.at(from+thickness, v.Number), color(i))
		p.drawValue(s.labels[j], p.at(from+thickness/2, v.Number), v.Number < 0)
	}
}

// drawValue writes a value beside the end of its bar or its point: above or to the right, unless it goes back.
func (p plot) drawValue(label string, at Point, back bool) {
	if !p.labelled {
		return
	}
	away, anchor := 1.0, float64(anchorStart)
	if back {
		away, anchor = -1, anchorEnd
	}
	if p.sideways {
		at.X += away * 3
	} else {
		at.Y -= away * (lineHeight/2 + 2)
		anchor = anchorMiddle
	}
	p.write([]string{label}, at, anchor, ink)
}

func (p plot) drawLine(i int, s series) {
	var path []Point
	for j, v := range s.values {
		if !isNumber(v) {
			continue
		}
		at := p.at(float64(j)+0.5, v.Number)
		path = append(path, at)
		if j+1 == len(s.values) || !isNumber(s.values[j+1]) {
			p.on.Stroke(append(path, at), p.lineWidth(), color(i))
			path = nil
		}
		if p.showsMarkers() {
			p.on.Stroke([]Point{at, at}, p.markerSize(), color(i))
		}
		at.X += s.sideOf(j) * (p.measure(s.labels[j])/2 + 1)
		p.drawValue(s.labels[j], at, s.dipsAt(j))
	}
}

// sideOf returns where a label is clear of a line that slopes through its point: -1 for left, 1 for right, or else 0.
func (s series) sideOf(i int) float64 {
	if i == 0 || i == len(s.values)-1 || !isNumber(s.values[i-1]) || !isNumber(s.values[i+1]) {
		return 0
	}
	in, out := s.values[i].Number-s.values[i-1].Number, s.values[i+1].Number-s.values[i].Number
	switch {
	case in*out <= 0:
		return 0
	case (in > 0) == s.dipsAt(i):
		return 1
	}
	return -1
}
