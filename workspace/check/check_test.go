package check

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"conduit/internal/api"
	"conduit/ptyhost"
	"conduit/store/config"
	"conduit/workspace/project"
)

func runIn(t *testing.T, dir, command string, limit time.Duration) api.Check {
	t.Helper()
	outcome, err := New(project.CheckSettings{Command: command, Timeout: config.Duration{Duration: limit}}).In(t.Context(), dir, api.Env{"PATH=" + os.Getenv("PATH")})
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func TestCheckReportsHowItEnded(t *testing.T) {
	for _, c := range []struct {
		command, failure, output string
		limit                    time.Duration
	}{
		{`printf '\033[32m10%%\r100%%\033[0m\r\n'; cat`, "", "100%\n", time.Minute},
		{"echo oh >&2; exit 3", "exit status 3", "oh\n", time.Minute},
		{"sleep 600", "ended at its time limit of 50ms", "", 50 * time.Millisecond},
		{"yes", "ended for printing over 100 MB", "y\ny\n", time.Minute},
	} {
		got := runIn(t, t.TempDir(), c.command, c.limit)
		if got.Failure != c.failure || (got.State == api.CheckPassed) != (c.failure == "") || !strings.HasSuffix(got.Output, c.output) || len(got.Output) > keptOutput+1 {
			t.Errorf("%s: %s, %q, with %d bytes that end in %q", c.command, got.State, got.Failure, len(got.Output), got.LastLines(2))
		}
	}
}

func TestCheckLeavesNoDaemon(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has subreapers")
	}
	outcome := runIn(t, t.TempDir(), `(setsid sleep 600 & echo $!)`, time.Minute)
	pid, err := strconv.Atoi(strings.TrimSpace(outcome.Output))
	if err != nil || outcome.State != api.CheckPassed {
		t.Fatalf("%+v", outcome)
	}
	for deadline := time.Now().Add(time.Minute); len(ptyhost.CommandLine(pid)) > 0; runtime.Gosched() {
		if time.Now().After(deadline) {
			t.Fatal("the daemon runs on")
		}
	}
}

func TestSuggestPrefersTheProjectsOwnEntryPoint(t *testing.T) {
	const script = "\ufeff" + `{"scripts": {"test": "vitest"}}`
	for want, files := range map[string]map[string]string{
		"make test":     {"Makefile": "all:\r\ntest: all\r\n", "go.mod": "", "package.json": script},
		"go test ./...": {"Makefile": "unit-test:\n", "go.mod": ""},
		"pnpm test":     {"package.json": script, "pnpm-lock.yaml": ""},
		"":              {"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`},
	} {
		dir := t.TempDir()
		for name, text := range files {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if got := Suggest(dir); got != want {
			t.Errorf("suggested %q, want %q", got, want)
		}
	}
}
