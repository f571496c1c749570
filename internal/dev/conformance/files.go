package conformance

import (
	"context"
	"io/fs"
	"runtime"
	"strings"
	"testing/fstest"

	"github.com/kidglove/kidglove"
)

// fileChecks hold for a workspace and for a transaction alike.
var fileChecks = []check{
	{name: "reads", run: reads},
	{name: "text", run: text},
	{name: "searches", run: searches},
	{name: "operations", run: operations},
	{name: "refusals", run: refusals},
	{name: "links", run: links},
	{name: "modes", run: permissions},
	{name: "raw-names", run: rawNames},
	{name: "io-fs", run: fileSystem},
	{name: "hidden", run: hidden, options: kidglove.Options{
		Deny:   []string{"private/", "*.key"},
		Reveal: []string{".env.test"},
	}},
	{name: "limits", run: limits, options: kidglove.Options{
		Limits: kidglove.Limits{FileBytes: 100, TxOps: 6, TxBytes: 250},
	}},
	{name: "read-only", run: readOnly, options: kidglove.Options{ReadOnly: true}},
}

func reads(s *subject) {
	s.holds(start)
	s.equal(s.read("./docs/../docs//b.md"), "beta\n")
	s.cannotRead(fs.ErrNotExist, "missing", "docs/missing", "a.txt/below")
	s.cannotRead(fs.ErrInvalid, "docs", "nul\x00")
	s.cannotRead(kidglove.ErrOutside, "../beside", "docs/../../beside")

	versionWith := func(content string) string {
		s.do(write("a.txt", content))
		version, err := s.Version(s.ctx, "a.txt")
		s.must(err)
		return version
	}
	first := versionWith("one")
	s.equal(versionWith("two") == first, false)
	s.equal(versionWith("one") == first, true)

	ended, cancel := context.WithCancel(s.ctx)
	cancel()
	_, err := s.ReadFile(ended, "a.txt")
	s.fails(err, context.Canceled)
}

func text(s *subject) {
	s.do(write("gbk.txt", "\xc4\xe3\xba\xc3\r\none\r\none\r\n"), write("binary", "\x00\x01\x02\x00\xff\x00\x00\x03"))
	page, err := s.ReadText(s.ctx, "gbk.txt", &kidglove.ReadOptions{Limit: 1, Encoding: "gbk"})
	s.must(err)
	s.equal([]any{page.Content, page.Truncated, page.NextOffset}, []any{"你好\r\n", true, 2})
	_, err = s.ReadText(s.ctx, "binary", nil)
	s.fails(err, kidglove.ErrNotText)

	edit := func(old, replacement string) error {
		_, err := s.Update(s.ctx, func(tx *kidglove.Tx) error {
			_, err := tx.Edit(s.ctx, "gbk.txt", kidglove.Edit{Old: old, New: replacement, Encoding: "gbk"})
			return err
		})
		return err
	}
	s.fails(edit("absent", "x"), kidglove.ErrNoMatch)
	s.fails(edit("one", "x"), kidglove.ErrAmbiguous)
	s.fails(edit("你", "🙂"), kidglove.ErrEncoding)
	s.must(edit("你", "好"))
	s.equal(s.read("gbk.txt"), "\xba\xc3\xba\xc3\r\none\r\none\r\n")
}

func searches(s *subject) {
	s.do(move("docs", "notes"), write("notes/c.md", "x\nbeta two\n"), remove("a.txt"),
		write("out/d.md", "beta\n"), write(".gitignore", "out/\n"))
	listed, err := s.List(s.ctx, kidglove.ListQuery{Path: "notes", Offset: 1, Limit: 1})
	s.must(err)
	described, err := s.Stat(s.ctx, "notes/c.md")
	s.must(err)
	s.equal(listed.Entries, []kidglove.Entry{
		{Name: "c.md", Type: kidglove.TypeFile, Size: 11, Modified: described.ModTime.UTC()},
	})
	s.equal(listed.Truncated, true)
	_, err = s.List(s.ctx, kidglove.ListQuery{Path: "docs"})
	s.fails(err, fs.ErrNotExist)

	globbed, err := s.Glob(s.ctx, kidglove.GlobQuery{Pattern: "**/*.{md,txt}"})
	s.must(err)
	s.equal(globbed.Matches, []string{"notes/b.md", "notes/c.md", "notes/报告.txt"})

	found, err := s.Grep(s.ctx, kidglove.GrepQuery{Pattern: "alpha|beta"})
	s.must(err)
	s.equal(found.Matches, []kidglove.Match{
		{File: "notes/b.md", Line: 1, Column: 1, Content: "beta"},
		{File: "notes/c.md", Line: 2, Column: 1, Content: "beta two"},
	})
	found, err = s.Grep(s.ctx, kidglove.GrepQuery{Pattern: "beta", IncludeIgnored: true, Output: kidglove.GrepCount})
	s.must(err)
	s.equal(found.Total, 3)
	_, err = s.Grep(s.ctx, kidglove.GrepQuery{Pattern: "("})
	s.fails(err, fs.ErrInvalid)
}

func operations(s *subject) {
	s.do(write("x/y/new", ""), mkdir("docs"), mkdir("m/n"), copyTo("docs", "x/docs"), write("docs/b.md", "changed"))
	s.do(move("a.txt", "spare"), move("docs", "a.txt"), move("spare", "docs"),
		remove("empty"), removeAll("m"), destroy("x/y"))
	s.holds(tree{
		"docs": file("alpha\n"), "a.txt": folder, "a.txt/b.md": file("changed"), "a.txt/报告.txt": file("你好\n"),
		"x": folder, "x/docs": folder, "x/docs/b.md": file("beta\n"), "x/docs/报告.txt": file("你好\n"),
	})
}

func refusals(s *subject) {
	for want, ops := range map[error][]op{
		fs.ErrNotExist: {move("missing", "x"), copyTo("missing", "x"), remove("missing"), chmod("missing", 0o600)},
		fs.ErrExist: {
			mkdir("a.txt"), write("a.txt/x", ""), move("a.txt", "docs/b.md"), move("a.txt", "empty"),
			copyTo("docs", "a.txt"), symlink("a.txt", "docs"),
		},
		fs.ErrInvalid: {
			write("docs", ""), write("new/", ""), remove("docs"), removeAll("."),
			move("docs", "docs/in"), copyTo("docs", "docs/in"), symlink("x", ""),
		},
		fs.ErrPermission:    {write(".git/config", ""), mkdir("docs/.git"), move("docs", ".git")},
		kidglove.ErrOutside: {write("../beside", ""), move("a.txt", "../beside"), copyTo("../beside", "x")},
	} {
		for _, o := range ops {
			s.refuses(want, write("first", "must not stay"), o)
		}
	}
}

func links(s *subject) {
	s.needsLinksAndModes()
	s.do(symlink("to-a", "a.txt"), symlink("to-docs", "docs"), symlink("loop", "loop"),
		symlink("out", "../beside"), symlink("docs/up", "../a.txt"))
	s.equal(s.read("to-docs/up"), "alpha\n")
	info, err := s.Stat(s.ctx, "to-docs/b.md")
	s.must(err)
	s.equal(info.Path, "docs/b.md")
	s.cannotRead(fs.ErrInvalid, "loop")
	s.cannotRead(kidglove.ErrOutside, "out")
	s.refuses(kidglove.ErrOutside, write("out", ""))

	s.do(write("to-a", "through"), move("to-a", "moved"), removeAll("to-docs"), remove("loop"), remove("out"))
	s.holds(start.with(tree{"a.txt": file("through"), "moved": link("a.txt"), "docs/up": link("../a.txt")}))
}

func permissions(s *subject) {
	s.needsLinksAndModes()
	s.do(chmod("a.txt", modes[0]), chmod("empty", modes[1]))
	s.do(write("a.txt", "new"), copyTo("a.txt", "twin"), move("empty", "moved"))
	kept := file("new").withMode(modes[0])
	s.holds(start.with(tree{"a.txt": kept, "twin": kept, "empty": {}, "moved": folder.withMode(modes[1])}))

	s.do(chmod("docs", modes[2]), copyTo("docs", "copied"))
	s.equal(s.snapshot()["copied"], folder.withMode(modes[2]))

	s.do(chmod("twin", 0o444))
	s.refuses(fs.ErrPermission, write("twin", ""))
	s.refuses(fs.ErrPermission, remove("twin"))
	s.refuses(fs.ErrInvalid, chmod("docs", 0o200))
}

func fileSystem(s *subject) {
	s.do(move("docs", "notes"), write("notes/deep/c", "gamma"), write("a.txt", "changed"))
	if !windows {
		s.do(symlink("notes/to-a", "../a.txt"))
	}
	s.must(fstest.TestFS(kidglove.FS(s.ctx, s.Files), "a.txt", "empty", "notes/报告.txt", "notes/deep/c"))
}

func hidden(s *subject) {
	for _, name := range []string{".env", "docs/.env.local", "id_rsa", "private/x", "docs/tls.key"} {
		s.cannotRead(fs.ErrPermission, name)
		s.refuses(fs.ErrPermission, write(name, ""))
		s.refuses(fs.ErrPermission, move("a.txt", name))
		s.refuses(fs.ErrPermission, copyTo(name, "shown"))
	}
	s.refuses(fs.ErrPermission, move("docs", "private"))
	s.do(write(".env.example", "shown"), write(".env.test", "revealed"))
	s.equal(s.read(".env.test"), "revealed")
	if !windows {
		s.do(symlink("innocent", ".env"))
		s.cannotRead(fs.ErrPermission, "innocent")
	}
}

func limits(s *subject) {
	full := strings.Repeat("x", 100)
	s.refuses(kidglove.ErrTooLarge, write("1", full+"x"))
	s.refuses(kidglove.ErrTooLarge, write("1", full), write("2", full), copyTo("1", "3"))
	six := []op{write("1", full), write("2", full), write("3", full[:50]), mkdir("4"), mkdir("5"), mkdir("6")}
	s.refuses(kidglove.ErrTooLarge, append(six, mkdir("7"))...)
	s.do(six...)
}

func readOnly(s *subject) {
	s.equal(s.ReadOnly(), true)
	s.refuses(fs.ErrPermission, write("x", ""))
	s.refuses(fs.ErrPermission, mkdir("x"))
	_, err := s.ws.Undo(s.ctx, kidglove.UndoOptions{})
	s.fails(err, fs.ErrPermission)
}

// rawNames checks that a name which is not UTF-8 can be told from one that is spelled as it is shown.
func rawNames(s *subject) {
	if runtime.GOOS != "linux" {
		s.Skip("only Linux holds names that are not UTF-8")
	}
	s.do(write("docs/\xb1\xa8", "raw"), write("%B1%A8", "spelled"))
	for shown, raw := range map[string]string{"docs/%B1%A8": "docs/\xb1\xa8", "%B1%A8": ""} {
		info, err := s.Lstat(s.ctx, shown)
		s.must(err)
		s.equal([]string{info.Path, info.RawPath}, []string{shown, raw})
	}
}
