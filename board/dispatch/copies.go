package dispatch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"conduit/board"
	"conduit/board/workcopy"
)

// needsCopy reports whether a card that starts now works in a copy of the checkout. One
// that no other can run beside works in the checkout itself. A queue may grow at any time.
func (l *loop) needsCopy(s *board.Status, i int) bool {
	if l.Copies == nil {
		return false
	}
	alone := l.Cap == 1 || !isQueue(s) && l.kin[i] == len(s.Plan.Steps)-1 && len(l.active) == 0
	return !alone || l.Copies.Has(i)
}

// checkoutIsTaken reports whether an agent works in the checkout itself. A card that is
// added meanwhile waits, since that agent could overwrite what it lands.
func (l *loop) checkoutIsTaken() bool {
	return l.Copies != nil && slices.ContainsFunc(slices.Collect(maps.Values(l.active)), func(c *slot) bool { return !c.copied })
}

// land brings a passed card's work into the checkout. If another card has landed since its
// copy was made, the project's check first has to pass on the two together.
func (l *loop) land(h handIn, r review) (review, error) {
	l.checkout.Lock()
	defer l.checkout.Unlock()
	overtaken := l.Copies.Overtaken(h.index)
	var err error
	if overtaken && l.Check != "" {
		r, err = l.checkTogether(h, r)
	}
	if err == nil && r.verdict.Passed {
		r.notes, err = l.Copies.Land(l.ctx, h.index)
	}
	if conflict, ok := errors.AsType[*workcopy.Conflict](err); ok {
		return review{verdict: failedVerdict(conflict, h.receipt), overtaken: overtaken}, nil
	}
	if err != nil {
		return r, fmt.Errorf("its work could not land: %w", err)
	}
	return r, nil
}

func (l *loop) checkTogether(h handIn, r review) (review, error) {
	place, err := l.Copies.Update(l.ctx, h.index)
	if err != nil {
		return r, err
	}
	h.dir = place.Dir
	result, err := l.runCheck(h)
	if err == nil && !passed(result) {
		r.verdict = redVerdict(result, " once the work of other cards was added", h.receipt)
	}
	return r, err
}

// dropCopy removes the copy of a card that is done.
func (l *loop) dropCopy(i int) {
	if _, err := l.Copies.Remove(context.WithoutCancel(l.ctx), i); err != nil {
		l.say("[%d] Its copy is left: %v", i, err)
	}
}

// sweepCopies removes all but the copies in which this run's unfinished cards have work.
// No task may be running.
func (l *loop) sweepCopies() error {
	if l.Copies == nil {
		return nil
	}
	s := l.last
	left, err := l.Copies.Sweep(context.WithoutCancel(l.ctx), func(card int, run string) bool {
		return run == s.RunID && card < len(s.Plan.Steps) && !s.Plan.Steps[card].Retired && s.Steps[board.Index(card)].State != board.Done
	})
	for _, card := range slices.Sorted(maps.Keys(left)) {
		l.say("[%d] Work that has not landed is in %s", card, left[card])
	}
	if err != nil {
		return fmt.Errorf("clear the cards' copies: %w", err)
	}
	return nil
}
