package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/workspace/history/historytest"
)

// oneCommand stands in for Claude Code. It puts the command in ~/command to its
// hook, and runs it if the hook allows.
const oneCommand = `#!/bin/sh
[ "$1" != --version ] || exit 1
while [ "$1" != --settings ]; do shift; done
hook=$(tr -d '\n' <"$2" | sed 's/.*"PreToolUse"//; s/"command": *"/\n/' | sed '1d; s/", *".*//; s/\\"/"/g')
printf '{"hook_event_name": "PreToolUse", "cwd": "%s", "tool_name": "Bash", "tool_input": {"command": "%s"}}' "$PWD" "$(cat ~/command)" |
	sh -c "$hook" | grep -q '"allow"' && sh ~/command
echo done >~/ran
exec cat
`

// holding has an agent wait at a gate with a command, in a project full of work.
func holding(t *testing.T, command string) (*harness.Sandbox, api.Gate) {
	t.Helper()
	s := harness.New(t)
	if result := s.Finish(s.Command("sh", "-c", historytest.Work)); result.Code != 0 {
		t.Fatal(result)
	}
	return s, holdCommand(s, command)
}

// holdCommand starts alice with a command, and returns her gate once that has its preview.
func holdCommand(s *harness.Sandbox, command string) api.Gate {
	s.Write(s.Home+"/command", command)
	install(s, "claude", oneCommand)
	s.Must("new", "claude", "--name", "alice")
	s.Until("the gate has its preview", func() bool { return s.WaitGate().Undo != "" })
	return s.WaitGate()
}

func TestUndoRestoresAnApprovedDeleteAfterACrash(t *testing.T) {
	s, gate := holding(t, "rm -rf src")
	s.Refuses("nothing is saved for shop", "undo")
	term := s.Attach(120, 40)
	term.WaitFor("9 files, 52 B; 7 exist nowhere else", "src/edited.go", listening)
	term.Shoot("modal-preview")
	s.Write("src/late.txt", "written while the gate was open\n")
	before := historytest.Snapshot(t, s.Project, true)
	term.Keys("y")
	s.WaitLine(s.Home + "/ran")
	if s.Exists("src") {
		t.Fatal("the command did not run")
	}

	s.Crash()
	if list := s.Must("undo", "--list"); !harness.ContainsAll(list, "alice", "10 files", "rm -rf src") {
		t.Errorf("the list is\n%s", list)
	}
	if said := s.Must("undo"); !harness.ContainsAll(said, "undo "+gate.ID+": rm -rf src", "for alice", "src/late.txt", "restored 10 files, 84 B") {
		t.Errorf("undo said %q", said)
	}
	if diff := cmp.Diff(before, historytest.Snapshot(t, s.Project, true)); diff != "" {
		t.Error(diff)
	}
	s.Refuses(`nothing is saved for gate "99"`, "undo", "99")
	s.Misused("--list takes no ID", "undo", "--list", "1")
}

func TestUndoLeavesNewerWorkAndIsNotForAgents(t *testing.T) {
	s, gate := holding(t, "git reset --hard")
	work := s.Read("src/edited.go")
	s.Must("approve", gate.ID)
	s.WaitLine(s.Home + "/ran")
	if result := s.StandIn("bob").Run("conduit undo"); result.Code != 1 || s.Read("src/edited.go") != "old\n" {
		t.Errorf("an agent's undo: %s", result)
	}

	s.Write("src/edited.go", "newer\n")
	result := s.Run("undo")
	if result.Code != 1 || !strings.Contains(result.Stdout, "skipped src/edited.go: newer work") || s.Read("src/edited.go") != "newer\n" {
		t.Errorf("undo over newer work: %s", result)
	}
	s.Check(os.Rename(s.Path("src/edited.go"), s.Path("newer.go")))
	if restored := harness.JSON[api.Restored](s, "undo", gate.ID); restored.Files != 1 || s.Read("src/edited.go") != work {
		t.Errorf("the second undo: %+v", restored)
	}
}

func TestUndoBrokenPromiseRefusesTheApprovalOnce(t *testing.T) {
	s, gate := holding(t, "git clean -fd")
	s.Write(s.Paths().In("history", s.Agent("alice").ProjectID, "saves"), "in the way")
	s.Refuses("saving failed", "approve", gate.ID)
	if now := s.WaitGate(); !strings.HasPrefix(gate.Undo, "Yes") || !strings.HasPrefix(now.Undo, "No") || !s.Exists("src/drafts") {
		t.Fatalf("undo was %q, and is %q", gate.Undo, now.Undo)
	}
	s.Must("approve", gate.ID)
	s.Until("the command runs", func() bool { return !s.Exists("src/drafts") })
}

func TestUndoOnlyTheWinningApprovalKeepsACopy(t *testing.T) {
	s, gate := holding(t, "rm -rf src")
	var racers []func() harness.Result
	for range 4 {
		racers = append(racers, s.Start(s.Command("conduit", "approve", gate.ID)))
	}
	for _, wait := range racers {
		wait()
	}
	if saved := harness.JSON[[]api.Saved](s, "undo", "--list"); len(saved) != 1 || saved[0].Files != 9 {
		t.Errorf("the copies are %+v", saved)
	}
}
