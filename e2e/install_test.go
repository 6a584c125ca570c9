package e2e

import (
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

// obedientClaude stands in for Claude Code. It puts each line typed at it to the hook
// in its settings, and runs that line unless the hook fails or denies it.
const obedientClaude = `#!/bin/sh
[ "$1" != --version ] || exit 1
while [ "$1" != --settings ]; do shift; done
hook=$(grep -o '[^"]* --gate' "$2" | head -n 1)
echo "stand-in is ready"
while read -r line; do
	call='{"hook_event_name": "PreToolUse", "cwd": "%s", "tool_name": "Bash", "tool_input": {"command": "%s"}}'
	verdict=$(printf "$call" "$PWD" "$line" | sh -c "$hook") || verdict='"deny"'
	case $verdict in
	*'"deny"'*) echo "it was refused" ;;
	*) sh -c "$line" && echo "it has run" ;;
	esac
done
`

// The test that install/run tells of each way to install. It uses the XDG directories,
// as a person's Conduit does.
func TestAnInstalledConduitDoesTheMainJob(t *testing.T) {
	s := harness.New(t)
	s.Setenv("CONDUIT_HOME", "")
	s.Write(artifact, "compiled\n")
	install(s, "claude", obedientClaude)
	s.Must("new", "claude", "--name", "alice")
	s.WaitScreen("alice", "stand-in is ready")
	held := func() api.Gate {
		s.Must("keys", "alice", "rm -rf build", "Enter")
		gate := s.WaitGate()
		if gate.Source != api.SourceHook || !s.Exists(artifact) {
			t.Fatalf("the gate is %+v; build/ is kept: %t", gate, s.Exists(artifact))
		}
		return gate
	}

	s.Must("reject", held().ID)
	s.WaitScreen("alice", "it was refused")
	if !s.Exists(artifact) {
		t.Fatal("a rejected command ran")
	}

	held()
	term := s.Attach(120, 40, "attach")
	term.WaitFor("alice wants to run", "rm -rf build", "y approve")
	term.Keys("y")
	s.WaitScreen("alice", "it has run")
	if s.Exists("build") {
		t.Error("an approved command did not run")
	}

	server := s.Server()
	if version := s.Must("version"); server.Version != strings.TrimPrefix(version, "conduit ") {
		t.Errorf("%s has a server of %s", version, server.Version)
	}
	alice := harness.Process(s.Agent("alice").PID)
	s.Must("kill-server")
	term.WaitExit()
	if alice.Alive() {
		t.Error("alice outlived kill-server")
	}
}
