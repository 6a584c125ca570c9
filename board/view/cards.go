package view

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"conduit/board"
	"conduit/internal/api"
	"conduit/internal/timeutil"
)

// stageView is one stage of a board, and the status that it comes from.
type stageView struct {
	api.BoardStage
	status *board.Status
	cards  []api.Card
}

// unstartedStage is the work of a plan that has no run.
func unstartedStage(plan *board.Workflow) stageView {
	s := &board.Status{State: board.State(api.RunUnstarted), Plan: cmp.Or(plan, &board.Workflow{}), Steps: board.Steps{}}
	for i := range s.Plan.Steps {
		s.Steps[board.Index(i)] = &board.Step{State: board.Pending}
	}
	return newStageView(api.PhaseWork, s)
}

func newStageView(phase api.Phase, s *board.Status) stageView {
	p := stageView{status: s, BoardStage: api.BoardStage{
		Phase: phase, State: api.RunState(s.State), Done: s.Steps.Count(board.Done), Total: len(s.Steps),
		Began: s.StartedAt.Time(), Worked: time.Duration(s.ElapsedMS) * time.Millisecond,
	}}
	switch s.State {
	case board.Running:
		p.Since = s.RunningSince.Time()
	case board.Failed:
		p.Reason = oneLine(s.FailedReason)
		if s.FailedStep != "" {
			p.Reason = strings.TrimSuffix(p.title(s.FailedStep)+": "+p.Reason, ": ")
		}
	}
	p.Last = timeutil.Later(p.Began, timeutil.Later(p.Since, s.EndedAt.Time()))
	comments := map[board.ID]int{}
	for _, note := range s.Notes {
		if note.Status != board.Removed {
			comments[note.Step]++
		}
	}
	p.cards = make([]api.Card, 0, len(s.Steps))
	for _, id := range s.Steps.IDs() {
		card := p.card(id)
		card.Comments = comments[id]
		p.cards = append(p.cards, card)
		p.Last = timeutil.Later(p.Last, timeutil.Later(card.Began, card.Ended))
		p.Updates += len(s.Steps[id].Beats)
	}
	return p
}

// planned returns what the plan says of a card, which is nothing if the plan has lost it.
func (p stageView) planned(id board.ID) (card board.Card, requires []int) {
	if i, ok := id.Index(); ok && i < len(p.status.Plan.Steps) {
		return p.status.Plan.Steps[i], p.status.Plan.Requires(i)
	}
	return board.Card{}, nil
}

func (p stageView) title(id board.ID) string {
	card, _ := p.planned(id)
	return oneLine(cmp.Or(card.Label(), "Card "+string(id)))
}

func (p stageView) card(id board.ID) api.Card {
	step := p.status.Steps[id]
	c := api.Card{
		CardKey: api.CardKey{Phase: p.Phase, ID: string(id)}, Title: p.title(id), Column: api.Column(step.Column()),
		Line: oneLine(p.line(id)), Attempt: step.Attempt, MaxAttempts: p.status.Plan.Attempts(),
		Began: step.StartedAt.Time(), Worker: api.Worker{AgentID: step.Worker},
	}
	if verdict := step.Verdict(); verdict != nil && p.Phase == api.PhaseWork {
		c.SelfChecked = !verdict.Independent
	}
	if card, _ := p.planned(id); card.Retired {
		c.Tag = "retired"
	} else if step.Loop != nil {
		c.Tag = fmt.Sprintf("%d/%d items", step.Loop.Completed, step.Loop.Total)
	}
	var last time.Time
	for _, beat := range step.Beats {
		last = beat.At.Time()
		// A retry may have moved started_at on.
		if beat.IsSystemEvent(board.LogStarted) && last.Before(c.Began) {
			c.Began = last
		}
		if beat.IsSystemEvent(board.LogFailedAttempt) {
			c.FailedChecks = append(c.FailedChecks, last)
		}
	}
	if c.Column >= api.CardDone {
		c.Ended = cmp.Or(step.CompletedAt.Time(), last, c.Began)
		c.Began = cmp.Or(c.Began, c.Ended)
	}
	return c
}

// line is the one-line status shown under a card's title.
func (p stageView) line(id board.ID) string {
	step := p.status.Steps[id]
	card, requires := p.planned(id)
	verdict := cmp.Or(step.Verdict(), &board.Verdict{})
	switch step.Column() {
	case board.ColumnPending:
		var waits []string
		for _, i := range requires {
			if other := p.status.Steps[board.Index(i)]; other != nil && other.State != board.Done {
				waits = append(waits, string(board.Index(i)))
			}
		}
		switch len(waits) {
		case 0:
			return cmp.Or(step.LastFeedback, step.DispatchNote, p.gist(card))
		case 1:
			return "after " + p.title(board.ID(waits[0]))
		}
		return "after #" + strings.Join(waits, ", #")
	case board.ColumnDone:
		return cmp.Or(verdict.Summary, verdict.Evidence, card.Summary)
	case board.ColumnFailed:
		return cmp.Or(step.LastFeedback, step.DispatchNote, latestNote(step))
	}
	return cmp.Or(latestNote(step), p.gist(card))
}

// gist is what a card is for, less what its title says already.
func (p stageView) gist(card board.Card) string {
	if p.status.Plan.Queue {
		rest, _ := strings.CutPrefix(oneLine(card.Instruction), strings.TrimSuffix(card.Title, "…"))
		return rest
	}
	return cmp.Or(card.Summary, card.Instruction)
}

// latestNote is a card's last update that says more than its column does.
func latestNote(step *board.Step) (note string) {
	for _, beat := range step.Beats {
		switch {
		case beat.Control, beat.IsSystemEvent(board.LogStarted), beat.IsSystemEvent(board.LogChecking):
		case beat.IsSystemEvent(board.LogFailedAttempt):
			_, why, _ := strings.Cut(beat.Note, ": ")
			note = "✗ " + why
		default:
			note = beat.Note
		}
	}
	return note
}

// updates yields the updates of every card.
func (p stageView) updates(yield func(api.CardUpdate) bool) {
	for _, card := range p.cards {
		for _, beat := range p.status.Steps[board.ID(card.ID)].Beats {
			if !yield(update(card, beat)) {
				return
			}
		}
	}
}

func update(card api.Card, beat board.Beat) api.CardUpdate {
	u := api.CardUpdate{Card: card.CardKey, Title: card.Title, At: beat.At.Time(), Note: beat.Note, Seq: beat.Seq, System: beat.System}
	// These are about the run, or name their card already.
	if beat.Control || strings.HasSuffix(beat.Note, ": "+card.Title) {
		u.Title = ""
	}
	if beat.Iteration != "" {
		u.Note = string(beat.Iteration) + ": " + u.Note
	}
	return u
}
