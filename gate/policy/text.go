package policy

import (
	"cmp"
	"slices"
	"strings"

	"conduit/gate/rules"
)

// Suspect reports whether [Policy.JudgeLine] could find anything in a rendered line.
func (p *Policy) Suspect(line string) bool {
	mayMatch := func(r rule) bool { return r.startPattern.MatchString(line) }
	return rules.Suspect(line) || slices.ContainsFunc(p.deny, mayMatch) || slices.ContainsFunc(p.hold, mayMatch)
}

// JudgeLine returns a command in a rendered line that the policy would not pass.
func (p *Policy) JudgeLine(line string, at rules.Place) (command string, v rules.Verdict) {
	at.TextOnly = true
	for _, r := range slices.Concat(p.deny, p.hold) {
		command = r.inText(line, at)
		if command == "" {
			continue
		}
		// The rule has matched in the line, which the command alone may not show.
		seen := rules.Judge(command, at)
		seen.Unparsed = []string{line}
		v = p.apply(command, seen, at)
		if v.Action != rules.Pass {
			return command, v
		}
	}
	for {
		command, v = rules.JudgeLine(line, at)
		if command == "" {
			return "", v
		}
		v = p.apply(command, v, at)
		if v.Action != rules.Pass {
			return command, v
		}
		_, line, _ = strings.Cut(line, command)
	}
}

// inText returns the first command that a hold or deny rule matches in text, where
// one may start at any word.
func (r rule) inText(text string, at rules.Place) string {
	const maxGuesses = 32
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		for _, span := range r.startPattern.FindAllStringIndex(line, maxGuesses) {
			command, v := rules.JudgeAt(line, span[0], at)
			held := func(m rules.Match) bool { return r.matchesBroadly(m.Call) }
			if slices.ContainsFunc(v.Others, r.matchesBroadly) || slices.ContainsFunc(v.Matches, held) {
				return command
			}
			if r.pattern != nil && r.pattern.MatchString(line) {
				return cmp.Or(strings.TrimSpace(line[span[0]:span[1]]), strings.TrimSpace(line))
			}
		}
	}
	return ""
}
