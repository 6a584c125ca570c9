package board

import (
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func suggest(title string) func(*Tx) error {
	return func(tx *Tx) error {
		_, _, err := tx.Suggest(Suggestion{Title: title, Scope: "tooling"})
		return err
	}
}

func TestUnknownFieldsSurviveAtEveryLevel(t *testing.T) {
	f := begin(t, pair)
	files := map[string]string{
		workflowFile:  `{X, "steps": [{X, "type": "loop", "steps": [{X}]}], "knowledge": [{X}]}`,
		knowledgeFile: `{X, "items": [{X, "id": "K-041", "source_card": 0}]}`,
		statusFile: `{X, "status": "running", "developer_notes": [{X, "history": [{X}]}], "steps": {"0": {X, "status": "running",
			"heartbeat": [{X, "note": "half a pair \ud83d", "handoff": {X}, "insight": {X}}], "gate_detail": [{X}], "iterations": {"a": {"0": {X}}}}}}`,
	}
	for name, text := range files {
		f.write(name, strings.ReplaceAll(text, "X", `"theirs": {"big": 12345678901234567890}`))
	}
	f.check(f.Update(suggest("Idea")))
	for name, text := range files {
		if saved := f.read(name); strings.Count(saved, `"big": 12345678901234567890`) != strings.Count(text, "X") || !strings.Contains(saved, "Idea") {
			t.Errorf("%s became %s", name, saved)
		}
	}
	if !strings.Contains(f.read(knowledgeFile), "K-042") {
		t.Error("the new item does not follow the highest")
	}
}

func TestLockFileOfConductorBoardIsHonoured(t *testing.T) {
	const lock = statusFile + ".lock"
	synctest.Test(t, func(t *testing.T) {
		f := begin(t, pair)
		waited := func() time.Duration {
			since := time.Now()
			f.do(func(*Status) error {
				if _, err := os.OpenFile(f.Path(lock), os.O_CREATE|os.O_EXCL, 0o666); !os.IsExist(err) {
					t.Errorf("another writer could lock: %v", err)
				}
				return nil
			})
			return time.Since(since).Round(time.Second)
		}
		hold := func(mode os.FileMode, age time.Duration) {
			f.check(os.WriteFile(f.Path(lock), nil, mode))
			f.check(os.Chtimes(f.Path(lock), time.Time{}, time.Now().Add(-age)))
		}
		hold(0o644, 0)
		time.AfterFunc(2*time.Second, func() { os.Remove(f.Path(lock)) })
		if wait := waited(); wait != 2*time.Second {
			t.Errorf("waited %s for a live holder", wait)
		}
		for _, dead := range []struct {
			mode      os.FileMode
			age, wait time.Duration
		}{{0o644, 0, maxLockWait}, {0o644, time.Minute, 0}, {ownLockMode, 0, 0}} {
			hold(dead.mode, dead.age)
			if waited() != dead.wait || exists(f.Path(lock)) {
				t.Errorf("a lock left as %+v was not taken in time", dead)
			}
		}
	})
}

func TestInterruptedPlanIsFinishedBeforeTheNextChange(t *testing.T) {
	f := begin(t, pair)
	f.write(markerFile, `{"run_id": "r", "cards": [{"title": "New"}], "workflow": {"steps": [{"title": "New"}]},
		"knowledge": {"items": [{"id": "K-001", "title": "Old", "status": "applied"}]}}`)
	f.check(f.Update(suggest("Later")))
	f.check(f.Recover())
	shown := f.Load(Snapshot{})
	if items := shown.Knowledge.Items; len(items) != 2 || items[0].Status != Applied || shown.Workflow.Steps[0].Title != "New" ||
		!strings.Contains(f.read(cardsFile), "New") || exists(f.Path(markerFile)) {
		t.Errorf("the root holds %+v and %+v", shown.Knowledge, shown.Workflow)
	}
}

func TestHalfWrittenFileKeepsTheLastSnapshot(t *testing.T) {
	for _, name := range []string{statusFile, workflowFile} {
		f := begin(t, pair)
		last := f.Load(Snapshot{})
		whole := f.read(name)
		f.write(name, whole[:len(whole)/2])
		if shown := f.Load(last); shown.Status != last.Status || shown.Workflow == nil || !strings.Contains(shown.Problem.Error(), name+", line") {
			t.Errorf("with half of %s the root shows %+v", name, shown)
		}
		f.refuses("broken JSON", start("0"))
	}
}

func TestWatchFollowsARootThatComesAndGoes(t *testing.T) {
	project := t.TempDir()
	f := fixture{t, RootAt(project + "/.conductor/pair")}
	changed, err := f.Watch(t.Context())
	f.check(err)
	until := func(seen func(*Status) bool) {
		t.Helper()
		for {
			select {
			case <-changed:
				if seen(f.Load(Snapshot{}).Status) {
					return
				}
			case <-time.After(30 * time.Second):
				t.Fatal("no signal came")
			}
		}
	}
	for range 3 {
		until(func(s *Status) bool { return s == nil })
		f.check(f.Begin(Placeholder("pair", "Two cards.", 2)))
		until(func(s *Status) bool { return s != nil })
		f.do(start("0"))
		until(func(s *Status) bool { return s.Steps["0"].State == Running })
		f.check(os.RemoveAll(project + "/.conductor"))
	}
}

func TestInterruptedPlanKeepsWhatAnotherProgramLearnedSince(t *testing.T) {
	f := begin(t, `{"steps": [{"title": "Old"}], "knowledge": [{"title": "Earlier"}, {"title": "Since"}]}`)
	f.write(knowledgeFile, `{"items": [{"id": "K-001", "title": "Earlier", "status": "open"}, {"id": "K-002", "title": "Since", "status": "open"}]}`)
	f.write(markerFile, `{"workflow": {"steps": [{"title": "New"}], "knowledge": [{"title": "Earlier"}]},
		"knowledge": {"items": [{"id": "K-001", "title": "Earlier", "status": "applied"}]}}`)
	f.check(f.Recover())
	shown := f.Load(Snapshot{})
	if open := shown.Knowledge.Open(); len(shown.Knowledge.Items) != 2 || len(open) != 1 || open[0].Title != "Since" {
		t.Errorf("the knowledge is %s", f.read(knowledgeFile))
	}
	if shown.Workflow.Steps[0].Title != "New" || len(shown.Workflow.Knowledge) != 2 {
		t.Errorf("the workflow is %s", f.read(workflowFile))
	}
}

func TestInterruptedPlanGoesToItsOwnFileWhoeverFinishesIt(t *testing.T) {
	for _, c := range []struct{ planned, other string }{{workflowFile, "mine.json"}, {"mine.json", workflowFile}} {
		f := begin(t, pair)
		f.write("mine.json", pair)
		planner, finisher := f.Root, f.Root
		planner.WorkflowPath = f.Path(c.planned)
		finisher.WorkflowPath = f.Path(c.other)
		f.check(os.Mkdir(f.CardsPath(), 0o755)) // which interrupts it
		w := Placeholder("new", "A new plan.", 1)
		if planner.Update(func(tx *Tx) error { return tx.ApplyPlan("", w.Steps, w) }) == nil {
			t.Fatal("the plan was not interrupted")
		}
		f.write(c.planned, pair)
		f.check(os.Remove(f.CardsPath()))
		f.check(finisher.Recover())
		if !strings.Contains(f.read(c.planned), "A new plan.") || f.read(c.other) != pair {
			t.Errorf("%s holds %s\nand %s holds %s", c.planned, f.read(c.planned), c.other, f.read(c.other))
		}
	}
}

func TestMarkerAloneWritesNothingOutsideItsRoot(t *testing.T) {
	f := begin(t, pair)
	f.write(markerFile, `{"workflow": {}, "knowledge": {}, "workflow_path": "../outside.json"}`)
	f.refuses("--workflow", start("0"))
	if exists(f.Path("../outside.json")) {
		t.Fatal("the file was written")
	}
	f.WorkflowPath = f.Path("../outside.json")
	f.check(f.Recover())
	if !exists(f.WorkflowPath) {
		t.Error("naming the file did not finish the plan")
	}
}

func TestLegacyIDNamesTheReceiptAndTheCurrentCard(t *testing.T) {
	f := begin(t, strings.Replace(pair, `"title": "First"`, `"id": "one", "title": "First"`, 1))
	f.write("artifacts/one-first.md", "Begun.")
	f.do(start("one"), record("one", true), complete("one"))
	if s := f.status(); s.CurrentStep != "one" || s.Steps["0"].Receipt != "one-first.md" {
		t.Errorf("the current card is %q, and the receipt %q", s.CurrentStep, s.Steps["0"].Receipt)
	}
}
