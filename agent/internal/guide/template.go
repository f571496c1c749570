package guide

import (
	"context"
	"path"
	"slices"
	"strings"
)

// A template gives a new file its look, and is never a source of facts. So it is taken out of the
// request's names before any action is chosen.

const (
	templateWords = `模[板版]|信[笺纸]|红头|抬头|template|letterhead|stationery`
	lookWords     = `格式|样式|版式|排版`
	closingMarks  = `^["”」’》'\x60\s)）]*`
)

var (
	templateWord = lazyPattern(`(?i)` + templateWords)
	// beforeTemplate and afterTemplate match the words that call a named file a template.
	beforeTemplate = lazyPattern(`(?i)((` + templateWords + `)(文件|是|用|在|为| is| file| in| from| at)?|套用|套上|` +
		`\b(style|styles|look|layout|format|formatting|design) (of|as|from)|\b(styled|formatted|look|looks) like|` +
		`(` + templateWords + `|` + lookWords + `|style|look|layout|branding)[,，:：(（ ]*` +
		`(see|as in|like|it's|it is|which is|参?见|参考|参照|同|跟|用|按))` +
		`[\s,，:：(（"“「‘《'\x60]*$`)
	afterTemplate = lazyPattern(`(?i)` + closingMarks + `(((作为|当作|当|做|作|为|是|这个|这份|的)?(公司的?)?)(` + templateWords +
		`)|的?(` + lookWords + `)|(as|is|for) (the|a|our|my|its) (\w+ )?(` + templateWords + `|styles?|look|layout))`)
	// beforeUse matches the words that put a file to use, as "copy" and "rename" do not.
	beforeUse = lazyPattern(`(?i)(\b(using|use|with|on|following|follow|apply|fill( in| out)?)|` +
		`[用按照套填]|填写|根据|依据|基于|参考)` + toName)
	// usesTemplate matches a template that is spoken of and not named.
	usesTemplate = lazyPattern(`(?i)([用按照套]|根据|依据|基于|参考)[^，。,把将]{0,12}(` + templateWords + `)|` +
		`\b(using|use|in|into|on|with|from|follow\w*|apply) (the|our|my|company)\b[\w' -]{0,25}(` + templateWords + `)`)
)

// templateFormat returns the format of the files that a template makes, or nothing if the file cannot be one.
func templateFormat(file string) string {
	switch format := extension(file); format {
	case ".docx", ".dotx":
		return ".docx"
	case ".pptx", ".potx":
		return ".pptx"
	case ".md", ".txt":
		return format
	}
	return ""
}

// isMarkedAsTemplate reports whether a file that can be a template says so, by a word in its path or by an
// extension such as .dotx.
func isMarkedAsTemplate(file string) bool {
	return templateWord().MatchString(file) || extension(file) != templateFormat(file)
}

// findTemplate sets the request's template, if it has one.
func (j *job) findTemplate(ctx context.Context) error {
	r := &j.request
	outputs := filter(r.names, func(n name) bool { return n.path == "" && n.role == roleOutput })
	at := slices.IndexFunc(r.names, func(n name) bool { return r.isTemplate(n, len(outputs) > 0) })
	if at >= 0 {
		r.template = r.names[at]
		r.names = slices.Delete(r.names, at, at+1)
		return nil
	}
	at = slices.IndexFunc(outputs, func(n name) bool { return isDocument(n.text) && templateFormat(n.text) != "" })
	if at < 0 || !usesTemplate().MatchString(r.words()) {
		return nil
	}
	candidates := filter(without(j.files(), pathsOf(r.names)), func(file string) bool {
		fits := templateFormat(file) == extension(outputs[at].text)
		return fits && isMarkedAsTemplate(file) && !strings.HasPrefix(path.Base(file), "~$")
	})
	asked := terms(r.words())
	candidates = best(candidates, func(file string) float64 { return 1 + float64(len(common(terms(file), asked))) })
	if len(candidates) == 0 {
		return notDone("the template that the request speaks of was not found; name its file in the request")
	}
	question := "Which template does the request speak of?"
	file, err := j.choose(ctx, j.prompt("", question), "template", first(candidates, maxChoice)...)
	r.template = name{text: file, path: file}
	r.folders = filter(r.folders, func(n name) bool { return n.path != path.Dir(file) || !templateWord().MatchString(n.path) })
	return err
}

// isTemplate reports whether the request uses a named file as a template, and does not just edit, copy or move it.
func (r *request) isTemplate(n name, makesFile bool) bool {
	if templateFormat(n.path) == "" {
		return false
	}
	before, after := r.text[:n.start], r.text[n.end:]
	hasSource := len(r.existing())+len(r.folders) > 1
	isUsed := beforeUse().MatchString(before)
	if beforeTemplate().MatchString(before) || afterTemplate().MatchString(after) {
		return isUsed || (makesFile && hasSource) || usesTemplate().MatchString(r.words())
	}
	isMarked := isMarkedAsTemplate(n.path)
	if isMarked && isUsed {
		return true
	}
	if !makesFile || !hasSource || !isDocument(n.path) || joining().MatchString(r.words()) {
		return false
	}
	return isMarked || r.givesLook(n)
}

var (
	lookWord = lazyPattern(`(?i)` + templateWords + `|` + lookWords + `|页眉|字体|` +
		`\b(styles?|headers?|fonts?|looks?|layout|branding|logo|formatting)\b`)
	beforeContent = lazyPattern(`(?i)([把将从]|根据|依据|\b(from|of|about|summari[sz]e|translate|turn|convert|put|up|and))` + toName)
	clauseBreak   = lazyPattern(`[，。；;,]|\. `)
)

// givesLook reports whether a name's own clause speaks of a look, and neither of content nor of another source.
func (r *request) givesLook(n name) bool {
	before := clauseBreak().Split(r.text[:n.start], -1)
	after := clauseBreak().Split(r.text[n.end:], 2)[0]
	clause := before[len(before)-1] + " " + after
	isAlone := len(namedIn(clause, r.existing())) == 0
	return isAlone && lookWord().MatchString(r.withoutNames(clause)) && !beforeContent().MatchString(r.text[:n.start])
}

// withTemplate adds the template to the arguments of a call that makes output, if it is one for that format.
func (j *job) withTemplate(args arguments, output string) arguments {
	if j.takesTemplate(output) {
		args["template"] = j.request.template.path
		j.report("The template is %s.", "所用模板：%s。", j.request.template.path)
	}
	return args
}

func (j *job) takesTemplate(output string) bool {
	return isDocument(output) && templateFormat(j.request.template.path) == extension(output)
}

// checkTemplate declines a request whose outputs cannot have its template's look.
func (j *job) checkTemplate() error {
	format := templateFormat(j.request.template.path)
	outputs := j.missingOutputs()
	isServed := slices.ContainsFunc(outputs, func(n name) bool { return extension(n.text) == format })
	if !isDocument(format) || len(outputs) == 0 || isServed {
		return nil
	}
	return notDone("the template %s makes %s files; ask for one, and then for its export",
		j.request.template.path, format)
}

// sampleHeading matches a heading that only shows what one looks like.
var sampleHeading = lazyPattern(`(?i)heading|title|sample|example|标题|正文|示例|[{\[【<]|[:：]$|xx`)

// sectionsOf returns the headings below a template's title, if it has several.
func sectionsOf(template string) []string {
	var headings []string
	for line := range strings.Lines(template) {
		line = strings.TrimSpace(line)
		if isHeading(line) && !sampleHeading().MatchString(line) && !isFirstLine(line, template) {
			headings = append(headings, headingText(line))
		}
	}
	if len(headings) < 2 {
		return nil
	}
	return distinct(headings)
}

func isFirstLine(line, text string) bool { return strings.HasPrefix(strings.TrimSpace(text), line) }

// canUseTemplate reports whether an action makes its file with the template. An export takes one source as it is.
func (j *job) canUseTemplate(a action) bool {
	words := j.request.words()
	givesLook := isDocument(templateFormat(j.request.template.path))
	keepsText := givesLook && !filling().MatchString(words) && !rewording().MatchString(words)
	return a.name == "write" || a.name == "query" || (a.name == "export" && keepsText)
}
