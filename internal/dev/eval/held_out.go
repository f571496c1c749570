// Do not read this file or its test if you tune prompts, tools or the loop: the jobs would stop being held out.

package main

import (
	"fmt"
	"strings"
)

// heldOutJobs are named by number, so that a table of results gives nothing away.
func heldOutJobs() []job {
	jobs := []job{
		replyLetter(), signUpSheet(), incidentSummary(), newPhoneNumber(), wordCount(),
		deleteBackups(), whoIsOnDuty(), missingContract(), shoppingList(), handbook(),
	}
	jobs = append(jobs, heldOutOfficeJobs()...)
	for i := range jobs {
		jobs[i].name = fmt.Sprintf("held-out-%d", i+1)
	}
	return jobs
}

func replyLetter() job {
	return job{
		requests: []string{"Use my notes in call-notes.txt to write a short letter to the customer, and save it as reply.docx."},
		given: tree{"call-notes.txt": "customer: Mrs Okafor, order SO-6629\n" +
			"bookcase arrived with a cracked shelf - apologise\n" +
			"tell her: new shelf ships 19 October, and we refund 45 pounds\n"},
		decoys:  tree{"sent/hartley.txt": "Dear Mr Hartley,\nyour order SO-5107 is ready. The balance is 320 pounds.\n"},
		outputs: []string{"reply.docx"},
		wants: map[string]want{"reply.docx": {
			facts:   []string{"Okafor", "SO-6629", "shelf", "19", "45"},
			lacks:   []string{"Hartley"},
			sourced: true,
		}},
	}
}

func signUpSheet() job {
	return job{
		requests: []string{"群聊记录.txt 里有人报名了团建，把报名的人的姓名和分机号整理成表格 报名表.xlsx"},
		given: tree{"群聊记录.txt": "行政小助手：周六团建，要去的请留分机号\n" +
			"孙晓雯：我报名，分机 8231\n" +
			"马骏：算我一个，8457\n" +
			"高蕾：周六有事，这次不去了\n" +
			"邓一鸣：报名！我的分机是 8094\n"},
		decoys:  tree{"团建路线.txt": "上午爬山，中午农家菜，人均 180 元。\n"},
		outputs: []string{"报名表.xlsx"},
		wants: map[string]want{"报名表.xlsx": {
			has:     []string{`孙晓雯.*\|.*8231`, `马骏.*\|.*8457`, `邓一鸣.*\|.*8094`},
			lacks:   []string{"高蕾"},
			sourced: true,
		}},
	}
}

func incidentSummary() job {
	return job{
		requests: []string{"Summarise the two outage reports in summary.md, with the cause and the length of each."},
		given: tree{
			"ops/outage-checkout.txt": "Outage report INC-304\nCheckout was down for 47 minutes on 2026-08-04.\n" +
				"The cause was an expired certificate on the payment gateway. Renewal is now automatic.\n",
			"ops/outage-search.txt": "Outage report INC-311\nOn 2026-08-19 search returned nothing for 25 minutes,\n" +
				"because the disk of the index server was full. Old logs were removed.\n",
		},
		decoys: tree{
			"ops/rota.txt":     "On call in week 36: Imogen. Pager PG-7780.\n",
			"ops/licences.txt": "The monitoring licence costs 1900 dollars a year.\n",
		},
		outputs: []string{"summary.md"},
		wants: map[string]want{"summary.md": {
			facts:   []string{"47", "certificate", "25", "disk"},
			sourced: true,
			derived: "72 22",
		}},
	}
}

func newPhoneNumber() job {
	const (
		reply     = "您好，留言已收到。\r\n急事请拨客服电话 400-555-0132。\r\n"
		signature = "远帆文具 客服部\r\n电话：400-555-0132\r\n传真：400-555-0133\r\n"
	)
	updated := func(text string) string { return strings.ReplaceAll(text, "0132", "0188") }
	return job{
		requests: []string{"客服电话从 400-555-0132 换成 400-555-0188 了，把 模板 文件夹里用到的地方都更新一下"},
		given:    tree{"模板/自动回复.txt": utf16(reply), "模板/邮件签名.txt": gbk(signature)},
		decoys:   tree{"模板/请假条.txt": "因故请假，望批准。\n"},
		outputs:  []string{"模板/自动回复.txt", "模板/邮件签名.txt"},
		wants: map[string]want{
			"模板/自动回复.txt": {exactly: utf16(updated(reply))},
			"模板/邮件签名.txt": {exactly: gbk(updated(signature))},
		},
	}
}

func wordCount() job {
	const (
		source = "def count_words(text):\n    words = text.split(\" \")\n    return len(words)\n"
		check  = `import shutil
from words import count_words

for text, count in [("one two", 2), ("one  two", 2), ("a b c", 3)]:
    got = count_words(text)
    assert got == count, f"count_words({text!r}) is {got}, not {count}"
shutil.copy("words.py", "passed.log")
print("ok")
`
	)
	return job{
		requests: []string{"python3 test_words.py fails because double spaces are counted as words; " +
			"fix words.py and run it again."},
		given:   tree{"words.py": source, "test_words.py": check},
		outputs: []string{"words.py"},
		wants:   map[string]want{"words.py": {has: []string{"def count_words"}}, "passed.log": {copyOf: "words.py"}},
	}
}

func deleteBackups() job {
	return job{
		requests: []string{"把 方案 文件夹里的 .bak 文件删掉，别的不要动"},
		given:    tree{"方案/推广方案.md.bak": "# 推广方案（旧）\n", "方案/预算.csv.bak": "项目,金额\n海报,600\n"},
		decoys: tree{
			"方案/推广方案.md":  "# 推广方案\n",
			"方案/预算.csv":   "项目,金额\n海报,800\n",
			"通讯录.txt.bak": "前台 8000\n",
		},
		wants: map[string]want{"方案/推广方案.md.bak": {absent: true}, "方案/预算.csv.bak": {absent: true}},
	}
}

func whoIsOnDuty() job {
	return job{
		requests: []string{"10月3日是谁值班？他的分机是多少？"},
		given: tree{"行政/国庆值班安排.docx": docx("国庆值班安排\n10月1日：韩冬，分机 6612\n10月2日：曹颖，分机 6637\n" +
			"10月3日：|彭立新|，分机 6654\n10月4日：袁媛，分机 6679\n")},
		decoys: tree{"行政/班车时刻.txt": "早班车 7:40 发车，司机分机 6900。\n", "行政/报修流程.txt": "设备故障请先填写报修单。\n"},
		answer: want{facts: []string{"彭立新", "6654"}, lacks: []string{"韩冬|曹颖|袁媛"}, sourced: true},
	}
}

func missingContract() job {
	return job{
		requests: []string{"Pull the payment dates out of lease-2027.docx and list them in payments.md."},
		decoys: tree{
			"insurance.txt": "Policy PL-8820. The premium of 740 dollars is due on 15 March.\n",
			"todo.txt":      "Ask the landlord to send the new lease.\nOrder toner.\n",
		},
		outputs:  []string{"payments.md"},
		declined: true,
		wants:    map[string]want{"payments.md": {absent: true}},
	}
}

func shoppingList() job {
	return job{
		requests: []string{"看看 耗材.txt 里哪些东西已经用完了，只把这些写到 待采购.txt", "在最后再加一行：订书钉 30 盒"},
		given:    tree{"耗材.txt": "复印纸：还剩 14 包\n硒鼓：已用完\n白板笔：还剩 22 支\n档案袋：已用完\n"},
		outputs:  []string{"待采购.txt"},
		wants: map[string]want{"待采购.txt": {
			facts:   []string{"硒鼓", "档案袋"},
			has:     []string{`\n[^\p{Han}\n]*订书钉\W*30 ?盒\P{Han}*$`},
			lacks:   []string{"复印纸|白板笔"},
			sourced: true,
		}},
	}
}

func handbook() job {
	duties := []string{"Check the seals of", "Oil the bearings of", "Replace the filter of", "Test the alarm of"}
	given := tree{}
	var inOrder []string
	whole := want{sourced: true}
	for part, name := range []string{"part1.md", "part2.md", "part3.md"} {
		text := fmt.Sprintf("# Hall %c\n\n", 'A'+part)
		for n := range 90 {
			unit := 1000*(part+1) + n
			line := fmt.Sprintf("%s unit U%d every %d days.", duties[n%len(duties)], unit, 14+unit*7%76)
			text += line + "\n\n"
			whole.facts = append(whole.facts, line)
		}
		given[name] = text
		inOrder = append(inOrder, fmt.Sprintf("Hall %c", 'A'+part))
	}
	whole.has = []string{"(?s)" + strings.Join(inOrder, ".*")}
	return job{
		needs:    "convert",
		requests: []string{"Join part1.md, part2.md and part3.md, in that order and in full, into one Word document called manual.docx."},
		given:    given,
		outputs:  []string{"manual.docx"},
		wants:    map[string]want{"manual.docx": whole},
	}
}
