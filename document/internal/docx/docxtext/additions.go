package docxtext

import (
	"bytes"
	"context"
	"encoding/xml"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/internal/text"
)

// additions are what an edit puts into parts other than the text: comments, lists and the addresses of links.
type additions struct {
	file      *ooxml.Package
	parts     map[string][]string // by kind
	styles    styles
	styleIDs  map[string]string // by name in lower case
	lists     map[string]*list
	numbering *ooxml.Node
	tracking  bool // whether the file has tracking on
	// The namespaces differ in a file that is saved as Strict Open XML.
	wordSpace, relationSpace string

	changed     map[string][]byte
	revised     bool // whether a revision has been written
	lastID      int  // of the revisions, comments and bookmarks
	lastList    int
	lastDrawing int
	newCharts   int
	comments    strings.Builder
	definitions strings.Builder            // of new lists
	instances   strings.Builder            // of those definitions
	relations   map[string][]string        // the XML of new ones, by part
	dropped     map[string][]string        // the IDs of the notes and comments whose marks are removed, by kind
	usedIDs     map[string]map[string]bool // of the relations, by part
	unlinked    map[string][]string        // the IDs of relations that may be unused now, by part
}

func newAdditions(ctx context.Context, p *ooxml.Package) (*additions, error) {
	parts, err := partsByKind(p)
	if err != nil {
		return nil, err
	}
	a := &additions{
		file: p, parts: parts, styleIDs: map[string]string{}, changed: map[string][]byte{},
		dropped:   map[string][]string{},
		relations: map[string][]string{}, unlinked: map[string][]string{}, usedIDs: map[string]map[string]bool{},
		wordSpace:     "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
		relationSpace: "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
	}
	roots := map[string]*ooxml.Node{}
	for _, kind := range []string{"styles", "numbering", "settings"} {
		if roots[kind], err = definitions(ctx, p, parts[kind]); err != nil {
			return nil, err
		}
	}
	a.styles, a.lists, a.numbering = newStyles(roots["styles"]), newLists(roots["numbering"]), roots["numbering"]
	a.tracking = roots["settings"].Child("trackRevisions").On()
	for _, style := range roots["styles"].Find("style") {
		a.styleIDs[strings.ToLower(style.Val("name"))] = style.Attr("styleId")
	}
	for _, n := range a.numbering.All() {
		a.lastList = max(a.lastList, n.Int("abstractNumId"), n.Int("numId"))
	}
	if strings.HasPrefix(roots["styles"].Attr("w"), "http://purl.oclc.org/") {
		a.wordSpace = "http://purl.oclc.org/ooxml/wordprocessingml/main"
		a.relationSpace = "http://purl.oclc.org/ooxml/officeDocument/relationships"
	}
	return a, nil
}

var idPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`w:id=["'](\d{1,9})["']`) })

// newID returns an ID that no revision, comment or bookmark has.
func (a *additions) newID() int {
	if a.lastID == 0 {
		for _, kind := range storyKinds() {
			for _, part := range a.parts[kind] {
				source, _ := a.file.Read(part) // it has been read for its text already
				for _, id := range idPattern().FindAllSubmatch(source, -1) {
					a.lastID = max(a.lastID, integer(string(id[1]), 0))
				}
			}
		}
	}
	a.lastID++
	return a.lastID
}

// newList defines a list of bullets, or of numbers that begin at start, and returns its ID.
func (a *additions) newList(bullets bool, start int) string {
	a.lastList++
	fmt.Fprintf(&a.definitions, `<w:abstractNum w:abstractNumId="%d">`, a.lastList)
	for level := range levels {
		numeral, pattern := "decimal", fmt.Sprintf("%%%d.", level+1)
		if bullets {
			numeral, pattern = "bullet", "•"
		}
		fmt.Fprintf(&a.definitions, `<w:lvl w:ilvl="%d"><w:start w:val="%d"/>%s%s`+
			`<w:pPr><w:ind w:left="%d" w:hanging="360"/></w:pPr></w:lvl>`,
			level, start, valued("numFmt", numeral), valued("lvlText", pattern), 360*(level+1))
	}
	a.definitions.WriteString("</w:abstractNum>")
	fmt.Fprintf(&a.instances, `<w:num w:numId="%d"><w:abstractNumId w:val="%[1]d"/></w:num>`, a.lastList)
	return fmt.Sprint(a.lastList)
}

func relationsOf(part string) string { return path.Dir(part) + "/_rels/" + path.Base(part) + ".rels" }

// relate adds a relation from a part, and returns its ID.
func (a *additions) relate(part, kind, target string) string {
	if _, ok := a.usedIDs[part]; !ok {
		existing, _ := a.file.Relations(part) // they have been read with the text already
		a.usedIDs[part] = map[string]bool{}
		for _, r := range existing {
			a.usedIDs[part][r.ID] = true
		}
	}
	used := a.usedIDs[part]
	id := ""
	for n := len(used) + 1; id == "" || used[id]; n++ {
		id = fmt.Sprint("rId", n)
	}
	used[id] = true
	mode := ""
	if kind == "hyperlink" {
		mode = ` TargetMode="External"`
	}
	a.relations[part] = append(a.relations[part], fmt.Sprintf(`<Relationship Id="%s" Type="%s/%s" Target="%s"%s/>`,
		id, a.relationSpace, kind, ooxml.Escape(target), mode))
	return id
}

// finish writes the additions, and returns the file with all its changed parts.
func (a *additions) finish() ([]byte, error) {
	for _, addition := range []struct {
		kind, xml string
		before    []string
	}{
		{"comments", a.comments.String(), nil},
		{"numbering", a.definitions.String(), []string{"num", "numIdMacAtCleanup"}},
		{"numbering", a.instances.String(), []string{"numIdMacAtCleanup"}},
	} {
		if addition.xml == "" {
			continue
		}
		part, err := a.partOf(addition.kind)
		if err != nil {
			return nil, err
		}
		if err := a.extend(part, addition.xml, addition.before...); err != nil {
			return nil, err
		}
	}
	for kind, ids := range a.dropped {
		if err := a.drop(kind, ids); err != nil {
			return nil, err
		}
	}
	for part, added := range a.relations {
		if err := a.saveRelations(part, added); err != nil {
			return nil, err
		}
	}
	return a.file.Rewrite(a.changed)
}

// drop removes notes or comments. LibreOffice pairs notes with their marks by
// order, so one that stayed would shift all those behind it.
func (a *additions) drop(kind string, ids []string) error {
	for _, part := range a.parts[kind+"s"] {
		source, err := a.current(part)
		if err != nil {
			return err
		}
		var spans []text.Span
		for _, n := range ooxml.Elements(string(source), kind) {
			if slices.Contains(ids, n.Attr("id")) {
				spans = append(spans, text.Span{Start: n.Start, End: n.End})
			}
		}
		a.changed[part] = splice(source, 0, len(source), spans)
	}
	return nil
}

// current returns a part with the changes so far.
func (a *additions) current(part string) ([]byte, error) {
	if source := a.changed[part]; source != nil {
		return source, nil
	}
	return a.file.Read(part)
}

func (a *additions) saveRelations(part string, added []string) error {
	name := path.Clean(relationsOf(part))
	if !a.file.Has(name) {
		a.changed[name] = []byte(xml.Header +
			`<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>`)
	}
	if err := a.extend(name, strings.Join(added, "")); err != nil {
		return err
	}
	// An address that was replaced must not stay in the file.
	unused := map[string]bool{}
	for _, id := range a.unlinked[part] {
		unused[id] = !bytes.Contains(a.changed[part], []byte(`"`+id+`"`))
	}
	source := a.changed[name]
	var spans []text.Span
	for _, n := range ooxml.Elements(string(source), "Relationship") {
		if unused[n.Attr("Id")] {
			spans = append(spans, text.Span{Start: n.Start, End: n.End})
		}
	}
	a.changed[name] = splice(source, 0, len(source), spans)
	return nil
}

// partOf returns the name of the part of a kind, which it makes if the file has none.
func (a *additions) partOf(kind string) (string, error) {
	if len(a.parts[kind]) > 0 {
		return a.parts[kind][0], nil
	}
	main := a.parts["document"][0]
	name := path.Join(path.Dir(main), kind+".xml")
	for n := 1; a.file.Has(name); n++ {
		name = path.Join(path.Dir(main), fmt.Sprint(kind, n, ".xml"))
	}
	a.parts[kind] = []string{name}
	a.changed[name] = fmt.Appendf(nil, `%s<w:%s xmlns:w="%s"/>`, xml.Header, kind, a.wordSpace)
	a.relate(main, kind, path.Base(name))
	return name, a.extend("[Content_Types].xml", fmt.Sprintf(`<Override PartName="/%s" `+
		`ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.%s+xml"/>`, name, kind))
}

// extend adds to the root of a part: before the first element that has one of the names, or else at the end.
func (a *additions) extend(part, content string, before ...string) error {
	source, err := a.current(part)
	if err != nil {
		return err
	}
	roots := ooxml.Elements(string(source), "comments", "numbering", "Relationships", "Types")
	if len(roots) == 0 {
		return malformed(part, ooxml.ErrMismatch)
	}
	root := roots[0]
	if strings.HasPrefix(content, "<w:") && root.Space != "w" {
		return errPrefix()
	}
	span := text.Span{Start: root.ContentEnd, End: root.ContentEnd, New: content}
	if found := ooxml.Elements(string(source), before...); len(found) > 0 {
		span.Start, span.End = found[0].Start, found[0].Start
	} else if root.Content == "" {
		span = text.Span{Start: root.Start, End: root.End, New: root.Rebuild(root.AttrsExcept(), content)}
	}
	a.changed[part] = splice(source, 0, len(source), []text.Span{span})
	return nil
}
