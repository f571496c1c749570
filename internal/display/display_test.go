package display

import "testing"

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{
		"周报\tok\r\nnext\n":    "周报\tok\r\nnext\n",
		"\x1b]0;title\a":      `\x1b]0;title\x07`,
		"good\rbad":           `good\x0dbad`,
		"\u009b2J \x9b2J":     `\u009b2J \x9b2J`,
		"photo\u202egnp.exe":  `photo\u202egnp.exe`,
		"a real \ufffd stays": "a real \ufffd stays",
	} {
		if got := Safe(text); got != want {
			t.Errorf("Safe(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		"one\n  two": "one two",
		"12345678":   "12345678",
		"123456789":  "12345...",
		"周一日报":       "周一日报",
		"周一的日报":      "周一...",
	} {
		if got := Line(text, 8); got != want {
			t.Errorf("Line(%q, 8) = %q, want %q", text, got, want)
		}
	}
}

func TestShortenedLists(t *testing.T) {
	for _, c := range [][2]string{
		{Some([]string{"a", "b"}, 2), "a, b"},
		{Some([]string{"a", "b\n", "c"}, 2), `a, "b\n" and 1 more`},
		{List([]string{"a", "b", "c"}, 1), "a and 2 more"},
		{Join(nil, 3), "3 not shown"},
		{Join(nil, 0), ""},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
