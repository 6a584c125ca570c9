package dispatch

import (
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
	// lastWords is how long a worker may go on once it has had its turn.
	lastWords = time.Second
	// learnWithin bounds a model's thoughts on a card that has passed.
	learnWithin = 2 * time.Minute
)

// claim is a card that holds a slot, from its launch until its worker has gone.
type claim struct {
	id board.ID
	// attempt is the one that the worker was started for.
	attempt int
	// worker is empty until its pane has started.
	worker string
	// notes are yet to be logged.
	notes   []string
	trouble error

	exited bool
	exit   worker.Exit
	// ended is closed at the exit.
	ended chan struct{}
	// survives means that the worker could not be ended.
	survives bool
	// settled means that the card is finished, and dismissed that its worker's time is running out.
	settled, dismissed bool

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
	c := &claim{id: id, attempt: e.Attempt, ended: make(chan struct{}), check: check{seen: stampOf(job.Receipt)}}
	l.active[id] = c
	l.clockLaunch(s, i)
	previous := e.Worker
	l.then(func() { l.work(c, job, previous) })
	return nil
}

// work starts a worker in place of the last attempt's, and follows it to its end.
func (l *loop) work(c *claim, job worker.Job, previous string) {
	defer close(c.ended)
	if previous != "" {
		_ = l.Host.Remove(l.ctx, previous) // it has ended, and at worst its screen stays
	}
	// A start that is given up on might leave a worker that nobody knows of.
	id, err := l.Host.Start(context.WithoutCancel(l.ctx), job)
	if err != nil {
		l.events <- func() {
			c.exited = true
			c.trouble = fmt.Errorf("its worker could not start: %w", err)
		}
		return
	}
	spawned := time.Now()
	l.events <- func() { c.worker = id }
	exit, err := l.Host.Wait(l.following, id, func() {
		l.events <- func() { c.notes = append(c.notes, "Held at a gate; decide it in Conduit, or see `conduit gates`.") }
	})
	exited := time.Now()
	l.events <- func() {
		if err != nil {
			l.fault = fmt.Errorf("follow the worker of card %s: %w", c.id, err)
		}
		if c.survives {
			l.survivors--
		}
		c.exited = true
		c.exit = exit
		l.refused[c.id] = append(l.refused[c.id], exit.Refused...)
		l.timings[c.id].worked(spawned, exited, exit)
	}
}

// tend takes a card as far as what is known of its worker and its check allows.
func (l *loop) tend(s *board.Status, c *claim) error {
	e, err := s.Find(c.id)
	if err != nil {
		return err
	}
	for _, note := range c.notes {
		_ = s.Log(c.id, note) // the card is there
	}
	c.notes = nil
	if !c.settled {
		if err := l.judge(s, e, c); err != nil {
			return err
		}
	}
	if e.State.Finished() && !c.settled {
		c.settled = true
		if e.State == board.Done && l.Learner != nil {
			l.then(func() { l.learn(s, e) })
		}
	}
	if id := c.worker; l.spent(e, c) && id != "" && !c.exited && !c.dismissed {
		c.dismissed = true
		l.then(func() { l.dismiss(c, id) })
	}
	gone := c.survives || c.exited && !c.checking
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
		if id := c.worker; e.State == board.Done && id != "" && !c.survives {
			l.then(func() { _ = l.Host.Remove(l.ctx, id) }) // it has ended, and at worst its screen stays
		}
	}
	return nil
}

// dismiss ends a worker that does not leave by itself.
func (l *loop) dismiss(c *claim, id string) {
	select {
	case <-c.ended:
		return
	case <-time.After(lastWords):
	}
	if err := l.Host.Stop(l.ctx, id); err != nil {
		l.events <- func() {
			c.survives = !c.exited
			if c.survives {
				l.survivors++
				c.notes = append(c.notes, "Its worker cannot be ended: "+err.Error())
			}
		}
	}
}

// learn holds up no card, only the dispatcher's exit.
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
