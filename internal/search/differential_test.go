package search

import (
	"fmt"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/text"
)

// A bench is a disk with a clock that the test sets, which counts what is opened.
type bench struct {
	t          *testing.T
	disk       *disk.Memory
	now        time.Time
	signatures *Signatures
	files      atomic.Int64 // opened so far
	folders    atomic.Int64 // open now
}

func newBench(t *testing.T, memory int64) *bench {
	b := &bench{t: t, disk: disk.NewMemory(), now: time.Unix(1e9, 0)}
	b.disk.Now = func() time.Time { return b.now }
	b.signatures = &Signatures{Disk: b.disk, Prefer: text.GBK, Bytes: memory, Now: b.disk.Now}
	t.Cleanup(b.signatures.Close)
	return b
}

func (b *bench) put(name string, data []byte) {
	for i := range name {
		if name[i] == '/' {
			_ = b.disk.Mkdir(name[:i], disk.Attrs{})
		}
	}
	w, err := b.disk.Reopen(name)
	if err != nil {
		w, _ = b.disk.Create(name, disk.Attrs{})
	}
	_ = w.Truncate(0)
	_, _ = w.WriteAt(data, 0)
}

type countedDir struct {
	disk.Dir
	*bench
}

func (d countedDir) Open(name string) (disk.File, error) {
	d.files.Add(1)
	return d.Dir.Open(name)
}

func (d countedDir) OpenDir(name string) (disk.Dir, error) {
	d.folders.Add(1)
	dir, err := d.Dir.OpenDir(name)
	return countedDir{dir, d.bench}, err
}

func (d countedDir) Close() error {
	d.folders.Add(-1)
	return nil
}

// grep searches, and then waits for the signatures that this has asked for.
func (b *bench) grep(q GrepQuery) (result GrepResult, opened int64) {
	defer b.awaitSigner()
	return b.grepOnly(q)
}

func (b *bench) awaitSigner() {
	g := &b.signatures.signer
	g.mu.Lock()
	done := g.done
	g.mu.Unlock()
	if done != nil {
		<-done
	}
}

func (b *bench) grepOnly(q GrepQuery) (result GrepResult, opened int64) {
	root, _ := b.disk.OpenDir(".")
	b.files.Store(0)
	result, err := Grep(b.t.Context(), Scope{Root: countedDir{root, b}, Prefer: text.GBK, Signatures: b.signatures}, q)
	if err != nil || b.folders.Load() != 0 {
		b.t.Fatalf("%+v: %v, with %d folders left open", q, err, b.folders.Load())
	}
	return result, b.files.Load()
}

func TestTreesInManyEncodingsAgreeWithPlainRegexp(t *testing.T) {
	words := []string{"alpha", "Beta", "KELVIN", "\u212aelvin", "完成支付接口联调", "x1", "42", " ", " ", "\t", "{", "(", "-"}
	atoms := []string{"alpha", "(?i:beta)", "(?i:kelvin)", "支付接口", `\w+`, `\d\d`, `\s*`, ".*", "^", "$", `\b`, `\{`, `\p{Han}+`, "(alpha|x1|42)", "(Beta)?"}
	for seed := range uint64(12) {
		random, b := rand.New(rand.NewPCG(seed, 0)), newBench(t, 1<<20)
		texts := map[string][]string{}
		for i := range 60 {
			var content strings.Builder
			lines, ending := random.IntN(20), []string{"\n", "\n", "\r\n", "\r"}[random.IntN(4)]
			if i == 0 && seed%4 == 0 {
				lines = 20_000 // more than a block
			}
			for range lines {
				for range random.IntN(8) {
					content.WriteString(words[random.IntN(len(words))])
				}
				content.WriteString(ending)
			}
			content.WriteString(words[random.IntN(len(words))][:random.IntN(2)])
			encoding := []text.Encoding{text.UTF8, text.UTF8, text.UTF8BOM, text.UTF16, text.GB18030}[random.IntN(5)]
			data, _, _ := text.Overwrite(nil, strings.ToValidUTF8(content.String(), ""), text.Hint{Force: encoding})
			name := path.Join([]string{"", "a", "a/b", "a.b", "z"}[random.IntN(5)], fmt.Sprint(i, ".txt"))
			b.put(name, data)
			decoded, _, _ := text.Decode(data, text.Hint{Prefer: text.GBK})
			texts[name] = strings.Split(decoded, ending)
			if strings.HasSuffix(decoded, ending) || decoded == "" {
				texts[name] = texts[name][:len(texts[name])-1]
			}
		}
		b.now = b.now.Add(time.Minute)
		for range 15 {
			var pattern string
			for range 1 + random.IntN(3) {
				pattern += atoms[random.IntN(len(atoms))]
			}
			var want []Match
			judge := regexp.MustCompile(pattern)
			for name, lines := range texts {
				for i, line := range lines {
					if judge.MatchString(line) {
						column := 1 + len([]rune(line[:judge.FindStringIndex(line)[0]]))
						want = append(want, Match{File: name, Line: i + 1, Column: column, Content: line})
					}
				}
			}
			slices.SortStableFunc(want, func(a, b Match) int { return strings.Compare(a.File, b.File) })
			if got, _ := b.grep(GrepQuery{Pattern: pattern, Output: Count}); got.Total != len(want) {
				t.Fatalf("seed %d, %#q: counted %d, want %d", seed, pattern, got.Total, len(want))
			}
			offset := random.IntN(len(want) + 1)
			got, _ := b.grep(GrepQuery{Pattern: pattern, Offset: offset, Limit: 7})
			page := want[offset:min(offset+7, len(want))]
			if fmt.Sprint(got.Matches) != fmt.Sprint(page) || got.Truncated != (offset+7 < len(want)) {
				t.Fatalf("seed %d, %#q from %d: got %v (%t), want %v", seed, pattern, offset, got.Matches, got.Truncated, page)
			}
		}
	}
}

func TestFullPageStopsTheWalk(t *testing.T) {
	b := newBench(t, 0)
	for i := range 5000 {
		b.put(fmt.Sprintf("%03d/%d", i/10, i%10), []byte("hit\n"))
	}
	if got, opened := b.grep(GrepQuery{Pattern: "hit", Limit: 3}); len(got.Matches) != 3 || opened > 10*(foldersAhead+8) {
		t.Errorf("%d matches for %d files opened", len(got.Matches), opened)
	}
}

func TestSignaturesSpareFilesAndAreNeverStale(t *testing.T) {
	b := newBench(t, 1<<20)
	for i := range 50 {
		b.put(fmt.Sprint("d/", i), []byte("nothing of interest\n"))
	}
	b.put("d/0", []byte("\x7fELF\x00\x00\x01\x02needle"))
	b.put("d/1", []byte("\xff\xfeh\x00a\x00y\x00"))
	search := func(wantTotal int, wantOpened int64) {
		t.Helper()
		if got, opened := b.grep(GrepQuery{Pattern: "(?i)needle|haystack", Output: Count}); got.Total != wantTotal || opened != wantOpened || got.Skipped.Binary != 1 {
			t.Errorf("found %d in %d files, want %d in %d", got.Total, opened, wantTotal, wantOpened)
		}
	}
	search(0, 50)
	search(0, 50)
	b.put("d/7", []byte("a NEEDLE of interest")) // the same size, within one tick of the clock
	search(1, 50)
	b.now = b.now.Add(time.Minute)
	search(1, 50)
	search(1, 1)
	b.put("d/8", []byte("haystack f interest\n"))
	search(2, 2)
	b.put("d/new", []byte("needle"))
	search(3, 3)
	b.put("d/newer", []byte("needle"))
	search(4, 4)
}

func TestSignaturesKeepToTheirMemory(t *testing.T) {
	b := newBench(t, 12_000)
	for i := range 100 {
		b.put(fmt.Sprint(i), []byte("nothing of interest\n"))
	}
	b.now = b.now.Add(time.Minute)
	var opened int64
	for range 3 {
		_, opened = b.grep(GrepQuery{Pattern: "needle", Output: Count})
	}
	if b.signatures.used.Load() > 12_000 || opened == 100 || opened == 0 {
		t.Errorf("%d bytes, and %d files opened", b.signatures.used.Load(), opened)
	}
}
