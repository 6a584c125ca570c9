// Package result knows what has come of each agent's work: its reply, the size of its
// changes, its check, its conflicts, and whether it has landed.
//
// One goroutine measures an agent again when it is told that something has changed, so an
// idle project costs nothing. Checks and pull requests have goroutines of their own.
// Readers get the last result at once, and never wait for git.
package result

import (
	"maps"
	"reflect"
	"sync"
	"time"

	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/store"
)

// record is what results.json has of an agent.
type record struct {
	Reply     string        `json:"reply,omitempty"`
	RepliedAt time.Time     `json:"replied_at,omitzero"`
	Changes   changesRecord `json:"changes,omitzero"`
	// Content identifies its files as they were last measured.
	Content string `json:"content,omitempty"`
	// Tip is the last commit of its own that it was seen with.
	Tip     string      `json:"tip,omitempty"`
	Landing api.Landing `json:"landing,omitempty"`

	// Check is the outcome for the Content that is Checked. CheckedTurn is the end of the
	// latest turn that needs no further check.
	Check       api.CheckState `json:"check,omitempty"`
	Checked     string         `json:"checked,omitempty"`
	CheckedTurn time.Time      `json:"checked_turn,omitzero"`

	Pull pullRecord `json:"pull,omitzero"`
	// PullHead is the pull request's last commit.
	PullHead string `json:"pull_head,omitempty"`
}

type changesRecord struct {
	Files   int `json:"files"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

type pullRecord struct {
	Number int            `json:"number"`
	URL    string         `json:"url"`
	State  api.PullState  `json:"state"`
	CI     api.CheckState `json:"ci,omitempty"`
}

// entry is a record, and what is worked out again after a restart.
type entry struct {
	record
	target         string
	conflicts      []string
	conflictFiles  []string
	targetConflict bool
	checking       bool
	// merging counts the merges that are under way.
	merging int
}

// Table holds every agent's result. It is safe for concurrent use.
type Table struct {
	changed *broadcast.Signal
	flusher *store.Flusher

	mu      sync.RWMutex
	entries map[string]entry
}

// Load reads the stored results. With a *store.CorruptError the table is empty and usable.
func Load(paths store.Paths, backlog *store.Backlog, changed *broadcast.Signal) (*Table, error) {
	t := &Table{changed: changed, entries: map[string]entry{}}
	file := store.Doc[map[string]record](paths.In("results.json"))
	t.flusher = store.NewFlusher(backlog, func() error { return file.Save(t.records()) }, nil)
	records, err := file.Load()
	for id, r := range records {
		t.entries[id] = entry{record: r}
	}
	return t, err
}

func (t *Table) records() map[string]record {
	t.mu.RLock()
	defer t.mu.RUnlock()
	records := map[string]record{}
	for id, e := range t.entries {
		records[id] = e.record
	}
	return records
}

// Of returns an agent's result.
func (t *Table) Of(agentID string) api.Result {
	e := t.get(agentID)
	r := api.Result{
		LastReply: e.Reply, RepliedAt: e.RepliedAt, Changes: api.Changes(e.Changes), Target: e.target,
		Conflicts: append([]string{}, e.conflicts...), TargetConflict: e.targetConflict, ConflictFiles: e.conflictFiles,
		Landing: e.Landing, PullRequest: api.PullRequest(e.Pull),
	}
	switch {
	case e.checking:
		r.Check = api.CheckRunning
	case e.Checked == e.Content:
		r.Check = e.Check
	}
	if e.merging > 0 {
		r.Landing = api.Merging
	}
	return r
}

func (t *Table) get(agentID string) entry {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.entries[agentID]
}

// update stores a change and tells the clients, if it is one.
func (t *Table) update(agentID string, change func(*entry)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	before := t.entries[agentID]
	after := before
	change(&after)
	if reflect.DeepEqual(before, after) {
		return
	}
	t.entries[agentID] = after
	if before.record != after.record {
		t.flusher.Request()
	}
	t.changed.Raise()
}

// keepOnly forgets the agents that are gone.
func (t *Table) keepOnly(isListed func(agentID string) bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	before := len(t.entries)
	maps.DeleteFunc(t.entries, func(id string, _ entry) bool { return !isListed(id) })
	if len(t.entries) < before {
		t.flusher.Request()
	}
}

// Merging shows a merge as under way, until done is called.
func (t *Table) Merging(agentID string) (done func()) {
	t.update(agentID, func(e *entry) { e.merging++ })
	return func() { t.update(agentID, func(e *entry) { e.merging = max(e.merging-1, 0) }) }
}

// Merged notes the commit that has put an agent's work on its target.
func (t *Table) Merged(agentID, commit string) {
	t.update(agentID, func(e *entry) { e.Tip = commit })
}

// Resolving notes that an agent has been asked to resolve a conflict with its target.
func (t *Table) Resolving(agentID string) {
	t.update(agentID, func(e *entry) { e.Landing = api.Resolving })
}
