// Package notify runs the person's notify command when something waits and nobody
// is at a keyboard.
//
// Each thing is told once, also across a restart, and all that waits is told in one
// run. The event reaches the command on its stdin alone, with secrets taken out. The
// command comes from the person's own config.toml, which is read again before each
// run. With nothing left to tell, no timer runs.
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
	// pace lets a burst of changes be read as one.
	pace = 50 * time.Millisecond
	// gather is the least that anything waits, for the rest of its burst.
	gather = time.Second
)

// Parts are what a Notifier works with.
type Parts struct {
	Paths    store.Paths
	Settings *config.Loader
	Changed  *broadcast.Signal
	// World needs only its agents and gates.
	World func() api.World
	// Focused reports whether a client has an agent's pane in focus.
	Focused func(agentID string) bool
	Redact  func(string) string
	// Complain shows a line to whoever is attached.
	Complain func(string)
}

// Notifier is safe for concurrent use.
type Notifier struct {
	Parts
	execute func(context.Context, config.Notify, []byte) error

	// These belong to Run.
	settings config.Notify
	vigil    attention.Vigil
	untold   map[string]time.Time // since when, by key

	// presence is on the path of every key, so nothing slow is done under it.
	presence sync.Mutex
	lastKey  time.Time
	looked   map[string]time.Time // by agent

	mu     sync.Mutex
	record record
	file   store.Doc[record]
}

// New returns a Notifier that does nothing until Run.
func New(parts Parts) *Notifier {
	n := &Notifier{
		Parts: parts, execute: execute, settings: config.Default().Notify,
		looked: map[string]time.Time{}, file: store.Doc[record](parts.Paths.In("notified.json")),
	}
	var err error
	n.record, err = n.file.Load()
	if err != nil {
		slog.Warn("read what has been notified", "err", err) // at worst it is told again
	}
	return n
}

// Run follows the world until the context ends.
func (n *Notifier) Run(ctx context.Context) {
	for {
		changed := n.Changed.Next()
		var due <-chan time.Time
		at := n.review(ctx)
		if !at.IsZero() {
			due = time.After(time.Until(at))
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
			time.Sleep(pace)
		case <-due:
		}
	}
}

// review tells what is due, and returns when to look again, if ever. A key wakes
// nobody: it is found here, when the time that it has put off comes.
func (n *Notifier) review(ctx context.Context) (again time.Time) {
	world := n.World()
	untold, arrived := n.sift(world, n.vigil.Waiting(world, n.gaze))
	if len(untold) == 0 {
		return time.Time{}
	}
	if arrived || !time.Now().Before(n.due()) {
		n.reload()
	}
	if due := n.due(); time.Now().Before(due) {
		return due
	}
	if n.settings.Command != "" {
		n.update(func(r *record) { r.Told = slices.AppendSeq(r.Told, maps.Keys(n.untold)) })
		go n.tell(ctx, n.settings, untold)
	}
	return time.Time{}
}

// sift forgets what waits no more, and returns what has not been told.
func (n *Notifier) sift(world api.World, waiting []attention.Waiting) (untold []attention.Waiting, arrived bool) {
	told := n.recorded().Told
	since := map[string]time.Time{}
	for _, w := range waiting {
		if slices.Contains(told, w.Key) {
			continue
		}
		since[w.Key] = n.untold[w.Key]
		if since[w.Key].IsZero() {
			since[w.Key] = time.Now()
			arrived = true
		}
		untold = append(untold, w)
	}
	n.untold = since
	if kept := slices.DeleteFunc(slices.Clone(told), func(key string) bool { return attention.Over(key, world, waiting) }); len(kept) < len(told) {
		n.update(func(r *record) { r.Told = kept })
	}
	return untold, arrived
}

// reload keeps the last good settings if the file is faulty.
func (n *Notifier) reload() {
	if settings, err := n.Settings.Load(); err == nil {
		n.settings = settings.Notify
	} else {
		slog.Warn("read the notify settings", "err", err)
	}
}

func (n *Notifier) tell(ctx context.Context, settings config.Notify, waiting []attention.Waiting) {
	if err := n.send(ctx, settings, waitingEvent(waiting, n.Redact)); err != nil {
		n.Complain("The notify command failed: " + err.Error())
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
	var fault string
	if err != nil {
		fault = n.Redact(err.Error())
		err = errors.New(fault)
		slog.Error("run the notify command", "err", err)
	}
	n.update(func(r *record) {
		r.Ran = time.Now()
		r.Fault = fault
	})
	return err
}
