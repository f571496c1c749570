package prefilter

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

var (
	typical = []string{
		`ErrUnexpectedEOF`, `err != nil`, `return`, `TODO|FIXME|XXX`, `(?i)deadline exceeded`, `func \w+\(`,
		`\w+Timeout\(`, `^\s*//go:build .*linux`, `[A-Z]{3}[0-9]{3}\b`, `\p{Han}+`, `\{$`, `内存`,
		`\w{5}\s+\w{5}\s+\w{5}`, `^.{100,}$`,
	}
	long  = "a long literal that runs past the length of a needle"
	atoms = []string{
		"a", "b", "k", "s", "K", "ab", "ask", "TODO", "内", "内存", "é", "ſ", " ", "0", long, `\{`, `\r`, `\n`, `\x00`,
		`\x{FFFD}`, `.`, `(?s:.)`, `\w`, `\W`, `\s`, `\S`, `\d`, `[ab]`, `[^a]`, `[A-Z]`, `[k内é]`, `\p{Han}`, `\pL`,
		`^`, `$`, `(?m:^)`, `(?m:$)`, `\b`, `\B`, `(?:)`, `[^\x00-\x{10FFFF}]`, `(a|ask|b0|TODO|内|存|é|_k| s|0a)`,
	}
	pieces = []string{
		"a", "b", "k", "s", "A", "K", "S", "\u212a", "ſ", "ab", "ask", "TODO", "内", "存", "内存", "é", "É", " ", "\t",
		"0", "_", "{", "\r", "\n", "\n", "\r\n", "\x00", "\xff", "\xe5\x86", "\x85", "\ufffd", "😀", long, long[:40],
		"ErrUnexpectedEOF", "err != nil", "return", "DeadLine exceeded", "func ", "Timeout(", "ABC123", "//go:build linux",
	}
)

func filterFor(t testing.TB, pattern string) *Filter {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		t.Fatal(err)
	}
	return New(re)
}

func randomPattern(rng *rand.Rand, depth int) string {
	if depth == 0 {
		return atoms[rng.IntN(len(atoms))]
	}
	sub := func() string { return randomPattern(rng, rng.IntN(depth)) }
	switch rng.IntN(6) {
	case 0:
		return "(" + sub() + "|" + sub() + ")"
	case 1:
		return "(?:" + sub() + ")" + []string{"*", "+", "?", "+?", "{2}", "{1,3}"}[rng.IntN(6)]
	case 2:
		return "(?i:" + sub() + ")"
	}
	return sub() + sub()
}

func randomText(rng *rand.Rand) (text []byte) {
	for range rng.IntN(300) {
		text = append(text, pieces[rng.IntN(len(pieces))]...)
	}
	return text
}

func lowerASCII(line []byte) string {
	line = bytes.Clone(line)
	for i, b := range line {
		if 'A' <= b && b <= 'Z' {
			line[i] |= caseBit
		}
	}
	return string(line)
}

// check demands the very lines that regexp matches, each of them sure and holding a literal.
func check(t *testing.T, re *regexp.Regexp, s *Scanner, text []byte) {
	literals := s.filter.Literals()
	var want, got [][2]int
	at := 0
	for whole := range bytes.Lines(text) {
		line, ended := bytes.CutSuffix(whole, []byte("\n"))
		span := [2]int{at, at + len(line)}
		at += len(whole)
		if ended {
			line = bytes.TrimSuffix(line, []byte("\r"))
		}
		if !re.Match(line) {
			continue
		}
		want = append(want, span)
		lower := lowerASCII(line)
		if literals != nil && !slices.ContainsFunc(literals, func(l string) bool { return strings.Contains(lower, l) }) {
			t.Fatalf("%#q matches %q, which has none of %q", re, line, literals)
		}
	}
	for at = 0; at <= len(text); {
		start, end, sure := s.Next(text[at:])
		if start < 0 {
			break
		}
		if !sure {
			t.Fatalf("%#q: unsure of %q", re, text[at+start:at+end])
		}
		got = append(got, [2]int{at + start, at + end})
		at += end + 1
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%#q in %q:\ngot  %v\nwant %v", re, text, got, want)
	}
}

func TestAgreesWithRegexp(t *testing.T) {
	vector, wide, cache := useVector, useWide, cacheBytes
	t.Cleanup(func() { useVector, useWide, cacheBytes = vector, wide, cache })
	for seed, mode := range []struct {
		name         string
		vector, wide bool
		cache        int
	}{{"vector", true, false, cache}, {"plain", false, false, cache}, {"tiny cache", vector, wide, 600}, {"wide", true, true, cache}} {
		t.Run(mode.name, func(t *testing.T) {
			if (mode.vector && !vector) || (mode.wide && !wide) {
				t.Skip("this processor has no such vector scan")
			}
			useVector, useWide, cacheBytes = mode.vector, mode.wide, mode.cache
			rng := rand.New(rand.NewPCG(1, uint64(seed)))
			patterns := slices.Clone(typical)
			for range 2000 {
				patterns = append(patterns, randomPattern(rng, 1+rng.IntN(5)))
			}
			for _, pattern := range patterns {
				re, s := regexp.MustCompile(pattern), filterFor(t, pattern).Scanner()
				for range 4 {
					check(t, re, s, randomText(rng))
				}
			}
		})
	}
}

func TestLiterals(t *testing.T) {
	for pattern, want := range map[string][]string{
		`\w+Timeout\(`:   {"timeout("},
		`TODO|FIXME|XXX`: {"fixme", "todo", "xxx"},
		`gr[ae]y`:        {"gray", "grey"},
		`(?i)ok`:         {"ok", "o\u212a"},
		`内存`:             {"内存"},
		`abc|\w+`:        nil,
		`(abc)?`:         nil,
	} {
		if got := filterFor(t, pattern).Literals(); !slices.Equal(got, want) {
			t.Errorf("%#q: got %q, want %q", pattern, got, want)
		}
	}
}

func BenchmarkNew(b *testing.B) {
	for _, pattern := range typical {
		b.Run(pattern, func(b *testing.B) {
			for b.Loop() {
				filterFor(b, pattern)
			}
		})
	}
}

func BenchmarkNext(b *testing.B) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	names, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(root)), "src", "[en]*", "*", "*.go"))
	var files [][]byte
	var size int64
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			b.Fatal(err)
		}
		files, size = append(files, data), size+int64(len(data))
	}
	for _, pattern := range typical {
		b.Run(pattern, func(b *testing.B) {
			s := filterFor(b, pattern).Scanner()
			b.SetBytes(size)
			for b.Loop() {
				for _, block := range files {
					for start, end, _ := s.Next(block); start >= 0 && end < len(block); start, end, _ = s.Next(block) {
						block = block[end+1:]
					}
				}
			}
		})
	}
}

func TestValidUTF8AgreesWithTheLibrary(t *testing.T) {
	// Each kind of sequence stands at every distance from the ends of a step and of a piece.
	for _, filler := range []string{"a", "内"} {
		for _, odd := range []string{"", "é", "😀", "\xff", "\xe5\x86", "\x85\x85\x85\x85", "\xed\xa0\x80"} {
			for at := range 700 {
				for _, after := range []int{0, 1, 600} {
					text := []byte("é" + strings.Repeat(filler, at) + odd + strings.Repeat(filler, after))
					for _, text := range [][]byte{text, text[2:]} {
						if got := ValidUTF8(text); got != utf8.Valid(text) {
							t.Fatalf("%q between %d and %d of %q: got %t", odd, at, after, filler, got)
						}
					}
				}
			}
		}
	}
}
