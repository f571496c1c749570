package guide

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

var (
	field     = lazyPattern(`\{\{[^{}\n]{1,40}\}\}|【[^【】\n]{1,20}】|\\?\[[\pL][\pL\pN _]{0,30}\\?\]`)
	bodyField = lazyPattern(`(?i)body|content|text|正文|内容`)
	filling   = lazyPattern(`(?i)\bfill\b|填`)
	blankCell = lazyPattern(`(\\?_){3}|\| +\|`)
)

// fieldsOf returns the fields of a template that is a form, such as "{{name}}". It returns none
// for a template whose body is to be replaced.
func (j *job) fieldsOf(template, output string) ([]string, error) {
	fields := filter(distinct(field().FindAllString(template, -1)), func(f string) bool {
		return !strings.Contains(template, f+"(") && !strings.Contains(f, "Header") && !strings.Contains(f, "Footer")
	})
	isAsked := filling().MatchString(j.request.words())
	isForm := isAsked || (len(fields) > 1 && strings.HasPrefix(fields[0], "{{"))
	canCopy := extension(j.request.template.path) == extension(output)
	if isForm && len(fields) > 0 && canCopy && !slices.ContainsFunc(fields, bodyField().MatchString) {
		return fields, nil
	}
	if isAsked && blankCell().MatchString(template) {
		return nil, notDone("the guided loop fills only named fields, such as {{name}}, and %s has blanks",
			j.request.template.path)
	}
	return nil, nil
}

// fill copies a form, and puts the model's values in place of its fields. All else in it stays as it is.
func (j *job) fill(ctx context.Context, form source, fields []string, output string, sources []source) error {
	shown, err := j.condense(ctx, append(slices.Clone(sources), form))
	if err != nil {
		return err
	}
	var properties []property
	for _, f := range fields {
		properties = append(properties, property{f, anyText})
	}
	question := fmt.Sprintf("Give the text that takes the place of each field of %s, and none of the words around it. "+
		"Leave one empty if the facts do not say.", form.name)
	var values map[string]string
	if err := j.ask(ctx, j.prompt(render(shown), question), object(properties...), j.replyTokens(nil), &values); err != nil {
		return err
	}
	steps := []arguments{{"op": "copy", "file_path": form.name, "destination": output}}
	var filled []string
	for _, f := range fields {
		value := withoutNeighbours(strings.TrimSpace(values[f]), f, form.text)
		if value == "" || value == f || len(invented(value, j.knownText(sources))) > 0 {
			return notDone("%s was not made, since neither the request nor the files give %s", output, f)
		}
		steps = append(steps, arguments{"op": "edit", "file_path": output, "old_str": f, "new_str": value, "replace_all": true})
		filled = append(filled, fmt.Sprintf("  %s → %q", f, value))
	}
	if _, err := j.call(ctx, "apply_changes", arguments{"changes": steps}, nil); err != nil {
		return err
	}
	j.created = append(j.created, output)
	j.report("Filled in %s as %s:\n%s", "已填写 %s，存为 %s：\n%s", form.name, output, strings.Join(filled, "\n"))
	return nil
}

// withoutNeighbours drops from the end of a value what the form has after the field anyway, such as a unit.
func withoutNeighbours(value, field, form string) string {
	_, after, _ := strings.Cut(form, field)
	after = strings.TrimSpace(after)
	for i, r := range value {
		startsWord := i > 0 && (value[i-1] == ' ' || (r > 0x7f && isWordByte(value[i-1])))
		if startsWord && strings.HasPrefix(after, value[i:]) {
			return strings.TrimSpace(value[:i])
		}
	}
	return value
}
