package launch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"conduit/gate/rules"
	"conduit/internal/api"
	"conduit/store"
	"conduit/store/config"
)

// newLauncher returns one with these settings, and an environment that has a claude.
func newLauncher(t *testing.T, settings string) (*Launcher, api.Env) {
	t.Helper()
	paths, bin := store.Under(t.TempDir()), t.TempDir()
	if err := store.WriteFile(paths.ConfigFile(), []byte(settings)); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(bin, "claude"), []byte("#!/bin/sh\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return &Launcher{
		Hints: func(string) map[string][]rules.Hint { return rules.Hints() },
		Paths: paths, Settings: config.NewLoader(paths),
		ExtraEnv: func(string) []string { return []string{"EXTRA=1"} },
		Briefing: func(string, bool) string { return "" },
		PortAt:   func(string) api.Port { return 0 },
	}, api.Env{"PATH=" + bin, "HOME=" + t.TempDir(), "TMUX=/tmp/outer"}
}

func TestPrepareAddsTheHookAndResumes(t *testing.T) {
	l, env := newLauncher(t, "")
	kind, _ := l.FindKind("claude")
	launch, err := l.Prepare(Request{
		AgentID: "a", Kind: kind, Dir: t.TempDir(), Env: env, Args: []string{"--model", "opus", "fix it"},
		Conversation: "c1", Credentials: []string{"ANTHROPIC_API_KEY"},
	})
	if err != nil {
		t.Fatal(err)
	}
	args := strings.Join(launch.Args, " ")
	if !strings.Contains(args, "--settings") || !strings.HasSuffix(args, "--resume c1 --model opus") || !launch.Replays {
		t.Errorf("it runs %s, and replays: %t", args, launch.Replays)
	}
	if launch.Env.Get("TMUX") != "" || launch.Env.Get("EXTRA") != "1" || !strings.Contains(launch.Warning, "ANTHROPIC_API_KEY") {
		t.Errorf("its environment is %q, with the warning %q", launch.Env, launch.Warning)
	}
}

func TestCheckNamesWhatIsMissing(t *testing.T) {
	l, env := newLauncher(t, "[[agent]]\nname = \"work\"\nlike = \"claude\"\nrequires = [\"WORK_KEY\"]\n")
	for name, want := range map[string]string{"codex": "npm install", "exec": "needs a command", "work": "needs WORK_KEY"} {
		kind, err := l.FindKind(name)
		if err == nil {
			err = l.Check(Request{Kind: kind, Dir: t.TempDir(), Env: env})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", name, err, want)
		}
	}
}

func TestFindKindSurvivesBadSettings(t *testing.T) {
	l, _ := newLauncher(t, "[[agent]]\nname = \"odd\"\n")
	_, builtin := l.FindKind("claude")
	_, own := l.FindKind("odd")
	if builtin != nil || own == nil || !strings.Contains(own.Error(), "config.toml") {
		t.Errorf("a built-in kind gave %v, and the bad one %v", builtin, own)
	}
}
