package dispatch

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"conduit/board"
)

// maxRewrites is how often a receipt may change under the checker before that
// costs an attempt.
const maxRewrites = 3

// check follows the judging of a claim's receipt.
type check struct {
	// seen is the receipt as it was at the launch.
	seen     stamp
	checking bool
	// verdict has come from the checker, and is yet to be recorded.
	verdict  *board.Verdict
	rewrites int
}

// stamp changes whenever a file is written, even with the same text.
type stamp struct {
	changed unix.Timespec
	inode   uint64
	size    int64
}

func stampOf(path string) stamp {
	var file unix.Stat_t
	_ = unix.Stat(path, &file) // no file has the zero stamp
	return stamp{file.Ctim, file.Ino, file.Size}
}

// judge records what is known of the work, or has the checker asked about it.
func (l *loop) judge(s *board.Status, e board.Entry, c *claim) error {
	if l.Checker != nil && e.State == board.Done {
		// Another program has written this, and it is only the worker's word.
		e.State = board.Pending
		e.CompletedAt = ""
		e.Verdicts = nil
		if s.State == board.Done {
			s.Restart()
		}
		if err := s.HandOver(c.id); err != nil {
			return err
		}
	}
	switch {
	case e.State.Finished():
		return nil
	case c.trouble != nil:
		return s.Fail(c.id, c.trouble.Error())
	case l.Checker == nil:
		return selfCheck(s, e, c)
	case c.verdict != nil:
		v := *c.verdict
		c.verdict = nil
		_, err := s.Judge(c.id, v)
		if errors.Is(err, board.ErrReceiptChanged) {
			c.rewrites++
		} else if err != nil {
			return s.Fail(c.id, err.Error())
		}
	}
	if handedIn := e.HandedOverAt != "" || c.exited; !handedIn || c.checking || l.spent(e, c) {
		return nil
	}
	receipt, unfit := s.Receipt(c.id)
	if flaw := c.flaw(receipt, unfit); flaw != nil {
		_, err := s.Judge(c.id, failure(flaw, receipt))
		if errors.Is(err, board.ErrReceiptChanged) {
			return l.judge(s, e, c)
		}
		return err
	}
	c.checking = true
	attempt := max(e.Attempt, 1)
	l.then(func() { l.ask(c, e.Card, attempt, receipt) })
	return s.HandOver(c.id)
}

// spent reports whether a worker has had its turn. Under a checker that is one
// verdict, so that each retry starts from a brief with the feedback.
func (l *loop) spent(e board.Entry, c *claim) bool {
	return e.State.Finished() || l.Checker != nil && e.Attempt != c.attempt
}

// flaw is why the work fails with no need to ask anyone, if it does.
func (c *claim) flaw(receipt board.Receipt, unfit error) error {
	switch {
	case c.exit.Breach != "":
		return fmt.Errorf("the worker was ended: %s", c.exit.Breach)
	case unfit != nil && c.crashed():
		return fmt.Errorf("the worker exited with status %d, and %w", *c.exit.Code, unfit)
	case unfit != nil:
		return unfit
	case stampOf(receipt.Path) == c.seen:
		return fmt.Errorf("the receipt is stale, left from an earlier attempt; write %s afresh", receipt.Path)
	case c.rewrites >= maxRewrites:
		return errors.New("the receipt kept changing while it was checked; finish it before handing it in")
	}
	return nil
}

func (c *claim) crashed() bool { return c.exit.Code != nil && *c.exit.Code != 0 }

func failure(cause error, receipt board.Receipt) board.Verdict {
	return board.Verdict{Evidence: cause.Error(), Summary: cause.Error(), ReceiptHash: receipt.Hash}
}

func (l *loop) ask(c *claim, card board.Card, attempt int, receipt board.Receipt) {
	began := time.Now()
	v, err := askChecker(l.ctx, l.Checker, card, attempt, receipt)
	took := time.Since(began)
	l.events <- func() {
		c.checking = false
		c.verdict = &v
		if err != nil {
			// The work may be good, so it is not done again at the checker's fault.
			c.trouble = fmt.Errorf("it could not be checked: %w", err)
		}
		if t := l.timings[c.id]; t != nil {
			t.Spans[checking] += took.Milliseconds()
		}
	}
}

// selfCheck lets the worker's own verdict stand. One that gave none has passed
// itself by writing a receipt and exiting cleanly.
func selfCheck(s *board.Status, e board.Entry, c *claim) error {
	own := e.Verdict()
	gave := own != nil && (own.Passed || own.CheckID != e.LastConsumedCheckID)
	if !c.exited || !gave && e.Attempt != c.attempt {
		return nil
	}
	receipt, unfit := s.Receipt(c.id)
	flaw := c.flaw(receipt, unfit)
	var err error
	switch {
	case gave && !own.Passed:
	case flaw != nil:
		_, err = s.Record(c.id, failure(flaw, receipt))
	case gave && own.ReceiptHash != "" && own.ReceiptHash != receipt.Hash:
		_, err = s.Record(c.id, failure(board.ErrReceiptChanged, receipt))
	case gave:
	case c.exit.Code == nil || c.crashed():
		_, err = s.Record(c.id, failure(errors.New("the worker gave no verdict, and did not exit cleanly"), receipt))
	default:
		_, err = s.Record(c.id, board.Verdict{Passed: true, Evidence: "The worker wrote its receipt and exited cleanly. No model has read it."})
	}
	_, refused := s.Complete(c.id)
	if cmp.Or(err, refused) != nil {
		return s.Fail(c.id, cmp.Or(err, refused).Error())
	}
	return nil
}
