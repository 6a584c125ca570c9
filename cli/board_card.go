package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"conduit/board"
)

func (a *app) boardCardCommands() []*cobra.Command {
	gate := a.boardChange("gate CARD STATE", "Set a card's gate: pending, checking, passed or failed", func(s *board.Status, args []string) (string, error) {
		if err := s.SetGate(board.ID(args[0]), board.Gate(args[1])); err != nil {
			return "", err
		}
		e, err := s.Find(board.ID(args[0]))
		return fmt.Sprintf("The gate of %s is %s.", e, e.Gate), err
	})
	scope := a.boardChange("loop-scope LOOP ITEM…", "Give a loop its items", func(s *board.Status, args []string) (string, error) {
		return loopProgress(s, args[0], s.ScopeLoop(board.ID(args[0]), args[1:]...))
	})
	loop := a.boardChange("loop LOOP ITEM SUB STATE", "Set the state of a loop's sub-card for one item", func(s *board.Status, args []string) (string, error) {
		return loopProgress(s, args[0], s.SetCell(board.ID(args[0]), args[1], board.ID(args[2]), board.State(args[3])))
	})
	pause := a.boardChange("pause", "Start no more cards, and stop the timer", func(s *board.Status, _ []string) (string, error) {
		if err := s.Pause(); err != nil || s.State != board.Paused {
			return "Not paused: no card is left to start.", err
		}
		return "Paused. Cards under way will finish.", nil
	})
	resume := a.boardChange("resume", "End a pause", func(s *board.Status, _ []string) (string, error) {
		return "Running.", s.Resume()
	})
	fold := boardVerb("fold-card CARD", "Copy a done card's files into the run's folder", func(_ context.Context, root board.Root, args []string) error {
		s, err := root.ReadStatus()
		if err != nil {
			return err
		}
		copied, err := s.Fold(board.ID(args[0]))
		if err != nil {
			return err
		}
		return a.boardPrintf("Files copied: %d.", copied)
	})
	return []*cobra.Command{a.boardStepCommand(), gate, a.boardUpdateCommand(), scope, loop, pause, resume, fold}
}

func loopProgress(s *board.Status, id string, err error) (string, error) {
	if err != nil {
		return "", err
	}
	e, err := s.Find(board.ID(id))
	return fmt.Sprintf("%d of %d items are done in %s.", e.Loop.Completed, e.Loop.Total, e), err
}

func (a *app) boardStepCommand() *cobra.Command {
	var goal string
	c := boardVerb("step CARD STATE", "Mark a card running, done or failed", func(_ context.Context, root board.Root, args []string) error {
		id := board.ID(args[0])
		state := board.State(args[1])
		if state == board.Done {
			return a.completeCard(root, id)
		}
		err := root.Change(func(s *board.Status) error {
			switch state {
			case board.Running:
				return s.Start(id, goal)
			case board.Failed:
				return s.Fail(id, "its worker gave up")
			}
			return fmt.Errorf("a card is marked running, done or failed, not %q", state)
		})
		if err != nil {
			return err
		}
		return a.boardPrintf("Card %s is %s.", id, state)
	})
	c.Long = c.Short + ".\nDone is `complete`, so it needs a passing verdict and a receipt."
	c.Flags().StringVar(&goal, "goal", "", "what the card is to achieve, as `text`")
	return c
}

func (a *app) boardUpdateCommand() *cobra.Command {
	var (
		beat        board.Beat
		opensCard   bool
		insight     board.Insight
		to, eventAt string
	)
	c := a.boardChange("update CARD NOTE", "Add an update to a card", func(s *board.Status, args []string) (string, error) {
		id := board.ID(args[0])
		beat.Note = args[1]
		if strings.TrimSpace(beat.Note) == "" {
			return "", errors.New("the note is empty")
		}
		if eventAt != "" {
			at, err := time.Parse(time.RFC3339, eventAt)
			if err != nil {
				return "", fmt.Errorf("--event-at must be a time such as 2026-01-31T09:30:00Z, not %q", eventAt)
			}
			beat.EventAt = board.At(at)
		}
		if opensCard {
			beat.Card = board.Raw("true")
		}
		if beat.Final || to != "" {
			beat.Handoff = &board.Handoff{Context: beat.Note, To: board.ID(to)}
		}
		if insight.Type != "" {
			insight.Seed = cmp.Or(insight.Seed, beat.Note)
			insight.Step = id
			beat.Insight = &insight
		}
		return "Noted.", s.Beat(id, beat)
	})
	c.Aliases = []string{"heartbeat"}
	flags := c.Flags()
	flags.BoolVar(&beat.Final, "final", false, "this is the card's last update")
	flags.StringVar(&to, "to", "", "the `card` that takes over")
	flags.BoolVar(&opensCard, "card", false, "mark the update as the start of a new piece of work")
	flags.StringVar((*string)(&beat.Iteration), "iteration", "", "the loop's `item`")
	flags.StringVar((*string)(&beat.Sub), "sub", "", "the loop's `sub`-card")
	flags.StringVar(&eventAt, "event-at", "", "the `time` when it happened")
	flags.StringVar(&insight.Type, "insight-type", "", "mark the update as an insight of this `type`")
	flags.StringVar(&insight.Seed, "insight-seed", "", "the insight's `text` (default: NOTE)")
	flags.StringVar(&insight.Scope, "insight-scope", "", "its `scope`, as for suggest")
	flags.Func("insight-confidence", "how sure it is, in a `word`", func(word string) (err error) {
		insight.Confidence, err = board.Encode(word)
		return err
	})
	return c
}
