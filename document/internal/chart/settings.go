package chart

import (
	"encoding/json"
	"strings"

	"github.com/kidglove/kidglove/internal/fault"
)

// settings are what a chart block says.
type settings struct {
	kind    kind
	title   string
	columns string   // as written, since only the table can tell a comma in a name from one between names
	formats []string // of the labels, for each column after the first
}

const usage = `a chart block has the line "type: bar", "type: line" or "type: pie", and may have ` +
	`"title:" and "columns:"; its data is the table before it, whose first column gives the categories`

// parseSettings reads lines of "key: value". It takes the quotes and lists of YAML, which models write unasked.
func parseSettings(block string) (settings, error) {
	values := map[string]string{}
	key := ""
	for text := range strings.Lines(block) {
		text = strings.TrimSpace(text)
		if text == "" || text[0] == '#' {
			continue
		}
		if item, ok := strings.CutPrefix(text, "- "); ok && key == "columns" {
			values[key] += "," + item
			continue
		}
		name, value := cutAtColon(text)
		key = strings.ToLower(strings.TrimSpace(name))
		if key != "type" && key != "title" && key != "columns" && key != "formats" {
			return settings{}, fault.Invalid.Errorf("%.40q is not a setting of a chart; %s", text, usage)
		}
		if _, repeated := values[key]; repeated {
			return settings{}, fault.Invalid.Errorf("a chart block gives %s twice; write one block for each chart", key)
		}
		values[key] = strings.TrimSpace(value)
	}
	s := settings{
		kind:    kind(strings.ToLower(unquoted(values["type"]))),
		title:   oneLine(unquoted(values["title"])),
		columns: values["columns"],
	}
	if json.Unmarshal([]byte("["+values["formats"]+"]"), &s.formats) != nil {
		return settings{}, fault.Invalid.Errorf(`a chart's formats are Excel's number formats in double quotes, ` +
			`one for each column after the first, as in formats: "0.0%%", "#,##0"`)
	}
	switch s.kind {
	case bar, line, pie:
		return s, nil
	case "":
		return settings{}, fault.Invalid.Errorf("a chart has no type; %s", usage)
	}
	return settings{}, fault.Invalid.Errorf("there is no chart of type %.40q; use bar, line or pie", s.kind)
}

// cutAtColon cuts text at its first colon, which may be a Chinese one.
func cutAtColon(text string) (before, after string) {
	before, after, _ = strings.Cut(text, ":")
	if strings.Contains(before, "：") {
		before, after, _ = strings.Cut(text, "：")
	}
	return before, after
}

// unquoted removes the quotes round the whole of a value.
func unquoted(value string) string {
	value = strings.TrimSpace(value)
	for _, quote := range []string{`"`, `'`} {
		if strings.Count(value, quote) == 2 && strings.HasPrefix(value, quote) && strings.HasSuffix(value, quote) {
			return value[1 : len(value)-1]
		}
	}
	return value
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// findColumns returns the columns that a list names, or else the first name that no heading has.
// A heading may itself have commas in it, so the longest run of items that is one counts.
func findColumns(list string, headings []string) (columns []int, unknown string) {
	const mostCommas = 8
	if strings.HasPrefix(list, "[") && strings.HasSuffix(list, "]") && findHeading(list, headings) < 0 {
		list = list[1 : len(list)-1]
	}
	items := strings.FieldsFunc(list, isComma)
	for len(items) > 0 {
		column, n := -1, min(len(items), mostCommas)+1
		for column < 0 && n > 1 {
			n--
			column = findHeading(strings.Join(items[:n], ","), headings)
		}
		switch {
		case column >= 0:
			columns = append(columns, column)
		case strings.TrimSpace(items[0]) != "":
			return nil, strings.TrimSpace(items[0])
		}
		items = items[n:]
	}
	return columns, ""
}

func isComma(r rune) bool { return r == ',' || r == '，' || r == '、' }

// findHeading returns the index of a name among the headings, or -1. Case, spaces and the kind of comma do not count.
func findHeading(name string, headings []string) int {
	bare := func(text string) string {
		return strings.Join(strings.Fields(strings.Join(strings.FieldsFunc(text, isComma), ",")), "")
	}
	name = bare(unquoted(name))
	for i, heading := range headings {
		if name != "" && strings.EqualFold(name, bare(heading)) {
			return i
		}
	}
	return -1
}
