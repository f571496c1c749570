package patch

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/text"
)

const (
	plain    = "--- a/f\n+++ b/f\n"
	envelope = "*** Begin Patch\n*** Update File: f\n"
	end      = "*** End Patch\n"
)

// A want that starts with ! is an error's code.
var cases = []struct{ name, file, patch, want string }{
	{"wrong numbers", "a\nb\nc\n", plain + "@@ -40,9 +40,1 @@\n a\n-b\n+B\n", "a\nB\nc\n"},
	{"number chooses", "x\ny\nx\ny\ny\n", plain + "@@ -4 +4 @@\n-x\n+X\n", "x\ny\nX\ny\ny\n"},
	{"tie", "x\ny\nx\n", plain + "@@ -2 +2 @@\n-x\n+X\n", "!ambiguous"},
	{"no number", "x\ny\nx\n", plain + "@@\n-x\n+X\n", "!ambiguous"},
	{"no place", "x\n", plain + "@@ ... @@\n+X\n", "!ambiguous"},
	{"wrong context", "a\nb\n", plain + "@@\n z\n-b\n+B\n", "!no_match"},
	{"out of order", "a\nb\nc\n", plain + "@@\n-c\n+C\n@@\n-a\n+A\n", "A\nb\nC\n"},
	{"overlap", "a\n", plain + "@@\n-a\n+A\n@@\n-a\n+B\n", "!invalid_argument"},
	{"mixed endings", "a\r\nb\nc\r\n", plain + "@@\n a\n b\n-c\n+C\n+D\n", "a\r\nb\nC\r\nD\r\n"},
	{"lone CR", "a\rb\r", plain + "@@\n a\n-b\n+B\n", "a\rB\r"},
	{"only endings", "a\r\n", plain + "@@\n-a\r\n+a\n", "!invalid_argument"},
	{"UTF-16", "\xff\xfea\x00\n\x00", plain + "@@\n-a\n+中\n", "\xff\xfe\x2d\x4e\n\x00"},
	{"CRLF patch", "a\n", strings.ReplaceAll(plain+"@@\n-a\n+b\n", "\n", "\r\n"), "b\n"},
	{"fence", "a\n\nb\n", "So:\n```diff\n" + plain + "@@\n a\n\n-b\n+B\n\n```\n- done\n", "a\n\nB\n"},
	{"mail", "a\n", "Subject: x\n---\n" + plain + "@@ -1 +1 @@\n-a\n+b\n-- \n2.39.5\n", "b\n"},
	{"SQL comment", "-- a\nb\nc\n", plain + "@@ -1 +1 @@\n--- a\n+++ z\n@@ -3 +3 @@\n-c\n+C\n", "++ z\nb\nC\n"},
	{"unmarked line", "a\nb\nc\n", plain + "@@ -1 +1 @@\n-a\n+A\nb\n-c\n", "!invalid_argument"},
	{"open end stays", "a", plain + "@@\n a\n+b\n", "a\nb"},
	{"indentation", "if {\n\ta\n}\n", plain + "@@\n if {\n     a\n+    b\n }\n", "if {\n\ta\n\tb\n}\n"},
	{"partial delete", "a\nb\n", "--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", "!no_match"},
	{"binary", "", "diff --git a/f b/f\nindex 1..2 100644\nGIT binary patch\n", "!unsupported"},
	{"prose", "", "hello\n", "!invalid_argument"},
	{"first match", "x\nx\n", envelope + "-x\n+X\n" + end, "X\nx\n"},
	{"anchors", "A\nf()\nx\nB\nf()\nx\n", envelope + "@@ B\n@@ f(\n-x\n+X\n" + end, "A\nf()\nx\nB\nf()\nX\n"},
	{"wrong anchor", "x\n", envelope + "@@ B\n-x\n+X\n" + end, "!no_match"},
	{"end of file", "x\nx\n", envelope + "@@\n-x\n+X\n*** End of File\n" + end, "x\nX\n"},
	{"cut short", "x\n", envelope + "@@\n-x\n", "!invalid_argument"},
}

func apply(t testing.TB, file, patch string) string {
	files, err := Parse(patch)
	var out Applied
	if err == nil {
		out, err = files[0].Apply(t.Context(), []byte(file), text.Hint{})
	}
	if err != nil {
		return "!" + string(fault.CodeOf(err))
	}
	return string(out.Data)
}

func TestApply(t *testing.T) {
	for _, c := range cases {
		if got := apply(t, c.file, c.patch); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestNames(t *testing.T) {
	for header, want := range map[string]string{
		"--- a/my file\t\n+++ b/my file\t":                                   "my file",
		`--- "a/\344\270\255"` + "\n" + `+++ "b/\344\270\255"`:               "中",
		"--- f.orig\t2026-01-01 10:00:00 +0800\n+++ f\t2026-01-01":           "f",
		"--- f  2026-01-01 10:00:00.1 +0800\n+++ f  2026-01-01 10:00:00":     "f",
		"--- old/d/f\n+++ new/d/f":                                           "d/f",
		"diff --git a/a/x b/y b/a/x b/y\n--- a/a/x b/y\t\n+++ b/a/x b/y\t\n": "a/x b/y",
	} {
		if files, err := Parse(header + "\n@@\n-a\n+b\n"); err != nil || files[0].Path != want {
			t.Errorf("%q: got %v, %v", header, files, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range cases {
		f.Add(c.patch)
	}
	f.Add("diff --git a/x b/y\nold mode 100644\nnew mode 100755\nrename from x\nrename to \"\\344\"\n")
	f.Add("*** Begin Patch\n*** Add File: a\n+a\n*** Delete File: b\n*** Update File: c\n*** Move to: d\n" + end)
	f.Fuzz(func(t *testing.T, patch string) {
		files, err := Parse(patch)
		if (err == nil) == (len(files) == 0) || err != nil && fault.CodeOf(err) == fault.IO {
			t.Fatalf("got %v, %v", files, err)
		}
		for _, file := range files {
			if file.Path == "" || len(file.Content()) > len(patch) {
				t.Fatalf("got %+v", file)
			}
		}
	})
}

func FuzzApply(f *testing.F) {
	for _, c := range cases {
		f.Add([]byte(c.file), c.patch)
	}
	f.Fuzz(func(t *testing.T, data []byte, patch string) {
		files, _ := Parse(patch)
		for _, file := range files {
			kept := bytes.Clone(data)
			_, err := file.Apply(t.Context(), data, text.Hint{})
			if !bytes.Equal(data, kept) || err != nil && fault.CodeOf(err) == fault.IO {
				t.Fatalf("the input is now %q; error %v", data, err)
			}
		}
	})
}

func BenchmarkHunksWithoutNumbers(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		var file, patch strings.Builder
		for i := range n {
			fmt.Fprintf(&file, "{\n\tline %d\n}\n", i)
			fmt.Fprintf(&patch, "@@\n {\n-\tline %d\n+\trow %d\n }\n", i, i)
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				if got := apply(b, file.String(), plain+patch.String()); got[0] == '!' {
					b.Fatal(got)
				}
			}
		})
	}
}
