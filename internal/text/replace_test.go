package text

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/kidglove/kidglove/internal/fault"
)

func TestReplace(t *testing.T) {
	for _, c := range []struct {
		name, file, old, new, want, tolerance string
		force                                 Encoding
	}{
		{name: "CRLF", file: "a\r\nb\r\n", old: "a\nb", new: "a\nx\nB", want: "a\r\nx\r\nB\r\n"},
		{name: "CRLF sent for LF", file: "a\nb\n", old: "a\r\nb", new: "a\r\nB", want: "a\nB\n"},
		{name: "mixed endings", file: "a\r\nb\nc\r\nd", old: "a\nb\nc\nd", new: "A\nb\nc\nD\ne", want: "A\r\nb\nc\r\nD\r\ne"},
		{name: "lone CR", file: "a\rb\r", old: "a\nb", new: "a\nx\nb", want: "a\rx\rb\r"},
		{name: "first ending", file: "a", old: "a", new: "a\r\nb", want: "a\r\nb"},
		{name: "trail byte", file: "\x95\x5c\\", old: `\`, new: "/", want: "\x95\x5c/", force: ShiftJIS},
		{name: "damage stays", file: "中文\xff中文 a", old: "文\ufffd中文 a", new: "字\ufffd中文 b", want: "中字\xff中文 b"},
		{name: "second code stays", file: "a\xa2\xccb", old: "a十b", new: "x十y", want: "x\xa2\xccy", force: Big5},
		{name: "Big5 as Windows", file: "a", old: "a", new: "包十", want: "\xa5\x5d\xa4\x51", force: Big5},
		{name: "Shift_JIS as Windows", file: "a", old: "a", new: "髙∵ｱ", want: "\xfb\xfc\x81\xe6\xb1", force: ShiftJIS},
		{name: "euro", file: "a", old: "a", new: "€", want: "\x80", force: GBK},
		{name: "surrogates", file: "\xff\xfe\x3d\xd8\x00\xdea\x00", old: "😀", new: "😁", want: "\xff\xfe\x3d\xd8\x01\xdea\x00"},
		{name: "trailing", file: "a  \nb \nc\n", old: "a\nb\n", new: "a\nB\n", want: "a  \nB \nc\n", tolerance: "trailing space"},
		{name: "tabs", file: "{\n\tf()\n}\n", old: "    f()", new: "    if x {\n        f()\n    }", want: "{\n\tif x {\n\t\tf()\n\t}\n}\n", tolerance: "indentation"},
		{name: "depth", file: "    if a:\n        b\n", old: "if a:\n  b", new: "if a:\n  if c:\n    b\nd", want: "    if a:\n        if c:\n            b\n    d\n", tolerance: "indentation"},
		{name: "bare first line", file: "\tif a {\n\t\tf()\n", old: "if a {\n        f()", new: "if b {\n        f(\n            1)", want: "\tif b {\n\t\tf(\n\t\t\t1)\n", tolerance: "indentation"},
		{name: "mid-line", file: "\tx = f(\n\t\t1) + 2\n", old: "f(\n        1)", new: "g(\n        3)", want: "\tx = g(\n\t\t3) + 2\n", tolerance: "indentation"},
		{name: "deleted lines", file: "\ta\n\tb\n\tc\n", old: "  a\n  b\n", new: "", want: "\tc\n", tolerance: "indentation"},
		{name: "quotes", file: "  说“好”—1\n", old: `说"好"-1`, new: "新\n  说\"好\"-2", want: "  新\n  说“好”—2\n", tolerance: "quotes and dashes"},
	} {
		got, err := Replace([]byte(c.file), Edit{Old: c.old, New: c.new}, Hint{Force: c.force})
		if err != nil || string(got.Data) != c.want || got.Tolerance != c.tolerance || got.Count != 1 {
			t.Errorf("%s: got %q (%q), %v; want %q", c.name, got.Data, got.Tolerance, err, c.want)
		}
	}
}

func TestReplaceRefuses(t *testing.T) {
	for _, c := range []struct {
		file  string
		edit  Edit
		force Encoding
		code  fault.Code
		says  string
	}{
		{"a", Edit{}, "", fault.Invalid, "empty"},
		{"a\r\n", Edit{Old: "\r\n", New: "\n"}, "", fault.Invalid, "line endings"},
		{"v\nx\nv\n", Edit{Old: "v"}, "", fault.Ambiguous, "lines 1, 3"},
		{"中", Edit{Old: "\xe4"}, "", fault.Invalid, "UTF-8"},
		{strings.Repeat("a", 1<<16), Edit{Old: "a", New: strings.Repeat("b", 1<<16), All: true}, "", fault.TooLarge, "1 GiB"},
		{"aaa", Edit{Old: "aa"}, "", fault.Ambiguous, "2 places"},
		{"x\n\ta\n\ta\n", Edit{Old: "  a", All: true}, "", fault.Ambiguous, "lines 2, 3"},
		{"foobar\n", Edit{Old: "foo "}, "", fault.NoMatch, "1: foobar"},
		{"x\ny\nopen\nretries = 3\nclose\nz\n", Edit{Old: "open\nretries = 5\nclose"}, "", fault.NoMatch, "3: open\n4: retries = 3\n5: close"},
		{"if a:\r\n\r\n\tb\r\n", Edit{Old: "1\tif a:\n2\n3\t\tb"}, "", fault.NoMatch, "has line numbers"},
		{"x\nalpha\n", Edit{Old: "     2\talpha\n"}, "", fault.NoMatch, "has line numbers"},
		{"x\n alpha\n", Edit{Old: "1: x\n2:  alpha"}, "", fault.NoMatch, "has line numbers"},
		{"x\n alpha\n", Edit{Old: "2: alpha"}, "", fault.NoMatch, "has line numbers"},
		{"id\tname\n6\talpha\n", Edit{Old: "5\talpha"}, "", fault.NoMatch, "2: 6\talpha"},
		{"", Edit{Old: " \n"}, "", fault.NoMatch, "read the file"},
		{"a", Edit{Old: "a", New: "😀"}, GBK, fault.Encoding, "gb18030"},
		{"a", Edit{Old: "a", New: "中"}, Windows1252, fault.Encoding, "U+4E2D"},
		{"\xd6 a", Edit{Old: " ", New: ""}, GBK, fault.Encoding, "not valid gbk"},
	} {
		_, err := Replace([]byte(c.file), c.edit, Hint{Force: c.force})
		if !errors.Is(err, c.code) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%q, %+v: got %v", c.file, c.edit, err)
		}
	}
}

func TestWrite(t *testing.T) {
	const gbk = "\xc4\xe3\xba\xc3\r\n" // 你好
	for _, c := range []struct {
		old, content          string
		force                 Encoding
		overwritten, appended string // "" if refused
	}{
		{"", "好\r\n\n", "", "好\r\n\n", "好\r\n\n"},
		{"", "a", UTF16, "\xff\xfea\x00", "\xff\xfea\x00"},
		{gbk, "好\n", "", "\xba\xc3\r\n", gbk + "\xba\xc3\r\n"},
		{gbk, "😀", "", "", ""},
		{gbk, "好\n", UTF8, "好\n", ""},
		{"你好\n", "好", GBK, "\xba\xc3", ""},
		{"a\n", "好", GBK, "\xba\xc3", "a\n\xba\xc3"},
		{"\ufeffa\r", "b\n", "", "\ufeffb\r", "\ufeffa\rb\r"},
		{"a\r\nb\n", "c\n", "", "c\n", "a\r\nb\nc\n"},
		{"\x00\x00", "a", "", "a", ""},
	} {
		over, _, err := Overwrite([]byte(c.old), c.content, Hint{Force: c.force})
		if string(over) != c.overwritten || (err != nil) != (c.overwritten == "") {
			t.Errorf("overwrite %+q: got %q, %v", c, over, err)
		}
		added, _, err := Append([]byte(c.old), c.content, Hint{Force: c.force})
		if string(added) != c.appended || (err != nil) != (c.appended == "") {
			t.Errorf("append %+q: got %q, %v", c, added, err)
		}
	}
}

func BenchmarkReplaceMillionInGBK(b *testing.B) {
	data := bytes.Repeat(saved(b, GBK, "状态：旧\r\n"), 1_000_000)
	for b.Loop() {
		if got, err := Replace(data, Edit{Old: "旧", New: "新\n行", All: true}, Hint{}); err != nil || got.Count != 1_000_000 {
			b.Fatal(got.Count, err)
		}
	}
}
