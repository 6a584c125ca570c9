//go:build agents

package agents

import (
	"strings"
	"testing"

	"conduit/board"
	"conduit/e2e/fakemodel"
	"conduit/e2e/harness"
	"conduit/internal/api"
)

// releaseModel composes, checks and integrates. As card-checker it fails notes
// that lack a version.
const releaseModel = `#!/bin/sh
case $CONDUCTOR_DECOMPOSE_ROLE in
composer) echo '{"cards":[{"title":"Write notes","instruction":"Draft the release notes.","summary":"Notes."},
	{"title":"Clear build","instruction":"Delete the old build folder.","summary":"A clean tree."}]}' ;;
order-composer) echo '{"steps":[{"requires":[]},{"requires":[0]}]}' ;;
post-card-learning) echo '{"insight":false}' ;;
integration) echo '{"dismissed":[],"changes":[{"type":"edit_instruction","knowledge_ids":["K-001"],
	"card":0,"new_instruction":"Draft the release notes, under their version."}]}' ;;
card-checker) grep -q '^Some fixes' && echo '{"verdict":"FAIL","feedback":"Name the version."}' ||
	echo '{"verdict":"PASS","summary":"The receipt shows it."}' ;;
*) echo '{"verdict":"PASS","summary":"Fine."}' ;;
esac
`

func receipt(text string) fakemodel.Shell {
	return fakemodel.Shell(`echo '` + text + `' >"$CONDUIT_RECEIPT"`)
}

const releaseRoot = ".conductor/release"

func (s testEnv) release() *board.Status {
	s.t.Helper()
	status, err := board.RootAt(s.Path(releaseRoot)).ReadStatus()
	s.Check(err)
	return status
}

func TestBoardSkillGoesFromNothingToDoneOnTheBoard(t *testing.T) {
	s := newTestEnv(t,
		fakemodel.On("under their version", receipt("1.2: some fixes")),
		fakemodel.On("Name the version.", receipt("1.2: some fixes")),
		fakemodel.On("Draft the release notes", receipt("Some fixes")),
		fakemodel.On("Delete the old build", fakemodel.Shell("rm -rf build"), receipt("build/ is gone")))
	s.Write("release/SKILL.md", "Write the release notes, and then delete the old build.\n")
	s.Write("model", releaseModel)
	s.Setenv("CONDUCTOR_DECOMPOSE_COMMAND", "./model")

	term := s.Attach(150, 40, "board", "run", "release/SKILL.md")
	term.WaitFor("Pending", "Running", "Checking", "Done", "Write notes", "Clear build")
	gate := s.waitHeldRemoval()
	term.Shoot("board-gate")
	if worker := s.Agent(gate.Agent); worker.Kind != "claude" || worker.Guard != api.GuardHook || worker.ID != s.release().Steps["1"].Worker {
		t.Errorf("the worker is %+v", worker)
	}
	desktop := s.Attach(150, 40, "attach")
	desktop.WaitFor("wants to run", "rm -rf build", "y approve")
	desktop.Keys("y")
	s.waitBuildDeleted()
	s.Until("the run is done", func() bool { return s.release().State == board.Done && len(s.Agents()) == 0 })
	term.WaitFor("2/2")
	term.Shoot("board-done")
	term.Keys("q")
	term.WaitFor("Worker: claude -p", "Failed attempt 1/5: Name the version.")
	if term.WaitExit() != 0 {
		t.Error("the run's status is not 0")
	}
	first := s.release()
	if notes := first.Steps["0"]; notes.Attempt != 2 || !notes.Verdict().Independent {
		t.Errorf("the notes are %+v", notes)
	}

	s.Write(artifact, "compiled\n")
	s.Must("board", "suggest", "Put the version in the notes", "--scope", "this-conductor")
	wait := s.Start(s.Command("conduit", "board", "run", "release/SKILL.md", "--timing"))
	s.Must("approve", s.waitHeldRemoval().ID)
	result := wait()
	second := s.release()
	before, _, _ := strings.Cut(result.Stdout, "Started: Write notes")
	if result.Code != 0 || !strings.Contains(before, "Integrating 1 insight") || second.RunID == first.RunID || second.Steps["0"].Attempt != 1 {
		t.Errorf("the second run, %s: %s", second.RunID, result)
	}
	if report := s.Read(releaseRoot + "/timing-" + second.RunID + ".json"); !strings.Contains(report, `"bracketed": true`) {
		t.Errorf("the worker's turn was not timed: %s", report)
	}
}

func TestBoardWorkerIsHeldAndItsRetryKnowsOfTheRefusal(t *testing.T) {
	forEachCLI(t, []cli{claude, codex}, func(t *testing.T, c cli) {
		s := newTestEnv(t,
			fakemodel.On("keep it for now", receipt("build/ stays, as asked")),
			fakemodel.On("TODO", fakemodel.Shell("rm -r build")))
		c.setUp(s, promptsOn)
		if c.kind != claude.kind {
			s.Write(s.Paths().ConfigFile(), "[[agent]]\nname = \"claude\"\nbinary = \"not-installed\"\n")
		}
		s.Setenv("CONDUCTOR_DECOMPOSE_COMMAND", `echo '{"verdict":"PASS","insight":false}'`)
		s.Check(board.RootAt(s.Path(".conductor")).Begin(board.Placeholder("tidy", "Tidy up.", 1)))
		wait := s.Start(s.Command("conduit", "board", "dispatch"))
		s.Must("reject", s.waitHeld("rm -r build").ID, "--reason", "keep it for now")
		if r := wait(); r.Code != 0 || !harness.ContainsAll(r.Stdout, "Worker: "+c.kind, "Failed attempt 1/5", "Passed") {
			t.Error(r)
		}
		s.wantBuildIntact()
	})
}
