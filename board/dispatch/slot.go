package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"conduit/board"
	"conduit/board/learn"
	"conduit/board/workcopy"
	"conduit/board/worker"
)

const (
	// defaultExitGrace is how long a worker may keep running after it is no longer needed.
	defaultExitGrace = time.Second
	// learnWithin bounds the model request that draws an insight from a passed card.
	learnWithin = 2 * time.Minute
)

// slot is a card that counts against the cap, from its launch until its worker has gone.
type slot struct {
	id board.ID
	// attempt is the one that the worker was started for.
	attempt int
	// worker is empty until its pane has started.
	worker string
	// copied means that it works in a copy of the checkout.
	copied bool
	// told has the IDs of the comments that the worker has been given.
	told map[string]bool
	// notes are yet to be logged.
	notes []string
	err   error

	exited bool
	exit   worker.Exit
	// ended is closed at the exit.
	ended chan struct{}
	// unkillable means that the worker could not be ended.
	unkillable bool
	// finished means that the card is done or failed. stopScheduled means that stopAfterGrace
	// has been started for its worker.
	finished, stopScheduled bool

	check
}

// launch marks a card as running, and then starts its worker.
func (l *loop) launch(s *board.Status, i int) error {
	id := board.Index(i)
	if err := s.Start(id, ""); err != nil {
		return err
	}
	e, err := s.Find(id)
	if err != nil {
		return err
	}
	receipt := l.Root.ReceiptPath(id, e.Card)
	if err := os.MkdirAll(filepath.Dir(receipt), 0o777); err != nil {
		return err
	}
	c := &slot{
		id: id, attempt: e.Attempt, copied: l.needsCopy(s, i), told: map[string]bool{},
		ended: make(chan struct{}), check: check{atLaunch: statStamp(receipt)},
	}
	for _, note := range comments(s, id) {
		c.told[note.ID] = true
	}
	l.active[id] = c
	l.recordLaunch(s, i)
	briefing := Briefing{Program: l.Program, Script: l.Script, Check: l.Check, Refused: l.refused[id]}
	previous := e.Worker
	if earlier := l.workers[id]; len(earlier) > 0 {
		previous = earlier[len(earlier)-1]
	}
	l.afterCommit(func() { l.runWorker(c, s, e, briefing, previous) })
	return nil
}

func paneName(s *board.Status, i int) string {
	return fmt.Sprintf("%.28s-%d", board.Slug(s.Workflow), i)
}

// startWorker makes a card's copy if it needs one, and starts its worker there.
func (l *loop) startWorker(s *board.Status, e board.Entry, copied bool, briefing Briefing) (id string, err error) {
	i, _ := e.ID.Index()
	if copied {
		briefing.Checkout = l.Copies.Checkout()
		briefing.Copy, err = l.Copies.Open(l.ctx, i, s.RunID)
		if err != nil {
			return "", err
		}
	} else if l.Copies != nil {
		briefing.Copy.GitDirs = workcopy.GitDirs(l.Copies.Checkout())
	}
	// Start is never cancelled, since that could leave a worker whose ID is unknown.
	return l.Host.Start(context.WithoutCancel(l.ctx), worker.Job{
		Card: i, Name: paneName(s, i), Task: e.Card.Label(), Brief: Brief(s, e, briefing), Receipt: l.Root.ReceiptPath(e.ID, e.Card),
		Dir: briefing.Copy.Dir, RootDir: l.Root.Dir, GitDirs: briefing.Copy.GitDirs, Input: s.Input, SkillDir: briefing.skillDir(s),
	})
}

// runWorker starts a worker in place of the last attempt's, and follows it to its end.
func (l *loop) runWorker(c *slot, s *board.Status, e board.Entry, briefing Briefing, previous string) {
	defer close(c.ended)
	if previous != "" {
		_ = l.Host.Remove(l.ctx, previous) // it has ended, and at worst its screen stays
	}
	id, err := l.startWorker(s, e, c.copied, briefing)
	if err != nil {
		l.events <- func() {
			c.exited = true
			c.err = fmt.Errorf("its worker could not start: %w", err)
		}
		return
	}
	spawned := time.Now()
	l.events <- func() {
		c.worker = id
		l.workers[c.id] = append(l.workers[c.id], id)
	}
	exit, err := l.Host.Wait(l.waitCtx, id, func() {
		l.events <- func() { c.notes = append(c.notes, "Held at a gate; decide it in Conduit, or see `conduit gates`.") }
	})
	exited := time.Now()
	l.events <- func() {
		if err != nil {
			l.err = fmt.Errorf("follow the worker of card %s: %w", c.id, err)
		}
		if c.unkillable {
			l.unkillable--
		}
		c.exited = true
		c.exit = exit
		l.refused[c.id] = append(l.refused[c.id], exit.Refused...)
		l.timings[c.id].recordWorker(spawned, exited, exit)
	}
}

// advance moves a card on, according to the latest state of its worker and its check.
func (l *loop) advance(s *board.Status, c *slot) error {
	e, err := s.Find(c.id)
	if err != nil {
		return err
	}
	for _, note := range c.notes {
		_ = s.Log(c.id, note) // the card is there
	}
	c.notes = nil
	l.passOnComments(s, c)
	if !c.finished {
		if err := l.judge(s, e, c); err != nil {
			return err
		}
	}
	if e.State.Finished() && !c.finished {
		c.finished = true
		if e.State == board.Done && l.Learner != nil && !isQueue(s) {
			l.afterCommit(func() { l.learn(s, e) })
		}
	}
	if id := c.worker; l.workerDone(e, c) && id != "" && !c.exited && !c.stopScheduled {
		c.stopScheduled = true
		l.afterCommit(func() { l.stopAfterGrace(c, id) })
	}
	gone := c.unkillable || c.exited && !c.checking
	if gone && !e.State.Finished() {
		if err := s.Requeue(c.id, ""); err != nil {
			return err
		}
	}
	if e.State != board.Done && c.worker != "" {
		e.Worker = c.worker
	}
	if gone {
		delete(l.active, c.id)
		if e.State == board.Done && !c.unkillable {
			l.afterCommit(func() { l.clearAway(c) })
		}
	}
	return nil
}

// clearAway removes the pane and the copy of a card that is done.
func (l *loop) clearAway(c *slot) {
	if c.worker != "" {
		_ = l.Host.Remove(l.ctx, c.worker) // it has ended, and at worst its screen stays
	}
	if i, _ := c.id.Index(); c.copied {
		l.dropCopy(i)
	}
}

// passOnComments sends the worker those that have been made since its brief.
func (l *loop) passOnComments(s *board.Status, c *slot) {
	id := c.worker
	for _, note := range comments(s, c.id) {
		if l.Server == nil || id == "" || c.exited || c.told[note.ID] {
			continue
		}
		c.told[note.ID] = true
		l.afterCommit(func() {
			err := l.Server.Send(l.ctx, id, note.ID, "A comment on your card: "+note.Text)
			switch {
			case err == nil:
				l.events <- func() { c.notes = append(c.notes, "A comment was sent to its worker.") }
			case !errors.Is(err, errors.ErrUnsupported):
				l.events <- func() { c.notes = append(c.notes, "A comment did not reach its worker: "+err.Error()) }
			}
		})
	}
}

// stopAfterGrace stops a worker that has not exited within exitGrace.
func (l *loop) stopAfterGrace(c *slot, id string) {
	select {
	case <-c.ended:
		return
	case <-time.After(cmp.Or(l.exitGrace, defaultExitGrace)):
	}
	if err := l.Host.Stop(l.ctx, id); err != nil {
		l.events <- func() {
			c.unkillable = !c.exited
			if c.unkillable {
				l.unkillable++
				c.notes = append(c.notes, "Its worker cannot be ended: "+err.Error())
			}
		}
	}
}

// learn draws an insight from a passed card. It delays no other card, only the
// dispatcher's exit.
func (l *loop) learn(s *board.Status, e board.Entry) {
	l.learning <- struct{}{}
	defer func() { <-l.learning }()
	ctx, cancel := context.WithTimeout(l.ctx, learnWithin)
	defer cancel()
	item, added, err := learn.Card(ctx, l.Learner, s, e)
	switch {
	case added:
		l.say("[%s] Learned %s: %s", e.ID, item.ID, item.Detail)
	case err != nil && l.ctx.Err() == nil:
		l.say("[%s] Nothing was learned: %v", e.ID, err)
	}
}
