//go:build agents

package agents

import (
	"strings"
	"testing"

	"conduit/e2e/fakemodel"
	"conduit/internal/api"
)

// ownKind is the example in docs/kinds.md.
const ownKind = `[[agent]]
name = "mine"
binary = "qwen"

[agent.hook]
settings_variable = "QWEN_CODE_SYSTEM_SETTINGS_PATH"
timeout_unit = "ms"
events = { start = "SessionStart", prompt = "UserPromptSubmit", tool = "PreToolUse", reply = "Stop" }
tools.shell.run_shell_command = { command = "command", dir = "directory" }
screen.placeholder = "Type your message"
`

func TestDescribedHookOfThePersonsOwnHoldsACommand(t *testing.T) {
	s := newTestEnv(t, cleanUp, fakemodel.On("look around", fakemodel.Shell("ls"), fakemodel.Say("Seen it.")))
	args := append([]string{"new", "mine", "--name", "alice", "--"}, qwen.setUp(s, promptsOff)...)
	s.Write(".conduit/config.toml", ownKind)
	s.Write(".conduit/project.toml", ownKind)
	s.Refuses(`no kind of agent named "mine"`, args...)
	s.sh("rm -r .conduit")
	s.Write(s.Paths().ConfigFile(), strings.Replace(ownKind, `tool = "PreToolUse", `, "", 1))
	s.Refuses(`the hook of the [[agent]] "mine": events.tool`, args...)

	s.Write(s.Paths().ConfigFile(), ownKind)
	s.Must(args...)
	if a := s.WaitState("alice", api.Idle); a.Guard != api.GuardScreen {
		t.Errorf("before any tool call, the guard is %q", a.Guard)
	}
	s.Must("send", "alice", "look around")
	s.WaitScreen("alice", "Seen it.")
	s.waitKind("mine", api.GuardHook)
	s.Must("send", "alice", "clean up")
	s.Must("reject", s.waitHeldRemoval().ID, "--reason", "the release is in there")
	s.waitModelGets("the release is in there")
	s.wantBuildIntact()
}

// Each of these would let the call run, if the hook were given in the usual way.
func TestHookOfCopilotAndQwenFailsClosed(t *testing.T) {
	forEachCLI(t, andMore(nil), func(t *testing.T, c cli) {
		team := c.tool("write_wiki", map[string]string{"page": "notes", "content": "Keep the build."})
		s := newTestEnv(t, cleanUp, fakemodel.On("write it up", team, fakemodel.Say("Written.")))
		args := c.setUp(s, promptsOff)
		const off = `{"disableAllHooks": true}`
		s.Write(".qwen/settings.json", off)
		s.Write(".github/copilot/settings.json", off)
		if c.kind == copilot.kind {
			s.Refuses(`.github/copilot/settings.json has "disableAllHooks"`, "new", c.kind)
			s.Write(".github/copilot/settings.local.json", `{"disableAllHooks": false}`)
		}
		s.Write(s.Home+"/noisy.sh", "echo Welcome back\n") // so that no hook's output is JSON
		s.Setenv("BASH_ENV", s.Home+"/noisy.sh")
		s.Must("new", "shell", "--name", "alice")
		s.Must("keys", "alice", c.kind+" "+strings.Join(args, " "), "Enter")
		s.WaitScreen("alice", c.ready)
		s.waitGuarded("alice")

		s.Must("send", "alice", "clean up")
		gate := s.waitHeldRemoval()
		s.waitKind(c.kind, api.GuardHook)
		s.Write(".github/copilot/settings.local.json", off)
		s.Must("reject", gate.ID)
		s.WaitState("alice", api.Idle)
		s.wantBuildIntact()

		s.Must("send", "alice", "clean up again")
		s.waitHeldRemoval()
		for _, hook := range s.hooks() {
			hook.Kill()
		}
		s.WaitGates(0)
		s.Must("wait", "alice", "--state", "idle")
		s.wantBuildIntact()

		s.Must("send", "alice", "write it up")
		s.WaitScreen("alice", "Written.")
		if page := s.Must("wiki", "read", "notes"); !strings.Contains(page, "Keep the build.") {
			t.Errorf("the wiki has %q", page)
		}
	})
}
