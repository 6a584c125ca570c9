package policy

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"conduit/internal/broadcast"
	"conduit/workspace/project"
)

func (m *machine) wantProblem(parts ...string) {
	m.tb.Helper()
	problems := strings.Join(m.now().Problems(), "\n")
	if slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(problems, part) }) {
		m.tb.Errorf("the faults are %q, without %q", problems, parts)
	}
}

func TestEditCountsAtOnce(t *testing.T) {
	m := newMachine(t, "")
	for range 20 { // the same size, within one tick of the file's clock
		for _, action := range []string{"hold", "deny"} {
			m.writeConfig(ruleText("r", action, "command", "make"))
			m.judges(map[string]string{"make": action + " r"})
		}
	}
	m.age()
	if first := m.now(); first != m.now() {
		t.Error("the same files gave another policy")
	}
	m.writeProject(holdDeploy)
	m.check(os.Remove(m.paths.ConfigFile()))
	m.judges(map[string]string{"make": "pass", "make deploy": "hold deploy"})
}

// age makes the settings look as if they were saved long ago.
func (m *machine) age() {
	m.check(os.Chtimes(m.paths.ConfigFile(), time.Time{}, time.Now().Add(-time.Hour)))
}

func TestProjectOnlyTightensUntilItIsTrusted(t *testing.T) {
	m := newMachine(t, "guidance = 'Mine.'")
	text := "screen = 'always'\nguidance = 'Ours.'\n" + holdDeploy + passBuild + "[[prompt]]\npattern = 'Go\\?'\nno = ['y']\n"
	untrusted := func() {
		t.Helper()
		m.judges(map[string]string{"make deploy": "hold deploy", "rm -rf build": rmRecursive})
		m.wantProblem("conduit project trust")
		if p := m.now(); !p.ScreenAlways() || p.Guidance() != "Mine." || len(p.Prompts()) != 0 {
			t.Errorf("untrusted: %+v", p)
		}
	}
	m.writeProject(text)
	untrusted()

	m.trust()
	m.judges(map[string]string{"make deploy": "hold deploy", "rm -rf build": "pass build"})
	if p := m.now(); p.Guidance() != "Mine.\n\nOurs." || len(p.Prompts()) != 1 || len(p.Problems()) != 0 {
		t.Errorf("trusted: %+v", p)
	}
	m.writeProject(text + "# edited\n")
	untrusted()
	m.writeProject(text + "[[broken\n")
	untrusted()
	m.writeProject(text)
	m.check(project.TrustIn(m.paths).Set(m.shop, nil))
	untrusted()
}

func TestBrokenFileNamesItsLineAndKeepsTheLastGoodRules(t *testing.T) {
	const head = "# mine\n[[rule]]\ncommand = 'ls'\naction = 'deny'\n\n"
	for broken, want := range map[string]string{
		head + "[[rule]\n":                                "line 6",
		head + "[[rules]]\n":                              `line 6: unknown setting "rules"`,
		head + "[[rule]]\naction = 'hold'\n":              "line 6: a rule has either",
		head + "[[rule]]\ncommand = 'a'\n":                "line 6: a rule's action",
		head + "[[rule]]\ncommand = 7\n":                  "line 7",
		head + ruleText("r", "allow", "command", "a"):     "line 9: a rule's action",
		head + ruleText("r", "hold", "pattern", "("):      "line 8: error parsing regexp",
		head + ruleText("r", "hold", "command", "a && b"): "line 8: this is not one program",
		head + ruleText("r", "pass", "pattern", ".*"):     "line 8: this would pass nearly every",
		head + ruleText("r", "pass", "pattern", `\w`):     "line 8: this would pass nearly every",
		head + ruleText("r", "pass", "pattern", `^.+ .`):  "line 8: this would pass nearly every",
		head + ruleText("r", "pass", "pattern", `rm|`):    "line 8: this would pass nearly every",
		head + "[[prompt]]\nid = 'p'\n":                   "line 6: a prompt needs a pattern",
		"\nscreen = 'never'\n":                            "line 2: screen is",
		"\n\nrule = [{command = 'a'}]\n":                  "line 3: a rule's action",
	} {
		m := newMachine(t, broken)
		m.wantProblem("config.toml, "+want, "none of its rules")
		m.judges(map[string]string{"ls": "pass", "rm -rf build": rmRecursive})

		m.writeConfig(passBuild)
		m.writeProject(holdDeploy)
		m.now()
		changed := m.changed.Next()
		m.writeConfig(broken)
		m.writeProject(broken)
		m.now()
		select {
		case <-changed:
		default:
			t.Error("nobody was told of the fault")
		}
		m.Set = New(m.paths, new(broadcast.Signal)) // as after a restart
		m.wantProblem("config.toml, "+want, "policy.toml, "+want, "last good rules")
		m.judges(map[string]string{"ls": "pass", "make deploy": "hold deploy", "rm -rf build": "pass build", "rm -rf src": rmRecursive})
	}
}

func TestFileTooLargeToReadKeepsTheLastGoodRules(t *testing.T) {
	m := newMachine(t, "")
	m.writeProject(holdDeploy)
	m.now()
	m.writeProject(strings.Repeat("#", 1<<20))
	m.wantProblem("at most 256 KB")
	m.judges(map[string]string{"make deploy": "hold deploy"})
}

func TestCRLFAndAByteOrderMarkChangeNothing(t *testing.T) {
	saved := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	m := newMachine(t, saved("guidance = '''\nOne.\nTwo.\n'''\n"+passBuild))
	m.writeProject(saved(holdDeploy))
	m.judges(map[string]string{"make deploy": "hold deploy", "rm -rf build": "pass build"})
	if p := m.now(); p.Guidance() != "One.\nTwo." || len(p.Problems()) != 0 {
		t.Errorf("got %+v", p)
	}
	m.writeProject(saved(holdDeploy + "[[rule]]\n"))
	m.wantProblem("line 5")
}

func BenchmarkAVerdictUnderAPolicy(b *testing.B) {
	m := newMachine(b, holdDeploy+passBuild+ruleText("prod", "deny", "pattern", `^psql .*prod`))
	m.age()
	at := m.at()
	for b.Loop() {
		m.now().JudgeCommand("git status --short && go test ./... 2>&1 | tail -20", at)
	}
}
