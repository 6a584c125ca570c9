package screen

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Prompt is a question that a program is waiting on.
type Prompt struct {
	Rule    string
	Text    string   // the question, with the lines above that say what it is about
	Command string   // the command it asks about, if one is shown
	Yes, No []string // key names as in tmux send-keys, or literal text
	Menu    bool     // typed words cannot answer it
	Trust   bool     // it asks whether to trust a folder
	// Options are the choices of a menu, of which the one at Selected is marked.
	Options  []string
	Selected int
}

// Pick returns the keys that take the option at an index, or nil if there is none.
func (p Prompt) Pick(option int) []string {
	switch {
	case option < 0 || option >= len(p.Options):
		return nil
	case p.Rule == buttonsRule:
		return [][]string{p.Yes, p.No}[option]
	}
	return menu{selected: p.Selected}.choose(option)
}

// SaysNo reports whether an option declines what is asked.
func SaysNo(option string) bool { return patterns().no.MatchString(option) }

// FindMenu looks for any menu at the end of a screen, for an agent that has said
// that a dialog is open. No option counts as its yes.
func FindMenu(lines []string) (Prompt, bool) {
	bare := stripAllBorders(lines)
	m, ok := findMenu(bare)
	if !ok {
		return Prompt{}, false
	}
	text := paragraph(bare, m.start, m.end-1)
	return Prompt{Rule: anyQuestion.id, Text: text, Menu: true, No: []string{"Escape"}, Options: m.options(), Selected: m.selected}, true
}

// stripAllBorders unboxes each line, and drops the blank ones at the end.
func stripAllBorders(lines []string) []string {
	bare := make([]string, len(lines))
	for i, line := range lines {
		bare[i] = stripBorders(line)
	}
	return bare[:lastIndex(bare, func(line string) bool { return line != "" })+1]
}

// PromptRule recognises a question by the last line of the output.
type PromptRule struct {
	ID      string
	Pattern *regexp.Regexp
	Yes, No []string // y or n and Enter, if empty
}

// promptRules are tried in order. Each pattern must reach the end of the line,
// as a typed answer would follow it.
var promptRules = sync.OnceValue(func() []PromptRule {
	rule := func(id, pattern, yes, no string) PromptRule {
		return PromptRule{id, regexp.MustCompile(`(?:` + pattern + `)[\s:?>›»]*$`), strings.Fields(yes), strings.Fields(no)}
	}
	const y, n, yes, no = "y Enter", "n Enter", "yes Enter", "no Enter"
	const byDefault = `(?:[\s:?]*[\[(](?:default:? ?)?(?:y|n|yes|no)[\])])?`
	return []PromptRule{
		rule("prompt.aider", `\(Y\)es/\(N\)o.*\[(?:Yes|No)\]|\(Y\)es/\(N\)o\S*`, y, n),
		rule("prompt.ssh-host", `\(yes/no/\[fingerprint\]\)|Please type 'yes', 'no' or the fingerprint`, yes, no),
		rule("prompt.yes-no", `(?i)[\[(]\[?yes\]? ?[/|] ?\[?no\]?[\])]`+byDefault+`|\byes/no|type 'yes' to continue.*cancel|\byes or no\)?`, yes, no),
		rule("prompt.y-n", `(?i)[\[(]\[?y\]? ?[/|,] ?\[?n\]?(?:[/,][a-z?]+)*[\])]`+byDefault+`|\by/n|\(y or n\)|\[y\|n\]`, y, n),
		rule("prompt.npm", `Ok to proceed\? \(y\)|Is this OK\? \(yes\)`, y, n),
		rule("prompt.unzip", `^replace .*\[y\]es, \[n\]o.*\[r\]ename`, y, n),
		rule("prompt.coreutils", `^(?:\S*/)?(?:rm|cp|mv|ln): (?:remove|overwrite|replace|descend into) .*\?|^(?:remove|override) \S+.*\?|\(y/n \[n\]\)`, y, n),
		rule("prompt.proceed", `(?i)\b(?:do you (?:really )?(?:want|wish)|would you like|ok|okay) to (?:proceed|continue)\b(?:[^?]*\?)?|^(?:proceed|continue)\?`, y, n),
		rule("prompt.are-you-sure", `(?i)\bare you (?:really |absolutely )?sure\b.*\?`, y, n),
		rule("prompt.allow-execution", `Allow execution of.*\?`, y, n),
		rule("prompt.press-enter", `(?i)\bpress (?:\[?enter\]?|return|any key) to (?:continue|proceed|confirm)\b.{0,40}`, "Enter", "C-c"),
	}
})

// FindPrompt looks for an unanswered question at the end of a settled screen.
// The extra rules come before the built-in ones for a question on one line.
func FindPrompt(lines []string, cursor int, extra ...PromptRule) (Prompt, bool) {
	bare := stripAllBorders(lines)
	last := len(bare) - 1
	if last < 0 {
		return Prompt{}, false
	}
	// A question printed with a newline leaves the cursor one line below it.
	waiting := cursor <= last+1 || cursor < len(lines) && strings.TrimSpace(lines[cursor-1]) != ""
	if p, ok := findQuestion(bare, extra); ok && waiting {
		return p, true
	}
	if p, ok := findDialog(bare); ok || !waiting {
		return p, ok
	}
	if strings.TrimSpace(bare[last]) == "Enter a value:" && slices.ContainsFunc(bare[max(0, last-4):], wantsYes) {
		return Prompt{Rule: "prompt.terraform", Text: paragraph(bare, last-2, last), Yes: []string{"yes", "Enter"}, No: []string{"no", "Enter"}}, true
	}
	if p, ok := findAiderQuestion(bare); ok {
		return p, true
	}
	return findQuestion(bare, promptRules())
}

func findQuestion(lines []string, rules []PromptRule) (Prompt, bool) {
	last := len(lines) - 1
	question := Ends(strings.TrimSpace(lines[last]))
	for _, rule := range rules {
		// The person's pattern may expect the space that a rendered line has lost.
		if !rule.Pattern.MatchString(question) && !rule.Pattern.MatchString(question+" ") {
			continue
		}
		return Prompt{Rule: rule.ID, Text: paragraph(lines, last, last), Yes: keys(rule.Yes, "y"), No: keys(rule.No, "n")}, true
	}
	return Prompt{}, false
}

func wantsYes(line string) bool { return strings.Contains(line, "Only 'yes' will be accepted") }

func keys(given []string, letter string) []string {
	if len(given) == 0 {
		return []string{letter, "Enter"}
	}
	return slices.Clone(given)
}

// paragraph returns lines[from:to+1] and the few lines that lead up to them.
func paragraph(lines []string, from, to int) string {
	const maxAbove = 6
	start := max(0, from)
	for start > 0 && from-start < maxAbove && (lines[start-1] != "" || start == from) {
		start--
	}
	return join(lines[start : to+1])
}

// join returns the lines that are not blank, without their indentation.
func join(lines []string) string {
	var kept []string
	for _, line := range lines {
		line = strings.TrimSpace(line)
		if line != "" && line != fence {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "\n")
}

// fence is what the lines above and below a command in Claude Code's dialog are drawn with.
const fence = "╌"

// stripBorders turns the borders at a line's edges into spaces, and drops those at its end.
func stripBorders(line string) string {
	if strings.HasPrefix(strings.TrimSpace(line), fence) {
		return fence
	}
	isEdge := func(r rune) bool { return unicode.IsSpace(r) || '─' <= r && r <= '▟' }
	line = strings.TrimRightFunc(line, isEdge)
	text := strings.TrimLeftFunc(line, isEdge)
	return strings.Repeat(" ", len([]rune(line[:len(line)-len(text)]))) + text
}
