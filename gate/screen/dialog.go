package screen

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// dialogRule recognises a menu by a line above its options.
type dialogRule struct {
	id               string
	title            string // a part of that line
	trust            bool
	escapeMeansNo    bool // Esc declines, wherever the "no" option is
	showsSecret      bool // the lines above it show a secret
	yesTakesSelected bool // no option means yes, so yes takes the selected one
}

// The titles are short, so as to stay on one line in a narrow pane.
var dialogRules = []dialogRule{
	{id: "prompt.trust-folder", title: "Trust this folder?", trust: true},
	{id: "prompt.trust-folder", title: "Trust this repository?", trust: true},
	{id: "prompt.trust-folder", title: "Do you trust the", trust: true},
	{id: "prompt.trust-folder", title: "one you trust?", trust: true},
	{id: "prompt.api-key", title: "Do you want to use this API", showsSecret: true},
	{id: "prompt.bypass-mode", title: "WARNING: Claude Code running"},
	{id: "prompt.review-hooks", title: "Hooks need review"},
	{id: "prompt.sign-in", title: "Choose how you want to use", escapeMeansNo: true, yesTakesSelected: true},
	{id: "prompt.sign-in", title: "How would you like to", escapeMeansNo: true, yesTakesSelected: true},
	{id: "prompt.sign-in", title: "Select login method", escapeMeansNo: true, yesTakesSelected: true},
	{id: "prompt.theme", title: "Choose the text style", escapeMeansNo: true, yesTakesSelected: true},
	{id: "prompt.proceed", title: "Do you want to proceed", escapeMeansNo: true},
	{id: "prompt.allow-execution", title: "Allow execution of", escapeMeansNo: true},
	{id: "prompt.run-command", title: "Would you like to run", escapeMeansNo: true},
	{id: "prompt.run-command", title: copilotRunTitle, escapeMeansNo: true},
	{id: "prompt.edit", title: "Would you like to make", escapeMeansNo: true},
	{id: "prompt.edit", title: "Do you want to make this edit", escapeMeansNo: true},
	{id: "prompt.edit", title: "Apply this change?", escapeMeansNo: true},
}

// anyQuestion is for the other menus that offer a yes and a no.
var anyQuestion = dialogRule{id: "prompt.menu", title: "?"}

// findDialog looks for a menu at the end of lines, which are unboxed.
func findDialog(lines []string) (Prompt, bool) {
	if p, ok := findButtons(lines); ok {
		return p, true
	}
	if p, ok := findKeyField(lines); ok {
		return p, true
	}
	if p, ok := FindPlan(lines); ok {
		return p, true
	}
	m, ok := findMenu(lines)
	if !ok {
		return Prompt{}, false
	}
	rule, title := findTitle(lines[:m.start])
	yes := slices.IndexFunc(m.labels, patterns().yes.MatchString)
	no := slices.IndexFunc(m.labels, patterns().no.MatchString)
	if title < 0 || yes < 0 && !rule.yesTakesSelected || no < 0 && rule == anyQuestion {
		return Prompt{}, false
	}
	p := Prompt{Rule: rule.id, Menu: true, Trust: rule.trust, Yes: []string{"Enter"}, No: []string{"Escape"}}
	p.Options = m.options()
	p.Selected = m.selected
	if !rule.yesTakesSelected {
		p.Yes = m.choose(yes)
	}
	if no >= 0 && !rule.escapeMeansNo {
		p.No = m.choose(no)
	}
	var from int
	from, p.Command = findCommand(lines[:m.start], title)
	if p.Command != "" || rule.showsSecret {
		p.Text = join(lines[from:m.end])
	} else {
		p.Text = paragraph(lines, title, m.end-1)
	}
	return p, true
}

// findTitle returns the nearest known title, or else the nearest question, that
// no earlier menu or message separates from the end of lines.
func findTitle(lines []string) (rule dialogRule, title int) {
	title = -1
	for i, line := range slices.Backward(lines) {
		for _, rule := range dialogRules {
			if strings.Contains(line, rule.title) {
				return rule, i
			}
		}
		if title < 0 && strings.Contains(line, anyQuestion.title) {
			title = i
		}
		if patterns().selected.MatchString(line) {
			break
		}
	}
	return anyQuestion, title
}

const buttonsRule = "prompt.permission"

// findButtons recognises OpenCode's dialog, whose selection shows only in colour. It
// opens on "Allow once". "Allow always" opens a second dialog, and is left to the pane.
func findButtons(lines []string) (Prompt, bool) {
	buttons := lastIndex(lines, patterns().buttons.MatchString)
	if buttons < 0 || !isFooter(lines[buttons+1:]) {
		return Prompt{}, false
	}
	title := lastIndex(lines[:buttons], func(line string) bool { return strings.Contains(line, "Permission required") })
	if title < 0 {
		return Prompt{}, false
	}
	_, command := findCommand(lines[:buttons], title)
	return Prompt{
		Rule: buttonsRule, Text: join(lines[title:buttons]), Command: command,
		Yes: []string{"Enter"}, No: []string{"Escape"}, Menu: true, Options: []string{"Allow once", "Reject"},
	}, true
}

// findKeyField recognises Gemini CLI's field for an API key, and leaves the key out of
// the text.
func findKeyField(lines []string) (Prompt, bool) {
	const title = "Enter Gemini API Key"
	footer := lastIndex(lines, func(line string) bool { return strings.Contains(line, "(Press Enter to submit") })
	if footer < 0 || !isFooter(lines[footer:]) || !strings.Contains(join(lines[:footer]), title) {
		return Prompt{}, false
	}
	return Prompt{Rule: "prompt.api-key", Text: title, Yes: []string{"Enter"}, No: []string{"Escape"}, Menu: true}, true
}

func lastIndex(lines []string, match func(string) bool) int {
	for i, line := range slices.Backward(lines) {
		if match(line) {
			return i
		}
	}
	return -1
}

type dialogPatterns struct{ selected, numbered, yes, no, field, buttons, hint, sentence *regexp.Regexp }

var patterns = sync.OnceValue(func() dialogPatterns {
	return dialogPatterns{
		selected: regexp.MustCompile(`^ *[❯›>●▶➤→] +\S`),
		numbered: regexp.MustCompile(`^ *(?:[❯›>●▶➤→○] +)?\d+\. +`),
		yes:      regexp.MustCompile(`(?i)^(?:yes|allow|trust|accept|approve|proceed|ok)\b`),
		no:       regexp.MustCompile(`(?i)^(?:no|don.t|do not|deny|reject|cancel|quit|exit|back|continue without)\b`),
		field:    regexp.MustCompile(`^(?:Type (?:something|your)|Tell Claude what|Enter a custom)`),
		buttons:  regexp.MustCompile(`Allow once +(?:Allow always +)?Reject`),
		hint:     regexp.MustCompile(`(?i)\b(?:enter|esc|escape|tab|ctrl|arrow|cancel|confirm|quit|skip|key)\b|[↑↓]|waiting for user confirmation|terms of service|https://`),
		sentence: regexp.MustCompile(`^[A-Z][a-z]+ `),
	}
})
