package main

import (
	"archive/zip"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

// A tree is the bytes of files, by their paths from the workspace.
type tree map[string]string

func (t tree) write(workspace string) error {
	for name, content := range t {
		file := filepath.Join(workspace, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// files returns all that the workspace holds before the job.
func (j job) files() tree {
	all := tree{}
	maps.Copy(all, j.decoys)
	maps.Copy(all, j.given)
	return all
}

// clutter returns count small files, named in turn after the prefixes, such as "finance/invoice".
// text is a format that takes the last part of the prefix and a serial number. If that number
// turns up in an output, the model has used a file that it should not have.
func clutter(count int, text string, prefixes ...string) tree {
	files := tree{}
	for n := range count {
		prefix := prefixes[n%len(prefixes)]
		files[fmt.Sprintf("%s-%04d.txt", prefix, n)] = fmt.Sprintf(text, filepath.Base(prefix), fmt.Sprintf("ZX%04d", n))
	}
	return files
}

// Texts for [clutter].
const (
	filedInChinese = "%s，存档编号 %s。\n"
	filedInEnglish = "Filed %s, reference %s.\n"
)

func gbk(text string) string { return built(simplifiedchinese.GBK.NewEncoder().String(text)) }

func utf16(text string) string {
	return built(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))
}

func zipped(parts tree) string {
	var data strings.Builder
	archive := zip.NewWriter(&data)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		part := built(archive.Create(name))
		built(io.WriteString(part, parts[name]))
	}
	err := archive.Close()
	return built(data.String(), err)
}

// built returns value. It panics on an error, because fixtures are built in memory from constants.
func built[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
