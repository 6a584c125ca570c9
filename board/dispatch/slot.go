package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"conduit/board"
	"conduit/board/learn"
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
	job := worker.Job{
		Card: i, Name: fmt.Sprintf("%.28s-%d", board.Slug(s.Workflow), i),
		Brief: Brief(s, e, l.Program, l.refused[id]), Receipt: l.Root.ReceiptPath(id, e.Card),
	}
	if err := os.MkdirAll(filepath.Dir(job.Receipt), 0o777); err != nil {
		return err
	}
	c := &slot{id: id, attempt: e.Attempt, ended: make(chan struct{}), check: check{atLaunch: statStamp(job.Receipt)}}
	l.active[id] = c
	l.recordLaunch(s, i)
	previous := e.Worker
	l.afterCommit(func() { l.runWorker(c, job, previous) })
	return nil
}

// runWorker starts a worker in place of the last attempt's, and follows it to its end.
func (l *loop) runWorker(c *slot, job worker.Job, previous string) {
	defer close(c.ended)
	if previous != "" {
		_ = l.Host.Remove(l.ctx, previous) // it has ended, and at worst its screen stays
	}
	// Start is never cancelled, since that could leave a worker whose ID is unknown.
	id, err := l.Host.Start(context.WithoutCancel(l.ctx), job)
	if err != nil {
		l.events <- func() {
			c.exited = true
			c.err = fmt.Errorf("its worker could not start: %w", err)
		}
		return
	}
	spawned := time.Now()
	l.events <- func() { c.worker = id }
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
	if !c.finished {
		if err := l.judge(s, e, c); err != nil {
			return err
		}
	}
	if e.State.Finished() && !c.finished {
		c.finished = true
		if e.State == board.Done && l.Learner != nil {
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
		if id := c.worker; e.State == board.Done && id != "" && !c.unkillable {
			l.afterCommit(func() { _ = l.Host.Remove(l.ctx, id) }) // it has ended, and at worst its screen stays
		}
	}
	return nil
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
