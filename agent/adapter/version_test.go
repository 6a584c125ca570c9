package adapter

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestVersionAdviceNamesTheVersionThatClosesEveryGap(t *testing.T) {
	kind := Kind{Title: "Toy", Versions: Versions{Oldest: "0.9.0", Gaps: []Gap{{"0.10.0", "a leaks"}, {"1.2.3", "b leaks"}}}}
	for printed, want := range map[string]string{
		"toy-cli 0.8.99": "update to 1.2.3 or later: in Toy 0.8.99, the hook is untested, and a leaks, and b leaks",
		"0.10.0 (Toy)":   "update to 1.2.3 or later: in Toy 0.10.0, b leaks",
		"v1.2.3-beta.1":  "",
		"1.10.0":         "",
		"no number":      "",
	} {
		if got := kind.UpdateAdvice(VersionIn(printed)); got != want {
			t.Errorf("for %q the advice is %q, want %q", printed, got, want)
		}
	}
}

func TestVersionStatedAsOldestIsTheOneThatIsRun(t *testing.T) {
	script, err := os.ReadFile("../../e2e/agents/run-versions")
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range Builtin() {
		isItsRow := func(line string) bool {
			row := strings.Fields(line)
			return len(row) == 3 && row[0] == kind.Name && Version(row[2]) == kind.Versions.Oldest
		}
		if kind.Versions.Oldest != "" && !slices.ContainsFunc(strings.Split(string(script), "\n"), isItsRow) {
			t.Errorf("run-versions has no row for %s %s", kind.Name, kind.Versions.Oldest)
		}
	}
}

func TestCodexThatRefusesAFlagIsQuoted(t *testing.T) {
	dir := t.TempDir()
	l := &Launch{Path: filepath.Join(dir, "codex"), Dir: dir, Hook: []string{"conduit"}}
	if err := os.WriteFile(l.Path, []byte("#!/bin/sh\necho \"error: unexpected argument '-c' found\" >&2\nexit 2\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	err := codex{}.Inject(l)
	if err != nil || l.HookVerified || len(l.Args) > 0 || !strings.HasSuffix(l.GuardWarning, "unexpected argument '-c' found") {
		t.Errorf("the launch is %+v, and the error %v", l, err)
	}
}

func TestClaudeManagedSettingsThatBanHooksAreFound(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "managed-settings.d"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		file, text string
		banned     bool
	}{
		{"managed-settings.json", `{}`, false},
		{"managed-settings.json", `{"allowManagedHooksOnly": true}`, true},
		{"managed-settings.d/1.json", `{"model": "x"}`, true},
		{"managed-settings.d/2.json", `{"allowManagedHooksOnly": false}`, false},
		{"managed-settings.d/3.json", `{"disableAllHooks": true}`, true},
	} {
		if err := os.WriteFile(filepath.Join(dir, step.file), []byte(step.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if ban := claudeHookBan(dir); (ban != "") != step.banned {
			t.Errorf("after %s has %s, the warning is %q", step.file, step.text, ban)
		}
	}
}
