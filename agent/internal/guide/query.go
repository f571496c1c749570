package guide

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
)

// The model writes no SQL and copies no figure. It chooses among a table's real columns and values
// (relation.go, reconcile.go, planner.go, condition.go and bound.go), and the user is told in words what was
// computed and which words of the request were not used (unused.go).

const (
	answerRows   = 30   // the most rows that an answer shows
	documentRows = 1000 // the most rows that go into a text or a document
)

// hasTables reports whether the job has a table to query, and the tool for it.
func (j *job) hasTables() bool {
	inputs := j.inputs()
	if len(j.request.existing()) == 0 && len(filter(inputs, isTable)) < len(inputs) {
		return false // a folder of documents that happens to hold a table
	}
	return slices.ContainsFunc(inputs, isTable) && j.hasTool("query")
}

// findTables returns the tables that a request for a calculation describes without naming a file: those
// that have most of its words, and at least two, in their name and their columns.
func (j *job) findTables(ctx context.Context) []string {
	r := &j.request
	if len(r.existing())+len(j.inputFolders()) > 0 || !j.hasTool("query") || !asksCalculation(r.words()) || j.keepsLastTable() {
		return nil
	}
	said := terms(r.words() + " " + j.earlier())
	scores := map[string]float64{}
	tables := first(filter(without(j.files(), j.nonSources()), isTable), maxChoice)
	for _, file := range tables {
		head, err := j.look(ctx, "SELECT * FROM "+quoteText(file)+" LIMIT 1")
		if err != nil {
			continue
		}
		inName := common(terms(strings.TrimSuffix(file, path.Ext(file))), said)
		inColumns := common(terms(strings.Join(head.Columns, " ")), said)
		if score := 2*len(inName) + len(inColumns); score >= 2 {
			scores[file] = float64(score)
		}
	}
	return best(tables, func(file string) float64 { return scores[file] })
}

// query computes from the job's tables, and answers or saves the result.
func (j *job) query(ctx context.Context, part string) error {
	output, err := j.queryOutput(ctx, part)
	if err != nil {
		return err
	}
	files := filter(j.inputs(), isTable)
	others := without(j.inputs(), files)
	if len(others) > 0 && !isProse(output) {
		return unfitf("%s is not a table, so it cannot be part of a calculation", others[0])
	}
	asked := j.request.clausesFor(j.outputPaths, output, part)
	if named := common(files, pathsOf(namedIn(asked, j.request.existing()))); len(named) > 0 {
		files = named
	}
	tables, err := j.openTables(ctx, files)
	if err != nil {
		return err
	}
	from, isResult, err := j.combine(ctx, tables)
	if err != nil {
		return err
	}
	p := plan{from: from}
	if from.rows > 0 {
		p, err = j.makePlan(ctx, from, asked, isResult)
		if err != nil {
			return err
		}
	}
	// The first query read the whole request, so a later part that only sorts, or that repeats it, is done.
	onlySorts := len(p.conditions)+len(p.measures) == 0 && len(tables) == 1
	if output == "" && len(j.queries) > 0 && (onlySorts || slices.Contains(j.queries, p.sql())) {
		return nil
	}
	if len(tables) == 1 && from.rows > 0 && p.changesNothing() {
		return unfitf("the model found no total, ranking or condition in the request")
	}
	return j.deliver(ctx, p, output, others)
}

// isProse reports whether a table can stand among sentences in a file of this format.
func isProse(file string) bool {
	return slices.Contains([]string{".md", ".txt", ".docx", ".pdf", ".html"}, extension(file))
}

// isQueryOutput reports whether query itself saves a file of this format.
func isQueryOutput(file string) bool {
	return slices.Contains([]string{".xlsx", ".csv", ".md", ".json"}, extension(file))
}

// queryOutput returns the file to save the result in, or nothing if the request asks only for an answer.
func (j *job) queryOutput(ctx context.Context, part string) (string, error) {
	isOpen := func(n name) bool { return n.role == roleOutput && !slices.Contains(j.created, n.path) }
	var formats []string
	if len(j.missingOutputs()) == 0 && !slices.ContainsFunc(j.request.existing(), isOpen) {
		format := j.request.format(extension(j.inputs()[0]))
		if format == "" || len(j.created) > 0 || !saving().MatchString(j.request.words()) {
			return "", nil
		}
		formats = []string{format}
	}
	output, err := j.chooseOutput(ctx, part, formats...)
	if err == nil && !isProse(output) && !isQueryOutput(output) {
		return "", notDone("%s was not made, since a result cannot be saved as %s; name a .xlsx or .csv file",
			output, extension(output))
	}
	return output, err
}

// clausesFor returns the words that say what to compute: the whole request, unless it has several outputs
// or the part is a later one. An output's words are those after the previous output's part, up to its own.
func (r *request) clausesFor(placed map[string]string, output, part string) string {
	outputs := filter(r.names, func(n name) bool { return n.role == roleOutput })
	if output == "" {
		return part
	}
	if len(outputs) < 2 {
		return r.text
	}
	var clauses []string
	for _, clause := range append([]string{r.firstPart()}, r.laterParts()...) {
		clauses = append(clauses, clause)
		named := namedIn(clause, outputs)
		if slices.ContainsFunc(named, func(n name) bool { return placed[n.text] == output }) {
			return strings.Join(clauses, " ")
		}
		if len(named) > 0 {
			clauses = nil
		}
	}
	return r.text
}

// deliver runs a plan, saves its rows if there is an output, and tells the user what was computed.
func (j *job) deliver(ctx context.Context, p plan, output string, others []string) error {
	matched, err := j.count(ctx, p.from.from+p.where(), "COUNT(*)")
	if err != nil {
		return err
	}
	args := arguments{"sql": p.sql(), "limit": answerRows}
	savesItself := isQueryOutput(output) && len(others) == 0
	switch {
	case savesItself:
		args["output"] = output
		args["overwrite"] = slices.Contains(j.Changed, output)
	case output != "":
		args["limit"] = documentRows
	}
	var found result
	if _, err := j.call(ctx, "query", args, &found); err != nil {
		return err
	}
	account := p.describe(&j.request, matched[0])
	switch {
	case savesItself:
		j.created = append(j.created, output)
	case output != "":
		if err := j.saveInDocument(ctx, output, account, found, others); err != nil {
			return err
		}
	}
	found.Rows = first(found.Rows, answerRows)
	shown := account + p.describeUnused(&j.request) + "\n\n" + found.markdown(strings.NewReplacer("|", `\|`, "\n", " ").Replace)
	if found.Total > len(found.Rows) {
		shown += fmt.Sprintf(j.request.localized("(The first %d of %d rows.)\n", "（前 %d 行，共 %d 行。）\n"),
			len(found.Rows), found.Total)
	}
	j.queries = append(j.queries, p.sql())
	j.commandOutputs = append(j.commandOutputs, source{p.from.label, shown})
	j.reports = append(append(j.reports, shown), found.Notes...)
	if output != "" {
		j.report("Saved %s.", "已保存 %s。", output)
	}
	return nil
}

// saveInDocument saves a result under the words that say what it is. If the request names
// other files too, the model writes a text from those, and the result follows it.
func (j *job) saveInDocument(ctx context.Context, output, account string, found result, others []string) error {
	if found.Total > len(found.Rows) {
		return notDone("%s was not made, since the result has %d rows; save it as .xlsx or .csv", output, found.Total)
	}
	escape := func(text string) string {
		return punctuation().ReplaceAllString(strings.ReplaceAll(text, "\n", " "), `\$0`)
	}
	content := escape(account) + "\n\n" + found.markdown(escape)
	if extension(output) == ".txt" {
		content = account + "\n\n" + found.markdown(strings.NewReplacer("\n", " ").Replace)
		if len(found.Rows) == 1 && len(found.Columns) == 1 && len(others) == 0 { // a script may read it
			content = string(found.Rows[0][0])
		}
	}
	if len(others) > 0 {
		sources, err := j.read(ctx, others)
		if err != nil {
			return err
		}
		found.Rows = first(found.Rows, answerRows)
		figures := source{"figures", account + "\n" + found.markdown(strings.TrimSpace)}
		text, err := j.draftText(ctx, output, append(sources, figures))
		if err != nil {
			return err
		}
		content = text + "\n\n" + content
	}
	return j.save(ctx, output, content)
}

var numeral = lazyPattern(`^-?\d+(\.\d+)?$`)

// markdown returns the rows as a table, with each text passed through escape.
func (r result) markdown(escape func(string) string) string {
	var text strings.Builder
	for _, name := range r.Columns {
		text.WriteString("| " + escape(name) + " ")
	}
	text.WriteString("|\n" + strings.Repeat("|---", len(r.Columns)) + "|\n")
	for _, row := range r.Rows {
		for _, c := range row {
			value := string(c)
			if !numeral().MatchString(value) {
				value = escape(value)
			}
			text.WriteString("| " + value + " ")
		}
		text.WriteString("|\n")
	}
	return text.String()
}
