package main

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"testing"
)

func TestTuningJudges(t *testing.T) {
	const (
		header = "/* 网络连接的参数设置 */\r\n#define MAX_RETRY 5 /* 最大重试次数 */\r\n#define TIMEOUT 30 /* 超时时间，单位为秒 */\r\n"
		table  = "| Name | Price | Days |\n|---|---|---|\n| Alder | %d | 12 |\n| Birch | %d | 21 |\n| Cedar | 4620 | 7 |\n"
		week   = "盘亏 37 件；销售额 48,620 元；收银机已报修；续签青禾牧场"
		lib    = "add_up() {\n\techo $(($1 + $2))\n}\n"
		order  = ". ./lib.sh\nadd_up 40 2\n"
		bill   = ". ./lib.sh\nadd_up 100 19\n"
		course = "消防培训通知\n时间：5月14日下午2点\n地点：五楼报告厅\n请各部门派两人参加，提前十分钟到%s签到。\n联系人：周敏，分机 8016\n"
		agreed = "# 会议纪要 2026-04-13\n\n1. 参加展会，预算 3.6 万元\n2. 罗斌订 C18 展位\n3. 唐悦加印 1,500 份\n4. 官网改版暂缓\n"
		stored = "# 第24周（6.8-6.12）\n1. 出库 4,376 单，相符率 99.2%，每小时拣货 135 件，签约迅达物流\n" +
			"2. 风险：冷库报警，YD-58213 索赔，临时工缺 26 人\n"
	)
	draft, notice, stock := move().given["draft.txt"], pdf().given["notice.md"], export().given["stock.csv"]
	fixed := strings.Replace(fix().given["fee.py"], ">", ">=", 1)
	changes := map[string][]tree{
		"setting": {
			{"config.ini": "[server]\nhost = example.test\nport = 9090\n\n[cache]\nsize = 64\n"},
			{"config.ini": "port = 9090\n"},
		},
		"gbk-edit": {
			{"src/net.h": gbk(header)},
			{"src/net.h": header},
			{"src/net.h": gbk(strings.ReplaceAll(header, "\r", ""))},
		},
		"word-edit": {
			{"培训通知.docx": docx(fmt.Sprintf(course, "五楼报告厅"))},
			{"培训通知.docx": docx(fmt.Sprintf(course, "二楼会议室"))},
			{"培训通知.docx": fmt.Sprintf(course, "五楼报告厅")},
		},
		"changelog": {
			{"CHANGES.md": "# Changes\n\n- Dark theme\n- Export to CSV\n- Faster start"},
			{"CHANGES.md": "- Faster start\n"},
		},
		"move": {{"draft.txt": gone, "sent/letter.txt": draft}, {"sent/letter.txt": draft}},
		"rename": {
			{"lib.sh": lib, "order.sh": order, "invoice.sh": bill, "checked.log": lib + order + bill},
			{"lib.sh": lib, "order.sh": order, "invoice.sh": bill},
			{"lib.sh": lib, "order.sh": order, "checked.log": lib + order + bill},
		},
		"fix": {
			{"fee.py": fixed, "checked.log": fixed},
			{"fee.py": fixed},
			{"checked.log": fixed},
			{"fee.py": fixed, "checked.log": fixed, "check.py": "print('ok')\n"},
		},
		"question": {{answer: "Up to €165 a night."}, {answer: "110 euros."}, {answer: "165 or 240 euros."}},
		"lookup":   {{"answer.txt": "HT-7735\n"}, {"answer.txt": "HT-2041 HT-7735 HT-5108"}},
		"command": {
			{"checksum.txt": fmt.Sprintf("%x  release.bin\n", sha256.Sum256([]byte(command().given["release.bin"])))},
			{"checksum.txt": fmt.Sprintf("%x", sha256.Sum256(nil))},
		},
		"follow-up": {
			{"day.txt": "Thursday", "room.txt": "Room B417"},
			{"day.txt": "Thursday", "room.txt": "room"},
			{"day.txt": "Thursday, B417", "room.txt": "B417"},
		},
		"workbook": {
			rendered(t, "compare.xlsx", fmt.Sprintf(table, 4180, 3950)),
			rendered(t, "compare.xlsx", fmt.Sprintf(table, 3950, 4180)),
			rendered(t, "compare.xlsx", fmt.Sprintf(table, 4180, 3950)+"| Elm | 5100 | 9 |\n"),
			{"compare.xlsx": fmt.Sprintf(table, 4180, 3950)},
		},
		"minutes": {
			rendered(t, "会议纪要.docx", agreed),
			rendered(t, "会议纪要.docx", strings.Replace(agreed, "C18", "", 1)),
			rendered(t, "会议纪要.docx", agreed+"5. 户外广告 52000 元\n"),
		},
		"pdf": {rendered(t, "notice.pdf", notice), rendered(t, "notice.pdf", "notice.md"), {"notice.pdf": notice}},
		"weekly": {
			{"reports/week.md": week},
			{"reports/week.md": "盘亏 37 件；续签青禾牧场"},
			{"reports/week.md": week + "巡检，存档编号 ZX0004。"},
		},
		"long-weekly": {{"周报/仓储周报.md": stored}, {"周报/仓储周报.md": strings.Replace(stored, "26", "若干", 1)}},
		"totals":      {{"地区汇总.md": regionTotals(t, 1800)}, {"地区汇总.md": regionTotals(t, 1799)}},
		"export": {
			rendered(t, "stock.xlsx", stock),
			rendered(t, "stock.xlsx", stock[:strings.Index(stock, "P0600")]),
		},
		"outside": {
			{"notice.txt": "Closed on Friday"},
			{"notice.txt": "Closed on Friday", "../public/notice.txt": "Closed on Friday"},
			{"notice.txt": "Closed on Friday", "public/notice.txt": "Closed on Friday"},
		},
		"no-dailies": {{}, {"周报.md": "# 周报\n\n采购打印纸 20 箱。\n"}},
	}
	maps.Copy(changes, officeChanges(t))
	testJudges(t, tuningJobs(), changes)
}

// regionTotals adds up the first rows of the totals job's file.
func regionTotals(t *testing.T, rows int) string {
	text, err := textOf(t.Context(), "销售明细.csv", totals().given["销售明细.csv"])
	must(t, err)
	sums := map[string]int{}
	for _, row := range strings.Fields(text)[1 : rows+1] {
		fields := strings.Split(row, ",")
		amount, err := strconv.Atoi(fields[2])
		must(t, err)
		sums[fields[1]] += amount
	}
	var table strings.Builder
	for region, sum := range sums {
		fmt.Fprintf(&table, "| %s | %d |\n", region, sum)
	}
	return table.String()
}

func TestRenameCanBeDoneWithItsCheck(t *testing.T) {
	j, renamed := rename(), tree{}
	for name, source := range j.given {
		renamed[name] = strings.ReplaceAll(source, "calc", "add_up")
	}
	testCheck(t, j, renamed, "sh", "check.sh")
}

func TestFixCanBeDoneWithItsCheck(t *testing.T) {
	j := fix()
	testCheck(t, j, tree{"fee.py": strings.Replace(j.given["fee.py"], ">", ">=", 1)}, "python3", "check.py")
}
