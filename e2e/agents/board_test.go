//go:build agents

package agents

import (
	"os"
	"slices"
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
	term.WaitFor("Worker: claude", "Failed attempt 1/5: Name the version.")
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
		s.chooseWorker(c)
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

func (s testEnv) chooseWorker(c cli) {
	c.setUp(s, promptsOn)
	if c.kind != claude.kind {
		s.Write(s.Paths().ConfigFile(), "[[agent]]\nname = \"claude\"\nbinary = \"not-installed\"\n")
	}
}

// beginCards starts a run of independent cards.
func (s testEnv) beginCards(queue bool, instructions ...string) {
	w := board.Placeholder("tasks", "Some tasks.", len(instructions))
	w.Queue = queue
	for i, instruction := range instructions {
		w.Steps[i].Instruction = instruction
		w.Steps[i].Requires = board.Refs()
	}
	s.Check(board.RootAt(s.Path(".conductor")).Begin(w))
}

func (s testEnv) shell(script string) string {
	s.t.Helper()
	return strings.Join(strings.Fields(s.Finish(s.Command("sh", "-c", script)).Stdout), " ")
}

func (s testEnv) wantNoWorkerLeft() {
	s.t.Helper()
	state, _ := os.ReadDir(s.Paths().In("boards"))
	if s.Exists(s.Project+".worktrees") || len(state) > 0 || s.shell("ls .git/worktrees") != "" {
		s.t.Errorf("copies or state are left: %v", state)
	}
	if agents := slices.DeleteFunc(s.Agents(), func(a api.Agent) bool { return a.Kind == "board" }); len(agents) > 0 {
		s.t.Errorf("panes are left: %+v", agents)
	}
}

// Each worker reads the file, and writes it back whole once the other has read it too.
func TestBoardParallelCardsEditOneFileAndCommit(t *testing.T) {
	forEachCLI(t, []cli{claude, codex}, func(t *testing.T, c cli) {
		bothHaveRead := make(chan struct{})
		edit := func(prompt, name, script string) fakemodel.Rule {
			return fakemodel.On(prompt, fakemodel.Shell("sed '"+script+"' list.txt >edited && echo read-by-"+name+"-$((1+1))"),
				fakemodel.After{Ready: bothHaveRead, Step: fakemodel.Shell("cat edited >list.txt && mv edited " + name + " && git add " + name + " && git commit -m " + name)},
				receipt("It is done."))
		}
		s := newTestEnv(t, edit("Rename the first", "pears", "s/^first/pears/"), edit("Rename the last", "plums", "s/^last/plums/"))
		s.chooseWorker(c)
		s.Write("list.txt", "first\n2\n3\n4\nlast\n")
		s.Write(".conduit/project.toml", "[check]\ncommand = \"test -s list.txt\"\n")
		s.Must("project", "trust", "--yes")
		s.Setenv("CONDUCTOR_DECOMPOSE_COMMAND", `cat >>../prompts; echo '{"verdict":"PASS","insight":false}'`)
		s.beginCards(false, "Rename the first fruit.", "Rename the last fruit.")
		wait := s.Start(s.Command("conduit", "board", "dispatch"))
		s.waitModelGets("read-by-pears-2")
		s.waitModelGets("read-by-plums-2")
		close(bothHaveRead)
		if r := wait(); r.Code != 0 || strings.Contains(r.Stdout, "Failed attempt") {
			t.Fatal(r)
		}
		if got := s.shell("cat list.txt; git log --format=%s --no-merges main | sort; git status --short pears plums"); got != "pears 2 3 4 plums Start pears plums" {
			t.Errorf("the checkout has %q; the commit said %q", got, s.model.FindMessage("fatal:"))
		}
		if prompts := s.Read("../prompts"); !harness.ContainsAll(prompts, "-first\n+pears", "git commit -m plums", "`test -s list.txt` passed") {
			t.Errorf("the checker read:\n%s", prompts)
		}
		s.wantNoWorkerLeft()
	})
}

func TestBoardCodexWorkerCommitsInTheCheckoutItself(t *testing.T) {
	s := newTestEnv(t, fakemodel.On("Commit a note", fakemodel.Shell("echo hi >note && git add note && git commit -m Note"), receipt("It is committed.")))
	s.chooseWorker(codex)
	s.Setenv("CONDUCTOR_DECOMPOSE_COMMAND", `echo '{"verdict":"PASS","insight":false}'`)
	s.beginCards(false, "Commit a note.")
	s.Must("board", "dispatch")
	if log := s.shell("git log --format=%s"); log != "Note Start" {
		t.Errorf("the log is %q; the commit said %q", log, s.model.FindMessage("fatal:"))
	}
}

func TestBoardClaudeWorkerIsWatchedAndMessagedAndItsWorkOutlivesAKill(t *testing.T) {
	messaged := make(chan struct{})
	s := newTestEnv(t,
		fakemodel.On("sign it", fakemodel.Shell("echo signed >>letter"), fakemodel.Say("The letter is signed.")),
		fakemodel.On("Draft a letter", fakemodel.Shell("echo draft >>letter; cat letter | wc -l | sed s/^/lines=/"), fakemodel.After{Ready: messaged, Step: fakemodel.Say("It is drafted.")}))
	s.beginCards(true, "Draft a letter.")
	wait := s.Start(s.Command("conduit", "board", "dispatch"))
	s.waitModelGets("lines=1")
	harness.Process(s.Agent("board").PID).Kill()
	wait()

	wait = s.Start(s.Command("conduit", "board", "dispatch"))
	s.waitModelGets("lines=2")
	s.WaitScreen("tasks-0", "lines=2")
	if worker := s.Agent("tasks-0"); worker.State != api.Running || worker.Task != "Step 1" || worker.Project != "shop" || s.Exists("letter") {
		t.Errorf("the worker is %+v, or its work has landed early", worker)
	}
	term := s.Attach(180, 45, "attach", "tasks-0")
	term.WaitFor("lines=2")
	term.Shoot("board-worker")
	s.Must("send", "tasks-0", "keep it short")
	s.Must("board", "comment", "0", "sign it")
	s.WaitScreen("tasks-0", "keep it short", "sign it")
	close(messaged)
	if r := wait(); r.Code != 0 || s.Read("letter") != "draft\ndraft\nsigned\n" || s.model.FindMessage("keep it short") == "" {
		t.Fatalf("the letter is %q: %s", s.Read("letter"), r)
	}
	if receipt := s.Read(".conductor/artifacts/0-step-1.md"); receipt != "The letter is signed.\n" {
		t.Errorf("the receipt is %q", receipt)
	}
	used := harness.JSON[[]api.AgentUsage](s.Sandbox, "usage")
	if len(used) != 2 || !used[0].Removed || used[0].OutputTokens == nil || *used[0].OutputTokens < 3*fakemodel.OutputTokens {
		t.Errorf("the usage is %+v", used)
	}
	s.wantNoWorkerLeft()
}

// The retry overwrites a receipt that lies outside its copy, which must raise no gate.
func TestBoardConflictIsRetriedByANewWorker(t *testing.T) {
	bothHaveStarted := make(chan struct{})
	add := func(fruit, receipt string) fakemodel.Rule {
		return fakemodel.On("Add "+fruit, fakemodel.Shell("echo "+fruit+" >>list.txt; echo added-"+fruit+"-$((1+1))"),
			fakemodel.After{Ready: bothHaveStarted, Step: fakemodel.Shell("date >../../shop/.conductor/artifacts/" + receipt)})
	}
	s := newTestEnv(t, add("pears", "0-step-1.md"), add("plums", "1-step-2.md"))
	s.Write("list.txt", "apples\n")
	s.beginCards(true, "Add pears.", "Add plums.")
	wait := s.Start(s.Command("conduit", "board", "dispatch"))
	s.waitModelGets("added-pears-2")
	s.waitModelGets("added-plums-2")
	close(bothHaveStarted)
	if r := wait(); r.Code != 0 || !strings.Contains(r.Stdout, "Starting again") || s.shell("sort list.txt") != "apples pears plums" {
		t.Errorf("the list is %q: %s", s.Read("list.txt"), r)
	}
	s.wantNoWorkerLeft()
}
