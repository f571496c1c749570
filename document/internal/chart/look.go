package chart

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// This file has the choices that a native chart and a drawn one share.

// Sizes are in points.
const (
	// Width suits the text of an A4 page. A chart may be narrower or wider.
	Width = 450.0
	// TextSize suits a page. A slide wants more.
	TextSize = 9.0

	titleScale = 4.0 / 3
	plotWidth  = Width - 60 // about what the value axis leaves
	margins    = 80.0       // about what the title, an axis and the legend take of the height
	tallest    = 600.0
	mostBars   = 40 // rows of a chart that lies on its side
)

// A Color is red, green and blue.
type Color [3]uint8

// String returns six hexadecimal digits.
func (c Color) String() string { return fmt.Sprintf("%02X%02X%02X", c[0], c[1], c[2]) }

var (
	ink   = Color{31, 35, 40}
	muted = Color{80, 88, 98}
	axis  = Color{150, 158, 168}
	grid  = Color{226, 230, 235}
	white = Color{255, 255, 255}

	palette = [maxColors / 2]Color{
		{47, 102, 168},
		{232, 139, 46},
		{62, 156, 122},
		{200, 72, 76},
		{132, 104, 184},
		{226, 190, 58},
		{78, 178, 208},
		{146, 104, 78},
		{214, 120, 170},
		{118, 128, 140},
	}
)

// color returns that of a series or a slice. The palette is used again in tints.
func color(i int) Color {
	c := palette[i%len(palette)]
	if i >= len(palette) {
		for j := range c {
			c[j] += (255 - c[j]) / 2
		}
	}
	return c
}

// Height returns the height that the chart wants at [Width].
func (c *Chart) Height() float64 {
	const usual = 260.0
	switch {
	case c.kind == pie:
		return max(usual, 50+16*float64(len(c.categories)))
	case c.sideways():
		row := max(12*float64(len(c.series))+8, 24)
		if len(c.categories) > mostBars/2 && len(c.series) == 1 {
			row = 15
		}
		return min(max(margins+row*float64(len(c.categories)), 180), tallest)
	}
	return usual + 14*float64(len(c.series)/5)
}

// IsCrowded reports whether the chart needs a whole slide.
func (c *Chart) IsCrowded() bool {
	const fewValues = 8
	wide := widest(c.categories, estimate) > 0.6*c.slot()
	return wide || len(c.categories)*len(c.series) > fewValues
}

// TextSizeOnSlide returns the size of the labels on a slide whose body is so many points wide and high.
func (c *Chart) TextSizeOnSlide(width, height float64) float64 {
	const smallest, largest = 7, 14
	return math.Round(min(max(TextSize*min(width/Width, height/c.Height()), smallest), largest))
}

// Estimate returns about how wide text is at a size of one point, in a font that is not known.
func Estimate(text string) (w float64) {
	for _, r := range text {
		switch {
		case isWide(r), strings.ContainsRune("MWmw%@…—", r):
			w++
		case strings.ContainsRune(" .,:;'-()/Ifijlrt", r):
			w += 0.36
		case unicode.IsUpper(r):
			w += 0.7
		default:
			w += 0.59
		}
	}
	return w
}

func estimate(text string) float64 { return TextSize * Estimate(text) }

func isWide(r rune) bool {
	kind := width.LookupRune(r).Kind()
	return kind == width.EastAsianWide || kind == width.EastAsianFullwidth
}

func widest(texts []string, measure func(string) float64) (w float64) {
	for _, text := range texts {
		w = max(w, measure(text))
	}
	return w
}

// slot returns about how much of an upright chart's width each category has.
func (c *Chart) slot() float64 { return plotWidth / float64(len(c.categories)) }

// sideways reports whether the bars run from left to right, which gives each label a line of its own.
func (c *Chart) sideways() bool {
	return c.kind == bar && len(c.categories) <= mostBars && widest(c.categories, estimate) > c.slot()-4
}

// labelStep returns how many categories there are to each label on the axis.
func (c *Chart) labelStep() int {
	const longest = 7 * TextSize // a longer label is wrapped
	if c.sideways() || len(c.categories) <= 8 {
		return 1
	}
	need := min(widest(c.categories, estimate), longest) + 4
	return int(math.Ceil(need / c.slot()))
}

// showsValues reports whether there is room to write each value at its bar or point.
func (c *Chart) showsValues() bool {
	if c.sideways() {
		return c.barThickness() >= TextSize-1
	}
	room := c.slot()
	if len(c.series) > 1 {
		room = c.barThickness()
	}
	for _, s := range c.series {
		if widest(s.labels, estimate) > room {
			return false
		}
	}
	return c.kind == bar || len(c.series) == 1 // The labels of lines that cross would cover each other.
}

// barGap is the space between the bars of two categories, in widths of a bar.
const barGap = 0.6

func (c *Chart) barThickness() float64 {
	room := c.slot()
	if c.sideways() {
		room = (c.Height() - margins) / float64(len(c.categories))
	}
	return room / (float64(len(c.series)) + barGap)
}

// dipsAt reports whether a line would run through a label above one of its points.
func (s series) dipsAt(i int) bool {
	rise := 0.0
	for _, j := range []int{i - 1, i + 1} {
		if j >= 0 && j < len(s.values) && isNumber(s.values[j]) {
			rise += s.values[j].Number - s.values[i].Number
		}
	}
	return isNumber(s.values[i]) && rise > 0
}

// hasLonePoint reports whether a value lies between two gaps, where no line shows it.
func (s series) hasLonePoint() bool {
	has := func(i int) bool { return i >= 0 && i < len(s.values) && isNumber(s.values[i]) }
	for i := range s.values {
		if has(i) && !has(i-1) && !has(i+1) {
			return true
		}
	}
	return false
}

func (c *Chart) showsMarkers() bool { return len(c.categories) <= 31 }

func (c *Chart) markerSize() float64 {
	if c.showsMarkers() {
		return 5
	}
	return 2
}

func (c *Chart) lineWidth() float64 {
	if c.showsMarkers() {
		return 2
	}
	return 1.25
}

// showsLegend reports whether the series are named below the chart. The title may name one alone.
func (c *Chart) showsLegend() bool {
	return len(c.series) > 1 || !strings.Contains(c.shownTitle(), c.series[0].name)
}

func (c *Chart) shownTitle() string {
	if len(c.series) > 1 {
		return c.Title
	}
	return cmp.Or(c.Title, c.series[0].name)
}

// axisUnit returns the sign that all series have: a percent sign, a currency's, or "".
func (c *Chart) axisUnit() string {
	sign := unitOfFormat(c.series[0].format)
	for _, s := range c.series {
		if unitOfFormat(s.format) != sign {
			return ""
		}
	}
	return sign
}

// axisSigns returns what stands before and after the numbers on the value axis.
func (c *Chart) axisSigns() (prefix, suffix string) {
	switch sign := c.axisUnit(); {
	case sign == "" || sign == "%":
		return "", sign
	case strings.HasPrefix(strings.TrimPrefix(c.series[0].format, "+"), `"`):
		return sign, ""
	default:
		return "", " " + sign
	}
}

// A scale is the value axis.
type scale struct{ low, high, step float64 }

// scale returns round numbers that span the values. Bars start from zero, and so do lines unless that would flatten them.
func (c *Chart) scale() scale {
	low, high := math.Inf(1), math.Inf(-1)
	for _, s := range c.series {
		for _, v := range s.values {
			if isNumber(v) {
				low, high = min(low, v.Number), max(high, v.Number)
			}
		}
	}
	if c.kind != line || high-low > high/6 || high-low <= 1e-9*high || low > high {
		low, high = min(low, 0), max(high, 0)
	}
	if high-low < 1/maxMagnitude {
		high = low + 1
	}
	rough := (high - low) / 5
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor >= rough*0.8 {
			step *= factor
			break
		}
	}
	const noise = 1e-9
	return scale{low: step * math.Floor(low/step+noise), high: step * math.Ceil(high/step-noise), step: step}
}

// tickFormat returns the Excel format of the numbers on the value axis of a native chart.
// Excel chooses those numbers anew when the data changes, so the format must not round them.
func (c *Chart) tickFormat() string {
	step := c.scale().step
	prefix, suffix := c.axisSigns()
	if suffix == "%" {
		step *= 100
	}
	digits := "#,##0"
	if step < 5 {
		digits += "." + strings.Repeat("0", decimalsOf(step/5))
	}
	switch {
	case suffix == "%":
		return strings.TrimPrefix(digits, "#,##") + "%"
	case suffix != "":
		return digits + `"` + suffix + `"`
	case prefix != "":
		return `"` + prefix + `"` + digits
	case step < 500:
		return "General"
	}
	return digits
}

// decimalsOf returns how many decimals the multiples of a round step have.
func decimalsOf(step float64) int { return max(0, int(math.Ceil(-math.Log10(step)-1e-9))) }
