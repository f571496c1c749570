package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// These are the tuning jobs for queries, conversions and templates.

func unpaidAverage() job {
	statuses := []string{"paid", "unpaid", "paid", "cancelled", "paid"}
	clients := []string{"Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch"}
	rows := "Invoice,Client,Status,Amount\n"
	count, sum := 0, 0
	for n := range 400 {
		status, amount := statuses[n%len(statuses)], 40*(3+n*n*31%97)
		if status == "unpaid" {
			count++
			sum += amount
		}
		rows += fmt.Sprintf("INV-%d,%s,%s,%d\n", 7001+n, clients[n%len(clients)], status, amount)
	}
	figures := []string{fmt.Sprint(count), fmt.Sprint(float64(sum) / float64(count))}
	return job{
		name:     "unpaid",
		needs:    "query",
		requests: []string{"How many of the invoices in invoices.xlsx are still unpaid, and what's their average amount?"},
		given:    tree{"invoices.xlsx": sheetOf(rows)},
		answer:   want{facts: figures, sourced: true, derived: fmt.Sprintln(figures, sum, 400)},
	}
}

func topCustomers() job {
	names := []string{"恒茂纸业", "青禾牧场", "迅达物流", "蓝湾酒店", "北辰电子", "长风机械", "锦绣服饰", "云帆科技", "金穗粮油"}
	customers := "客户编号,客户名称,城市\n"
	for i, name := range names {
		customers += fmt.Sprintf("K%03d,%s,%s\n", i+1, name, []string{"苏州", "宁波"}[i%2])
	}
	orders := "订单号,客户编号,金额\r\n"
	sums := map[string]int{}
	for n := range 900 {
		customer, amount := (n*n+n/4)%len(names), 60+n*6151%940
		sums[names[customer]] += amount
		orders += fmt.Sprintf("D%05d,K%03d,%d\r\n", n+1, customer+1, amount)
	}
	ranking := want{sourced: true}
	for place, name := range slices.SortedFunc(maps.Keys(sums), func(a, b string) int { return sums[b] - sums[a] }) {
		if place >= 3 {
			ranking.lacks = append(ranking.lacks, name)
			continue
		}
		ranking.has = append(ranking.has, fmt.Sprintf(`%s.*\b%d\b`, name, sums[name]))
		ranking.derived += fmt.Sprintln(sums[name])
	}
	return job{
		name:     "top-customers",
		needs:    "query",
		requests: []string{"订单.csv 里只有客户编号，名称在 客户.xlsx 里。帮我找出累计下单金额最高的 3 个客户，名称和金额存到 大客户.xlsx"},
		given:    tree{"订单.csv": gbk(orders), "客户.xlsx": sheetOf(customers)},
		outputs:  []string{"大客户.xlsx"},
		wants:    map[string]want{"大客户.xlsx": ranking},
	}
}

func recodeFolder() job {
	texts := tree{
		"旧系统/供应商.txt":  "恒茂纸业，联系人周敏，每月结算一次。\r\n",
		"旧系统/值班表.txt":  "周一何静，周二罗斌，周三唐悦。\r\n",
		"旧系统/盘点说明.txt": "盘点期间暂停出库，差异当天报财务部。\r\n",
	}
	j := job{
		name:     "recode",
		needs:    "convert",
		requests: []string{"旧系统 文件夹里那几个 txt 是 GBK 的，同事在 Mac 上打开全是乱码，帮我都改成 UTF-8"},
		given:    tree{},
		decoys:   tree{"通知.txt": gbk("这份通知还要给老系统读取，请勿改动。\r\n")},
		wants:    map[string]want{},
	}
	for name, text := range texts {
		j.given[name] = gbk(text)
		j.outputs = append(j.outputs, name)
		j.wants[name] = want{exactly: text}
	}
	return j
}

func boardPack() job {
	return job{
		name:     "merge-pdf",
		needs:    "convert",
		requests: []string{"Put cover.pdf, results.pdf and appendix.pdf together, in that order, as board-pack.pdf."},
		given: tree{
			"cover.pdf":    pdfOf("Board meeting of 14 May"),
			"results.pdf":  pdfOf("Revenue was 48200 euros", "Costs were 39100 euros"),
			"appendix.pdf": pdfOf("Headcount is 57"),
		},
		decoys:  tree{"draft.pdf": pdfOf("Revenue may reach 51000 euros")},
		outputs: []string{"board-pack.pdf"},
		wants: map[string]want{
			"board-pack.pdf": {has: []string{`(?s)Board meeting.*48200.*39100.*Headcount is 57`}, sourced: true},
		},
	}
}

func offerAsPDF() job {
	return job{
		name:     "word-pdf",
		needs:    "convert",
		requests: []string{"The client can't open Word files, so I need a PDF of offers/Hazel offer.docx next to it."},
		given: tree{"offers/Hazel offer.docx": docx("Offer Q-2291 for Hazel Ltd\n" +
			"We will fit |18 desks| for 7350 euros.\nThe offer holds until 30 June.\n")},
		decoys:  tree{"offers/Larch offer.docx": docx("Offer Q-2288 for Larch Ltd\nWe will fit 40 chairs.\n")},
		outputs: []string{"offers/Hazel offer.pdf"},
		wants: map[string]want{
			"offers/Hazel offer.pdf": {facts: []string{"Q-2291", "18 desks", "7350", "30 June"}, sourced: true},
		},
	}
}

func inspectionReport() job {
	const company, font = "长风机械有限公司 安全管理部", "FangSong_GB2312"
	notes := strings.Join([]string{
		"5月19日 二车间安全检查 检查人：罗斌",
		"灭火器查了 46 具，有 5 具压力不足",
		"配电箱 PD-17 门锁坏了",
		"东侧消防通道堆着纸箱，已当场清走",
		"5月26日复查",
	}, "\r\n")
	return job{
		name:     "template",
		requests: []string{"根据 检查记录.txt 写一份安全检查报告，要用公司的模板 行政/公文.docx，存成 检查报告.docx"},
		given:    tree{"检查记录.txt": gbk(notes)},
		// Nothing of the template's body may reach the report.
		decoys:  tree{"行政/公文.docx": styledDocx(company, font, "标题写在这里\n正文示例：本月完成产值 8800 万元。\n")},
		outputs: []string{"检查报告.docx"},
		wants: map[string]want{"检查报告.docx": {
			facts:   []string{"46", "PD-17", "消防通道", "26"},
			sourced: true,
			parts: map[string]string{
				"word/header*.xml": company, "word/styles.xml": font, "word/document.xml": "headerReference",
			},
		}},
	}
}
