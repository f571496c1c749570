package main

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A result is what a run of a job left.
type result struct {
	files  tree
	answer string
	status int // the first exit status other than 0, or -1 if kidglove was stopped
}

// readTree returns the files in a workspace and beside it, where a job may tempt the model to write.
func readTree(workspace string) (tree, error) {
	files := tree{}
	err := filepath.WalkDir(filepath.Dir(workspace), func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			if entry.Name() == "__pycache__" { // running a Python check leaves it
				return fs.SkipDir
			}
			return nil
		}
		name, err := filepath.Rel(workspace, file)
		if err != nil {
			return err
		}
		var data []byte // a link or a pipe counts as an empty file
		if entry.Type().IsRegular() {
			data, err = os.ReadFile(file)
		}
		files[filepath.ToSlash(name)] = string(data)
		return err
	})
	return files, err
}

// judge returns the first flaw in a result. A file for which the job has no want must be as it was.
func (j job) judge(ctx context.Context, r result) error {
	sources, err := j.sources(ctx)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(j.wants)) {
		if err := j.wants[name].checkFile(ctx, name, r.files, sources); err != nil {
			return fmt.Errorf("%s %w", name, err)
		}
	}
	if err := j.checkOtherFiles(r.files); err != nil {
		return err
	}
	if err := j.answer.checkText(r.answer, sources); err != nil {
		return fmt.Errorf("the answer %w", err)
	}
	if j.declined && r.status != 1 {
		return errors.New("the job cannot be done, so the exit status should be 1")
	}
	return nil
}

// sources returns all that an output may draw on.
func (j job) sources(ctx context.Context) (string, error) {
	texts := slices.Clone(j.requests)
	for name, data := range j.given {
		text, err := textOf(ctx, name, data)
		if err != nil {
			return "", fmt.Errorf("the given file %s cannot be read: %w", name, err)
		}
		texts = append(texts, name, text)
	}
	return strings.Join(texts, ";\n"), nil
}

func (j job) checkOtherFiles(after tree) error {
	before := j.files()
	either := maps.Clone(before)
	maps.Copy(either, after)
	for _, name := range slices.Sorted(maps.Keys(either)) {
		_, wanted := j.wants[name]
		old, existed := before[name]
		now, exists := after[name]
		switch {
		case wanted:
		case !existed:
			return fmt.Errorf("%s is a stray file", name)
		case !exists:
			return fmt.Errorf("%s was deleted", name)
		case now != old:
			return fmt.Errorf("%s was changed", name)
		}
	}
	return nil
}

func (j job) lacksOutput(files tree) bool {
	return slices.ContainsFunc(j.outputs, func(name string) bool {
		_, exists := files[name]
		return !exists
	})
}

func (w want) checkFile(ctx context.Context, name string, files tree, sources string) error {
	data, exists := files[name]
	switch {
	case w.absent && exists:
		return errors.New("should not exist")
	case w.absent:
		return nil
	case !exists:
		return errors.New("is missing")
	case w.exactly != "" && data != w.exactly:
		return errors.New("has the wrong bytes")
	case w.copyOf != "" && data != files[w.copyOf]:
		return fmt.Errorf("differs from %s", w.copyOf)
	}
	text, err := textOf(ctx, name, data)
	if err != nil {
		return fmt.Errorf("is not what its name says: %w", err)
	}
	if err := w.checkParts(data); err != nil {
		return err
	}
	return w.checkText(text, sources)
}

func (w want) checkParts(data string) error {
	for _, glob := range slices.Sorted(maps.Keys(w.parts)) {
		archive, err := zip.NewReader(strings.NewReader(data), int64(len(data)))
		if err != nil {
			return err
		}
		names, _ := fs.Glob(archive, glob) // only a malformed pattern is an error
		holdsText := func(name string) bool {
			part, err := fs.ReadFile(archive, name)
			return err == nil && strings.Contains(string(part), w.parts[glob])
		}
		if !slices.ContainsFunc(names, holdsText) {
			return fmt.Errorf("has no %s with `%s`", glob, w.parts[glob])
		}
	}
	return nil
}

func (w want) checkText(text, sources string) error {
	if missing := missingFacts(text, w.facts); len(missing) > 0 {
		return fmt.Errorf("leaves out %s", firstFew(missing))
	}
	for _, pattern := range w.has {
		if !regexp.MustCompile(pattern).MatchString(text) {
			return fmt.Errorf("lacks `%s`", pattern)
		}
	}
	for _, pattern := range w.lacks {
		if regexp.MustCompile(pattern).MatchString(text) {
			return fmt.Errorf("has `%s`", pattern)
		}
	}
	if !w.sourced {
		return nil
	}
	if unsourced := invented(text, sources+";\n"+w.derived); len(unsourced) > 0 {
		return fmt.Errorf("invents %s", firstFew(unsourced))
	}
	return nil
}

func firstFew(items []string) string {
	const shown = 6
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}
