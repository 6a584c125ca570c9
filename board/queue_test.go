package board

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func emptyQueue(t *testing.T) fixture { return fixture{t, Queue(filepath.Join(t.TempDir(), Home))} }

func (f fixture) add(text string, after ...ID) error {
	return f.Update(func(tx *Tx) error {
		_, err := tx.AddTask(text, after...)
		return err
	})
}

func (f fixture) wantRun(state State, ready string) {
	f.Helper()
	if s := f.status(); s.State != state || fmt.Sprint(s.Ready()) != ready {
		f.Fatalf("the run is %s with %v ready, want %s with %s", s.State, s.Ready(), state, ready)
	}
}

func (f fixture) pass(id ID) {
	f.Helper()
	e, err := f.status().Find(id)
	f.check(err)
	f.write(filepath.Join(artifactsDir, ReceiptName(id, e.Card)), "Did it.")
	f.do(start(id), record(id, true), complete(id))
}

func retry(id ID) func(*Status) error  { return func(s *Status) error { return s.Retry(id) } }
func giveUp(id ID) func(*Status) error { return func(s *Status) error { return s.Fail(id, "No.") } }

func TestQueueGoesOnPastAFailedTaskAndOpensAgain(t *testing.T) {
	f := emptyQueue(t)
	f.check(f.add("One"))
	f.check(f.add("Two"))
	f.check(f.add("Three", "0"))
	if f.status().RunningSince != "" {
		t.Error("the timer runs before any card does")
	}
	f.do(start("0"), giveUp("0"))
	f.wantRun(Running, "[1]")
	f.pass("1")
	f.wantRun(Failed, "[]")
	f.check(f.add("Four"))
	f.wantRun(Running, "[3]")
	f.pass("3")
	f.wantRun(Failed, "[]")
	f.check(f.Update(func(tx *Tx) error { return tx.DropCard("0") }))
	f.wantRun(Running, "[0]")
	f.pass("0")
	f.pass("2")
	f.wantRun(Done, "[]")
	if err := f.PrepareStart(); err == nil || !strings.Contains(err.Error(), "every card is done") {
		t.Errorf("starting a done queue gave %v", err)
	}
	f.check(f.add("Five"))
	f.wantRun(Running, "[4]")
}

func TestQueueKeepsEveryTaskThatIsAddedAtOnce(t *testing.T) {
	f := emptyQueue(t)
	var adding sync.WaitGroup
	for i := range 8 {
		adding.Go(func() {
			if err := f.add(fmt.Sprint("Task ", i)); err != nil {
				t.Error(err)
			}
		})
	}
	adding.Wait()
	f.wantRun(Running, "[0 1 2 3 4 5 6 7]")
}

func TestTaskGetsAValidTitleOrIsRefused(t *testing.T) {
	f := emptyQueue(t)
	for text, title := range map[string]string{
		" Fix\tit\r\nat once ":                                 "Fix it",
		"Make the login page remember the address that I gave": "Make the login page remember the…",
		strings.Repeat("会", 50):                                strings.Repeat("会", 39) + "…",
	} {
		f.check(f.add(text))
		w, err := ValidateFile(f.WorkflowPath)
		f.check(err)
		if got := w.Steps[len(w.Steps)-1].Title; got != title {
			t.Errorf("%q is titled %q", text, got)
		}
	}
	before := f.read(workflowFile)
	for cause, err := range map[string]error{
		"empty": f.add(" \n"), "over 64 KiB": f.add(strings.Repeat("x", MaxTask+1)), "not UTF-8": f.add("\xff"), `no card "9"`: f.add("x", "9"),
	} {
		if err == nil || !strings.Contains(err.Error(), cause) || f.read(workflowFile) != before {
			t.Errorf("got %v, want a refusal with %q that changes nothing", err, cause)
		}
	}
}

func TestRetryGivesACardOfAWorkflowOneMoreAttempt(t *testing.T) {
	f := begin(t, pair)
	f.refuses("only a failed card", retry("0"))
	f.do(start("0"), record("0", false), complete("0"), record("0", false), complete("0"))
	if err := f.PrepareStart(); err == nil || !strings.Contains(err.Error(), "`conduit board retry 0 --dir "+f.Dir+"`") {
		t.Errorf("starting a failed run gave %v", err)
	}
	f.do(retry("0"))
	f.wantRun(Running, "[0]")
	if step := f.status().Steps["0"]; step.LastFeedback != "Because." {
		t.Errorf("the feedback is lost: %+v", step)
	}
	f.do(start("0"), record("0", false), complete("0"))
	f.wantRun(Failed, "[]")
	f.do(retry("0"))
	f.pass("0")
	f.wantRun(Running, "[1]")
}

func TestEditKeepsCardsJSONInStepAndSparesARunningCard(t *testing.T) {
	f := begin(t, pair)
	f.write(cardsFile, `[{"title":"First","instruction":"Begin."},{"title":"Second","instruction":"End."}]`)
	edit := func(id ID, text string) error { return f.Update(func(tx *Tx) error { return tx.EditCard(id, text) }) }
	f.do(start("0"))
	if err := edit("0", "Other."); err == nil || !strings.Contains(err.Error(), "being worked on") {
		t.Errorf("editing a running card gave %v", err)
	}
	f.check(f.add("Tidy"))
	f.check(edit("1", "Stop."))
	f.check(edit("2", "Sweep"))
	w, err := ValidateFile(f.WorkflowPath)
	f.check(err)
	cards, err := f.ReadCards()
	f.check(err)
	for i, want := range []string{"First: Begin.", "Second: Stop.", "Sweep: Sweep"} {
		if w.Steps[i].Title+": "+w.Steps[i].Instruction != want || cards[i].Title+": "+cards[i].Instruction != want {
			t.Errorf("card %d is %+v and %+v, want %q", i, w.Steps[i], cards[i], want)
		}
	}
}
