package guide

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// extreme matches the question for one file among several. Its first group is the small end.
var extreme = lazyPattern(`(?i)(\b(?:cheapest|lowest|smallest|shortest|fewest|least expensive)\b|最(?:便宜|[低少小短]))|` +
	`\b(?:highest|largest|biggest|longest|dearest|most expensive)\b|最[高多大长贵]`)

// whichOfThem matches a request for one of several things, and not for a limit, as "最多能报多少" is.
var whichOfThem = lazyPattern(`(?i)\b(which|who|find)\b|哪|谁|找出`)

func (r *request) seeksExtreme() bool {
	words := r.words()
	return extreme().MatchString(words) && whichOfThem().MatchString(words) && !composing().MatchString(words)
}

// withExtreme narrows a series of files to the one with the lowest or highest figure, if the request asks for that.
// A small model can find each file's figure, but often fails to compare them.
func (j *job) withExtreme(ctx context.Context, sources []source) ([]source, error) {
	const none = "none"
	if len(sources) < 2 || len(sources) > maxChoice || !j.request.seeksExtreme() {
		return sources, nil
	}
	shown, _ := j.excerpts(sources)
	var properties []property
	for _, s := range shown {
		options := bound().FindAllString(s.text, -1)
		for i := range options {
			options[i] = strings.TrimSpace(options[i])
		}
		properties = append(properties, property{s.name, oneOf(append(distinct(options), none)...)})
	}
	question := "For each file, give the figure by which the request compares them."
	var reply map[string]string
	if err := j.ask(ctx, j.prompt(render(shown), question), object(properties...), 2*choiceTokens, &reply); err != nil {
		return nil, err
	}
	compared := filter(sources, func(s source) bool { return reply[s.name] != none })
	if len(compared) < 2 {
		return sources, nil
	}
	var values []float64
	var list []string
	for _, s := range compared {
		value, _ := strconv.ParseFloat(boundValue(reply[s.name]), 64) // boundValue gives plain digits
		values = append(values, value)
		list = append(list, fmt.Sprintf("%s (%s)", s.name, reply[s.name]))
	}
	winning := slices.Max(values)
	if extreme().FindStringSubmatch(j.request.words())[1] != "" {
		winning = slices.Min(values)
	}
	var winners []source
	for i, s := range compared {
		if values[i] == winning {
			winners = append(winners, s)
		}
	}
	j.report("Compared %s.", "已比较 %s。", shortList(list))
	return winners, nil
}
