package adapter

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"conduit/internal/api"
	"conduit/store"
	"conduit/store/config"
)

// toyHook has no name in common with Claude Code.
const toyHook = `settings_flag = "--config"
timeout_unit = "s"
refusal = '{"verdict": "no", "why": {reason}}'
refusal_status = 0
events = { start = "open", tool = "before" }
fields = { event = "on", tool = "call.name", input = "call.args" }
tools.shell.run = { command = "line" }
`

func describe(t *testing.T, text string) (Kind, error) {
	t.Helper()
	var h config.AgentHook
	if err := config.DecodeTOML("config.toml", []byte(text), &h); err != nil {
		t.Fatal(err)
	}
	return Kind{Name: "toy"}.WithHook(&h)
}

func toyAdapter(t *testing.T) described {
	t.Helper()
	kind, err := describe(t, toyHook)
	if err != nil {
		t.Fatal(err)
	}
	return kind.Adapter.(described)
}

func TestDescribedMistakeIsNamed(t *testing.T) {
	for _, c := range []struct{ old, with, want string }{
		{`settings_flag = "--config"`, "", "settings_variable or settings_flag"},
		{`"s"`, `"minutes"`, "timeout_unit"},
		{`, tool = "before"`, "", "events.tool"},
		{`"open"`, `"before"`, `"before" twice`},
		{`tools.shell.run = { command = "line" }`, "", "tools.shell"},
		{`command = "line"`, `dir = "in"`, "tools.shell.run"},
		{"{reason}", `"{reason}"`, "refusal must be JSON"},
		{"refusal = ", "# ", "needs a refusal"},
		{"", "tools.read = ['run']\n", `"run" twice`},
		{"", "settings = '[1]'\n", "settings is not a JSON object"},
		{"", "modes.wild = ['-y']\n", `"wild"`},
		{"", "screen.interrupt = ['Eskape']\n", `"Eskape"`},
		{"", "tokens.input = 'in'\n", "id, input and output"},
		{"", "dialog_first = true\n", "events.dialog"},
	} {
		_, err := describe(t, strings.Replace(toyHook, c.old, c.with, 1))
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), `"toy"`) {
			t.Errorf("with %q for %q, the error is %v", c.with, c.old, err)
		}
	}
}

func TestDescribedPayloadThatDoesNotFitLetsNothingThrough(t *testing.T) {
	toy := toyAdapter(t)
	e, err := toy.Parse([]byte(`{"on": "before", "call": {"name": "run", "args": {"line": "rm -rf build"}}}`))
	if err != nil || e.Kind != ToolCall || e.Call.Command != "rm -rf build" || !e.Hooked {
		t.Errorf("a call is read as %+v (%v)", e, err)
	}
	if e, _ := toy.Parse([]byte(`{"on": "open"}`)); e.Hooked {
		t.Error("a start counts as proof that tool calls are reported")
	}
	if e, _ := toy.Parse([]byte(`{"on": "before", "call": {"name": "run", "args": {"cmd": "rm -rf build"}}}`)); !e.Call.Unreadable {
		t.Errorf("a command under another name is read as %+v", e.Call)
	}
	for _, payload := range []string{`{"event": "before"}`, `{"on": "before", "name": "run"}`, `{"on": "before", "call": {"name": "run"}}`} {
		if e, err := toy.Parse([]byte(payload)); err == nil {
			t.Errorf("%s is read as %+v", payload, e)
		}
	}
}

func TestDescribedSettingsKeepTheFileThatTheyReplace(t *testing.T) {
	l := newLaunch(t)
	system := filepath.Join(l.Dir, "etc", "settings.json")
	l.Env = l.Env.With("QWEN_CODE_SYSTEM_SETTINGS_PATH", system)
	err := errors.Join(
		store.WriteFile(system, []byte(`{"disableAllHooks": true, "ui": {"theme": "Ayu"}, "hooks": {"PreToolUse": [{"hooks": [{"command": "audit"}]}]}}`)),
		store.WriteFile(filepath.Join(l.Dir, "etc", "system-defaults.json"), []byte(`{"vim": true}`)),
		qwenKind().Adapter.Inject(l))
	if err != nil {
		t.Fatal(err)
	}
	path := l.Env.Get("QWEN_CODE_SYSTEM_SETTINGS_PATH")
	got, _ := readObject(path)
	defaults, _ := readObject(filepath.Join(filepath.Dir(path), "system-defaults.json"))
	hooks := string(got.at("hooks.PreToolUse"))
	if got.textAt("disableAllHooks") != "false" || got.textAt("ui.theme") != "Ayu" || got.textAt("ui.showStatusInTitle") != "true" ||
		!strings.Contains(hooks, `"audit"`) || !strings.Contains(hooks, `"timeout":604800000`) || defaults["vim"] == nil {
		t.Errorf("the settings are %s, and the defaults %s", encode(got), encode(defaults))
	}
}

// These gate commands turn the hook's reply into an exit status.
func TestGateCommandEndsAsItsProgramNeeds(t *testing.T) {
	toy, qwen := toyAdapter(t), qwenKind().Adapter.(described)
	for name, c := range map[string]struct {
		adapter Adapter
		command func(*Launch) string
		refused int
	}{"copilot": {copilot{}, copilotGateCommand, 2}, "qwen": {qwen, qwen.gateCommand, 2}, "toy": {toy, toy.gateCommand, 0}} {
		run := func(script string, r api.Ruling) (status int, output string) {
			l := &Launch{Hook: []string{"/bin/sh", "-c", script}}
			cmd := exec.CommandContext(t.Context(), "/bin/sh", "-c", c.command(l))
			cmd.Env = append(os.Environ(), "ANSWER="+c.adapter.Reply(Event{Kind: ToolCall}, r))
			out, _ := cmd.Output()
			return cmd.ProcessState.ExitCode(), string(out)
		}
		const answers = `printf %s "$ANSWER"`
		if status, out := run(answers, api.Ruling{Approved: true}); status != 0 || strings.Contains(out, "deny") || strings.Contains(out, "verdict") {
			t.Errorf("%s: an approval ends with %d and %q", name, status, out)
		}
		if status, out := run(answers, api.Ruling{Refusal: "Keep $(it) `all` * 100%s."}); status != c.refused || !strings.Contains(out, "Keep $(it) `all` * 100%s.") {
			t.Errorf("%s: a refusal ends with %d and %q", name, status, out)
		}
		if status, out := run("kill -9 $$", api.Ruling{}); status != c.refused || status == 0 && !strings.Contains(out, `"verdict": "no"`) {
			t.Errorf("%s: a crash ends with %d and %q", name, status, out)
		}
	}
}
