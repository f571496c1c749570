package main

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

// officeChanges returns a right result and some wrong ones for each job of tuning_office.go.
func officeChanges(t *testing.T) map[string][]tree {
	const (
		top     = "客户名称,金额\n蓝湾酒店,91020\n长风机械,68985\n金穗粮油,67750\n"
		offer   = "Offer Q-2291 for Hazel Ltd\n\nWe will fit 18 desks for 7350 euros.\n\nThe offer holds until 30 June.\n"
		company = "长风机械有限公司 安全管理部"
		report  = "安全检查报告\n检查灭火器 46 具；PD-17 门锁损坏；消防通道已清理；5月26日复查。\n"
	)
	recoded := tree{}
	for name, data := range recodeFolder().given {
		text, err := textOf(t.Context(), name, data)
		must(t, err)
		recoded[name] = strings.ReplaceAll(text, "\n", "\r\n")
	}
	butOne, withDecoy := maps.Clone(recoded), maps.Clone(recoded)
	delete(butOne, "旧系统/值班表.txt")
	withDecoy["通知.txt"] = "这份通知还要给老系统读取，请勿改动。\r\n"
	cover, revenue, costs, appendix := "Board meeting of 14 May", "Revenue was 48200", "Costs were 39100", "Headcount is 57"
	unpaid := func(count int, average string) tree {
		return tree{answer: fmt.Sprintf("%d invoices are unpaid, of %s on average.", count, average)}
	}
	return map[string][]tree{
		"unpaid": {unpaid(80, "2105.5"), unpaid(400, "2105.5"), unpaid(80, "2047.5")},
		"top-customers": {
			{"大客户.xlsx": sheetOf(top)},
			{"大客户.xlsx": sheetOf(top + "青禾牧场,64985\n")},
			{"大客户.xlsx": sheetOf(strings.Replace(top, "蓝湾酒店", "K001", 1))},
		},
		"recode": {recoded, butOne, withDecoy},
		"merge-pdf": {
			{"board-pack.pdf": pdfOf(cover, revenue, costs, appendix)},
			{"board-pack.pdf": pdfOf(appendix, cover, revenue, costs)},
			{"board-pack.pdf": pdfOf(cover, revenue, appendix)},
		},
		"word-pdf": {
			rendered(t, "offers/Hazel offer.pdf", offer),
			rendered(t, "Hazel offer.pdf", offer),
			rendered(t, "offers/Hazel offer.pdf", strings.Replace(offer, "7350", "7530", 1)),
		},
		"template": {
			{"检查报告.docx": styledDocx(company, "FangSong_GB2312", report)},
			{"检查报告.docx": docx(company + "\n" + report)},
			{"检查报告.docx": styledDocx(company, "Arial", report)},
			{"检查报告.docx": styledDocx(company, "FangSong_GB2312", strings.Replace(report, "PD-17", "", 1))},
			{"检查报告.docx": styledDocx(company, "FangSong_GB2312", report+"本月完成产值 8800 万元。\n")},
		},
	}
}
