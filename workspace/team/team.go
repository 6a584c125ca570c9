// Package team is what a project's agents and their person share: the chat, the
// wiki, the shared folder, unsent reviews and the record of activity.
//
// Nothing here crosses from one project to another, and nothing here reaches an agent:
// server/message posts a message, and then logs it here.
// No name leads out of the wiki or the shared folder, and an overwritten page or file
// keeps all its versions. Chat and activity rotate, and so forget their oldest entries.
package team

import (
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"conduit/internal/broadcast"
	"conduit/store"
)

// Team serves every project. It is safe for concurrent use.
type Team struct {
	paths    store.Paths
	changed  *broadcast.Signal
	revision atomic.Uint64

	// flusher does the pending writes, in order.
	flusher *store.Flusher
	// recording guards pending, and keeps activity in the order of its times.
	recording sync.Mutex
	pending   []func()
	lastTime  time.Time
	recorded  broadcast.Signal

	writing sync.Mutex

	watching sync.Mutex
	watches  map[Checkout]*watch
}

// New returns a Team that raises changed whenever it has news.
func New(paths store.Paths, backlog *store.Backlog, changed *broadcast.Signal) *Team {
	t := &Team{paths: paths, changed: changed, watches: map[Checkout]*watch{}}
	t.flusher = store.NewFlusher(backlog, t.writePending, nil)
	return t
}

// writeLater is for callers that may not wait for the disk. Recording is held.
func (t *Team) writeLater(write func()) {
	t.pending = append(t.pending, write)
	t.flusher.Request()
}

// writePending never fails: a line that the disk refuses is logged, and dropped.
func (t *Team) writePending() error {
	t.recording.Lock()
	pending := t.pending
	t.pending = nil
	t.recording.Unlock()
	for _, write := range pending {
		write()
	}
	return nil
}

// awaitPending comes before a read, so that this finds all that has been recorded.
func (t *Team) awaitPending() { _ = t.flusher.Flush() }

// Revision grows with each change to any chat or activity.
func (t *Team) Revision() uint64 { return t.revision.Load() }

func (t *Team) announce() {
	t.revision.Add(1)
	t.changed.Raise()
}

// state is a path among Conduit's own records of a project.
func (t *Team) state(projectID string, elem ...string) string {
	return t.paths.In("projects", projectID, filepath.Join(elem...))
}

// Author is who says or writes something.
type Author struct {
	// Name is "user", or a person's or an agent's name.
	Name string
	// AgentID is empty for the person.
	AgentID string
	// Label starts their messages in an agent's input.
	Label string
}

// agent is the name that activity is filed under.
func (a Author) agent() string {
	if a.AgentID == "" {
		return ""
	}
	return a.Name
}
