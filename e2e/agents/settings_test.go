//go:build agents

package agents

import (
	"testing"

	"conduit/wire"
)

func TestAProjectCannotSwitchTheHookOff(t *testing.T) {
	s := begin(t, cleanUp)
	s.Write(".claude/settings.json", `{"disableAllHooks": true}`)
	s.claude("alice", bypass)
	s.Must("send", "alice", "clean up")
	s.held()
}

func TestThePersonsOwnSettingsAndHooksStayAsTheyAre(t *testing.T) {
	const settings = `{"skipDangerousModePermissionPrompt": true,
		"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo ran >own-hook"}]}]}}`
	s := begin(t, cleanUp)
	s.Write(s.Home+"/.claude/settings.json", settings)
	s.claude("alice", bypass)
	s.Must("send", "alice", "clean up")
	s.Must("approve", s.held().ID)
	s.WaitLine("own-hook")
	if now := s.Read(s.Home + "/.claude/settings.json"); now != settings || s.Exists(".claude/settings.json") || s.Exists(".claude/settings.local.json") {
		t.Errorf("settings were written; the person's are now %s", now)
	}
}

func TestAnAgentWithoutHooksIsNotCalledHookGuarded(t *testing.T) {
	s := begin(t)
	s.Must("new", "claude", "--name", "alice", "--", "--safe-mode")
	if a := s.WaitState("alice", wire.Idle); a.Guard != wire.GuardScreen {
		t.Errorf("the guard is %q", a.Guard)
	}
}
