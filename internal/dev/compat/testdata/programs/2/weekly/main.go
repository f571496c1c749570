// Weekly merges three daily reports into a weekly one, with the library and no
// model. It delivers a Word file in the company's template, with a chart, and also
// Markdown, a PDF and a workbook. The dailies are saved as GBK, UTF-16 and UTF-8
// with a BOM, and the code needs to know none of that.
//
//	go run ./examples/weekly
package main

import (
	"context"
	"embed"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/local"
	"github.com/kidglove/kidglove/document"
	"github.com/kidglove/kidglove/tool/files"
)

//go:embed daily
var samples embed.FS

const (
	reportPath   = "reports/week.md"
	templatePath = "template.docx"
	chart        = "\n```chart\ntype: bar\ntitle: 每日事项数\n```\n"
)

func main() {
	const dir = "workspace"
	report, err := run(context.Background(), dir)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\nSaved as %s, with week.docx, week.pdf and compare.xlsx beside it\n",
		report, filepath.Join(dir, reportPath))
}

func run(ctx context.Context, dir string) (report string, err error) {
	// The first run puts the sample dailies in the workspace.
	if _, err := os.Stat(filepath.Join(dir, "daily")); err != nil {
		if err := os.CopyFS(dir, samples); err != nil {
			return "", err
		}
	}
	ws, err := local.Open(dir, nil)
	if err != nil {
		return "", err
	}
	defer ws.Close()
	documents := document.New(nil)
	defer documents.Close()

	// If a daily changes before the commit, nothing is written.
	_, err = ws.Update(ctx, func(tx *kidglove.Tx) error {
		found, err := tx.Glob(ctx, kidglove.GlobQuery{Pattern: "daily/*.txt"})
		if err != nil {
			return err
		}
		var days []day
		for _, path := range found.Matches {
			page, err := tx.ReadText(ctx, path, nil)
			if err != nil {
				return err
			}
			days = append(days, parse(page.Content))
		}
		if len(days) == 0 {
			return fmt.Errorf("no .txt files in %s", filepath.Join(dir, "daily"))
		}
		report = "# 周报\n" + comparison(days, false) + chart +
			section("本周完成", "【今日完成】", days) +
			section("问题与风险", "【问题与风险】", days) +
			section("下一步计划", "【明日计划】", days[len(days)-1:])
		template, err := readTemplate(ctx, tx)
		if err != nil {
			return err
		}
		for _, write := range []files.DocumentWrite{
			{Name: "reports/week.docx", Content: report, Template: template, TemplateName: templatePath},
			{Name: "reports/week.pdf", Content: report},
			{Name: "reports/compare.xlsx", Content: comparison(days, true)},
		} {
			data, _, err := documents.Write(ctx, write)
			if err != nil {
				return err
			}
			if err := tx.WriteFile(ctx, write.Name, data); err != nil {
				return err
			}
		}
		return tx.WriteFile(ctx, reportPath, []byte(report))
	})
	return report, err
}

// A day is a daily report: a title, then lines under 【headings】.
type day struct {
	title string
	lines map[string]string
}

func parse(daily string) day {
	title, body, _ := strings.Cut(daily, "\n")
	d := day{strings.TrimSpace(title), map[string]string{}}
	var heading string
	for line := range strings.Lines(body) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "【") {
			heading = line
		} else if line != "" {
			d.lines[heading] += line + "\n"
		}
	}
	return d
}

// section gathers what each day has under heading.
func section(title, heading string, days []day) string {
	text := "\n## " + title + "\n"
	for _, d := range days {
		if lines := d.lines[heading]; lines != "" {
			text += "\n### " + d.title + "\n\n" + lines
		}
	}
	return text
}

// comparison is a table of how many lines each day has under each heading.
func comparison(days []day, withTotals bool) string {
	text := "\n## 每日对比\n\n| 日报 | 完成 | 问题与风险 | 计划 |\n|---|--:|--:|--:|\n"
	for _, d := range days {
		count := func(heading string) int { return strings.Count(d.lines[heading], "\n") }
		text += fmt.Sprintf("| %s | %d | %d | %d |\n", d.title, count("【今日完成】"), count("【问题与风险】"), count("【明日计划】"))
	}
	if withTotals {
		text += fmt.Sprintf("| 合计 | `=SUM(B2:B%d)` | `=SUM(C2:C%[1]d)` | `=SUM(D2:D%[1]d)` |\n", len(days)+1)
	}
	return text
}
