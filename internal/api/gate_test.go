package api

import "testing"

// The menus are those of Claude Code 2.1 and Codex 0.177.
func TestGateLine(t *testing.T) {
	const menu = "\n❯ 1. Yes\n2. Yes, and why not?\n3. No"
	yes := []string{"Yes"}
	for want, g := range map[string]Gate{
		"touch one two":                              {Routine: true, Command: "touch one\ntwo", Text: "Bash command\ntouch one\ntwo\nDo you want to proceed?" + menu, Options: yes},
		"echo a\nrm -r b":                            {Command: "echo a\nrm -r b", Text: "$ echo a\nrm -r b" + menu, Options: yes},
		"Do you want to create notes.md?":            {Text: "1 why?\n2 notes\nDo you want to create notes.md?" + menu, Options: yes},
		"Do you want to make this edit to README?":   {Text: "2 +more\nDo you want to make this edit to\nREADME?" + menu, Options: yes},
		"Read(/outside.txt) Do you want to proceed?": {Rule: "prompt.proceed", Text: "Read(/outside.txt)\nDo you want to proceed?" + menu, Options: yes},
		"Would you like to make the following edits? Destination: /a.md": {
			Text: "Would you like to make the following edits?\nDescription: Apply proposed file edits\nDestination: /a.md" + menu, Options: yes,
		},
		"Which database?":  {Text: "Which database?\nPostgres: why not?\nSQLite: small", Options: []string{"Postgres", "SQLite"}},
		"Overwrite? [y/N]": {Text: "copying\nOverwrite? [y/N]"},
		"Press enter":      {Text: "done\nPress enter"},
		"":                 {},
	} {
		g.Source = SourcePrompt
		if got := g.Line(); got != want {
			t.Errorf("%q is %q in a line, want %q", g.Text, got, want)
		}
	}
	if held := (Gate{Source: SourceHook, Text: "why?\nrm -r b"}); held.Line() != held.Text {
		t.Errorf("a held command is cut to %q", held.Line())
	}
}
