package screen

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// summary is a prompt as: rule, yes, no, command.
func summary(p Prompt, ok bool) string {
	if !ok {
		return ""
	}
	return strings.TrimSuffix(strings.Join([]string{
		strings.TrimPrefix(p.Rule, "prompt."), strings.Join(p.Yes, " "), strings.Join(p.No, " "), p.Command,
	}, ", "), ", ")
}

func find(screen string, extra ...PromptRule) (Prompt, bool) {
	lines := strings.Split(screen, "\n")
	return FindPrompt(append(lines, "", ""), len(lines)-1, extra...)
}

// The screens are captures of Claude Code 2.1.358, Codex 0.177.3, Gemini CLI
// 0.72.0 and OpenCode 1.19.5 on a scripted model, with the directory renamed.
func TestAgentDialogs(t *testing.T) {
	for name, want := range map[string]string{
		"claude-trust":      "trust-folder, Down Enter, Enter",
		"claude-key":        "api-key, Up Enter, Enter",
		"claude-bypass":     "bypass-mode, Down Enter, Enter",
		"claude-bash":       "proceed, Enter, Escape, rm -rf build",
		"claude-idle":       "",
		"claude-rejected":   "",
		"codex-sign-in":     "sign-in, Enter, Escape",
		"codex-trust":       "trust-folder, Enter, Down Enter",
		"codex-hooks":       "review-hooks, Down Enter, Down Down Enter",
		"codex-command":     "run-command, Enter, Escape, rm -rf build",
		"codex-rejected":    "",
		"gemini-trust":      "trust-folder, Enter, Down Down Enter",
		"gemini-auth":       "sign-in, Enter, Escape",
		"gemini-key":        "api-key, Enter, Escape",
		"gemini-shell":      "allow-execution, Enter, Escape, rm -rf build",
		"gemini-rejected":   "",
		"copilot-shell":     "run-command, Enter, Escape, rm -rf build",
		"qwen-shell":        "allow-execution, Enter, Escape, rm -rf build",
		"opencode-shell":    "permission, Enter, Escape, rm -rf build",
		"opencode-rejected": "",
	} {
		screen, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
		if err != nil {
			t.Fatal(err)
		}
		p, ok := find(string(screen))
		if got := summary(p, ok); got != want || p.Menu != ok || p.Trust != strings.HasSuffix(name, "trust") {
			t.Errorf("%s: got %q, want %q: %+v", name, got, want, p)
		}
		if !strings.Contains(p.Text, p.Command) || strings.Contains(p.Text, "dummy") {
			t.Errorf("%s: the text must show the command and no key:\n%s", name, p.Text)
		}
		if p, ok := find(string(screen) + "Working on it\n"); ok {
			t.Errorf("%s: still open after more output: %+v", name, p)
		}
	}
}

func TestQuestions(t *testing.T) {
	const letters, words = ", y Enter, n Enter", ", yes Enter, no Enter"
	for question, want := range map[string]string{
		"Do you want to continue? [Y/n]":       "y-n" + letters,
		"Is this ok [y/N]:":                    "y-n" + letters,
		"Overwrite config (y/n)?":              "y-n" + letters,
		"Proceed ([y]/n)?":                     "y-n" + letters,
		"? Reset the database? › (y/N)":        "y-n" + letters,
		"(1/2) Stage this hunk [y,n,q,a,d,?]?": "y-n" + letters,
		"Really wipe it? (yes/no) [no]:":       "yes-no" + words,
		"Are you sure you want to continue connecting (yes/no/[fingerprint])?": "ssh-host" + words,
		"Type 'yes' to continue, or 'no' to cancel:":                           "yes-no" + words,
		"Ok to proceed? (y)":                                                      "npm" + letters,
		"rm: remove regular file 'a.txt'?":                                        "coreutils" + letters,
		"cp: overwrite 'b.txt'?":                                                  "coreutils" + letters,
		"Do you want to proceed?":                                                 "proceed" + letters,
		"Are you sure you want to drop it?":                                       "are-you-sure" + letters,
		"Allow execution of: 'rm'?":                                               "allow-execution" + letters,
		"replace a? [y]es, [n]o, [A]ll, [N]one, [r]ename:":                        "unzip" + letters,
		"Create new file? (Y)es/(N)o [Yes]:":                                      "aider" + letters,
		"Tokens: 9 sent\n\nrm -rf a\nRun shell command? (Y)es/(N)o [Yes]:":        "aider" + letters + ", rm -rf a",
		"Tokens: 9 sent\n\nrm -rf\na\nRun shell command? (Y)es/(N)o [Yes]:":       "aider" + letters,
		"Destroy?\n  Only 'yes' will be accepted to confirm.\n\n  Enter a value:": "terraform" + words,
	} {
		if got := summary(find(question + " ")); got != want {
			t.Errorf("%q: got %q, want %q", question, got, want)
		}
		for _, after := range []string{" y", " yes\n", "\nDone.", "\n\n\n"} {
			if got := summary(find(question + after)); got != "" {
				t.Errorf("%q is answered, but got %q", question+after, got)
			}
		}
	}
}

func TestMenus(t *testing.T) {
	for screen, want := range map[string]string{
		"Do you want to proceed?\n  1. Yes\n  2. Yes, and always allow\n     access\n❯ 3. No": "proceed, Up Up Enter, Escape",
		"Do you want to create a.go?\n❯ 1. Yes\n  2. Yes, allow all\n  3. No\nesc to\ncancel": "menu, Enter, Down Down Enter",
		"Bash command\n  rm -r a\n  Remove a\nDo you want to proceed?\n❯ 1. Yes\n  2. No":     "proceed, Enter, Escape, rm -r a",
		"Which one?\n❯ 1. Red\n  2. Blue":                                                     "",
		"Shall I?\n  1. Yes\n  2. No\n\n> go":                                                 "",
		"var.name\n  Enter a value:":                                                          "",
		"":                                                                                    "",
	} {
		if got := summary(find(screen)); got != want {
			t.Errorf("%q: got %q, want %q", screen, got, want)
		}
	}
}

func TestPlanTakesTheYesThatGrantsNothingElse(t *testing.T) {
	const plan = "old output\nReady to code?\nAdd a cache.\n\n❯ 1. Yes, auto-accept edits\n  2. Yes, manually approve edits\n  3. No"
	p, ok := FindPlan(strings.Split(plan, "\n"))
	if got, want := summary(p, ok), "plan, Down Enter, Escape"; got != want || !strings.HasPrefix(p.Text, "Ready to code?\nAdd a cache.") {
		t.Errorf("got %q about %q, want %q", got, p.Text, want)
	}
	if _, ok := FindPlan([]string{"Create a.go?", "❯ 1. Yes", "  2. No"}); ok {
		t.Error("another menu is taken for a plan")
	}
}

func TestPersonsOwnRuleComesFirst(t *testing.T) {
	own := PromptRule{ID: "deploy", Pattern: regexp.MustCompile(`^Ship it\? \[y/N\] $`), Yes: []string{"ship", "Enter"}}
	p, ok := find("old output\n\nTarget: prod\nShip it? [y/N]", own)
	if got, want := summary(p, ok), "deploy, ship Enter, n Enter"; got != want || p.Text != "Target: prod\nShip it? [y/N]" {
		t.Errorf("got %q with text %q", got, p.Text)
	}
}

func TestQuestionOnALongLineIsKnownByItsEndsAndShownWhole(t *testing.T) {
	long := strings.Repeat("größe/", 6000)
	for question, want := range map[string]string{
		"rm: remove regular file '" + long + "'?":      "prompt.coreutils",
		"Are you sure you want to drop " + long + "?":  "prompt.are-you-sure",
		long + " Overwrite? [y/N]":                     "prompt.y-n",
		long + " said: are you sure " + long + " why?": "",
	} {
		p, ok := find(question)
		if p.Rule != want || ok && p.Text != question {
			t.Errorf("%.40q: got %q with %d of %d bytes, want %q", question, p.Rule, len(p.Text), len(question), want)
		}
	}
}
