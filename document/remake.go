package document

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/kidglove/kidglove/document/internal/chart"
	"github.com/kidglove/kidglove/document/internal/markdown"
	"github.com/kidglove/kidglove/document/internal/reading"
	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/tool/files"
)

func writeOf(r docops.Remake) files.DocumentWrite {
	return files.DocumentWrite{Name: r.Name, Template: r.Template, TemplateName: r.TemplateName}
}

func (operations) Remakes() []string {
	extensions := []string{".md", ".txt"}
	for _, f := range formats {
		if f.render != nil {
			extensions = append(extensions, f.extensions...)
		}
	}
	return extensions
}

func (c operations) Remake(ctx context.Context, r docops.Remake) (made docops.Remade, err error) {
	defer reportPanic(&err)
	f, ext := formatOf(r.Name), extension(r.Name)
	if !slices.Contains(c.Remakes(), ext) {
		return made, fault.Unsupported.Errorf("a %s file cannot be made; make one of %s",
			ext, strings.Join(c.Remakes(), ", "))
	}
	if err := f.admitTemplate(writeOf(r)); err != nil {
		return made, err
	}
	contents := make([]content, len(r.Sources))
	var parsed []string
	size := 0
	for i, s := range r.Sources {
		contents[i], err = c.contentOf(ctx, s, ext)
		if err != nil {
			return made, fault.At("convert", s.Name, err)
		}
		if contents[i].isParsedFor(ext) {
			parsed = append(parsed, contents[i].Body)
			size += len(contents[i].Body)
		}
		if size > markdown.MaxBytes { // the check below refuses it, so the rest need not be read
			break
		}
	}
	if err := markdown.CheckSize(parsed...); err != nil {
		return made, err
	}
	switch ext {
	case ".md":
		made = joinMarkdown(r.Name, contents)
	case ".txt":
		made = joinText(contents)
	default:
		made.Data, made.Notes, err = c.renderContents(ctx, f, r, contents)
	}
	var notes []string
	if slices.ContainsFunc(contents, func(c content) bool { return c.laidOut }) {
		notes = []string{"The layout is made anew, so fonts, spacing and page breaks differ from the source's."}
	}
	if len(contents) == 1 && contents[0].laidOut && r.Template == nil && extension(contents[0].name) == ext {
		notes = append(notes, "For an exact copy, use apply_changes with op copy.")
	}
	for _, content := range contents {
		for _, note := range content.Notes {
			notes = append(notes, display.Quote(content.name)+": "+note)
		}
	}
	made.Notes = append(notes, made.Notes...)
	return made, err
}

func (c *Converter) renderContents(
	ctx context.Context, f format, r docops.Remake, contents []content,
) (data []byte, notes []string, err error) {
	var s source
	s.template, err = c.openTemplate(writeOf(r))
	if err != nil {
		return nil, nil, err
	}
	// The first source's header and footer go on each page, where the format has a place for them.
	first := &contents[0]
	hasMargins := first.Header+first.Footer != ""
	switch ext := extension(r.Name); {
	case !hasMargins:
	case s.template != nil:
		first.Notes = append(first.Notes, "Its header and footer give way to the template's.")
		first.Header, first.Footer = "", ""
	case ext == ".docx" && first.office != nil:
		s.template = first.office
		first.Header, first.Footer = "", ""
	case ext == ".pdf":
		s.header, first.Header = runningText(first.Header)
		if logos := picturesIn(first.Header); len(logos) == 1 && onlyPictures(first.Header) {
			s.logo, first.Header = logos[0], ""
		}
		s.footer, first.Footer = runningText(first.Footer)
	}

	images := map[string]func() ([]byte, error){s.logo: func() ([]byte, error) { return first.image(s.logo) }}
	var charts redrawer
	for i, content := range contents {
		blocks := charts.choose(&contents[i], markdown.Parse(content.whole()))
		markdown.VisitSpans(blocks, func(span *markdown.Span) {
			name := span.Image
			if name != "" && len(contents) > 1 { // Two sources may mean different pictures by one name.
				span.Image = content.name + ": " + name
			}
			images[span.Image] = func() ([]byte, error) { return content.image(name) }
		})
		if i > 0 && (content.laidOut || contents[i-1].laidOut) {
			s.blocks = append(s.blocks, markdown.Block{Kind: markdown.PageBreak})
		}
		s.blocks = append(s.blocks, blocks...)
		if !content.laidOut && content.plain == "" {
			notes = append(notes, markdown.Notes(blocks)...)
		} else {
			notes = append(notes, markdown.MathNotes(blocks)...)
		}
	}
	s.image = func(name string) ([]byte, error) { return images[name]() }
	chartNotes, err := chart.Check(s.blocks)
	if err != nil {
		return nil, nil, err
	}
	data, more, err := f.render(ctx, c, s)
	if err != nil {
		return nil, nil, err
	}
	if s.template != nil && s.template == first.office { // Its body is not lost, but is what was just laid out.
		more = slices.DeleteFunc(more, func(note string) bool { return strings.HasPrefix(note, "The template's own body") })
		for i, note := range more {
			more[i] = strings.Replace(note, "The template", "The source", 1)
		}
	}
	return seal(data), slices.Concat(more, chartNotes, notes), nil
}

// runningText parts a header into its text, which is repeated on each page, and the rest, which is shown once:
// its pictures, or all of a header that is longer than a line.
func runningText(margin string) (text, rest string) {
	pictures := ""
	blocks := markdown.Parse(margin)
	markdown.VisitSpans(blocks, func(span *markdown.Span) {
		if span.Image != "" {
			pictures += "![](<" + span.Image + ">)"
			span.Text = ""
		}
	})
	text = strings.Join(strings.Fields(markdown.Text(blocks)), " ")
	const widest = 110 // columns of small print that fit across a page
	if display.Line(text, widest) != text {
		return "", margin
	}
	return text, pictures
}

func onlyPictures(text string) bool {
	only := true
	markdown.VisitSpans(markdown.Parse(text), func(span *markdown.Span) { only = only && span.Image != "" })
	return only
}

// joinText returns the contents as plain text.
func joinText(contents []content) (made docops.Remade) {
	var texts []string
	for i, content := range contents {
		text := content.plain
		if text == "" {
			blocks := markdown.Parse(content.whole())
			pictures := false
			markdown.VisitSpans(blocks, func(span *markdown.Span) { pictures = pictures || span.Image != "" })
			if pictures {
				contents[i].Notes = append(content.Notes, "Its pictures are left out, since plain text holds none.")
			}
			if slices.ContainsFunc(blocks, isExportedChart) && !slices.Contains(content.Notes, reading.ChartAsTable) {
				contents[i].Notes = append(contents[i].Notes, reading.ChartAsTable)
			}
			text = markdown.Text(blocks) + "\n"
		}
		texts = append(texts, text)
	}
	made.Data = joinParagraphs(texts)
	return made
}

// joinParagraphs puts a blank line between texts, and changes nothing in them.
func joinParagraphs(texts []string) (data []byte) {
	for i, text := range texts {
		data = append(data, text...)
		if i == len(texts)-1 {
			break
		}
		ending := "\n"
		if strings.Contains(text, "\r\n") {
			ending = "\r\n"
		}
		if !strings.HasSuffix(text, "\n") {
			data = append(data, ending...)
		}
		data = append(data, ending...)
	}
	return data
}

// joinMarkdown returns the contents as one Markdown file, with the pictures of documents in a folder beside it.
func joinMarkdown(name string, contents []content) docops.Remade {
	made := docops.Remade{Pictures: map[string][]byte{}}
	folder := strings.TrimSuffix(path.Base(name), path.Ext(name)) + "_files"
	var texts []string
	for i, content := range contents {
		text := content.whole()
		var pairs []string
		for _, picture := range picturesIn(text) {
			if !content.laidOut {
				if path.Dir(content.name) != path.Dir(name) && !strings.Contains(picture, ":") {
					contents[i].Notes = append(content.Notes, "Its pictures are still named from its own folder.")
				}
				continue
			}
			data, err := content.image(picture)
			if err != nil {
				contents[i].Notes = append(contents[i].Notes, fmt.Sprintf("The picture %.100q was not saved (%v).", picture, err))
				continue
			}
			saved := folder + "/image" + strconv.Itoa(len(made.Pictures)+1) + pictureExtension(picture, data)
			made.Pictures[saved] = data
			if strings.ContainsAny(saved, " ()") {
				saved = "<" + saved + ">"
			}
			pairs = append(pairs, "](<"+picture+">)", "]("+saved+")", "]("+picture+")", "]("+saved+")")
		}
		if content.laidOut {
			text = strings.NewReplacer(pairs...).Replace(text) + "\n"
		}
		texts = append(texts, text)
	}
	made.Data = joinParagraphs(texts)
	return made
}

// pictureExtension never returns one that would make a picture a file of another kind.
func pictureExtension(name string, data []byte) string {
	known := []string{".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".emf", ".wmf", ".svg", ".webp"}
	if slices.Contains(known, extension(name)) {
		return extension(name)
	}
	if _, kind, err := image.DecodeConfig(bytes.NewReader(data)); err == nil {
		return "." + kind
	}
	return ".bin"
}

// picturesIn returns the names of the pictures in Markdown, each once.
func picturesIn(text string) (names []string) {
	if !strings.Contains(text, "![") {
		return nil
	}
	seen := map[string]bool{"": true}
	markdown.VisitSpans(markdown.Parse(text), func(span *markdown.Span) {
		if !seen[span.Image] {
			seen[span.Image] = true
			names = append(names, span.Image)
		}
	})
	return names
}
