package main

import (
	"fmt"
	"strings"
)

// These are the held-out jobs for queries, conversions and templates. Whoever tunes must not read this file.

func heldOutOfficeJobs() []job {
	return []job{overtime(), urgentTickets(), rosterAsCSV(), scannedClaims(), projectUpdate()}
}

func overtime() job {
	departments := []string{"装配车间", "质检部", "物流部"}
	rows := "工号,部门,月份,加班小时\n"
	hours := map[string]int{}
	for n := range 540 {
		department, month, worked := departments[(n+n/5)%len(departments)], 7+n/180, 1+n*n*13%29
		if month == 8 {
			hours[department] += worked
		}
		rows += fmt.Sprintf("G%04d,%s,%d月,%d\n", 1+n%180, department, month, worked)
	}
	summary := want{sourced: true}
	total := 0
	for _, department := range departments {
		summary.has = append(summary.has, fmt.Sprintf(`%s.*\b%d\b`, department, hours[department]))
		summary.derived += fmt.Sprintln(hours[department])
		total += hours[department]
	}
	summary.derived += fmt.Sprintln(total)
	return job{
		name:     "overtime",
		needs:    "query",
		requests: []string{"看下 人事/三季度加班.xlsx，8月各部门分别加了多少小时班？整理到 8月加班.csv"},
		given:    tree{"人事/三季度加班.xlsx": sheetOf(rows)},
		decoys:   tree{"人事/加班制度.txt": "加班须提前申请，制度编号 ZD-4417。\n"},
		outputs:  []string{"8月加班.csv"},
		wants:    map[string]want{"8月加班.csv": summary},
	}
}

func urgentTickets() job {
	agents := []string{"Imogen", "Tobias", "Priya", "Marek"}
	priorities := []string{"low", "urgent", "normal", "normal", "urgent", "low", "normal"}
	var table strings.Builder
	table.WriteString("ticket,assignee,priority,minutes\n")
	for n := range 700 {
		agent := agents[n%len(agents)]
		priority := priorities[n%len(priorities)]
		// Tobias has the most tickets of all, and Priya the most urgent ones.
		switch {
		case priority == "urgent" && n%3 == 0:
			agent = "Priya"
		case priority == "normal" && n%2 == 0:
			agent = "Tobias"
		}
		fmt.Fprintf(&table, "T-%d,%s,%s,%d\n", 5000+n, agent, priority, 5+n*17%90)
	}
	answer := want{sourced: true, facts: []string{"Priya", fmt.Sprint(strings.Count(table.String(), "Priya,urgent"))}}
	answer.derived = fmt.Sprintln(700, strings.Count(table.String(), ",urgent"))
	for _, agent := range agents {
		answer.derived += fmt.Sprintln(strings.Count(table.String(), agent+",urgent"))
	}
	return job{
		name:     "urgent",
		needs:    "query",
		requests: []string{"Who handled the most urgent-priority tickets in helpdesk.csv, and how many was that?"},
		given:    tree{"helpdesk.csv": table.String()},
		answer:   answer,
	}
}

func rosterAsCSV() job {
	rows := "学号,班级,总分\n"
	exported := want{sourced: true, has: []string{"学号,班级,总分"}}
	for n := range 350 {
		row := fmt.Sprintf("S%04d,高一%d班,%d", n+1, 1+n%6, 400+n*53%290)
		rows += row + "\n"
		exported.has = append(exported.has, row+`\n`)
	}
	return job{
		name:     "roster",
		needs:    "convert",
		requests: []string{"教务系统只认 csv，把 期中成绩.xlsx 另存一份 导入/期中成绩.csv 给我"},
		given:    tree{"期中成绩.xlsx": sheetOf(rows)},
		decoys:   tree{"月考成绩.xlsx": sheetOf("学号,班级,总分\nS9001,高二1班,713\n")},
		outputs:  []string{"导入/期中成绩.csv"},
		wants:    map[string]want{"导入/期中成绩.csv": exported},
	}
}

func scannedClaims() job {
	return job{
		name:     "claims",
		needs:    "convert",
		requests: []string{"Accounts wants a single attachment. Combine all the PDFs in receipts/ into expenses-may.pdf."},
		given: tree{
			"receipts/01-train.pdf": pdfOf("Train ticket 86 euros"),
			"receipts/02-hotel.pdf": pdfOf("Hotel, two nights, 248 euros", "City tax 14 euros"),
			"receipts/03-taxi.pdf":  pdfOf("Taxi 37 euros"),
		},
		decoys:  tree{"travel-policy.pdf": pdfOf("Claims over 950 euros need approval")},
		outputs: []string{"expenses-may.pdf"},
		wants: map[string]want{
			"expenses-may.pdf": {facts: []string{"86", "248", "City tax 14", "Taxi 37"}, sourced: true},
		},
	}
}

func projectUpdate() job {
	const firm, font = "Wrenfield Engineering Ltd", "Garamond"
	notes := "Depot roof, notes of 9 October\n" +
		"- 64 of the panels are fitted\n" +
		"- inverter order PO-8830 is three weeks late\n" +
		"- spent so far: 71500 euros\n" +
		"- handover is still planned for 27 November\n"
	return job{
		name:     "update",
		requests: []string{"Write up site-notes.md as a status update for the client, update.docx, on our letterhead.docx."},
		given:    tree{"site-notes.md": notes},
		decoys:   tree{"letterhead.docx": styledDocx(firm, font, "Subject\nSample text, reference WF-0000.\n")},
		outputs:  []string{"update.docx"},
		wants: map[string]want{"update.docx": {
			facts:   []string{"64", "PO-8830", "71500", "27"},
			sourced: true,
			parts: map[string]string{
				"word/header*.xml": firm, "word/styles.xml": font, "word/document.xml": "headerReference",
			},
		}},
	}
}
