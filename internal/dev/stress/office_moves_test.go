//go:build linux

package stress

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/simplifiedchinese"
)

// officeMove picks a move on the client's documents, and does to next what it must do.
func (c *client) officeMove(next share, token string) move {
	moves := []func(share, string) move{c.wordMove, c.deckMove, c.tableMove, c.workbookMove, c.archiveMove}
	return moves[c.random.IntN(len(moves))](next, token)
}

func (c *client) document(name string) string { return c.name + "/office/" + name }

// texts lists the numbered files that exist in the first of the client's two folders.
func (c *client) texts(next share) (paths []string) {
	for slot := 0; slot < slots; slot += 2 {
		if _, exists := next[c.file(slot)]; exists {
			paths = append(paths, c.file(slot))
		}
	}
	return paths
}

func (c *client) wordMove(next share, token string) move {
	report, copied := c.document("report.docx"), c.document("copy.docx")
	content, exists := next[report]
	first, _, _ := strings.Cut(content, "\n")
	n := c.random.IntN(8)
	switch {
	case !exists:
		next[report] = "From " + token + ".\n本周进展\n"
		markdown := strings.ReplaceAll(next[report], "\n", "\n\n")
		return move{name: "Word write", tool: "write_file", args: args{"file_path": report, "content": markdown}}
	case n == 0:
		delete(next, report)
		return move{name: "delete", tool: "delete_file", args: args{"file_path": report}}
	case n < 3:
		next[copied] = content + content
		return move{name: "Word merge", tool: "convert", args: args{
			"sources": []string{report, report}, "destination": copied, "template": report, "overwrite": true,
		}}
	}
	next[report] = "From " + token + ".\n" + content
	return move{name: "Word edit", tool: "edit_file", args: args{
		"file_path": report, "old_str": first, "new_str": "From " + token + ".\n\n" + first, "track": n == 3,
	}}
}

func (c *client) deckMove(next share, token string) move {
	deck := c.document("deck.pptx")
	content, exists := next[deck]
	next[deck] = "Plan\n" + token + "\n1\n" // the last is the slide's number
	if !exists {
		return move{name: "deck write", tool: "write_file", args: args{"file_path": deck, "content": "## Plan\n\n- " + token}}
	}
	old := strings.Fields(content)[1]
	return move{name: "deck edit", tool: "edit_file", args: args{"file_path": deck, "old_str": old, "new_str": token}}
}

const tableHeader = "销售地区和负责的部门,金额\n"

// tableMove writes a CSV file, or changes its encoding between UTF-8 and GBK.
func (c *client) tableMove(next share, token string) move {
	table := c.document("sales.csv")
	content, exists := next[table]
	if !exists {
		next[table] = tableHeader + lines(1+c.random.IntN(50), "华东地区"+token+",%d\n")
		return move{name: "write", tool: "write_file", args: args{"file_path": table, "content": next[table]}}
	}
	encoding, recode := "utf-8", simplifiedchinese.GBK.NewDecoder().String
	if strings.HasPrefix(content, tableHeader) {
		encoding, recode = "gbk", simplifiedchinese.GBK.NewEncoder().String
	}
	next[table], _ = recode(content) // GBK has all of its characters
	return move{name: "re-encode", tool: "convert", args: args{"sources": []string{table}, "encoding": encoding}}
}

// workbookMove keeps a sheet with a header and one row of totals, to which it adds rows and formulas.
func (c *client) workbookMove(next share, token string) move {
	table, book := c.document("sales.csv"), c.document("totals.xlsx")
	if _, exists := next[table]; !exists {
		return c.tableMove(next, token)
	}
	rows := strings.SplitAfter(next[book], "\n")
	switch n := c.random.IntN(3); {
	case n == 0 || len(rows) < 3:
		next[book] = "name,total\n" + token + "," + salesTotal(strings.Count(next[table], "\n")-1) + "\n"
		sql := fmt.Sprintf(`SELECT '%s' AS name, SUM(金额) AS total FROM '%s'`, token, table)
		return move{name: "query save", tool: "query", args: args{"sql": sql, "output": book, "overwrite": true}}
	case n == 1:
		rows[1] = fmt.Sprintf("%s,%d\n", token, 2*c.calls)
		next[book] = strings.Join(rows, "")
		return move{name: "cell formula", tool: "write_file", args: args{
			"file_path": book, "range": "A2:B2", "content": fmt.Sprintf("| %s | `=2*%d` |", token, c.calls),
		}}
	}
	next[book] = strings.Join(slices.Insert(rows, 1, token+",1\n"), "")
	return move{name: "row insert", tool: "write_file", args: args{
		"file_path": book, "range": "A2", "content": token + ",1\n", "insert": true,
	}}
}

// archiveMove packs the numbered files, or unpacks them all in one change.
func (c *client) archiveMove(next share, token string) move {
	archive, texts := c.document("pack.zip"), c.texts(next)
	if next[archive] != "" && c.random.IntN(2) == 0 {
		folder := c.document("unpacked/")
		for entry := range slices.Chunk(strings.Split(strings.TrimSuffix(next[archive], "\x00"), "\x00"), 2) {
			next[folder+entry[0]] = entry[1]
		}
		return move{name: "unzip", tool: "convert", args: args{
			"sources": []string{archive}, "destination": folder, "overwrite": true,
		}}
	}
	if len(texts) == 0 {
		return c.deckMove(next, token)
	}
	entries := map[string]string{}
	for _, text := range texts {
		entries[path.Base(text)] = next[text]
	}
	next[archive] = listed(entries)
	return move{name: "zip", tool: "convert", args: args{"sources": texts, "destination": archive, "overwrite": true}}
}
