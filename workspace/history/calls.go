package history

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"conduit/workspace/history/snapshot"
	"conduit/workspace/history/turn"
)

// saveWithin is how long a call waits while what it names is saved.
const saveWithin = time.Minute

// Called logs a call that has yet to be judged. The same key again adds nothing.
func (r *Recorder) Called(call turn.Call) {
	call.Text = clip(call.Text, maxCall)
	r.do(func() {
		r.reopen(false)
		r.log.add(turn.Entry{Call: &call})
	})
}

// Refused notes that a call will not run.
func (r *Recorder) Refused(key, why string) {
	r.do(func() {
		if slices.ContainsFunc(r.log.current.Calls, func(c turn.Call) bool { return c.Key == key }) {
			r.log.add(turn.Entry{Call: &turn.Call{Key: key, Finished: true, Failed: true, Result: clip(why, maxResult)}})
		}
		r.inCheckout(func(c *checkout) error { return c.discardWindow(r.agent.ID, key) })
	})
}

// Allow takes a snapshot before a call runs. What changes from then until its result is
// the call's. If the snapshot fails or takes too long, the turn is flagged.
func (r *Recorder) Allow(ctx context.Context, key, command string, scope Scope) {
	if scope.Only && len(scope.Paths) == 0 {
		return
	}
	scanned := r.do(func() {
		r.inCheckout(func(c *checkout) error {
			if c.window(r.agent.ID, key) != nil {
				return nil
			}
			return c.scan(context.Background(), snapshot.Quick)
		})
	})
	opened := r.do(func() {
		r.inCheckout(func(c *checkout) error {
			if c.window(r.agent.ID, key) != nil {
				return nil
			}
			limited, cancel := context.WithTimeout(context.Background(), saveWithin)
			defer cancel()
			gaps, err := r.openWindow(limited, c, window{Key: key, Command: command}, scope)
			r.log.flagGaps(gaps)
			return err
		})
	})
	if !await(ctx, scanned, snapshotWithin) || !await(ctx, opened, saveWithin) {
		r.do(func() { r.log.notSaved(errors.New("a call ran before its snapshot was ready")) })
	}
}

// openWindow returns what of the scope could not be saved.
func (r *Recorder) openWindow(ctx context.Context, c *checkout, call window, scope Scope) ([]snapshot.Gap, error) {
	call.Command = clip(call.Command, maxCall)
	call.OnlyNamed = scope.Only
	for _, path := range slices.Sorted(slices.Values(scope.Paths)) {
		call.Named = append(call.Named, snapshot.Name(path))
	}
	w := r.newWindow(call)
	gaps, err := c.addExtras(ctx, w, scope, w.SaveID != "")
	c.windows = append(c.windows, w)
	return gaps, cmp.Or(err, c.saveWindows())
}

// Result is how a call has ended.
type Result struct {
	// ID and Call are as in the call.
	ID, Call string
	Text     string
	Failed   bool
}

// Finished logs a call's result, and what it has changed.
func (r *Recorder) Finished(ctx context.Context, result Result) {
	at := time.Now()
	await(ctx, r.do(func() {
		for _, t := range []*turn.Turn{&r.log.current, &r.log.previous} {
			if call, found := t.Unfinished(result.ID, clip(result.Call, maxCall)); found {
				r.finish(t, call, at)
				r.log.addTo(t, turn.Entry{Call: &turn.Call{Key: call.Key, Finished: true, Failed: result.Failed, Result: clip(result.Text, maxResult)}})
				r.inspectSoon()
				return
			}
		}
	}), snapshotWithin)
}

func (r *Recorder) finish(t *turn.Turn, call turn.Call, at time.Time) {
	r.inCheckout(func(c *checkout) error {
		w := c.window(r.agent.ID, call.Key)
		closed, outlasted := r.outlasting[call.Key]
		delete(r.outlasting, call.Key)
		switch {
		case w != nil:
		case !outlasted:
			return nil // it changes nothing
		default:
			w = r.newWindow(closed)
			w.Turn = t.Number
			c.windows = append(c.windows, w)
		}
		w.Waiting = false
		w.Until = at
		err := c.scan(context.Background(), snapshot.Quick)
		if err == nil && w.SaveID != "" {
			err = r.project.save(w.SaveID).update(func(s *saveRecord) { s.Exact = true })
		}
		return err
	})
	if !t.Running() {
		r.log.end(t, "", "")
	}
}

// dialogSlack is how long after a call has begun its agent may say that the dialog has closed.
const dialogSlack = time.Second

// Waiting says whether the agent's latest call waits at a dialog of the agent's own. What
// changes meanwhile is not its work.
func (r *Recorder) Waiting(waiting bool) {
	at := time.Now()
	r.do(func() {
		r.inCheckout(func(c *checkout) error {
			windows := c.windowsOf(r.agent.ID)
			for i, w := range windows {
				if w.Waiting && !waiting {
					w.Since = at.Add(-dialogSlack)
				}
				w.Waiting = waiting && i == len(windows)-1 && r.isLatestCall(w.Key)
			}
			return c.saveWindows()
		})
	})
}

func (r *Recorder) isLatestCall(key string) bool {
	calls := r.log.current.Calls
	return len(calls) > 0 && calls[len(calls)-1].Key == key
}

// Pause says that the agent's work waits for the person, who may edit files meanwhile. So
// what changes until resume returns is not sure to be the agent's.
func (r *Recorder) Pause(ctx context.Context) (resume func()) {
	setUnsureBefore := func(until time.Time) {
		await(context.WithoutCancel(ctx), r.do(func() {
			r.inCheckout(func(c *checkout) error {
				err := c.scan(context.Background(), snapshot.Quick)
				for _, w := range c.windowsOf(r.agent.ID) {
					if w.SaveID == "" {
						w.UnsureBefore = until
					}
				}
				return cmp.Or(err, c.saveWindows())
			})
		}), snapshotWithin)
	}
	setUnsureBefore(time.Now().Add(KeepContent))
	return func() { setUnsureBefore(time.Time{}) }
}

// Ended notes that a saved command of a script has ended. The script has gone on since, so
// the changes are not the command's alone.
func (r *Recorder) Ended(key string) {
	at := time.Now()
	r.do(func() {
		r.inCheckout(func(c *checkout) error {
			if w := c.window(r.agent.ID, key); w != nil {
				w.Until = at
			}
			return c.scan(context.Background(), snapshot.Quick)
		})
	})
}
