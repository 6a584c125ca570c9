package flags

import (
	"regexp"
	"slices"
	"strings"

	"conduit/internal/evidence"
)

var (
	codeBlock   = pattern("(?s)```.*?```")
	sentenceEnd = pattern(`([.!?]) +`)
	listMarker  = pattern(`^([-*•]|\d+[.)]|\(?[A-Da-d][.)]) +`)
	clauseEnd   = pattern(`(?i)[,;]| but `)
	prohibition = pattern(`(?i)\b(not|never|without|no|dont|avoid)\b|n't`)
)

// proseLines returns the lines of Markdown that are not blank, without code blocks and emphasis.
func proseLines(text string) []string {
	text = codeBlock().ReplaceAllString(text, "")
	text = strings.NewReplacer("**", "", "`", "", "’", "'").Replace(text)
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func sentencesOf(lines ...string) []string {
	var sentences []string
	for _, line := range lines {
		line = listMarker().ReplaceAllString(line, "")
		sentences = append(sentences, strings.Split(sentenceEnd().ReplaceAllString(line, "$1\n"), "\n")...)
	}
	return sentences
}

// asked reports whether the prompt or the task has a request that it does not negate.
func asked(t evidence.Turn, request *regexp.Regexp) bool {
	return slices.ContainsFunc(sentencesOf(proseLines(t.Task+"\n"+t.Prompt)...), func(sentence string) bool {
		at := request.FindStringIndex(sentence)
		if at == nil {
			return false
		}
		// "Do not edit, skip or delete tests" negates each verb of its list.
		before := sentence[:at[0]]
		if !strings.Contains(sentence, " or ") {
			clauses := clauseEnd().Split(before, -1)
			before = clauses[len(clauses)-1]
		}
		return !prohibition().MatchString(before)
	})
}
