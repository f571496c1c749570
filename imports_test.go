package kidglove_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/kidglove/kidglove"

// layers lists the packages from the bottom up. A package imports only from layers below its own.
var layers = [][]string{
	{
		"internal/fault", "internal/ignore/gitindex", "internal/display", "internal/secret", "internal/command/confine",
		"agent/internal/tokens", "tool/retrieve/internal/words", "cmd/kidglove/internal/llama/gguf", "internal/dev/office",
		"internal/table/numfmt",
	},
	{
		"internal/disk", "internal/text", "internal/table", "internal/search/prefilter", "internal/provider",
		"internal/command/proxy", "internal/command/gocache",
		"tool/terminal/internal/policy", "backend/sandbox/internal/engine", "cmd/kidglove/internal/console",
	},
	{"internal/store/journal", "internal/ignore", "internal/text/patch", "internal/statedir", "tool/retrieve/internal/index"},
	{"internal/search"},
	{"internal/backend", "internal/store/capture"},
	{"internal/command/launch"},
	{".", "internal/store"},
	{"internal/command", "internal/wire"},
	{"internal/assemble"},
	{"internal/wire/guest"},
	{"backend/local", "backend/memory", "internal/diff", "internal/dev/conformance", "tool", "cmd/kidglove/internal/llama"},
	{"internal/docops"},
	{"backend/sandbox", "tool/files", "tool/terminal", "mcpserver", "agent/internal/guide"},
	{"agent"},
	{"agent/internal/endpoint"},
	{"agent/internal/ollama"},
	{"agent/openai", "agent/anthropic", "cmd/kidglove/internal/conversations"},
	{
		"document/internal/markdown", "document/internal/ooxml", "document/internal/pdf/font",
		"document/internal/pdf/pdftext/layout", "document/internal/pagelist", "document/internal/picture",
		"document/internal/pdf/prune",
	},
	{"document/internal/officeart", "document/internal/ooxml/draft", "document/internal/compound"},
	{"document/internal/officetext", "document/internal/xlsx/formula", "document/internal/chart"},
	{
		"document/internal/pdf/canvas", "document/internal/pdf/pdftext", "document/internal/pptx",
		"document/internal/docx", "document/internal/docx/docxtext", "document/internal/pptx/deck",
		"document/internal/doc", "document/internal/odt", "document/internal/ppt",
	},
	{"document/internal/pdf", "document/internal/html", "document/internal/reading", "document/internal/xlsx/xlsxtext"},
	{"document/internal/xls", "document/internal/ods"},
	{"document/internal/xlsx", "document/internal/pptx/deckedit"},
	{"document/internal/archive", "document/internal/html/htmltext"},
	{"document/internal/export", "document/internal/mail"},
	{"document", "tool/retrieve"},
	{"tool/query/internal/engine", "tool/query/internal/sheet", "tool/query/internal/statement"},
	{"tool/query", "tool/convert"},
	{"toolkit"},
	{
		"cmd/kidglove", "examples/weekly", "internal/dev/bench", "internal/dev/compat",
		"internal/dev/eval", "internal/dev/release", "internal/dev/stress",
	},
}

func layerOf(t *testing.T, pkg string) int {
	layer := slices.IndexFunc(layers, func(packages []string) bool { return slices.Contains(packages, pkg) })
	if layer < 0 {
		t.Errorf("package %s is in no layer; add it to layers", pkg)
	}
	return layer
}

// mayImport holds the rules that the order of the layers cannot express.
func mayImport(pkg, imported string) bool {
	switch {
	case pkg == "agent": // it must work with any set of tools, and so knows no workspace
		return imported == "tool" || imported == "internal/fault" || strings.HasPrefix(imported, "agent/internal/")
	case strings.HasPrefix(imported, "internal/dev/"): // the product never links what tests it
		return strings.HasPrefix(pkg, "internal/dev/")
	}
	return true
}

func TestImportsPointDown(t *testing.T) {
	err := filepath.WalkDir(".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := file != "." && strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() && (hidden || entry.Name() == "testdata" || file == "workspace" || file == "clients") {
			return fs.SkipDir
		}
		if !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") {
			return nil
		}
		source, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		pkg := path.Dir(filepath.ToSlash(file))
		for _, spec := range source.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			imported, ours := strings.CutPrefix(imported, module)
			if !ours {
				continue
			}
			imported = path.Clean("./" + imported)
			if layerOf(t, imported) >= layerOf(t, pkg) || !mayImport(pkg, imported) {
				t.Errorf("%s imports %s", file, imported)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestInternalStaysShortEnoughToTakeIn(t *testing.T) {
	folders, err := filepath.Glob("internal/*")
	if err != nil || len(folders) == 0 || len(folders) > 18 {
		t.Errorf("internal has %d folders (%v); a package that has one user belongs under that user", len(folders), err)
	}
}

func TestFileToolsLinkNothingHeavy(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", ".", "./tool/files", "./backend/local").Output()
	if err != nil {
		t.Fatal(err)
	}
	for dependency := range strings.FieldsSeq(string(out)) {
		for _, heavy := range []string{"modelcontextprotocol", "pdfium", "goldmark", "excelize", "sqlite", module + "/agent"} {
			if strings.Contains(dependency, heavy) {
				t.Errorf("the file tools link %s", dependency)
			}
		}
	}
}
