package guide

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
)

// A relation is a set of rows to compute from: a table, several together, or what a comparison of two leaves.
type relation struct {
	label   string // how the user is told of it
	from    string // its SQL, to stand after FROM
	rows    int
	columns []column

	isComparison bool // it is what a comparison of two tables leaves

	// nameOf has, for the key of a table that was joined, the column that says what each key stands for.
	nameOf map[string]string
}

// A column is what a relation's cells show about one of its columns.
type column struct {
	name     string
	numeric  bool // most of its values are numbers
	mixed    bool // it is numeric, and yet has text
	code     bool // it is numeric, and yet its numbers only tell things apart
	dated    bool // most of its values are dates
	distinct int
	samples  []string // its commonest values
	nouns    []string // other names for what its values stand for
}

// fewValues is the most values that a column of categories has. The model is shown them all.
const fewValues = 8

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func quoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// value is the column in SQL. Text among numbers becomes NULL, since SQLite
// would average it as zero and sort it above every number.
func (c column) value() string {
	if c.mixed {
		return fmt.Sprintf("(CASE WHEN typeof(%[1]s) <> 'text' THEN %[1]s END)", quoteName(c.name))
	}
	return quoteName(c.name)
}

// asText is the column as text, in which a whole number has no ".0". So 17 in one file matches "17" in another.
func (c column) asText() string {
	return fmt.Sprintf("CAST(CASE WHEN typeof(%[1]s) = 'real' AND %[1]s = CAST(%[1]s AS INTEGER) "+
		"THEN CAST(%[1]s AS INTEGER) ELSE %[1]s END AS TEXT)", quoteName(c.name))
}

func (r relation) names() []string {
	var names []string
	for _, c := range r.columns {
		names = append(names, c.name)
	}
	return names
}

func (r relation) numbers() []column {
	return filter(r.columns, func(c column) bool { return c.numeric })
}

// codeName matches the name of a column whose numbers only tell things apart.
var codeName = lazyPattern(`(?i)(^|[ _])(id|no\.?|code|sku|ref|zip|phone)$|[编序工学单账]号|编码|电话|手机`)

func (c column) isAmount() bool { return c.numeric && !c.code }

// isFlag reports whether a column holds only yes and no.
func (c column) isFlag() bool {
	return len(c.samples) == 2 && yesOrNo().MatchString(c.samples[0]) && yesOrNo().MatchString(c.samples[1])
}

// isKey reports whether no two rows have the same value in a column.
func (r relation) isKey(c column) bool { return c.distinct == r.rows }

// String describes the relation to the model.
func (r relation) String() string {
	text := fmt.Sprintf("The table %s has these columns:\n", r.label)
	for _, c := range r.columns {
		switch {
		case c.numeric:
			text += fmt.Sprintf("- %s: numbers\n", c.name)
		case c.dated:
			text += fmt.Sprintf("- %s: dates\n", c.name)
		case c.distinct <= fewValues:
			text += fmt.Sprintf("- %s: %s\n", c.name, strings.Join(c.samples, ", "))
		default:
			text += fmt.Sprintf("- %s: %s, ...\n", c.name, strings.Join(first(c.samples, 2), ", "))
		}
	}
	return text
}

// A result is the data of query.
type result struct {
	Columns []string
	Rows    [][]cell
	Total   int `json:"total_rows"`
	Notes   []string
}

// A cell is a value of a result, as the tool spelled it. It is empty for NULL.
type cell string

// UnmarshalJSON keeps a number's digits, which a float would not.
func (c *cell) UnmarshalJSON(data []byte) error {
	if data[0] != '"' && string(data) != "null" {
		*c = cell(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(c))
}

// look runs a query that the user does not see.
func (j *job) look(ctx context.Context, sql string) (result, error) {
	var found result
	if err := j.callQuietly(ctx, "query", arguments{"sql": sql}, &found); err != nil {
		return found, &callError{"query", err}
	}
	return found, nil
}

// lookUp returns the first column of a query's rows.
func (j *job) lookUp(ctx context.Context, sql string) ([]string, error) {
	found, err := j.look(ctx, sql)
	var values []string
	for _, row := range found.Rows {
		values = append(values, string(row[0]))
	}
	return values, err
}

// count returns each of several counts over the rows of from.
func (j *job) count(ctx context.Context, from string, counts ...string) ([]int, error) {
	var found struct{ Rows [][]float64 }
	sql := "SELECT " + strings.Join(counts, ", ") + " FROM " + from
	if err := j.callQuietly(ctx, "query", arguments{"sql": sql}, &found); err != nil {
		return nil, &callError{"query", err}
	}
	if len(found.Rows) != 1 || len(found.Rows[0]) != len(counts) {
		return nil, notDone("query gave no counts for %s", from)
	}
	var numbers []int
	for _, n := range found.Rows[0] {
		numbers = append(numbers, int(n))
	}
	return numbers, nil
}

// profile learns a relation's columns and what they hold.
func (j *job) profile(ctx context.Context, label, from string) (relation, error) {
	const (
		mostColumns = 60
		sampleRunes = 24
	)
	r := relation{label: label, from: from}
	head, err := j.look(ctx, "SELECT * FROM "+from+" LIMIT 1")
	if err != nil {
		return r, err
	}
	if len(head.Columns) > mostColumns {
		return r, notDone("%s has %d columns, and the guided loop takes at most %d",
			label, len(head.Columns), mostColumns)
	}
	for _, name := range head.Columns {
		quoted := quoteName(name)
		counts, err := j.count(ctx, from, "COUNT(*)", "COUNT("+quoted+")", "COUNT(DISTINCT "+quoted+")",
			"TOTAL(typeof("+quoted+") IN ('integer', 'real'))",
			"TOTAL("+quoted+" GLOB '[12][0-9][0-9][0-9]-[01][0-9]*')")
		if err != nil {
			return r, err
		}
		r.rows = counts[0]
		filled, numbers, dates := counts[1], counts[3], counts[4]
		c := column{name: name, distinct: counts[2], numeric: 2*numbers > filled, dated: 2*dates > filled}
		c.mixed = c.numeric && numbers < filled
		c.code = c.numeric && codeName().MatchString(name)
		if c.numeric && r.isKey(c) && r.rows > fewValues && name == head.Columns[0] && len(head.Columns) > 1 {
			// Serial numbers lie close together.
			dense, err := j.count(ctx, from, fmt.Sprintf("MAX(%[1]s) - MIN(%[1]s) < 2 * COUNT(*)", quoted))
			if err != nil {
				return r, err
			}
			c.code = c.code || dense[0] == 1
		}
		if !c.numeric && !c.dated {
			c.samples, err = j.lookUp(ctx, fmt.Sprintf(
				"SELECT substr(%[1]s, 1, %[2]d) FROM %[3]s WHERE %[1]s IS NOT NULL "+
					"GROUP BY %[1]s ORDER BY COUNT(*) DESC, 1 LIMIT %[4]d", quoted, sampleRunes, from, fewValues))
			if err != nil {
				return r, err
			}
		}
		r.columns = append(r.columns, c)
	}
	return r, nil
}

// inputs returns the files that the request names for reading, itself or by their folder, or else
// the tables that it describes.
func (j *job) inputs() []string {
	if named := without(pathsOf(j.request.existing()), j.nonSources()); len(named) > 0 {
		return named
	}
	return append(without(j.filesIn(j.inputFolders()), j.nonSources()), j.describedTables...)
}

// openTables profiles the tables among the inputs. Of a workbook it takes the sheets that the request means.
func (j *job) openTables(ctx context.Context, files []string) ([]relation, error) {
	var tables []relation
	for _, file := range files {
		names, err := j.chooseSheets(ctx, file)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			table, err := j.profile(ctx, name, quoteText(name))
			if err != nil {
				return nil, err
			}
			tables = append(tables, table)
		}
	}
	return tables, nil
}

// chooseSheets returns a file's tables as query names them: the sheets that the request names, or else
// the one that the model picks by its columns.
func (j *job) chooseSheets(ctx context.Context, file string) ([]string, error) {
	if !isWorkbook(file) {
		return []string{file}, nil
	}
	var headings struct {
		Matches []struct {
			Text string `json:"line_content"`
		}
	}
	search := arguments{"pattern": "^## ", "path": file}
	if err := j.callQuietly(ctx, "grep", search, &headings); err != nil {
		return nil, &callError{"grep", err}
	}
	var visible, named []string
	for _, heading := range headings.Matches {
		sheet, hidden := strings.CutSuffix(strings.TrimPrefix(heading.Text, "## "), " (hidden)")
		if containsWord(strings.ToLower(j.request.words()), strings.ToLower(sheet)) {
			named = append(named, file+"!"+sheet)
		}
		if !hidden {
			visible = append(visible, file+"!"+sheet)
		}
	}
	if len(headings.Matches) < 2 {
		return []string{file}, nil
	}
	if len(named) > 0 {
		return named, nil
	}
	var material string
	var readable []string
	for _, name := range visible {
		if head, err := j.look(ctx, "SELECT * FROM "+quoteText(name)+" LIMIT 1"); err == nil && len(head.Rows) > 0 {
			readable = append(readable, name)
			material += fmt.Sprintf("%s has the columns %s\n", name, shortList(head.Columns))
		}
	}
	if len(readable) == 0 {
		return []string{file}, nil
	}
	name, err := j.choose(ctx, j.prompt(material, "Which sheet has what the request needs?"), "sheet", readable...)
	if len(readable) > 1 {
		j.report("Of the sheets %s, only one was read.", "%s 这几个工作表中只读取了一个。", shortList(readable))
	}
	return []string{name}, err
}
