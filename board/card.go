package board

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Entry is a card of a run: what the plan says of it, and its state.
type Entry struct {
	// ID is made of indexes, however the card was asked for.
	ID   ID
	Card Card
	*Step

	waitsFor []string
	// loop and item are set for a sub-card.
	loop *Entry
	item string
}

func (e Entry) String() string { return withTitle("card "+string(e.ID), e.Card) }

func (e Entry) title() string { return cmp.Or(e.Card.Label(), "card "+string(e.ID)) }

// Blocker returns an error if the card still waits for another.
func (e Entry) Blocker() error {
	if len(e.waitsFor) > 0 {
		return fmt.Errorf("%s waits for %s", e, strings.Join(e.waitsFor, " and "))
	}
	return nil
}

// Find returns a card, or an error that says which there are.
func (s *Status) Find(id ID) (Entry, error) {
	if loop, rest, ok := strings.Cut(string(id), "::"); ok {
		if at := strings.LastIndex(rest, "::"); at >= 0 {
			return s.findInLoop(ID(loop), rest[:at], ID(rest[at+2:]))
		}
	}
	cards := s.Plan.Steps
	if i, ok := id.in(cards); ok {
		return Entry{ID: Index(i), Card: cards[i], Step: s.Steps[Index(i)], waitsFor: unmet(cards, s.Steps, i)}, nil
	}
	if step := s.Steps[id]; step != nil {
		return Entry{ID: id, Step: step}, nil
	}
	return Entry{}, fmt.Errorf("there is no card %q; the run has %d, counted from 0", id, len(s.Steps))
}

// findOpen returns a card that can be worked on.
func (s *Status) findOpen(id ID) (Entry, error) {
	e, err := s.Find(id)
	if err != nil {
		return e, err
	}
	if e.State.Finished() {
		return e, s.finishedError(e)
	}
	return e, e.Blocker()
}

func (s *Status) finishedError(e Entry) error {
	if s.exhausted(e) {
		return fmt.Errorf("%s has failed all of its %d attempts; %s gives it another", e, s.Plan.Attempts(), s.root.Command("retry", string(e.ID)))
	}
	return fmt.Errorf("%s is %s already", e, e.State)
}

func (s *Status) exhausted(e Entry) bool {
	return e.State == Failed && e.LastFailedAttempt >= s.Plan.Attempts()
}

// Start marks a card as running, if its dependencies are done. A finished card is
// opened again, unless it is out of attempts or a dispatcher owns the run.
func (s *Status) Start(id ID, goal string) error {
	e, err := s.Find(id)
	if err != nil {
		return err
	}
	if err := e.Blocker(); err != nil {
		return err
	}
	if e.State.Finished() {
		if s.exhausted(e) || s.root.Dispatcher() != nil {
			return s.finishedError(e)
		}
		e.reset()
		e.Verdicts = nil
		if s.State.Finished() && s.Steps.Count(Failed) == 0 {
			s.setState(Running)
		}
	}
	if e.State != Running {
		e.State = Running
		e.Gate = GatePending
		e.StartedAt = now()
		s.StartTimer()
		s.log(e, LogStarted+e.title())
	}
	top := e
	if e.loop != nil {
		top = *e.loop
		e.updateLoop()
	}
	current := top.ID
	if id == ID(top.Card.Name) {
		current = id // a script that goes by legacy ids looks for one here
	}
	if s.CurrentStep != current || goal != "" {
		s.CurrentStep = current
		s.CurrentStepGoal = goal
	}
	return nil
}

// Requeue returns an unfinished card to pending, keeping its attempt and its
// feedback. The reason, if any, is logged.
func (s *Status) Requeue(id ID, reason string) error {
	e, err := s.Find(id)
	if err != nil {
		return err
	}
	if e.State.Finished() {
		return s.finishedError(e)
	}
	e.reset()
	if reason != "" {
		e.DispatchNote = reason
		s.log(e, reason)
	}
	e.updateLoop()
	return nil
}

func (s *Step) reset() {
	s.State = Pending
	s.Gate = GatePending
	s.CompletedAt = ""
	s.HandedOverAt = ""
	s.OwnVerdict = nil
	s.Worker = ""
	// A pass was for the work that is now to be done again.
	s.Verdicts = slices.DeleteFunc(s.Verdicts, func(v Verdict) bool { return v.Passed })
	if len(s.Verdicts) == 0 {
		s.Verdicts = nil
	}
}

// Fail fails a card for good, and with it the run, unless that is a queue.
func (s *Status) Fail(id ID, reason string) error {
	e, err := s.Find(id)
	if err != nil || e.State == Failed {
		return err
	}
	if e.State == Done {
		return s.finishedError(e)
	}
	e.DispatchNote = reason
	s.log(e, "Failed: "+headline(reason))
	s.finish(e, Failed, reason)
	return nil
}

// finish is the one way for a card to become done or failed.
func (s *Status) finish(e Entry, state State, reason string) {
	e.State = state
	e.HandedOverAt = ""
	e.Worker = ""
	if state == Done {
		e.Gate = GatePassed
		e.CompletedAt = now()
		e.LastFeedback = ""
		e.LastFailedAttempt = 0
		e.DispatchNote = ""
	} else {
		e.Gate = GateFailed
		if !s.Plan.Queue { // a queue goes on, until Settle ends the run
			s.failAt(e.ID, reason)
		}
	}
	e.updateLoop()
	s.Settle()
	// A card that ends after its run failed belongs in the record too.
	s.ended = s.State.Finished()
}

// SetGate sets the gate and nothing else. It is no verdict, so it finishes nothing.
func (s *Status) SetGate(id ID, gate Gate) error {
	if !slices.Contains([]Gate{GatePending, GateChecking, GatePassed, GateFailed}, gate) {
		return fmt.Errorf("a gate is pending, checking, passed or failed, not %q", gate)
	}
	e, err := s.Find(id)
	if err != nil {
		return err
	}
	if s.checkerOwns(e) {
		if e.State.Finished() || e.HandedOverAt != "" {
			return nil
		}
		if gate != GatePending {
			gate = GateChecking
		}
	}
	e.Gate = gate
	return nil
}

// headline is the first line of a text, cut to fit a beat.
func headline(text string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return fmt.Sprintf("%.140s", strings.TrimSpace(first))
}
