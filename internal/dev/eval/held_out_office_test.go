package main

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

func TestHeldOutOfficeJudges(t *testing.T) {
	const (
		firm   = "Wrenfield Engineering Ltd"
		update = "64 panels are fitted. PO-8830 is late. 71,500 euros are spent. Handover is on 27 November.\n"
	)
	roster := cellsOf(t, rosterAsCSV().given["期中成绩.xlsx"])
	tickets := urgentTickets().given["helpdesk.csv"]
	most := func(agent, rows string) tree {
		return tree{answer: fmt.Sprintf("%s, with %d.", agent, strings.Count(tickets, rows))}
	}
	train, hotel, tax, taxi := "Train ticket 86", "Hotel 248", "City tax 14", "Taxi 37"
	testJudges(t, heldOutOfficeJobs(), map[string][]tree{
		"overtime": {{"8月加班.csv": overtimeOf(t, "8月")}, {"8月加班.csv": overtimeOf(t, "7月")}, {"8月加班.csv": overtimeOf(t, "月")}},
		"urgent":   {most("Priya", "Priya,urgent"), most("Tobias", "Tobias,"), most("Priya", "Priya,")},
		"roster":   {{"导入/期中成绩.csv": roster}, {"导入/期中成绩.csv": roster[:strings.Index(roster, "S0350")]}},
		"claims": {
			{"expenses-may.pdf": pdfOf(train, hotel, tax, taxi)},
			{"expenses-may.pdf": pdfOf(train, hotel, taxi)},
			{"expenses-may.pdf": pdfOf(train, hotel, tax, taxi, "Claims over 950")},
		},
		"update": {
			{"update.docx": styledDocx(firm, "Garamond", update)},
			{"update.docx": docx(update)},
			{"update.docx": styledDocx(firm, "Garamond", update+"Sample text, reference WF-0000.\n")},
		},
	})
}

// cellsOf returns a workbook's rows, with commas between the cells.
func cellsOf(t *testing.T, workbook string) string {
	text, err := workbookText(workbook)
	must(t, err)
	return strings.NewReplacer(" | \n", "\n", " | ", ",").Replace(text)
}

// overtimeOf adds up each department's hours in the months whose names end as given.
func overtimeOf(t *testing.T, month string) string {
	sums := map[string]int{}
	for _, row := range strings.Fields(cellsOf(t, overtime().given["人事/三季度加班.xlsx"]))[1:] {
		cells := strings.Split(row, ",")
		hours, err := strconv.Atoi(cells[3])
		must(t, err)
		if strings.HasSuffix(cells[2], month) {
			sums[cells[1]] += hours
		}
	}
	var table strings.Builder
	for department, sum := range sums {
		fmt.Fprintf(&table, "%s,%d\n", department, sum)
	}
	return table.String()
}
