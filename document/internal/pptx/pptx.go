// Package pptx reads PowerPoint files as Markdown.
package pptx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/kidglove/kidglove/document/internal/officetext"
	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/document/internal/pagelist"
	"github.com/kidglove/kidglove/internal/fault"
)

// maxSlideText bounds the Markdown of one slide, since it may show one chart many times.
const maxSlideText = 16 << 20

// Read writes the slides to w in the order they are shown, one at a time.
func Read(ctx context.Context, p *ooxml.Package, w io.Writer) error { return ReadSlides(ctx, p, "", w) }

// ReadSlides is like Read, for a list of slides such as "3-5,9".
func ReadSlides(ctx context.Context, p *ooxml.Package, list string, w io.Writer) error {
	return writeSlides(ctx, p, list, w, false)
}

// Export is like [Read], for making another document: each picture names its part.
func Export(ctx context.Context, p *ooxml.Package, w io.Writer) error {
	return writeSlides(ctx, p, "", w, true)
}

func writeSlides(ctx context.Context, p *ooxml.Package, list string, w io.Writer, exporting bool) error {
	name, err := p.Main()
	if err != nil {
		return err
	}
	presentation, err := officetext.Load(ctx, p, name)
	if err != nil {
		return err
	}
	if presentation.Root.Name != "presentation" {
		return ooxml.Damaged(errors.New("it is not a presentation"))
	}
	ids := presentation.Root.Child("sldIdLst").Named("sldId")
	numbers, err := pagelist.Parse(list, len(ids), "slide")
	if err != nil {
		return err
	}
	if len(ids) == 0 {
		_, err := io.WriteString(w, "<!-- no slides -->\n")
		return err
	}
	authors, err := commentAuthors(ctx, presentation)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for i, number := range numbers {
		s := slide{seen: seen, exporting: exporting}
		s.add(fmt.Sprintf("<!-- slide %d of %d -->", number, len(ids)))
		if err := s.read(ctx, presentation, ids[number-1].RelationID("id")); err != nil {
			return err
		}
		if err := s.comments(ctx, authors); err != nil {
			return err
		}
		text := strings.Join(s.blocks, "\n\n") + "\n"
		if i > 0 {
			text = "\n" + text
		}
		if _, err := io.WriteString(w, text); err != nil {
			return err
		}
	}
	return nil
}

// A slide gathers the blocks of Markdown that are made from one slide part.
type slide struct {
	*officetext.Part
	blocks    []string
	size      int
	exporting bool
	seen      map[string]bool // the layouts and the repeated texts that the deck has shown so far
}

func (s *slide) add(block string) {
	block = strings.TrimRight(block, "\n")
	if block != "" {
		s.blocks = append(s.blocks, block)
		s.size += len(block)
	}
}

func (s *slide) read(ctx context.Context, presentation *officetext.Part, id string) (err error) {
	if s.Part, err = presentation.Follow(ctx, id); err != nil {
		return err
	}
	if show := s.Root.Attr("show"); show == "0" || show == "false" {
		s.add("<!-- hidden in the slide show -->")
	}
	if s.Root.Child("cSld", "bg", "bgPr", "blipFill") != nil {
		s.add("[picture: the background]")
	}
	if len(s.Root.Child("cSld", "controls").All()) > 0 {
		s.add(officetext.Unread("form controls"))
	}
	all := shapes(s.Root.Child("cSld", "spTree"))
	for _, titles := range []bool{true, false} { // titles come first, wherever they are in the file
		for _, shape := range all {
			if isTitle(shape) != titles {
				continue
			}
			if err := s.shape(ctx, shape); err != nil {
				return err
			}
			if s.size > maxSlideText {
				return errLongSlide()
			}
		}
	}
	if err := s.inherited(ctx); err != nil {
		return err
	}
	return s.notes(ctx)
}

// shapes returns the shapes in a tree, with each group replaced by its members.
func shapes(tree *ooxml.Node) (all []*ooxml.Node) {
	for _, n := range tree.All() {
		switch n.Name {
		case "nvGrpSpPr", "grpSpPr", "extLst":
		case "grpSp":
			all = append(all, shapes(n)...)
		case "AlternateContent":
			all = append(all, shapes(officetext.Alternative(n))...)
		default:
			all = append(all, n)
		}
	}
	return all
}

// nonVisual returns the element that has a shape's name, description and link.
func nonVisual(shape *ooxml.Node) *ooxml.Node {
	for _, n := range shape.All() {
		if strings.HasPrefix(n.Name, "nv") {
			return n
		}
	}
	return nil
}

// isHidden reports whether a shape, or a group that it is in, is not shown.
func isHidden(shape *ooxml.Node) bool {
	for n := shape; n != nil && n.Name != "spTree"; n = n.Parent {
		if isSet(nonVisual(n).Child("cNvPr").Attr("hidden")) {
			return true
		}
	}
	return false
}

// role returns the type of placeholder that a shape fills, if any.
func role(shape *ooxml.Node) string {
	placeholder := shape.Child("nvSpPr", "nvPr", "ph")
	if placeholder != nil && placeholder.Attr("type") == "" {
		return "obj"
	}
	return placeholder.Attr("type")
}

func isTitle(shape *ooxml.Node) bool { return role(shape) == "title" || role(shape) == "ctrTitle" }

func (s *slide) shape(ctx context.Context, shape *ooxml.Node) error {
	text, err := s.content(ctx, shape)
	text = strings.TrimRight(text, "\n")
	if address := s.Address(nonVisual(shape).Child("cNvPr", "hlinkClick")); address != "" {
		text = strings.TrimLeft(text+"\n\n[link]("+address+")", "\n")
	}
	if text != "" && isHidden(shape) {
		text = officetext.HiddenStart + text + officetext.HiddenEnd
	}
	s.add(text)
	return err
}

func (s *slide) content(ctx context.Context, shape *ooxml.Node) (string, error) {
	body := shape.Child("txBody")
	switch {
	case isTitle(shape):
		if title := officetext.OneLine(s.Text(body)); title != "" {
			return "# " + title, nil
		}
		return "", nil
	case role(shape) == "sldNum" && isNumber(s.Text(body)): // the slide's number is shown already
		return "", nil
	case shape.Name == "pic":
		return s.picture(shape), nil
	case shape.Name == "graphicFrame":
		return s.graphic(ctx, shape.Child("graphic", "graphicData"))
	case shape.Name != "sp" && shape.Name != "cxnSp":
		return cmp.Or(officetext.Unknown(shape), officetext.Unread(shape.Name)), nil
	}
	text := paragraphs(s.Part, body, role(shape) == "obj" || role(shape) == "body")
	switch about := description(nonVisual(shape)); {
	case text != "":
		return text, nil
	case shape.Child("spPr", "blipFill") != nil:
		return s.picture(shape), nil
	case about != "":
		return "[shape: " + about + "]", nil
	}
	return "", nil
}

// picture returns a picture's mark, or when exporting the picture itself.
func (s *slide) picture(shape *ooxml.Node) string {
	mark := picture(nonVisual(shape))
	for _, blip := range shape.Find("blip") {
		part := s.Relations[blip.RelationID("embed")].Target
		if s.exporting && part != "" && strings.HasPrefix(mark, "[picture") {
			about := strings.NewReplacer("[", "(", "]", ")").Replace(description(nonVisual(shape)))
			return "![" + about + "](<" + part + ">)"
		}
	}
	return mark
}

// isNumber reports whether text is only a slide's number, or the sign that stands for one.
func isNumber(text string) bool { return strings.Trim(text, "0123456789‹#›<> ") == "" }

func (s *slide) graphic(ctx context.Context, data *ooxml.Node) (string, error) {
	switch {
	case data.Child("tbl") != nil:
		return table(s.Part, data.Child("tbl")), nil
	case data.Child("chart") != nil:
		chart, err := s.Follow(ctx, data.Child("chart").RelationID("id"))
		if err != nil {
			return "", err
		}
		if s.exporting {
			chart.Signs = "^~" // The others are escaped with the rest of the text.
			return chart.ExportChart(ctx)
		}
		return chart.Chart(ctx)
	case data.Child("relIds") != nil:
		model, err := s.Follow(ctx, data.Child("relIds").RelationID("dm"))
		if err != nil {
			return "", err
		}
		return model.Diagram(), nil
	}
	program := ""
	for _, object := range data.Find("oleObj") {
		program = object.Attr("progId")
	}
	return officetext.Clean(officetext.Embedded(program)), nil
}

// notes adds the speaker notes, if the slide has any.
func (s *slide) notes(ctx context.Context) error {
	for id, r := range s.Relations {
		if r.Type != "notesSlide" {
			continue
		}
		page, err := s.Follow(ctx, id)
		if err != nil {
			return err
		}
		return s.addNotes(ctx, page)
	}
	return nil
}

// addNotes adds what is on a notes page, without its picture of the slide, its date and its number.
func (s *slide) addNotes(ctx context.Context, page *officetext.Part) error {
	heading := "## Speaker notes"
	for _, shape := range shapes(page.Root.Child("cSld", "spTree")) {
		var text string
		switch kind := role(shape); kind {
		case "sldImg", "sldNum", "dt":
		case "body":
			text = paragraphs(page, shape.Child("txBody"), false)
		case "hdr", "ftr":
			text = s.once("On the notes page", page.Text(shape.Child("txBody")))
		default:
			var err error
			if text, err = (&slide{Part: page}).content(ctx, shape); err != nil {
				return err
			}
		}
		if text != "" {
			s.add(heading)
			s.add(text)
			heading = ""
		}
		if s.size > maxSlideText {
			return errLongSlide()
		}
	}
	return nil
}

func errLongSlide() error {
	return fault.TooLarge.Errorf("a slide holds more than %d MiB of text; split it", maxSlideText>>20)
}

// inherited adds the text that the slide's layout, and the layout's master, put on it.
func (s *slide) inherited(ctx context.Context) error {
	page := s.Part
	for _, kind := range []string{"slideLayout", "slideMaster"} {
		if shows := page.Root.Attr("showMasterSp"); shows != "" && !isSet(shows) {
			return nil
		}
		var found ooxml.Relation
		for _, r := range page.Relations {
			if r.Type == kind {
				found = r
			}
		}
		if found.ID == "" || s.seen[kind+found.Target] {
			return nil
		}
		s.seen[kind+found.Target] = true
		var err error
		if page, err = page.Follow(ctx, found.ID); err != nil {
			s.add(officetext.Unread("a layout that is damaged or too large"))
			return ctx.Err()
		}
		for _, shape := range shapes(page.Root.Child("cSld", "spTree")) {
			if text := page.Text(shape.Child("txBody")); role(shape) == "" && !isHidden(shape) && !isNumber(text) {
				s.add(s.once("On the layout", text))
			}
		}
	}
	return nil
}

// once returns a mark for text that many slides repeat, or "" if an earlier slide has shown it.
func (s *slide) once(where, text string) string {
	mark := "[" + where + ": " + officetext.OneLine(text) + "]"
	if text == "" || s.seen[mark] {
		return ""
	}
	s.seen[mark] = true
	return mark
}
