package dispatch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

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
	// review has come back, and is yet to be recorded.
	review   *review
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

// judge records what is known of the work, or has it reviewed.
func (l *loop) judge(s *board.Status, e board.Entry, c *slot) error {
	if l.judges() && e.State == board.Done {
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
	if isQueue(s) && c.exited && c.err == nil && !e.State.Finished() {
		c.err = c.writeReplyAsReceipt(l.Root.ReceiptPath(c.id, e.Card))
	}
	switch {
	case e.State.Finished():
		return nil
	case c.err != nil:
		return s.Fail(c.id, c.err.Error())
	case !l.judges():
		return selfCheck(s, e, c)
	case c.review != nil:
		if err := c.recordReview(s, e); err != nil {
			return s.Fail(c.id, err.Error())
		}
	}
	// An agent is judged when its turn ends, since it may change its work until then.
	handedIn := c.exited || e.HandedOverAt != "" && l.Copies == nil
	if !handedIn || c.checking || l.workerDone(e, c) {
		return nil
	}
	receipt, receiptErr := s.Receipt(c.id)
	checker := l.checkerOf(s)
	problem := c.receiptProblem(receipt, receiptErr)
	if checker == nil {
		problem = cmp.Or(c.ownProblem(e), problem)
	}
	if problem != nil {
		_, err := s.Judge(c.id, failedVerdict(problem, receipt))
		if errors.Is(err, board.ErrReceiptChanged) {
			return l.judge(s, e, c)
		}
		return err
	}
	c.checking = true
	i, _ := c.id.Index()
	h := handIn{
		index: i, card: e.Card, input: s.Input, attempt: max(e.Attempt, 1), receipt: receipt, checker: checker, own: e.OwnVerdict,
		workers: slices.Clone(l.workers[c.id]), name: paneName(s, i), copied: c.copied,
	}
	l.afterCommit(func() { l.runReview(c, h) })
	return s.HandOver(c.id)
}

// recordReview acts on a verdict. One on a receipt that has changed since is dropped.
func (c *slot) recordReview(s *board.Status, e board.Entry) error {
	r := *c.review
	c.review = nil
	if r.overtaken {
		// It is no fault of the work, and it cannot go on for ever, so it costs no attempt.
		e.LastFeedback = r.verdict.Evidence
		return s.Requeue(c.id, "Starting again: "+r.verdict.Evidence)
	}
	_, err := s.Judge(c.id, r.verdict)
	switch {
	case errors.Is(err, board.ErrReceiptChanged):
		c.rewrites++
		return nil
	case err == nil && r.verdict.Passed:
		e.Verdict().Independent = r.byModel
	}
	return err
}

// workerDone reports whether the worker is no longer needed. Where the dispatcher judges, a
// worker gets one verdict, so that each retry starts from a brief with the feedback.
func (l *loop) workerDone(e board.Entry, c *slot) bool {
	return e.State.Finished() || l.judges() && (e.Attempt != c.attempt || e.State == board.Pending && c.exited)
}

// writeReplyAsReceipt stands in for a worker that has ended well, and written none.
func (c *slot) writeReplyAsReceipt(path string) error {
	stamp := statStamp(path)
	if !c.endedWell() || stamp != c.atLaunch && stamp.size > 0 {
		return nil
	}
	return os.WriteFile(path, []byte(cmp.Or(strings.TrimSpace(c.exit.Reply), "The worker ended without an error, and wrote no receipt.")+"\n"), 0o666)
}

func (c *slot) endedWell() bool {
	return c.exit.Code != nil && *c.exit.Code == 0 && c.exit.Failure == "" && c.exit.Breach == ""
}

// ownProblem returns why an attempt that no model will read fails by the worker's own account, or nil.
func (c *slot) ownProblem(e board.Entry) error {
	switch own := e.OwnVerdict; {
	case own != nil && !own.Passed:
		return errors.New(cmp.Or(own.Evidence, "the worker failed its own check"))
	case e.Loop != nil && e.Loop.Completed < e.Loop.Total:
		return fmt.Errorf("only %d of its %d items are done", e.Loop.Completed, e.Loop.Total)
	case own != nil, !c.exited, c.endedWell(), c.exit.Breach != "":
		return nil
	case c.exit.Failure != "":
		return fmt.Errorf("the worker did not finish: %s", c.exit.Failure)
	case c.crashed():
		return fmt.Errorf("the worker exited with status %d", *c.exit.Code)
	}
	return errors.New("the worker was removed before it finished")
}

// receiptProblem returns why the attempt fails without asking the checker, or nil.
func (c *slot) receiptProblem(receipt board.Receipt, receiptErr error) error {
	switch {
	case c.exit.Breach != "":
		return fmt.Errorf("the worker was ended: %s", c.exit.Breach)
	case receiptErr != nil && c.exit.Failure != "":
		return fmt.Errorf("the worker did not finish (%s), and %w", c.exit.Failure, receiptErr)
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
		_, err = s.Record(c.id, board.Verdict{Passed: true, Evidence: "Not checked by a model: the worker exited cleanly."})
	}
	_, completeErr := s.Complete(c.id)
	if cmp.Or(err, completeErr) != nil {
		return s.Fail(c.id, cmp.Or(err, completeErr).Error())
	}
	return nil
}
