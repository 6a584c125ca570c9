package screen

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// dialogRule knows a menu by a line above its options.
type dialogRule struct {
	id      string
	title   string // a part of that line
	trust   bool
	escapes bool // Esc is its no, wherever that option is
	chooses bool // no option means yes, so yes takes the selected one
}

// dialogRules are tried in order.
var dialogRules = []dialogRule{
	{id: "prompt.trust-folder", title: "Trust this folder?", trust: true},
	{id: "prompt.trust-folder", title: "Do you trust the", trust: true},
	{id: "prompt.trust-folder", title: "one you trust?", trust: true},
	{id: "prompt.api-key", title: "Do you want to use this API key?"},
	{id: "prompt.bypass-mode", title: "running in Bypass Permissions mode"},
	{id: "prompt.review-hooks", title: "Hooks need review"},
	{id: "prompt.sign-in", title: "Choose how you want to use Codex", escapes: true, chooses: true},
	{id: "prompt.sign-in", title: "How would you like to authenticate", escapes: true, chooses: true},
	{id: "prompt.sign-in", title: "Select login method", escapes: true, chooses: true},
	{id: "prompt.theme", title: "Choose the text style", escapes: true, chooses: true},
	{id: "prompt.proceed", title: "Do you want to proceed", escapes: true},
	{id: "prompt.allow-execution", title: "Allow execution of", escapes: true},
	{id: "prompt.run-command", title: "Would you like to run the following", escapes: true},
	{id: "prompt.edit", title: "Would you like to make the following edits", escapes: true},
	{id: "prompt.edit", title: "Do you want to make this edit", escapes: true},
	{id: "prompt.edit", title: "Apply this change?", escapes: true},
	{id: "prompt.menu", title: "?"},
}

// maxDialog is how far above its options a dialog may start.
const maxDialog = 24

// findDialog looks for a menu at the end of lines, which are unboxed.
func findDialog(lines []string) (Prompt, bool) {
	if p, ok := findButtons(lines); ok {
		return p, true
	}
	m, ok := findMenu(lines)
	if !ok {
		return Prompt{}, false
	}
	top := max(0, m.start-maxDialog)
	for _, rule := range dialogRules {
		title := lastIndex(lines[top:m.start], func(line string) bool { return strings.Contains(line, rule.title) })
		if title < 0 || slices.ContainsFunc(lines[top+title:m.start], isOption) {
			continue
		}
		title += top
		p := Prompt{Rule: rule.id, Menu: true, Trust: rule.trust, Yes: []string{"Enter"}, No: []string{"Escape"}}
		yes := slices.IndexFunc(m.labels, patterns().yes.MatchString)
		no := slices.IndexFunc(m.labels, patterns().no.MatchString)
		if !rule.chooses {
			if yes < 0 || no < 0 && rule.title == "?" {
				continue
			}
			p.Yes = m.choose(yes)
		}
		if no >= 0 && !rule.escapes {
			p.No = m.choose(no)
		}
		from, command := findCommand(lines[:m.start], top, title)
		p.Text, p.Command = paragraph(lines, title, m.end-1), command
		if from < title {
			p.Text = join(lines[from:m.end])
		}
		return p, true
	}
	return Prompt{}, false
}

// findCommand returns the command that a dialog asks about, and the line where its subject starts.
func findCommand(lines []string, top, title int) (from int, command string) {
	for i := len(lines) - 1; i >= top; i-- {
		line := strings.TrimSpace(lines[i])
		switch {
		case i > title && strings.HasPrefix(line, "$ ") && !slices.ContainsFunc(lines[title:i], isShellLine): // Codex
			return title, strings.TrimPrefix(join(lines[i:]), "$ ")
		case i < title && strings.HasPrefix(line, "Bash command"): // Claude Code
			return i, claudeCommand(lines[i+1 : title])
		case i < title && strings.HasPrefix(line, "? Shell "): // Gemini CLI
			if body := join(lines[i+1 : title]); body != "" {
				return i, body
			}
			return i, strings.TrimSpace(strings.TrimPrefix(line, "? Shell "))
		}
	}
	return title, ""
}

func isShellLine(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "$ ") }

// claudeCommand picks the command out of: a description, the command, "Runs in …".
func claudeCommand(lines []string) string {
	body := strings.Split(join(lines), "\n")
	if end := slices.IndexFunc(body, func(line string) bool { return strings.HasPrefix(line, "Runs in ") }); end >= 0 {
		body = body[:end]
	}
	if len(body) > 1 && patterns().sentence.MatchString(body[0]) {
		body = body[1:]
	} else if last := len(body) - 1; last > 0 && patterns().sentence.MatchString(body[last]) {
		body = body[:last] // older versions describe it afterwards
	}
	return strings.Join(body, "\n")
}

// findButtons knows OpenCode's dialog, whose selection shows only in colour.
// It opens on "Allow once".
func findButtons(lines []string) (Prompt, bool) {
	buttons := lastIndex(lines, patterns().buttons.MatchString)
	if buttons < 0 || !isFooter(lines[buttons+1:]) {
		return Prompt{}, false
	}
	title := lastIndex(lines[:buttons], func(line string) bool { return strings.Contains(line, "Permission required") })
	if title < 0 {
		return Prompt{}, false
	}
	_, command := findCommand(lines[:buttons], title, title)
	return Prompt{
		Rule: "prompt.permission", Text: join(lines[title:buttons]), Command: command,
		Yes: []string{"Enter"}, No: []string{"Escape"}, Menu: true,
	}, true
}

func lastIndex(lines []string, match func(string) bool) int {
	for i, line := range slices.Backward(lines) {
		if match(line) {
			return i
		}
	}
	return -1
}

type dialogPatterns struct{ selected, numbered, yes, no, buttons, hint, sentence *regexp.Regexp }

var patterns = sync.OnceValue(func() dialogPatterns {
	return dialogPatterns{
		selected: regexp.MustCompile(`^ *[❯›>●▶➤→] +\S`),
		numbered: regexp.MustCompile(`^ *(?:[❯›>●▶➤→○] +)?\d+\. +`),
		yes:      regexp.MustCompile(`(?i)^(?:yes|allow|trust|accept|approve|proceed|ok)\b`),
		no:       regexp.MustCompile(`(?i)^(?:no|don.t|do not|deny|reject|cancel|quit|exit|back|continue without)\b`),
		buttons:  regexp.MustCompile(`Allow once +(?:Allow always +)?Reject`),
		hint:     regexp.MustCompile(`(?i)\b(?:enter|esc|escape|tab|ctrl|arrow)\b|[↑↓]|terms of services?|https://`),
		sentence: regexp.MustCompile(`^[A-Z][a-z]+ `),
	}
})
