package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReportHasFactsFromEveryDaily(t *testing.T) {
	t.Setenv("KIDGLOVE_STATE_DIR", t.TempDir())
	dir := filepath.Join(t.TempDir(), "workspace")
	for range 2 { // the second run finds the dailies and the report there
		if _, err := run(t.Context(), dir); err != nil {
			t.Fatal(err)
		}
	}
	saved, err := os.ReadFile(filepath.Join(dir, reportPath))
	if err != nil {
		t.Fatal(err)
	}
	for name, start := range map[string]string{"week.pdf": "%PDF-", "compare.xlsx": "PK"} {
		if data, err := os.ReadFile(filepath.Join(dir, "reports", name)); !bytes.HasPrefix(data, []byte(start)) {
			t.Errorf("%s does not start with %q (error %v)", name, start, err)
		}
	}
	word, err := zip.OpenReader(filepath.Join(dir, "reports", "week.docx"))
	if err != nil {
		t.Fatal(err)
	}
	defer word.Close()
	for name, want := range map[string]string{
		"word/header1.xml":       "示例科技有限公司",
		"word/document.xml":      "PAY-2317",
		"word/charts/chart1.xml": "barChart",
	} {
		if part, err := fs.ReadFile(word, name); !bytes.Contains(part, []byte(want)) {
			t.Errorf("%s lacks %s (error %v)", name, want, err)
		}
	}
	for text, want := range map[string]int{
		"修复支付回调重复入账的问题（工单 PAY-2317）": 1,
		"低于 -18℃ 的告警规则":              1,
		"峰值 3200 单/秒":                1,
		"提交 Redis 扩容申请":              1,
		"开发对账单导出功能":                  0, // Monday's plan is out of date
		"\r":                         0,
		"\ufeff":                     0,
		"\ufffd":                     0,
	} {
		if got := strings.Count(string(saved), text); got != want {
			t.Errorf("%q is there %d times, want %d, in:\n%s", text, got, want, saved)
		}
	}
}

// An editor or git could convert the samples, and the example would then show nothing.
func TestSamplesKeepTheirEncodings(t *testing.T) {
	for name, start := range map[string]string{
		"日报-12-21.txt": "\xb6\xa9\xb5\xa5\xd7\xe9\xc8\xd5\xb1\xa8 2026-12-21\xa3\xa8\xd6\xdc\xd2\xbb\xa3\xa9\r\n",
		"日报-12-22.txt": "\xff\xfe\xa2\x8b",
		"日报-12-23.txt": "\xef\xbb\xbf订单组",
	} {
		if data, err := samples.ReadFile("daily/" + name); !bytes.HasPrefix(data, []byte(start)) {
			t.Errorf("%s does not start with %q (error %v)", name, start, err)
		}
	}
}
