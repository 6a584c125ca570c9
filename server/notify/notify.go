// Package notify runs the person's notify command when something waits and nobody
// is at a keyboard.
//
// Each waiting item is notified once, also across a restart, and one run of the command
// covers all that waits. The command gets the event on its stdin only, with secrets
// redacted. It comes from the person's own config.toml, which is read again before each
// run. No timer runs while nothing is pending.
package notify

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"conduit/internal/api"
	"conduit/internal/attention"
	"conduit/internal/broadcast"
	"conduit/store"
	"conduit/store/config"
)

const (
	// debounce is the pause after a change, so that a burst of changes is handled once.
	debounce = 50 * time.Millisecond
	// minDelay is the shortest wait before notifying, so that items which arrive together
	// share a notification.
	minDelay = time.Second
)

// Deps are the dependencies of a Notifier.
type Deps struct {
	Paths    store.Paths
	Settings *config.Loader
	Changed  *broadcast.Signal
	// World returns the server's state. Only its Agents and Gates are read.
	World func() api.World
	// Focused reports whether a client has an agent's pane in focus.
	Focused func(agentID string) bool
	Redact  func(string) string
	// Warn shows a line to whoever is attached.
	Warn func(string)
}

// Notifier is safe for concurrent use.
type Notifier struct {
	Deps
	execute func(context.Context, config.Notify, []byte) error

	// Only Run's goroutine uses these.
	settings config.Notify
	tracker  attention.Tracker
	pending  map[string]time.Time // when each item that is not yet notified was first seen, by key

	// presenceMu is taken on every key press, so nothing slow is done under it.
	presenceMu sync.Mutex
	lastKey    time.Time
	lastViewed map[string]time.Time // by agent

	mu     sync.Mutex
	record record
	file   store.Doc[record]
}

// New returns a Notifier that does nothing until Run.
func New(parts Deps) *Notifier {
	n := &Notifier{
		Deps: parts, execute: execute, settings: config.Default().Notify,
		lastViewed: map[string]time.Time{}, file: store.Doc[record](parts.Paths.In("notified.json")),
	}
	var err error
	n.record, err = n.file.Load()
	if err != nil {
		slog.Warn("read what has been notified", "err", err) // at worst an item is notified twice
	}
	return n
}

// Run watches for waiting items and notifies of them, until the context ends.
func (n *Notifier) Run(ctx context.Context) {
	for {
		changed := n.Changed.Next()
		var due <-chan time.Time
		at := n.notifyIfDue(ctx)
		if !at.IsZero() {
			due = time.After(time.Until(at))
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
			time.Sleep(debounce)
		case <-due:
		}
	}
}

// notifyIfDue runs the command if it is due, and returns when to check again, or zero. A
// key press does not wake Run: it moves the deadline, which is noticed here when the old
// deadline comes.
func (n *Notifier) notifyIfDue(ctx context.Context) (again time.Time) {
	world := n.World()
	pending, hasNew := n.updatePending(world, n.tracker.Waiting(world, n.focusOf))
	if len(pending) == 0 {
		return time.Time{}
	}
	if hasNew || !time.Now().Before(n.due()) {
		n.reload()
	}
	if due := n.due(); time.Now().Before(due) {
		return due
	}
	if n.settings.Command != "" {
		n.update(func(r *record) { r.Notified = slices.AppendSeq(r.Notified, maps.Keys(n.pending)) })
		go n.notify(ctx, n.settings, pending)
	}
	return time.Time{}
}

// updatePending forgets the items that no longer wait. It returns those that are not yet
// notified, and whether any of them is new.
func (n *Notifier) updatePending(world api.World, waiting []attention.Waiting) (pending []attention.Waiting, hasNew bool) {
	notified := n.currentRecord().Notified
	since := map[string]time.Time{}
	for _, w := range waiting {
		if slices.Contains(notified, w.Key) {
			continue
		}
		since[w.Key] = n.pending[w.Key]
		if since[w.Key].IsZero() {
			since[w.Key] = time.Now()
			hasNew = true
		}
		pending = append(pending, w)
	}
	n.pending = since
	if kept := slices.DeleteFunc(slices.Clone(notified), func(key string) bool { return attention.Resolved(key, world, waiting) }); len(kept) < len(notified) {
		n.update(func(r *record) { r.Notified = kept })
	}
	return pending, hasNew
}

// reload keeps the last good settings if the file is faulty.
func (n *Notifier) reload() {
	if settings, err := n.Settings.Load(); err == nil {
		n.settings = settings.Notify
	} else {
		slog.Warn("read the notify settings", "err", err)
	}
}

func (n *Notifier) notify(ctx context.Context, settings config.Notify, waiting []attention.Waiting) {
	if err := n.send(ctx, settings, waitingEvent(waiting, n.Redact)); err != nil {
		n.Warn("The notify command failed: " + err.Error())
	}
}

// Test runs the command with a test event.
func (n *Notifier) Test(ctx context.Context) error {
	settings, err := n.Settings.Load()
	if err != nil {
		return err
	} else if settings.Notify.Command == "" {
		return errors.New("no notify command is set in " + n.Paths.ConfigFile())
	}
	return n.send(ctx, settings.Notify, newEvent("test", "this is a test, and nothing waits", []attention.Waiting{}))
}

func (n *Notifier) send(ctx context.Context, settings config.Notify, e event) error {
	input, err := e.encode(settings.Format)
	if err == nil {
		err = n.execute(ctx, settings, input)
	}
	var errText string
	if err != nil {
		errText = n.Redact(err.Error())
		err = errors.New(errText)
		slog.Error("run the notify command", "err", err)
	}
	n.update(func(r *record) {
		r.Ran = time.Now()
		r.LastError = errText
	})
	return err
}
