package e2e

import (
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"conduit/board"
	"conduit/e2e/harness"
	"conduit/e2e/manual"
	"conduit/internal/api"
	"conduit/internal/llm/llmtest"
)

// These test the manual's promises that no other test covers.

// runManualExample runs the shell example of a page that has the text.
func runManualExample(t *testing.T, s *harness.Sandbox, page, text string) {
	t.Helper()
	examples := manual.Read(t, page).Blocks("sh")
	i := slices.IndexFunc(examples, func(example string) bool { return strings.Contains(example, text) })
	if i < 0 {
		t.Fatalf("%s has no example with %q", page, text)
	}
	shellIn(t, s, s.Project, examples[i])
}

func TestManualsWorkflowIsSimulatedToItsEnd(t *testing.T) {
	s := harness.New(t)
	runManualExample(t, s, "docs/board.md", "board simulate")
	if run := statusIn(s, ".conductor/simulation"); run.State != board.Done {
		t.Errorf("the run is %s", run.State)
	}
}

func TestManualsCardIsDoneByHandAndThenReplaced(t *testing.T) {
	s := harness.New(t)
	runManualExample(t, s, "docs/board.md", "gate-result")
	if run := statusIn(s, ".conductor"); run.State != board.Done {
		t.Errorf("the run is %s", run.State)
	}
	s.Must("board", "status-init")
	if run := statusIn(s, ".conductor"); run.State != board.Running || run.Steps["0"].State != board.Pending {
		t.Errorf("status-init has left %+v", run)
	}
	s.Must("board", "init", "--force", "--name", "nuts")
	if plan := s.Read(".conductor/workflow.json"); strings.Contains(plan, "fruit") || !strings.Contains(plan, "nuts") {
		t.Errorf("init --force has left %s", plan)
	}
}

func TestManualAgentRunsOnWhenTheSSHThatStartedItsServerDrops(t *testing.T) {
	s := harness.New(t)
	box := s.SSH("box")
	term := s.Attach(120, 30, "--host", "box")
	term.WaitFor("No agents here yet")
	holder := box.Server().HolderPID
	bob := box.StandIn("bob")
	box.Cut()
	term.WaitFor("Connection lost")
	term.Close()
	bob.Show("still here")
	if now := box.Server().HolderPID; now != holder {
		t.Errorf("the holder was %d and is %d", holder, now)
	}
}

func TestManualLunasReplyGoesOnAfterADetach(t *testing.T) {
	s := harness.New(t)
	model := lunasModel(t, s, "")
	detached := make(chan struct{})
	model.Respond(func(llmtest.Request) llmtest.Reply {
		select {
		case <-detached:
		case <-t.Context().Done():
		}
		return llmtest.Say("All is calm.")
	})
	term := s.Attach(120, 30)
	term.WaitFor("No agents here yet")
	term.Keys("C-b", "j")
	term.WaitFor("127.0.0.1")
	term.Type("how are things?\r")
	term.WaitFor("thinking…")
	term.Keys("C-b", "d")
	term.WaitExit()
	close(detached)
	waitLunaNotes(s, "All is calm.")
}

func TestManualAgentsRunOnAndGatesWaitBehindTheEditor(t *testing.T) {
	s := harness.New(t)
	withEditor(s)
	writePage(s, "plans", "old\n")
	alice := s.StandIn("alice")
	term := s.Attach(120, 30)
	term.WaitFor("alice")
	term.Keys("C-b", "w")
	term.WaitFor("▸ plans")
	term.Keys("e")
	term.WaitFor("editing slowly")
	alice.Print("git push --force\n")
	gate := s.WaitGate()
	term.Type("y\r")
	term.WaitFor("Saved")
	if now := s.WaitGate(); now.ID != gate.ID || len(harness.JSON[[]api.AuditEntry](s, "audit")) > 0 {
		t.Errorf("the gate was %+v and is %+v", gate, now)
	}
}

func TestManualWorktreeWithoutWorkIsKeptForAnotherAgentAndByProjectRm(t *testing.T) {
	s := harness.New(t)
	_, shared := inWorktree(s, "alice")
	_, own := inWorktree(s, "carol")
	s.StandIn("bob", "--dir", shared)
	s.Must("rm", "--force", "alice")
	s.Must("stop", "bob")
	s.Must("stop", "carol")
	s.Must("project", "rm", "shop")
	for _, dir := range []string{shared, own} {
		if !s.Exists(dir + "/README.md") {
			t.Errorf("%s is gone", dir)
		}
	}
}

func TestManualDocumentIsReplacedWholeUnderItsReader(t *testing.T) {
	s := harness.New(t)
	path := s.Paths().In("projects.json")
	s.Must("project", "add")
	before := s.Read(path)
	reader, err := os.Open(path)
	s.Check(err)
	defer reader.Close()
	s.Must("project", "add", s.Repository("blog"))
	read, err := io.ReadAll(reader)
	s.Check(err)
	if string(read) != before {
		t.Errorf("the reader got %s", read)
	}
	var now struct {
		Version int
		Data    []api.Project
	}
	if err := json.Unmarshal([]byte(s.Read(path)), &now); err != nil || now.Version != 1 || len(now.Data) != 2 {
		t.Errorf("the document is %+v: %v", now, err)
	}
}

func TestManualAgentIsResumedAfterItsHolderIsKilled(t *testing.T) {
	s := harness.New(t)
	s.Exec("alice", "echo . >>runs; echo run $(wc -l <runs); exec cat")
	s.WaitScreen("alice", "run 1")
	about := s.Server()
	harness.Process(about.HolderPID).Kill()
	s.Until("the server has gone", func() bool { return !harness.Process(about.PID).Alive() })
	if alice := s.Agent("alice"); !alice.Suspended {
		t.Errorf("alice is %+v", alice)
	}
	s.Must("restart", "alice")
	s.WaitScreen("alice", "run 2")
}

// The default PREFIX is also the parent of the state and of the wikis.
func TestManualSettingsAndStateAreKeptByUninstalling(t *testing.T) {
	s := harness.New(t)
	kept := []string{"/.config/conduit/config.toml", "/.local/state/conduit/audit.jsonl", "/.local/share/conduit/projects/1/wiki/plans.md"}
	for _, path := range append(kept, "/.local/bin/conduit") {
		s.Write(s.Home+path, "mine\n")
	}
	s.Setenv("PREFIX", s.Home+"/.local")
	shellIn(t, s, s.Home, "sh "+harness.Quote(manual.Root(t)+"/tools/release/install.sh")+" uninstall")
	if s.Exists(s.Home + "/.local/bin/conduit") {
		t.Error("the program is still there")
	}
	for _, path := range kept {
		if s.Read(s.Home+path) != "mine\n" {
			t.Errorf("%s is gone", path)
		}
	}
}
