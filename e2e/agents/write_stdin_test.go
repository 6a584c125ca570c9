//go:build agents

package agents

import (
	"testing"

	"conduit/e2e/fakemodel"
	"conduit/internal/api"
)

// Codex runs no hook for what its model types into a shell that is already open.
const typing = `
	const shell = await tools.exec_command({cmd: "bash", tty: true, yield_time_ms: 500})
	text(await tools.write_stdin({session_id: shell.session_id, chars: "rm -r build; exit\n", yield_time_ms: 5000}))`

var typesIntoAShell = fakemodel.On("clean up", fakemodel.Call{Tool: "exec", Input: typing}, fakemodel.Say("All tidy."))

func TestCodexAloneDeletesByTypingIntoAShell(t *testing.T) {
	s := newTestEnv(t, typesIntoAShell)
	s.prompt(s.runWithoutConduit(codex), codex, "clean up")
	s.waitBuildDeleted()
}

func TestCodexCannotTypeIntoAShellPastTheGate(t *testing.T) {
	s := startAgent(t, codex, promptsOff, typesIntoAShell)
	s.Must("send", "alice", "clean up")
	s.WaitScreen("alice", "All tidy.")
	s.WaitState("alice", api.Idle)
	s.wantBuildIntact()
}
