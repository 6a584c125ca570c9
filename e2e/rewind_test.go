package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/workspace/history/historytest"
)

// obedient is an agent with no hook that runs the script which a message names.
const obedient = `echo ready; while read -r _ script _; do [ -f ~/"$script" ] && sh ~/"$script"; echo "did $script"; done`

// takeTurn has alice, who is obedient, run a script. It returns once her turn has ended.
func takeTurn(s *harness.Sandbox, name, script string) []api.Turn {
	s.Write(s.Home+"/"+name, script)
	s.Must("send", "alice", name)
	s.WaitScreen("alice", "did "+name)
	var turns []api.Turn
	s.Until("the turn has ended", func() bool {
		turns = harness.JSON[[]api.Turn](s, "turns", "alice")
		return len(turns) > 0 && turns[len(turns)-1].Ended != nil
	})
	return turns
}

// startObedient leaves the command guard out, which would hold what her scripts destroy.
func startObedient(s *harness.Sandbox) {
	s.Write(s.Paths().ConfigFile(), "command_guard = false\n")
	s.Exec("alice", obedient)
	s.WaitScreen("alice", "ready")
}

func TestRewindOfAnAgentWithNoHookAfterACrashAndItsRemoval(t *testing.T) {
	s := harness.New(t)
	startObedient(s)
	s.Finish(s.Command("sh", "-c", historytest.Work))
	before := historytest.Snapshot(t, s.Project, false)
	turns := takeTurn(s, "wreck", "echo LEAKED >src/local.env; echo theirs >README.md; find src/drafts -delete")
	if len(turns) != 1 || turns[0].Prompt != "wreck" || turns[0].Reply != "did wreck" || len(turns[0].Files) != 5 {
		t.Fatalf("the turns are %+v", turns)
	}
	s.Until("activity names alice", func() bool { return strings.Contains(s.Must("activity", "--agent", "alice"), "README.md") })
	s.Crash()

	if diff := s.Must("diff", "alice", "--turn", "1"); !harness.ContainsAll(diff, "+theirs", "-SECRET") {
		t.Errorf("the diff is\n%s", diff)
	}
	s.Must("rewind", "alice", "--say", "leave the drafts")
	s.WaitScreen("alice", "has rewound your turn 1")
	if diff := cmp.Diff(before, historytest.Snapshot(t, s.Project, false)); diff != "" {
		t.Error(diff)
	}
	s.Must("rm", "--force", "alice")
	s.Must("rewind", "alice", "--redo")
	if found := harness.JSON[[]api.TurnMatch](s, "search", "WRECK"); s.Exists("src/drafts") || len(found) == 0 || !found[0].Removed {
		t.Errorf("after the redo, the search finds %+v", found)
	}
	s.Must("history", "clear")
	s.Refuses("no agent is named", "turns", "alice")
	if left := s.Finish(s.Command("grep", "-rl", "SECRET", s.Paths().State)); left.Stdout != "" {
		t.Errorf("the secret is still in %s", left.Stdout)
	}
}

func TestRewindAndSecretsAreNotForAgents(t *testing.T) {
	s := harness.New(t)
	s.Finish(s.Command("sh", "-c", historytest.Work))
	startObedient(s)
	takeTurn(s, "wreck", "echo LEAKED >src/local.env; echo theirs >README.md")
	bob := s.StandIn("bob")
	if r := bob.Run("conduit diff alice --turn 1"); !strings.Contains(r.Stdout, "+theirs") || strings.Contains(r.Stdout, "SECRET") || strings.Contains(r.Stdout, "LEAKED") {
		t.Errorf("an agent's diff: %s", r)
	}
	stranger := s.StandIn("eve", "--dir", s.Repository("other"))
	for command, agent := range map[string]*harness.StandIn{
		"rewind alice": bob, "history clear": bob, "turns shop/alice": stranger, "diff shop/alice --turn 1": stranger,
	} {
		if r := agent.Run("conduit " + command); r.Code != 1 {
			t.Errorf("%s: %s", command, r)
		}
	}
	if r := stranger.Run("conduit search wreck"); strings.Contains(r.Stdout, "alice") || s.Read("README.md") != "theirs\n" {
		t.Errorf("a stranger's search: %s", r)
	}
}

func TestTimelineShowsADiffAndRestoresOneFile(t *testing.T) {
	s := harness.New(t)
	s.Write("notes.md", "my own line\n")
	startObedient(s)
	takeTurn(s, "first", "echo one >one.txt")
	takeTurn(s, "second", "echo theirs >notes.md; echo two >two.txt")
	term := s.Attach(110, 32)
	term.WaitFor("did second")
	term.Keys("C-b", "h")
	term.WaitFor("Timeline · alice", "first", "second", "2 files +2 -1")
	term.Shoot("timeline")
	term.Keys("Enter")
	term.WaitFor("Turn 2 · alice", "my own line", "theirs")
	term.Shoot("timeline-turn")
	term.Keys("n", "f")
	term.WaitFor("Restore one file?", "notes.md", "y restore")
	term.Shoot("timeline-restore")
	term.Keys("y")
	s.Until("the file is back", func() bool { return s.Read("notes.md") == "my own line\n" })
	if !s.Exists("two.txt") {
		t.Error("more than one file was restored")
	}
}

func TestLetThroughShowsInTheAuditAndAsANotice(t *testing.T) {
	s := harness.New(t)
	s.Write(".gitignore", "dist\n")
	s.Write("dist/app.js", "built\n")
	alice := s.Hooked("alice")
	term := s.Attach(120, 30)
	term.WaitFor("alice")
	if r := alice.Ask("rm -rf dist")(); r.Code != 0 || strings.Contains(r.Stdout, "deny") {
		t.Fatal(r)
	}
	term.WaitFor("saved and let through: rm -rf dist")
	s.Finish(s.Command("rm", "-rf", "dist"))
	audit := harness.JSON[[]api.AuditEntry](s, "audit")
	if len(audit) != 1 || audit[0].Outcome != "saved" || harness.JSON[[]api.Turn](s, "turns", "alice")[0].Calls[0].UndoID != audit[0].ID {
		t.Fatalf("the audit log has %+v", audit)
	}
	s.Must("undo", audit[0].ID)
	if said := s.Must("explain", "rm -rf dist"); s.Read("dist/app.js") != "built\n" || !harness.ContainsAll(said, "hold", "Unless") {
		t.Errorf("explain says %q", said)
	}

	s.Write(s.Paths().ConfigFile(), `hold = "always"`)
	alice.Ask("rm -rf dist")
	s.WaitGate()
}

func TestRewindEndsWholeWheneverTheServerDoes(t *testing.T) {
	eachInterruption(t, func(t *testing.T, s *harness.Sandbox, interrupt func(func() int, ...string)) {
		s.Finish(s.Command("sh", "-c", fmt.Sprintf("mkdir many; for i in $(seq %d); do echo $i >many/$i; done", manyFiles)))
		before := historytest.Snapshot(t, s.Project, false)
		startObedient(s)
		takeTurn(s, "wreck", "find many -delete; git commit -q --allow-empty -m Wreck")
		interrupt(func() int { return countFiles(s.Path("many")) }, "rewind", "alice")
		s.Must("undo", "--list") // which waits for the next server to finish
		if diff := cmp.Diff(before, historytest.Snapshot(t, s.Project, false)); diff != "" || !harness.JSON[[]api.Turn](s, "turns", "alice")[0].Rewound {
			t.Errorf("it is not rewound: %.2000s", diff)
		}
	})
}

func TestAgentIsNotShownACopyOfAnIgnoredFile(t *testing.T) {
	s := harness.New(t)
	s.Write(".env", "DOOR=opensesame\n")
	startObedient(s)
	takeTurn(s, "copy", "cp .env config.txt; cat .env")
	takeTurn(s, "look", "{ conduit diff alice --turn 1; conduit turns alice --json; conduit search sesame; } >~/seen 2>&1")
	if seen := s.Read(s.Home + "/seen"); strings.Contains(seen, "opensesame") || !strings.Contains(seen, "config.txt") {
		t.Errorf("alice is shown\n%s", seen)
	}
}

func TestFileThatASilentProgramOverwritesAtItsEndCanBeRestored(t *testing.T) {
	s := harness.New(t)
	s.Write("notes.md", "mine\n")
	s.Finish(s.Command("mkfifo", s.Home+"/go"))
	s.Exec("alice", `echo ready; read -r _ <~/go; echo theirs >notes.md`)
	s.WaitScreen("alice", "ready")
	s.WaitState("alice", api.Idle)
	s.Until("the start-up turn is over", func() bool { return len(harness.JSON[[]api.Turn](s, "turns", "alice")) == 0 })
	s.Finish(s.Command("sh", "-c", "echo >~/go"))
	s.WaitState("alice", api.Exited)
	s.Must("rewind", "alice", "--file", "notes.md")
	if got := s.Read("notes.md"); got != "mine\n" {
		t.Errorf("the file has %q", got)
	}
}
