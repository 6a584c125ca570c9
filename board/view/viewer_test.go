package view

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"conduit/board"
	"conduit/internal/api"
	"conduit/internal/broadcast"
)

func noWorkers() (map[string]api.Worker, <-chan struct{}) { return nil, nil }

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func startRun(tb testing.TB, cards int) (board.Root, api.BoardQuery) {
	tb.Helper()
	project := tb.TempDir()
	root := board.RootAt(filepath.Join(project, board.Home))
	plan := &board.Workflow{Name: "many"}
	for i := range cards {
		plan.Steps = append(plan.Steps, board.Card{Title: fmt.Sprint("Review file ", i), Instruction: "Read it, and name each fault."})
	}
	must(tb, root.Begin(plan))
	return root, api.BoardQuery{Dir: project}
}

func TestWatchThatArrivesAfterItsLeaveEndsAtOnce(t *testing.T) {
	_, q := startRun(t, 1)
	var v Viewer
	b, err := v.Watch(t.Context(), q, noWorkers)
	must(t, err)
	v.Leave(2)
	q.Seen = b.Revision
	q.Turn = 1
	if _, err := v.Watch(t.Context(), q, noWorkers); !errors.Is(err, errSuperseded) {
		t.Errorf("got %v", err)
	}
}

func TestCompileShowsOnlyWithTheRunThatFollowedIt(t *testing.T) {
	root, q := startRun(t, 1)
	plan, err := root.ReadWorkflow()
	must(t, err)
	compile := root.Progress(board.Compiling)
	must(t, compile.Begin(plan))
	must(t, compile.Change(func(s *board.Status) error {
		const longAgo = "2020-01-01T00:00:00.000Z"
		err := s.Pass("0", "One card.")
		s.StartedAt = longAgo
		s.EndedAt = longAgo
		s.Steps["0"].StartedAt = longAgo
		s.Steps["0"].CompletedAt = longAgo
		return err
	}))
	for i, want := range []int{2, 1} {
		must(t, root.Update(func(tx *board.Tx) error {
			_, err := tx.NewRun(plan, fmt.Sprint("run-", i), "")
			return err
		}))
		must(t, root.Change(func(s *board.Status) error { return s.Fail("0", "No worker.") }))
		b, err := new(Viewer).Watch(t.Context(), q, noWorkers)
		must(t, err)
		if len(b.Stages) != want || b.Active.Phase != api.PhaseWork || b.Active.State != api.RunFailed {
			t.Errorf("run %d: stages %+v, active %+v", i, b.Stages, b.Active)
		}
	}
}

// A kill changes no file: the only news of it is that a pane has ended.
func TestTimerStopsOnTheBoardWhenTheDispatcherIsKilled(t *testing.T) {
	root, q := startRun(t, 1)
	claim := flock.New(root.Path("dispatcher.json"))
	must(t, errors.Join(os.WriteFile(claim.Path(), []byte(`{"pid": 1}`), 0o666), claim.Lock()))
	must(t, root.Change(func(s *board.Status) error {
		s.Steps["0"].Worker = "pane"
		return s.Start("0", "")
	}))
	var v Viewer
	live, err := v.Watch(t.Context(), q, noWorkers)
	must(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	var panes broadcast.Signal
	kill := sync.OnceFunc(func() {
		must(t, claim.Close())
		panes.Raise()
	})
	q.Seen = live.Revision
	dead, err := v.Watch(ctx, q, func() (map[string]api.Worker, <-chan struct{}) {
		defer kill()
		return nil, panes.Next()
	})
	if err != nil || live.Active.Since.IsZero() || !dead.Active.Since.IsZero() {
		t.Errorf("the stage went from %+v to %+v, %v", live.Active, dead.Active, err)
	}
}

// BenchmarkReadAThousandCards is what one change costs the server.
func BenchmarkReadAThousandCards(b *testing.B) {
	root, q := startRun(b, 1000)
	must(b, root.Change(func(s *board.Status) (err error) {
		for i := range 500 {
			err = errors.Join(err, s.Start(board.Index(i), ""))
			for range 4 {
				err = errors.Join(err, s.Beat(board.Index(i), board.Beat{Note: "Reading the file from top to bottom."}))
			}
		}
		return err
	}))
	var v Viewer
	for b.Loop() {
		_, err := v.Watch(context.Background(), q, noWorkers)
		must(b, err)
	}
}
