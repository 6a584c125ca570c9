package board

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

const firstReceipt = "artifacts/0-first.md"

func TestVerdictIsBoundToItsReceipt(t *testing.T) {
	f := begin(t, pair)
	f.write(firstReceipt, "Judged.\n")
	f.do(record("0", true))
	f.write(firstReceipt, "Swapped.\n")
	f.refuses("changed after it was checked", complete("0"))
	f.write(firstReceipt, "\ufeffJudged.\r\n")
	f.do(complete("0"))
	if ready := f.status().Ready(); !slices.Equal(ready, []int{1}) {
		t.Errorf("ready: %v", ready)
	}
}

func TestEmptyOrStaleReceiptFails(t *testing.T) {
	f := begin(t, pair)
	f.write(firstReceipt, " \n")
	f.do(record("0", true))
	f.refuses("is empty", complete("0"))

	for _, age := range []time.Duration{0, time.Hour} {
		f.write(firstReceipt, "From the last run.")
		f.check(os.Chtimes(f.Path(firstReceipt), time.Time{}, time.Now().Add(-age)))
		_, err := f.StartRun("", "")
		f.check(err)
		f.do(record("0", true))
		f.refuses("is stale", complete("0"))
	}
	f.do(func(s *Status) error {
		_, err := s.Check("0", "")
		return err
	})
	if v := f.status().Steps["0"].Verdict(); v.Passed || !strings.Contains(v.Evidence, "stale") {
		t.Errorf("the check left %+v", v)
	}
	f.write(firstReceipt, "From the last run.")
	f.do(record("0", true), complete("0"))
}

func TestCheckerAloneFinishesAClaimedCard(t *testing.T) {
	f := begin(t, pair)
	release, err := f.Claim(true)
	f.check(err)
	defer release()
	if _, err := f.Claim(false); err == nil {
		t.Fatal("a second dispatcher was admitted")
	}
	judge := func(passed bool, hash string) func(*Status) error {
		return func(s *Status) error {
			_, err := s.Judge("0", Verdict{Passed: passed, Evidence: "Too short.", ReceiptHash: hash})
			return err
		}
	}
	f.do(start("0"), record("0", true), complete("0"))
	f.refuses("no receipt", judge(true, ""))
	f.do(judge(false, ""))
	if card := f.status().Steps["0"]; card.Column() != ColumnRunning || card.Attempt != 2 || card.HandedOverAt != "" || card.LastFeedback != "Too short." {
		t.Fatalf("after a failed check the card is %+v", card)
	}

	f.write(firstReceipt, "Longer.")
	f.do(record("0", false), complete("0"))
	f.refuses("changed", judge(true, "of another text"))
	receipt, err := f.status().Receipt("0")
	f.check(err)
	f.do(judge(true, receipt.Hash))
	if card := f.status().Steps["0"]; card.State != Done || !card.Verdict().Independent {
		t.Fatalf("after a passed check the card is %+v", card)
	}
	f.refuses("done already", start("0"))
}

func TestDeadDispatcherOwnsNothing(t *testing.T) {
	f := begin(t, pair)
	f.write(claimFile, `{"pid": 1, "checker": true}`)
	if d := f.Dispatcher(); d != nil {
		t.Errorf("the dispatcher is %+v", d)
	}
}

func TestFailedAttemptKeepsAPause(t *testing.T) {
	f := begin(t, pair)
	f.do(start("0"), (*Status).Pause, record("0", false), complete("0"))
	s := f.status()
	if later := time.Now().Add(time.Hour); s.State != Paused || s.WorkTime(later) > time.Minute {
		t.Errorf("the run is %s, and will have worked %s", s.State, s.WorkTime(later))
	}
}

func TestRestartedRunIsRecordedOnce(t *testing.T) {
	f := begin(t, pair)
	f.do(start("0"), record("0", false), complete("0"), record("0", false), complete("0"))
	f.refuses("all of its 2 attempts", start("0"))
	f.do(func(s *Status) error { s.Restart(); return nil })
	if s := f.status(); s.State != Running || s.RunningSince == "" || s.FailedStep != "" || s.Steps["0"].Attempt != 2 {
		t.Fatalf("the run is %+v", s)
	}
	f.write(firstReceipt, "See artifacts/data/x.csv, not artifacts/../status.json.")
	f.write("artifacts/data/x.csv", "1,2")
	f.write("artifacts/1-second.md", "Ended.")
	f.do(record("0", true), complete("0"), record("1", true), complete("1"))
	f.write(firstReceipt, "A later run's.")

	records, err := f.History()
	if err != nil || len(records) != 1 || records[0].State != Done {
		t.Fatalf("the history is %+v, %v", records, err)
	}
	past, err := f.Past(records[0])
	f.check(err)
	receipt, err := past.Receipt("0")
	if err != nil || !slices.Equal(receipt.Files, []string{"0-first.md", "data/x.csv"}) {
		t.Errorf("the past receipt is %+v, %v", receipt, err)
	}
}

func TestLoopFinishesAfterItsItems(t *testing.T) {
	f := begin(t, `{"steps": [{"id": "each", "type": "loop", "steps": [{"id": "read"}, {"title": "Judge", "requires": ["read"]}]}]}`)
	cell := func(item string, sub ID) func(*Status) error {
		return func(s *Status) error { return s.SetCell("each", item, sub, Done) }
	}
	f.do(func(s *Status) error { return s.ScopeLoop("each", "../z.go", "a.go") })
	f.refuses(`waits for the item "../z.go"`, cell("a.go", "read"))
	f.refuses("waits for card 0 (read)", cell("../z.go", "1"))
	f.write("artifacts/0__..%2Fz.go__0-read.md", "Read it.")
	f.do(start("0::../z.go::read"), record("0::../z.go::0", true), complete("each::../z.go::0"), cell("../z.go", "Judge"))
	f.write("artifacts/0-each.md", "All read.")
	f.do(record("0", true))
	f.refuses("1 unfinished", complete("0"))
	f.do(cell("a.go", "0"), cell("a.go", "1"), complete("0"))
	if s := f.status(); s.State != Done || s.Steps["0"].Loop.Completed != 2 {
		t.Errorf("the run is %s, and its loop %+v", s.State, s.Steps["0"].Loop)
	}
}

func TestProgressBoardNeedsNoReceiptsAndLeavesNoHistory(t *testing.T) {
	f := begin(t, pair)
	pass := func(s *Status) error { return s.Pass("0", "Fine.") }
	f.refuses("only by a verdict", pass)
	progress := f.Progress(Compiling)
	f.check(progress.Begin(Placeholder("compile", "Compile.", 1)))
	f.check(progress.Change(pass))
	if shown := f.Load(Snapshot{}); shown.Compile.State != Done || shown.Status.State != Running || exists(f.Path(historyDir)) {
		t.Errorf("the root shows %+v", shown)
	}
}

func TestSlug(t *testing.T) {
	for title, want := range map[string]string{" Crème  Brûlée! ": "creme-brulee", "ﬁle №2": "file-no2", "日本語": "card", "a/../b": "a-b"} {
		if got := Slug(title); got != want {
			t.Errorf("Slug(%q) = %q, want %q", title, got, want)
		}
	}
}

func TestRestartGivesAFailedSubCardAnotherAttempt(t *testing.T) {
	const sub = "0::a::0"
	f := begin(t, `{"max_attempts": 1, "steps": [{"type": "loop", "steps": [{"title": "Read"}]}]}`)
	f.do(func(s *Status) error { return s.ScopeLoop("0", "a") }, start(sub), record(sub, false), complete(sub))
	f.refuses("`conduit board retry ", start(sub))
	f.do(func(s *Status) error { s.Restart(); return nil }, start(sub))
}

func TestTimerStopsAtLastUpdateWhenDispatcherIsKilled(t *testing.T) {
	f := begin(t, pair)
	f.do(start("0"), func(s *Status) error {
		began := time.Now().Add(-time.Hour)
		s.RunningSince = At(began)
		s.Steps["0"].Beats[0].At = At(began.Add(time.Minute))
		s.Steps["0"].Worker = "pane"
		return nil
	})
	wantMinute := func(when string) {
		t.Helper()
		if worked := f.status().WorkTime(time.Now()); worked != time.Minute {
			t.Errorf("%s the run has worked %s", when, worked)
		}
	}
	f.write(claimFile, `{"pid": 1}`)
	wantMinute("after the kill")
	release, err := f.Claim(false)
	f.check(err)
	defer release()
	wantMinute("under the next dispatcher")
}

func TestTimerOfManualRunIgnoresKilledDispatcher(t *testing.T) {
	f := begin(t, pair)
	f.write(claimFile, `{"pid": 1}`)
	f.do(start("0"))
	if f.status().RunningSince == "" {
		t.Error("the timer stands")
	}
}
