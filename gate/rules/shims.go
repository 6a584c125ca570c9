package rules

import (
	"slices"
	"strings"
)

// Hint is a cheap sign that a program's arguments may match a rule. Each of its groups
// must have a pattern that is found in them, joined by spaces and with one at each end. In
// a pattern, * is any text and [ab] either letter. An empty Hint always applies.
type Hint [][]string

// Hints returns, for each program that a rule can hold, the hints of which one applies to
// every such call. A wrapper is among them only if what it runs would not be found on the PATH.
func Hints() map[string][]Hint {
	hints := map[string][]Hint{"dd": {{{" of=/dev/"}}}}
	for program, forms := range tables().forms {
		for _, f := range forms {
			hints[program] = append(hints[program], f.hint())
		}
	}
	for program, forms := range tables().wrappers {
		for _, f := range forms {
			if f.remote || len(f.steps) > 0 && program != "git" && program != "go" || oneOf(program, "sudo doas run0 pkexec npx pnpx bunx uvx") {
				hints[program] = append(hints[program], f.hint())
			}
		}
	}
	for program := range strings.FieldsSeq("npm pnpm yarn bun") { // for the scripts of a package
		hints[program] = []Hint{{}}
	}
	var statements []string
	for word := range strings.FieldsSeq("drop truncate delete update flush remove") {
		statements = append(statements, eitherCase(word))
	}
	for program := range strings.FieldsSeq(sqlClients + " redis-cli valkey-cli keydb-cli mongo mongosh rails wp drush heroku supabase pscale") {
		hints[program] = append(hints[program], Hint{statements})
	}
	hints["curl"] = []Hint{{{eitherCase("delete")}}}
	hints["crontab"] = []Hint{{{" -*r", " /dev/null "}}}
	// The arguments of a shim have no patterns, so only a recursive rm can match.
	hints["rm"] = []Hint{{{" -*[rR]"}}}
	hints["grm"] = hints["rm"]
	delete(hints, "unlink")
	return hints
}

func (f form) hint() (hint Hint) {
	for _, step := range f.steps {
		var patterns []string
		for _, word := range step.words {
			patterns = append(patterns, " "+word+" ")
		}
		if !slices.Contains(step.words, "*") {
			hint = append(hint, patterns)
		}
	}
	for _, flags := range f.flags {
		var patterns []string
		for _, flag := range flags {
			patterns = append(patterns, flagPattern(flag))
		}
		hint = append(hint, patterns)
	}
	return hint
}

// flagPattern allows for clusters, abbreviations and a second dash.
func flagPattern(flag string) string {
	switch {
	case len(flag) == 2:
		return " -*" + flag[1:]
	case flag[1] == '-':
		return " " + flag[:3]
	}
	return flag
}

func eitherCase(word string) (pattern string) {
	for _, letter := range word {
		pattern += "[" + string(letter) + strings.ToUpper(string(letter)) + "]"
	}
	return pattern
}
