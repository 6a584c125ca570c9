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

// check is the state of the check of a slot's receipt.
type check struct {
	// atLaunch is the receipt as it was at the launch.
	atLaunch fileStamp
	checking bool
	// waitsForCap means that the daily cap on model use holds the check up.
	waitsForCap bool
	// verdict has come from the checker, and is yet to be recorded.
	verdict  *board.Verdict
	rewrites int
}

// fileStamp changes whenever a file is written, even with the same text.
type fileStamp struct {
	changed unix.Timespec
	inode   uint64
	size    int64
}

func statStamp(path string) fileStamp {
	var file unix.Stat_t
	_ = unix.Stat(path, &file) // no file has the zero stamp
	return fileStamp{file.Ctim, file.Ino, file.Size}
}

// judge records what is known of the work, or has the checker asked about it.
func (l *loop) judge(s *board.Status, e board.Entry, c *slot) error {
	if l.Checker != nil && e.State == board.Done {
		// Another program marked the card as done, so it has not been checked. Reopen it.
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
	case c.err != nil:
		return s.Fail(c.id, c.err.Error())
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
	if handedIn := e.HandedOverAt != "" || c.exited; !handedIn || c.checking || l.workerDone(e, c) {
		return nil
	}
	receipt, receiptErr := s.Receipt(c.id)
	if problem := c.receiptProblem(receipt, receiptErr); problem != nil {
		_, err := s.Judge(c.id, failedVerdict(problem, receipt))
		if errors.Is(err, board.ErrReceiptChanged) {
			return l.judge(s, e, c)
		}
		return err
	}
	c.checking = true
	attempt := max(e.Attempt, 1)
	l.afterCommit(func() { l.runChecker(c, e.Card, attempt, receipt) })
	return s.HandOver(c.id)
}

// workerDone reports whether the worker is no longer needed. With a checker, a worker gets
// one verdict, so that each retry starts from a brief with the feedback.
func (l *loop) workerDone(e board.Entry, c *slot) bool {
	return e.State.Finished() || l.Checker != nil && e.Attempt != c.attempt
}

// receiptProblem returns why the attempt fails without asking the checker, or nil.
func (c *slot) receiptProblem(receipt board.Receipt, receiptErr error) error {
	switch {
	case c.exit.Breach != "":
		return fmt.Errorf("the worker was ended: %s", c.exit.Breach)
	case receiptErr != nil && c.crashed():
		return fmt.Errorf("the worker exited with status %d, and %w", *c.exit.Code, receiptErr)
	case receiptErr != nil:
		return receiptErr
	case statStamp(receipt.Path) == c.atLaunch:
		return fmt.Errorf("the receipt is stale, left from an earlier attempt; write %s afresh", receipt.Path)
	case c.rewrites >= maxRewrites:
		return errors.New("the receipt kept changing while it was checked; finish it before handing it in")
	}
	return nil
}

func (c *slot) crashed() bool { return c.exit.Code != nil && *c.exit.Code != 0 }

func failedVerdict(cause error, receipt board.Receipt) board.Verdict {
	return board.Verdict{Evidence: cause.Error(), Summary: cause.Error(), ReceiptHash: receipt.Hash}
}

func (l *loop) runChecker(c *slot, card board.Card, attempt int, receipt board.Receipt) {
	var began time.Time
	ask := func() (board.Verdict, error) {
		began = time.Now()
		return askChecker(l.ctx, l.Checker, card, attempt, receipt)
	}
	v, err := waitOutCap(l.ctx, ask, func() {
		l.events <- func() {
			c.waitsForCap = true
			c.notes = append(c.notes, capNote)
		}
	})
	took := time.Since(began)
	l.events <- func() {
		c.checking = false
		c.waitsForCap = false
		c.verdict = &v
		if err != nil {
			// The work may be good, so fail the card rather than have it redone.
			c.err = fmt.Errorf("it could not be checked: %w", err)
		}
		if t := l.timings[c.id]; t != nil {
			t.Spans[checking] += took.Milliseconds()
		}
	}
}

// selfCheck lets the worker's own verdict stand. One that gave none has passed
// itself by writing a receipt and exiting cleanly.
func selfCheck(s *board.Status, e board.Entry, c *slot) error {
	own := e.Verdict()
	gave := own != nil && (own.Passed || own.CheckID != e.LastConsumedCheckID)
	if !c.exited || !gave && e.Attempt != c.attempt {
		return nil
	}
	receipt, receiptErr := s.Receipt(c.id)
	problem := c.receiptProblem(receipt, receiptErr)
	var err error
	switch {
	case gave && !own.Passed:
	case problem != nil:
		_, err = s.Record(c.id, failedVerdict(problem, receipt))
	case gave && own.ReceiptHash != "" && own.ReceiptHash != receipt.Hash:
		_, err = s.Record(c.id, failedVerdict(board.ErrReceiptChanged, receipt))
	case gave:
	case c.exit.Code == nil || c.crashed():
		_, err = s.Record(c.id, failedVerdict(errors.New("the worker gave no verdict, and did not exit cleanly"), receipt))
	default:
		_, err = s.Record(c.id, board.Verdict{Passed: true, Evidence: "The worker wrote its receipt and exited cleanly. No model has read it."})
	}
	_, completeErr := s.Complete(c.id)
	if cmp.Or(err, completeErr) != nil {
		return s.Fail(c.id, cmp.Or(err, completeErr).Error())
	}
	return nil
}
