package markdown

import "strings"

// FirstEmphasis returns the first line or cell of a reading whose * or _ [Parse] would take for marks, or "".
// The readers of documents mark no emphasis, so those signs are the document's own, and writing would lose them.
func FirstEmphasis(reading string) string {
	fenced := false
	for line := range strings.SplitSeq(reading, "\n") {
		fenced = fenced != strings.HasPrefix(line, "```")
		if fenced || !strings.ContainsAny(line, "*_") {
			continue
		}
		row, isRow := strings.CutPrefix(line, "| ")
		if !isRow {
			line = strings.TrimSpace(line)
			if beginsWithSign(line) || hasEmphasis(line) {
				return line
			}
			continue
		}
		for cell := range strings.SplitSeq(strings.TrimSuffix(row, " |"), " | ") {
			if hasEmphasis(cell) {
				return cell
			}
		}
	}
	return ""
}

// beginsWithSign reports whether a line's * or _ would become a bullet or a rule.
func beginsWithSign(line string) bool {
	bare := strings.Join(strings.Fields(line), "")
	isRule := len(bare) >= 3 && (strings.Trim(bare, "*") == "" || strings.Trim(bare, "_") == "")
	return isRule || strings.HasPrefix(line, "* ")
}

// hasEmphasis reports whether [Parse] takes any * or _ within a line for the mark of bold or italic text.
func hasEmphasis(line string) (has bool) {
	if strings.Count(line, "*") < 2 && strings.Count(line, "_") < 2 {
		return false
	}
	// The dash keeps the start of the line from being read as the mark of a block.
	VisitSpans(Parse("— "+line), func(s *Span) { has = has || s.Bold || s.Italic })
	return has
}

// KeepSigns escapes the * and _ of a line if they would be taken for marks, and the line is part of a reading.
// It has then only been moved or copied, and they are the document's own.
func KeepSigns(line, reading string) string {
	if !hasEmphasis(line) || !strings.Contains(reading, strings.TrimSpace(line)) {
		return line
	}
	return EscapeOnly(line, "*_")
}
