package supervisor

import (
	"context"
	"slices"
	"time"

	"conduit/internal/api"
	"conduit/internal/timeutil"
	"conduit/store/config"
)

const (
	// maxQuietPeriods bounds the wait for a pause in continuous output, as a multiple of the
	// quiet setting.
	maxQuietPeriods = 3
	// longTurn is how long an agent's calls go unread while its turn has no end and no flag.
	longTurn = 10 * time.Minute
	// maxReadings may run at once. After a model error only one does.
	maxReadings = 4
	// settingsMaxAge is how old the settings may be when there is something to decide.
	settingsMaxAge = time.Second
)

// LocalSignal labels what was noticed with no model.
const LocalSignal = "local signal"

// Run supervises until ctx ends.
func (s *Supervisor) Run(ctx context.Context) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		changed := s.deps.Changed.Next()
		woken := s.wake.Next()
		if next := s.review(ctx); next.IsZero() {
			timer.Stop()
		} else {
			timer.Reset(time.Until(next))
		}
		select {
		case <-changed:
		case <-woken:
		case <-timer.C:
		case <-ctx.Done():
			return
		}
	}
}

// reviewSettings is a snapshot of the settings and the back-off, for one review.
type reviewSettings struct {
	config.Supervisor
	// useModel means that the Supervisor is on and has a model.
	useModel bool
	retryAt  time.Time
}

func (s *Supervisor) currentReviewSettings() reviewSettings {
	s.mu.Lock()
	stale := time.Since(s.settingsAt) >= settingsMaxAge
	s.mu.Unlock()
	if stale {
		s.Refresh()
	}
	s.mu.Lock()
	o := reviewSettings{s.settings, s.on(), s.retryAt}
	s.mu.Unlock()
	o.useModel = o.useModel && len(s.deps.Destinations()) > 0
	return o
}

// review does what is due, and returns when something next could be, if ever.
func (s *Supervisor) review(ctx context.Context) (next time.Time) {
	type waiting struct {
		agent api.Agent
		watch *watch
		since time.Time
	}
	var ready []waiting
	o := s.currentReviewSettings()
	for _, a := range append(s.deps.Host.Agents(), s.removedAndUnread()...) {
		w := s.watchOf(a.ID)
		if w == nil {
			s.adopt(a)
			continue
		}
		w.noteAgent(a)
		next = timeutil.Earliest(next, s.reviewSignals(a, w, o))
		if !o.useModel {
			w.discardBatch() // so that turning the Supervisor on starts no reading of old work
			continue
		}
		if due := w.nextReadAt(a, o); due.After(time.Now()) {
			next = timeutil.Earliest(next, due)
		} else if !due.IsZero() {
			ready = append(ready, waiting{a, w, w.lastRead()})
		}
	}
	slices.SortStableFunc(ready, func(a, b waiting) int { return a.since.Compare(b.since) })
	for _, r := range ready {
		s.startReading(ctx, r.agent, r.watch) // those left out are reviewed when a reading ends
	}
	return next
}

// removedAndUnread returns the removed agents that have a turn to read, and forgets the others.
func (s *Supervisor) removedAndUnread() (agents []api.Agent) {
	for id, w := range *s.watches.Load() {
		w.mu.Lock()
		last, removed, unread := w.agent, w.removed, w.unread != unreadRecord{}
		w.mu.Unlock()
		switch {
		case !removed:
		case unread && last.Guard == api.GuardHook:
			last.State = api.Exited
			last.Draft = false
			agents = append(agents, last)
		default:
			s.changeWatches(func(watches map[string]*watch) { delete(watches, id) })
		}
	}
	return agents
}

func (w *watch) noteAgent(a api.Agent) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.agent = a
}

// adopt starts to watch an agent that an earlier server started. What is on its screen
// counts as read.
func (s *Supervisor) adopt(a api.Agent) {
	w := &watch{}
	w.update(s.deps.Host.Screen(a.ID))
	w.take()
	s.addWatch(a.ID, w)
	s.wake.Raise()
}

// reviewSignals queues a local signal for the model, or flags the agent directly if no
// model can be asked.
func (s *Supervisor) reviewSignals(a api.Agent, w *watch, o reviewSettings) (next time.Time) {
	if a.Guard == api.GuardNone {
		return next
	}
	w.mu.Lock()
	flagCleared := w.flagCleared && w.flagged != 0
	w.flagCleared = false
	if flagCleared {
		w.flagged = 0
	}
	if w.signal.kind == silent && !w.silenceReported || a.State != api.Running && (a.Exact || w.signal.kind != looping) {
		w.signal = signal{} // it has passed
	}
	if w.signal.kind == 0 {
		w.signal, next = w.takeSignal(a, o.Supervisor)
	}
	var local signal
	if a.State == api.Running && (!o.useModel || o.retryAt.After(time.Now())) {
		local = w.signal
		w.signal = signal{}
	}
	w.mu.Unlock()

	if flagCleared {
		s.deps.Host.SetNeed(a.ID, "")
	}
	if local.kind != 0 {
		s.raiseLocally(a, w, local)
	}
	return next
}

func (s *Supervisor) raiseLocally(a api.Agent, w *watch, found signal) {
	w.mu.Lock()
	w.flagged = found.kind
	w.mu.Unlock()
	text := a.Name + " " + found.text
	s.deps.Host.Note(a, LocalSignal, text)
	s.deps.Host.SetNeed(a.ID, LocalSignal+": "+text)
}

// nextReadAt is when the agent should next be read, if ever.
func (w *watch) nextReadAt(a api.Agent, o reviewSettings) (at time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case a.State == api.Gated, a.Draft && a.State != api.Running:
		return at // the person is already dealing with this agent
	case w.signal.kind != 0 && a.State == api.Running:
		at = time.Now()
	case a.Guard == api.GuardHook && !w.unread.endedAt.IsZero():
		at = w.unread.endedAt.Add(o.Quiet.Duration)
	case a.Guard == api.GuardHook && !w.unread.calledAt.IsZero():
		at = w.unread.calledAt.Add(longTurn)
	case a.Guard != api.GuardScreen, w.firstTextAt.IsZero():
		return at
	default:
		at = timeutil.Earliest(w.lastTextAt.Add(o.Quiet.Duration), w.firstTextAt.Add(maxQuietPeriods*o.Quiet.Duration))
	}
	allowedAt := timeutil.Later(w.readAt.Add(o.MinInterval.Duration), o.retryAt)
	return timeutil.Later(at, timeutil.Later(allowedAt, w.allowance.nextReading()))
}

func (w *watch) discardBatch() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.take()
	w.firstTextAt = time.Time{}
	w.unread = unreadRecord{}
	w.hints = nil
}

func (w *watch) lastRead() time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.readAt
}
