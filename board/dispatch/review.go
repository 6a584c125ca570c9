package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"conduit/board"
	"conduit/board/model"
	"conduit/board/worker"
	"conduit/internal/api"
)

// handIn is an attempt that is ready to be judged. Its task reads nothing else of the loop's state.
type handIn struct {
	index   int
	card    board.Card
	input   string
	attempt int
	receipt board.Receipt
	// checker is nil if no model judges it, and own is then the worker's verdict, if any.
	checker model.Model
	own     *board.Verdict
	workers []string
	// name is its pane's.
	name string
	// copied means that the work is in a copy, whose dir is found out by the review.
	copied bool
	dir    string
}

// review is what has come of a hand-in.
type review struct {
	verdict board.Verdict
	// byModel means that a model has read the work.
	byModel bool
	// overtaken means that it passed, and then conflicted with a card that landed first.
	overtaken bool
	notes     []string
}

// runReview judges a hand-in and lands it, and reports back.
func (l *loop) runReview(c *slot, h handIn) {
	began := time.Now()
	r, err := l.review(h, func() {
		l.events <- func() {
			c.waitsForCap = true
			c.notes = append(c.notes, capNote)
		}
	})
	took := time.Since(began)
	l.events <- func() {
		c.checking = false
		c.waitsForCap = false
		c.review = &r
		c.notes = append(c.notes, r.notes...)
		c.err = err // the work may be good, so this fails the card rather than have it redone
		if t := l.timings[c.id]; t != nil {
			t.Spans[checking] += took.Milliseconds()
		}
	}
}

// review has the project's check run, then asks the checker, and then lands the work. It
// calls onCap if the checker has to wait for the daily cap.
func (l *loop) review(h handIn, onCap func()) (review, error) {
	seen, err := l.gather(&h)
	if err == nil && l.Check != "" {
		seen.check, err = l.runCheck(h)
	}
	r := review{byModel: h.checker != nil}
	switch {
	case err != nil:
	case l.Check != "" && !passed(seen.check):
		r.verdict = redVerdict(seen.check, "", h.receipt)
	case h.checker != nil:
		shown := seen.forModel(l.ctx)
		r.verdict, err = waitOutCap(l.ctx, func() (board.Verdict, error) { return askChecker(l.ctx, h, shown) }, onCap)
	default:
		r.verdict = l.unreadVerdict(h)
	}
	switch {
	case err != nil:
		return r, fmt.Errorf("it could not be checked: %w", err)
	case r.verdict.Passed && h.copied:
		return l.land(h, r)
	}
	return r, nil
}

// gather finds out what the workers did. It sets the hand-in's dir.
func (l *loop) gather(h *handIn) (seen evidence, err error) {
	if l.Server != nil && h.checker != nil && len(h.workers) > 0 {
		record, recordErr := l.Server.Record(l.ctx, h.workers)
		seen = evidence{Record: record, known: recordErr == nil} // history may have been cleared
	}
	if !h.copied {
		return seen, nil
	}
	work, err := l.Copies.Review(l.ctx, h.index)
	h.dir = work.Top
	seen.Record = worker.Record{Top: work.Top, Files: work.Files, Calls: seen.Calls, Hooked: seen.Hooked}
	seen.commits = work.Commits
	seen.known = true
	return seen, err
}

// runCheck runs the project's check where the card's work is. What it leaves in a copy does not land.
func (l *loop) runCheck(h handIn) (api.Check, error) {
	if !h.copied {
		l.checkout.Lock()
		defer l.checkout.Unlock()
	}
	result, err := l.Server.Check(l.ctx, "check-"+h.name, h.dir)
	if h.copied {
		err = cmp.Or(err, l.Copies.Disregard(context.WithoutCancel(l.ctx), h.index))
	}
	return result, err
}

func passed(result api.Check) bool { return result.State == api.CheckPassed }

// feedbackLines is how much of a check's output is passed on.
const feedbackLines = 60

func redVerdict(result api.Check, when string, receipt board.Receipt) board.Verdict {
	headline := fmt.Sprintf("The project's check `%s` failed%s (%s).", result.Command, when, result.Failure)
	return board.Verdict{Summary: headline, Evidence: headline + "\n\n" + result.LastLines(feedbackLines), ReceiptHash: receipt.Hash}
}

// unreadVerdict passes work that no model has read, and says so.
func (l *loop) unreadVerdict(h handIn) board.Verdict {
	v := board.Verdict{Passed: true, Summary: "Not checked by a model.", ReceiptHash: h.receipt.Hash}
	if l.Check != "" {
		v.Summary = fmt.Sprintf("Not checked by a model; `%s` passed.", l.Check)
	}
	v.Evidence = v.Summary
	if h.own != nil {
		v.Evidence = h.own.Evidence
		v.Summary = cmp.Or(h.own.Summary, v.Summary)
		v.Made = h.own.Made
		v.Checked = h.own.Checked
	}
	return v
}
