package guide

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/agent/internal/tokens"
)

// merge makes one report of several files. The model gives it a title and headings, and says
// what goes under each. The sentences themselves are copied, because a small model that
// retypes them drops some and garbles others, and so the files need not fit in its context.
func (j *job) merge(ctx context.Context, sources []source) (string, error) {
	outlines := outlinesOf(sources)
	title, headings, err := j.planReport(ctx, sources, outlines)
	if err != nil {
		return "", err
	}
	headings = distinct(append(headings, j.request.localized("Other", "其他")))
	places, err := j.assignHeadings(ctx, outlines, headings)
	if err != nil {
		return "", err
	}
	labels := labelsOf(namesOf(sources))
	var report strings.Builder
	fmt.Fprintf(&report, "# %s\n", title)
	for _, heading := range headings {
		var section strings.Builder
		for i, o := range outlines {
			for _, item := range o.items {
				if places[item.topic()] == heading {
					section.WriteString(item.format(j.request.localized(" (%s)", "（%s）"), labels[i]))
				}
			}
		}
		if section.Len() > 0 {
			fmt.Fprintf(&report, "\n## %s\n\n%s\n", heading, strings.Trim(section.String(), "\n"))
		}
	}
	fmt.Fprintf(&report, "\n## %s\n\n", j.request.localized("Sources", "来源"))
	for i, o := range outlines {
		line := "`" + sources[i].name + "` " + o.title
		fmt.Fprintf(&report, "- %s\n", strings.TrimSpace(line))
	}
	return report.String(), nil
}

// planReport shows the model only the files' titles, since it would copy their headings.
func (j *job) planReport(
	ctx context.Context, sources []source, outlines []outline,
) (title string, headings []string, err error) {
	var list strings.Builder
	for i, o := range first(outlines, maxChoice) {
		fmt.Fprintf(&list, "- %s: %s\n", sources[i].name, o.title)
	}
	material, _ := tokens.Split(list.String(), j.sourceBudget())
	question := "Plan the report that the request asks for. " +
		"Give its title, and three or four short headings that suit such a report and its whole period: " +
		"for what was achieved, what is in the way, and what comes next, unless the request names others. " +
		j.request.language()
	var reply struct {
		Title    string
		Headings []string
	}
	shape := object(property{"title", anyText}, property{"headings", listOf(anyText, 2, 5)})
	var flaw string
	for range 2 {
		if err := j.ask(ctx, j.prompt("The files:\n"+material, question), shape, choiceTokens, &reply); err != nil {
			return "", nil, err
		}
		for i, heading := range reply.Headings {
			reply.Headings[i] = oneLine(heading)
		}
		title = oneLine(reply.Title)
		headings = without(reply.Headings, []string{""})
		flaw = j.flawOf(".md", title+"\n"+strings.Join(headings, "\n"), sources)
		if len(j.sections) > 0 {
			headings = j.sections
		}
		if flaw == "" && title != "" {
			return title, headings, nil
		}
		question += " Use no dates and no numbers."
	}
	return "", nil, notDone("the report was not written, since the model's outline %s", flaw)
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(withoutMarks(text)), " ")
}

// assignHeadings returns the report's heading for each topic. The schema makes the model repeat the
// start of a topic before it chooses, since it cannot keep track of numbered lines.
func (j *job) assignHeadings(ctx context.Context, outlines []outline, headings []string) (map[string]string, error) {
	const (
		maxBatch    = 12 // topics in one question
		shownTokens = 70 // how much of a topic the model sees
		keyTokens   = 10 // how much of it the model repeats
	)
	var topics []string
	for _, o := range outlines {
		for _, item := range o.items {
			topics = append(topics, item.topic())
		}
	}
	places := map[string]string{}
	batchSize := max(1, min(maxBatch, j.sourceBudget()/(shownTokens+keyTokens)))
	for batch := range slices.Chunk(distinct(topics), batchSize) {
		var list strings.Builder
		var keys []property
		for _, topic := range batch {
			line := strings.Join(strings.Fields(topic), " ")
			shown, _ := tokens.Split(line, shownTokens)
			key, _ := tokens.Split(line, keyTokens)
			for slices.ContainsFunc(keys, func(p property) bool { return p.name == key }) {
				key += "+"
			}
			fmt.Fprintf(&list, "- %s\n", shown)
			keys = append(keys, property{key, oneOf(headings...)})
		}
		var reply map[string]string
		question := fmt.Sprintf("The report has the headings %s. "+
			"Under which heading does each of the items above belong?", toJSON(headings))
		prompt := j.prompt("Items from the files:\n"+list.String(), question)
		if err := j.ask(ctx, prompt, object(keys...), 60*len(batch)+choiceTokens, &reply); err != nil {
			return nil, err
		}
		for i, topic := range batch {
			places[topic] = reply[keys[i].name]
		}
	}
	return places, nil
}

var nameWord = lazyPattern(`\d+([-_.年月]\d+)*日?|(周|星期)[一二三四五六日天]|[A-Za-z]+|\p{Han}+?[报志录]|\pL+`)

// labelsOf returns the part of each name that sets it apart, such as 12-21 for daily/日报-12-21.txt.
func labelsOf(files []string) []string {
	words := make([][]string, len(files))
	for i, file := range files {
		words[i] = nameWord().FindAllString(strings.TrimSuffix(file, path.Ext(file)), -1)
	}
	labels := make([]string, len(files))
	for i := range files {
		own := filter(words[i], func(word string) bool {
			return slices.ContainsFunc(words, func(other []string) bool { return !slices.Contains(other, word) })
		})
		labels[i] = strings.Join(own, " ")
	}
	if slices.Contains(labels, "") || len(distinct(labels)) < len(labels) {
		return files
	}
	return labels
}

// join puts texts one after another.
func join(sources []source) string {
	var texts []string
	for _, s := range sources {
		texts = append(texts, strings.Trim(s.text, "\n"))
	}
	return strings.Join(texts, "\n\n")
}
