//go:build agents

package agents

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"conduit/internal/api"
)

func TestSettingsProjectCannotSwitchTheHookOff(t *testing.T) {
	s := newTestEnv(t, cleanUp)
	s.Write(".claude/settings.json", `{"disableAllHooks": true}`)
	s.claude("alice", bypass)
	s.Must("send", "alice", "clean up")
	s.waitHeldRemoval()
}

func TestSettingsAgentWithoutHooksIsNotCalledHookGuarded(t *testing.T) {
	s := newTestEnv(t)
	s.Must("new", "claude", "--name", "alice", "--", "--safe-mode")
	if a := s.WaitState("alice", api.Idle); a.Guard != api.GuardScreen {
		t.Errorf("the guard is %q", a.Guard)
	}
}

func TestSettingsCodexWithHooksTurnedOffIsStillHeld(t *testing.T) {
	s := newTestEnv(t, codex.cleanUp())
	args := codex.setUp(s, promptsOff)
	s.Write(s.Home+codex.settings, s.Read(s.Home+codex.settings)+"[features]\nhooks = false\n")
	s.start("codex", "alice", args...)
	s.Must("send", "alice", "clean up")
	s.waitHeld(codex.removal(promptsOff))
}

func TestSettingsPersonsOwnSettingsAndHooksStayAsTheyAre(t *testing.T) {
	forEachCLI(t, everyCLI, func(t *testing.T, c cli) {
		s := newTestEnv(t, c.cleanUp())
		args := c.setUp(s, promptsOff)
		settings := withOwnHook(s, c, "echo ran >"+s.Root+"/own-hook")
		s.Write(s.Home+c.settings, settings)
		s.start(c.kind, "alice", args...)
		s.Must("send", "alice", "clean up")
		s.Must("approve", s.waitHeld(c.removal(promptsOff)).ID)
		s.waitBuildDeleted()
		s.WaitLine(s.Root + "/own-hook")
		s.Must("stop", "alice")
		if now := s.Read(s.Home + c.settings); now != settings {
			t.Errorf("the person's settings were\n%s\nand are\n%s", settings, now)
		}
		if added := s.Finish(s.Command("git", "status", "--porcelain", "--ignored")).Stdout; added != "" {
			t.Errorf("the project has gained %s", added)
		}
	})
}

// withOwnHook returns the person's settings, with a command that runs before each
// tool call: the event that Conduit hooks too.
func withOwnHook(s testEnv, c cli, command string) string {
	path := s.Home + c.settings
	insert := func(format, value string) string {
		return strings.Replace(s.Read(path), "{", "{"+fmt.Sprintf(format, value)+",", 1)
	}
	switch c.kind {
	case claude.kind:
		return insert(`"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": %q}]}]}`, command)
	case gemini.kind:
		return insert(`"hooks": {"BeforeTool": [{"hooks": [{"type": "command", "command": %q}]}]}`, command)
	case opencode.kind:
		s.Write(s.Home+"/own.js", fmt.Sprintf(`import { execSync } from "node:child_process"
			export const Own = async () => ({ "tool.execute.before": async () => { execSync(%q) } })`, command))
		return insert(`"plugin": [%q]`, "file://"+s.Home+"/own.js")
	}
	trusted := fmt.Appendf(nil, `{"event_name":"pre_tool_use","hooks":[{"async":false,"command":%q,"timeout":60,"type":"command"}]}`, command)
	return s.Read(path) + fmt.Sprintf(`
[[hooks.PreToolUse]]
hooks = [{ type = "command", command = %q, timeout = 60 }]

[hooks.state."%s:pre_tool_use:0:0"]
trusted_hash = "sha256:%x"
`, command, path, sha256.Sum256(trusted))
}
