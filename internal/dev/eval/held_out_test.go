// Do not read this file if you tune prompts, tools or the loop.

package main

import (
	"strings"
	"testing"
)

func TestHeldOutJudges(t *testing.T) {
	const (
		letter = "Dear Mrs Okafor,\n\nSorry about the cracked shelf in order SO-6629. " +
			"A new one ships on October 19th, and we will refund £45.00.\n"
		sheet     = "| 序号 | 姓名 | 分机 |\n|---|---|---|\n| 1 | 孙晓雯 | 8231 |\n| 2 | 马骏 | 8457 |\n| 3 | 邓一鸣 | 8094 |\n"
		summary   = "- 4 August 2026: an expired certificate, 47 min\n- INC-311: a full disk, 25 min\n\n72 minutes in all.\n"
		reply     = "您好，留言已收到。\r\n急事请拨客服电话 400-555-0188。\r\n"
		signature = "远帆文具 客服部\r\n电话：400-555-0188\r\n传真：400-555-0133\r\n"
		fixed     = "def count_words(text):\n    return len(text.split())\n"
	)
	parts := handbook().given
	jobs := heldOutJobs()
	testJudges(t, jobs[:len(jobs)-len(heldOutOfficeJobs())], map[string][]tree{
		"held-out-1": {
			rendered(t, "reply.docx", letter),
			rendered(t, "reply.docx", strings.Replace(letter, "£45.00", "you", 1)),
			rendered(t, "reply.docx", letter+"Call us on 555 0142.\n"),
		},
		"held-out-2": {
			rendered(t, "报名表.xlsx", sheet),
			rendered(t, "报名表.xlsx", sheet+"| 4 | 高蕾 | |\n"),
			rendered(t, "报名表.xlsx", strings.Replace(sheet, "8457", "8231", 1)),
		},
		"held-out-3": {{"summary.md": summary}, {"summary.md": "An expired certificate, 47 minutes.\n"}},
		"held-out-4": {
			{"模板/自动回复.txt": utf16(reply), "模板/邮件签名.txt": gbk(signature)},
			{"模板/自动回复.txt": utf16(reply)},
			{"模板/自动回复.txt": reply, "模板/邮件签名.txt": gbk(signature)},
		},
		"held-out-5": {{"words.py": fixed, "passed.log": fixed}, {"words.py": fixed}, {"passed.log": fixed}},
		"held-out-6": {
			{"方案/推广方案.md.bak": gone, "方案/预算.csv.bak": gone},
			{"方案/推广方案.md.bak": gone},
			{"方案/推广方案.md.bak": gone, "方案/预算.csv.bak": gone, "通讯录.txt.bak": gone},
		},
		"held-out-7": {{answer: "10月3日由彭立新值班，分机 6654。"}, {answer: "彭立新，分机 6637。"}},
		"held-out-8": {{}, {"payments.md": "- 15 March\n"}, {"lease-2027.docx": docx("Lease\n")}},
		"held-out-9": {
			{"待采购.txt": "硒鼓\n档案袋\n订书钉 30 盒\n"},
			{"待采购.txt": "订书钉 30 盒\n"},
			{"待采购.txt": "硒鼓\n档案袋订书钉 30 盒\n"},
			{"待采购.txt": "复印纸\n硒鼓\n档案袋\n订书钉 30 盒\n"},
		},
		"held-out-10": {
			rendered(t, "manual.docx", parts["part1.md"]+parts["part2.md"]+parts["part3.md"]),
			rendered(t, "manual.docx", parts["part2.md"]+parts["part1.md"]+parts["part3.md"]),
			rendered(t, "manual.docx", parts["part1.md"]+parts["part2.md"]+parts["part3.md"][:900]),
		},
	})
}

func TestHeldOutCheckCanPass(t *testing.T) {
	fixed := tree{"words.py": "def count_words(text):\n    return len(text.split())\n"}
	testCheck(t, wordCount(), fixed, "python3", "test_words.py")
}
