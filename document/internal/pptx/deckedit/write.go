package deckedit

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/document/internal/markdown"
	"github.com/kidglove/kidglove/document/internal/officetext"
	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/internal/fault"
)

func (b *block) isDropped() bool {
	return !slices.ContainsFunc(slices.Concat(b.lines...), func(line string) bool { return !isLayout(line) })
}

func (b *block) isChanged() bool { return !slices.Equal(b.old, slices.Concat(b.lines...)) }

// write carries out the plan, and puts the parts that change into a map.
func (s *slide) write(changed map[string][]byte) error {
	remaining := map[*ooxml.Node]int{} // the paragraphs of each text body, and the rows of each table
	for _, b := range s.blocks {
		if _, counted := remaining[b.node.Parent]; !counted {
			remaining[b.node.Parent] = len(b.node.Parent.Named(b.node.Name))
		}
		remaining[b.node.Parent] += len(b.before) + len(b.after)
	}
	for _, b := range s.blocks {
		if !b.isChanged() && len(b.before)+len(b.after) == 0 {
			continue
		}
		if b.isDropped() {
			remaining[b.node.Parent]--
		}
		write := s.paragraph
		switch b.kind {
		case row:
			write = s.row
		case title:
			write = s.title
		}
		if err := write(b, remaining[b.node.Parent] == 0); err != nil {
			return err
		}
	}
	for _, p := range s.parts {
		if data := p.spliced(p.splices); !bytes.Equal(data, p.source) {
			changed[p.name] = data
		}
		if err := p.writeLinks(s.file, changed); err != nil {
			return err
		}
	}
	return nil
}

func (p *part) replace(n *ooxml.Node, xml string) {
	p.splices = append(p.splices, splice{n.Start, n.End, xml})
}

// retext changes the text of a run of paragraphs in place.
func (p *part) retext(paragraphs []*ooxml.Node, old, edited string) {
	p.splices = append(p.splices,
		splice{paragraphs[0].Start, paragraphs[len(paragraphs)-1].End, p.rewrite(paragraphs, old, edited, nil)})
}

func (s *slide) title(b *block, _ bool) error {
	edited := strings.Join(b.lines[0], "")
	b.part.retext(b.node.Named("p"), strings.TrimPrefix(b.old[0], "# "), strings.TrimPrefix(edited, "# "))
	return nil
}

// textOf returns the text of a paragraph's lines, without the bullet and its indentation.
func textOf(lines []string, isItem bool) string {
	lines = slices.Clone(lines)
	if isItem {
		_, first := styleOf(lines[0])
		indent := strings.Repeat(" ", len(lines[0])-len(first))
		for i, line := range lines {
			lines[i] = strings.TrimPrefix(line, indent)
		}
		lines[0] = first
	}
	return strings.Join(lines, "\n")
}

// paragraph writes a paragraph and those added beside it. The last of a text body is emptied, since a body needs one.
func (s *slide) paragraph(b *block, isLast bool) error {
	p, siblings := b.part, b.node.Parent.Named("p")
	shifts := b.isDropped() || len(b.before) > 0 || (len(b.after) > 0 && b.node != siblings[len(siblings)-1])
	byParagraph := func(target *ooxml.Node) bool { return target.Child("txEl") != nil }
	if shifts && slices.ContainsFunc(p.animations(b.node.Parent.Parent), byParagraph) {
		return fault.Unsupported.Errorf("the text on slide %d is animated paragraph by paragraph, and the animation "+
			"would fall out of step; add or remove the paragraph in PowerPoint", s.index+1)
	}
	own := p.xml(b.node)
	switch {
	case isLast:
		own = b.node.Rebuild("", p.xml(b.node.Child("pPr"))+p.xml(b.node.Child("endParaRPr")))
	case b.isDropped():
		own = ""
	case b.isChanged():
		lines := slices.Concat(b.lines...)
		st, _ := styleOf(lines[0])
		if looksLike, _ := styleOf(b.old[0]); looksLike != b.style { // its number or dash is typed text
			st = b.style
		}
		var properties *string
		if st != b.style {
			restyled, _ := s.properties(b, lines[0])
			properties = &restyled
		}
		own = p.rewrite([]*ooxml.Node{b.node}, textOf(b.old, b.style.marker != 0), textOf(lines, st.marker != 0), properties)
	}
	added := func(lines []string) string {
		var out strings.Builder
		for _, line := range lines {
			_, content := styleOf(line)
			properties, model := s.properties(b, line)
			if properties == p.xml(model.Child("pPr")) {
				content = strings.TrimPrefix(content, boxOf(model))
			}
			out.WriteString(b.node.Rebuild("", properties+p.newRuns(model, s.keepSigns(content))))
		}
		return out.String()
	}
	p.replace(b.node, added(b.before)+own+added(b.after))
	return nil
}

// keepSigns keeps the * and _ of added text that the slide had already from becoming emphasis.
func (s *slide) keepSigns(content string) string {
	return markdown.KeepSigns(content, strings.Join(s.lines, "\n"))
}

// animations returns the targets of the animations that act on a shape.
func (p *part) animations(shape *ooxml.Node) []*ooxml.Node {
	id := shape.Find("cNvPr")
	return slices.DeleteFunc(p.root.Child("timing").Find("spTgt"), func(target *ooxml.Node) bool {
		return len(id) == 0 || target.Attr("spid") != id[0].Attr("id")
	})
}

// properties returns the a:pPr for a line beside a block, and the paragraph to take its font from.
// That is the nearest of its style in the same shape. If there is none, the layout's style for the level applies.
func (s *slide) properties(beside *block, line string) (xml string, model *ooxml.Node) {
	st, content := styleOf(line)
	var nearest *block
	distance := func(b *block) int { return max(b.first-beside.first, beside.first-b.first) }
	for _, b := range s.blocks {
		isLike := b.node.Parent == beside.node.Parent && b.style == st && b.old != nil &&
			strings.HasPrefix(content, boxOf(b.node))
		if isLike && (nearest == nil || distance(b) < distance(nearest)) {
			nearest = b
		}
	}
	if nearest != nil {
		return beside.part.xml(nearest.node.Child("pPr")), nearest.node
	}
	const step = 342900 // EMUs of indentation for each level
	tag := beside.node.Tag
	attrs, bullet := fmt.Sprintf(` marL="%d" lvl="%d" indent="%d"`, (st.level+1)*step, st.level, -step), ""
	role := roleOf(beside.node.Parent.Parent)
	switch {
	case st.marker == 0:
		attrs, bullet = ` marL="0" indent="0"`, "<"+tag("buNone")+"/>"
	case st.marker == '1':
		bullet = "<" + tag("buFont") + ` typeface="+mj-lt"/><` + tag("buAutoNum") +
			fmt.Sprintf(` type="arabicPeriod" startAt="%d"/>`, s.startOf(line))
	case (role == "obj" || role == "body") && beside.part == s.parts[0] && s.inheritsBullets(beside):
		attrs = fmt.Sprintf(` lvl="%d"`, st.level)
	default:
		bullet = "<" + tag("buFont") + ` typeface="Arial"/><` + tag("buChar") + ` char="•"/>`
	}
	return "<" + tag("pPr") + attrs + ">" + bullet + "</" + tag("pPr") + ">", beside.node
}

// startOf returns the first number of the new list that a line is in.
func (s *slide) startOf(line string) int {
	st, _ := styleOf(line)
	at := slices.IndexFunc(s.wanted, func(w wantedLine) bool { return w.text == line })
	for _, w := range slices.Backward(s.wanted[:max(at, 0)]) {
		if earlier, _ := styleOf(w.text); earlier == st {
			line = w.text
		} else if earlier.level <= st.level {
			break
		}
	}
	return min(max(numberOf(line), 1), 32767) // the range of startAt
}

// boxOf returns the tick or box that is a paragraph's bullet, as it is shown before the text.
func boxOf(paragraph *ooxml.Node) string {
	properties := paragraph.Child("pPr")
	return officetext.Box(properties.Child("buChar").Attr("char"), properties.Child("buFont").Attr("typeface"))
}

// inheritsBullets reports whether a block's shape has no item that needs a bullet of its own.
func (s *slide) inheritsBullets(b *block) bool { return len(b.node.Parent.Find("buChar")) == 0 }

func (s *slide) row(b *block, isLast bool) error {
	p, cells := b.part, b.node.Named("tc")
	for _, line := range slices.Concat(b.before, b.after, b.lines[0]) {
		if count := len(cellsOf(line)); count != len(cells) {
			return fault.Unsupported.Errorf("the row %.80q has %d cells, and the table has %d columns; "+
				`an edit cannot change the columns, and a | in a cell is written \|`, line, count, len(cells))
		}
	}
	if err := s.checkMerges(b); err != nil {
		return err
	}
	switch {
	case isLast:
		return s.dropTable(b)
	case b.isDropped():
		p.replace(b.node, "")
	default:
		old := cellsOf(b.old[0])
		for i, edited := range cellsOf(b.lines[0][0]) {
			paragraphs := cells[i].Child("txBody").Named("p")
			covered := isSet(cells[i].Attr("hMerge")) || isSet(cells[i].Attr("vMerge"))
			if len(old) != len(cells) || edited == old[i] {
				continue
			}
			if covered || len(paragraphs) == 0 {
				return fault.Unsupported.Errorf("%.40q would go into a cell that is covered by a merged one; "+
					"put it into the first cell of the merged ones", edited)
			}
			p.retext(paragraphs, old[i], edited)
		}
	}
	p.splices = append(p.splices,
		splice{b.node.Start, b.node.Start, s.newRows(p, b.node, b.before)},
		splice{b.node.End, b.node.End, s.newRows(p, b.node, b.after)})
	return nil
}

func isSet(flag string) bool { return flag == "1" || flag == "true" }

// checkMerges refuses to add or remove a row where cells are merged over several.
func (s *slide) checkMerges(b *block) error {
	rows := b.node.Parent.Named("tr")
	isCovered := func(cell *ooxml.Node) bool { return isSet(cell.Attr("vMerge")) }
	joinsAbove := func(i int) bool { return i < len(rows) && slices.ContainsFunc(rows[i].Named("tc"), isCovered) }
	i := slices.Index(rows, b.node)
	if (joinsAbove(i) && (b.isDropped() || len(b.before) > 0)) || (joinsAbove(i+1) && (b.isDropped() || len(b.after) > 0)) {
		return fault.Unsupported.Errorf("the table on slide %d has cells merged over that row; "+
			"add or remove the row in PowerPoint", s.index+1)
	}
	return nil
}

// dropTable removes the table whose last row is dropped.
func (s *slide) dropTable(b *block) error {
	p, frame := b.part, b.node.Parent.Parent.Parent.Parent // tbl, graphicData, graphic, graphicFrame
	if len(p.animations(frame)) > 0 {
		return fault.Unsupported.Errorf("the table on slide %d is animated; remove it in PowerPoint", s.index+1)
	}
	p.splices = slices.DeleteFunc(p.splices, func(s splice) bool { return s.start >= frame.Start && s.end <= frame.End })
	p.replace(frame, "")
	return nil
}

// newRows returns rows that look like the one beside them, or like the first row of data if that is the header.
func (s *slide) newRows(p *part, beside *ooxml.Node, lines []string) string {
	if rows := beside.Parent.Named("tr"); beside == rows[0] && len(rows) > 1 {
		beside = rows[1]
	}
	models, tag := beside.Named("tc"), beside.Tag
	var out strings.Builder
	for _, line := range lines {
		var cells strings.Builder
		for i, content := range cellsOf(line) {
			model := models[min(i, len(models)-1)]
			first := cmp.Or(model.Child("txBody", "p"), &ooxml.Node{Space: beside.Space, Name: "p"})
			paragraph := first.Rebuild("", p.xml(first.Child("pPr"))+p.newRuns(first, s.keepSigns(content)))
			fmt.Fprintf(&cells, "<%[1]s><%[2]s><%[3]s/><%[4]s/>%[5]s</%[2]s>%[6]s</%[1]s>",
				tag("tc"), tag("txBody"), tag("bodyPr"), tag("lstStyle"), paragraph, p.xml(model.Child("tcPr")))
		}
		out.WriteString(beside.Rebuild(beside.AttrsExcept(), cells.String()))
	}
	return out.String()
}

const relationTypes = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

// link returns the ID of a new relation to an address.
func (p *part) link(address string) string {
	number := len(p.relations) + 1
	for p.target(fmt.Sprint("rId", number)) != "" {
		number++
	}
	id := fmt.Sprint("rId", number)
	p.relations = append(p.relations, ooxml.Relation{ID: id, Target: address, Mode: "External"})
	p.links = append(p.links, id)
	return id
}

func (p *part) writeLinks(file *ooxml.Package, changed map[string][]byte) error {
	if len(p.links) == 0 {
		return nil
	}
	folder, base := path.Split(p.name)
	name := folder + "_rels/" + base + ".rels"
	source, err := file.Read(name)
	if err != nil {
		return err
	}
	lists := ooxml.Elements(string(source), "Relationships")
	if len(lists) == 0 {
		return ooxml.Damaged(fmt.Errorf("%s is not a list of relations", name))
	}
	list := lists[0]
	for _, id := range p.links {
		list.Content += fmt.Sprintf(`<%s Id="%s" Type="%s/hyperlink" Target="%s" TargetMode="External"/>`,
			list.Tag("Relationship"), id, relationTypes, ooxml.Escape(ooxml.Address(p.target(id))))
	}
	changed[name] = []byte(string(source[:list.Start]) + list.Rebuild(list.AttrsExcept(), list.Content))
	return nil
}
