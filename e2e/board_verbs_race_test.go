package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"conduit/board"
	"conduit/e2e/harness"
)

func TestBoardVerbsThreeHundredRacingVerbsLoseNothing(t *testing.T) {
	const writers, rounds = 10, 6 // of five verbs
	s := fruitProject(t)
	s.Write(".conductor/workflow.json", `{"name": "race", "steps": [{"title": "Plain"}, {"type": "loop", "steps": [{"title": "Sub"}]}]}`)
	s.Must("board", "status-init")
	for round := range rounds {
		var waits []func() harness.Result
		for writer := range writers {
			waits = append(waits, s.Start(s.Command("sh", "-ec", `
				conductor-board update 0 "$0"
				conductor-board suggest "$0" --scope tooling
				conductor-board comment 0 "$0" --card 0
				conductor-board loop 1 "$0" 0 done
				conductor-board heartbeat 1 "$0"`, fmt.Sprint("word-", round, "-", writer))))
		}
		for _, wait := range waits {
			if result := wait(); result.Code != 0 {
				t.Fatal(result)
			}
		}
	}

	shown := board.RootAt(s.Path(".conductor")).Load(board.Snapshot{})
	s.Check(shown.Problem)
	run := shown.Status
	notes := map[string]bool{}
	for _, note := range run.Notes {
		notes[note.ID] = true
	}
	for what, got := range map[string]int{
		"updates and insights": len(run.Steps["0"].Beats) / 2, "heartbeats": len(run.Steps["1"].Beats), "numbered beats": run.BeatSeq / 2,
		"items": len(shown.Knowledge.Items), "legacy items": len(run.Plan.Knowledge), "notes": len(notes), "cells": run.Steps["1"].Loop.Completed,
	} {
		if got != writers*rounds {
			t.Errorf("%d %s are left of %d", got, what, writers*rounds)
		}
	}
}

// A verb, from starting the binary to its exit, halfway through a run. With few
// cards it should take under 25 ms.
func BenchmarkABoardVerb(b *testing.B) {
	for _, cards := range []int{10, 1000} {
		b.Run(fmt.Sprint(cards, " cards"), func(b *testing.B) {
			s := harness.New(b)
			root := board.RootAt(s.Path(".conductor"))
			s.Check(root.Begin(board.Placeholder("chain", "A chain.", cards)))
			s.Check(root.Change(func(run *board.Status) error {
				for i, card := range run.Plan.Steps[:cards/2] {
					id := board.Index(i)
					s.Write(root.ReceiptPath(id, card), "Done.")
					s.Check(run.Start(id, ""))
					_, err := run.Record(id, board.Verdict{Passed: true, Evidence: "PASS it is all there."})
					s.Check(err)
					_, err = run.Complete(id)
					s.Check(err)
				}
				return nil
			}))
			var cpu time.Duration
			for b.Loop() {
				verb := s.Command("conduit", "board", "update", string(board.Index(cards/2)), "Working on it.")
				s.Check(verb.Run())
				cpu += verb.ProcessState.UserTime() + verb.ProcessState.SystemTime()
			}
			b.ReportMetric(cpu.Seconds()*1000/float64(b.N), "cpu-ms/verb")
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms/verb")
			if n := strings.Count(s.Read(root.StatusPath), "Working on it."); n != b.N {
				b.Fatalf("%d updates of %d were written", n, b.N)
			}
		})
	}
}
