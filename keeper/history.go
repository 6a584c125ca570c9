package keeper

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/internal/textfmt"
)

// The conversation keeps its last entries, as far as both limits allow.
const (
	maxEntries = 200
	maxHistory = 256 << 10
	// maxLine is how many characters of the latest entry the status bar gets.
	maxLine = 300
)

// conversation is the state that is stored across restarts of the server.
type conversation struct {
	Entries []api.KeeperEntry
	Awaited []awaitedReply
	// ClientProposals are no part of what she is told.
	ClientProposals []clientProposal
}

// add appends an entry. The lock is held.
func (k *Keeper) add(e api.KeeperEntry) api.KeeperEntry {
	e.Revision = k.bumpRevision()
	e.ID = e.Revision
	e.Time = time.Now()
	entries := slices.Concat(k.state.Entries, []api.KeeperEntry{e})
	kept := lastWithin(entries[max(0, len(entries)-maxEntries):], maxHistory, entrySize)
	k.state.Entries = entries[len(entries)-max(len(kept), 1):]
	return e
}

func entrySize(e api.KeeperEntry) int { return len(e.Text) }

// bumpRevision records a change and wakes readers. Revisions follow the clock, so that
// they still grow after a server is killed with changes unsaved. The lock is held.
func (k *Keeper) bumpRevision() int64 {
	k.revision = max(k.revision+1, time.Now().UnixMicro())
	if !k.notifyPending {
		k.notifyPending = true
		time.AfterFunc(notifyDelay, k.notifyChanged)
	}
	k.revised.Raise()
	return k.revision
}

// notifyDelay batches the changes of a streamed reply, since each notification sends the
// whole api.World to every client.
const notifyDelay = 40 * time.Millisecond

func (k *Keeper) notifyChanged() {
	k.mu.Lock()
	k.notifyPending = false
	k.mu.Unlock()
	k.deps.Changed.Raise()
}

// updateEntry changes an entry, if it is still there. The lock is held.
func (k *Keeper) updateEntry(id int64, change func(*api.KeeperEntry)) {
	revision := k.bumpRevision()
	if i := slices.IndexFunc(k.state.Entries, func(e api.KeeperEntry) bool { return e.ID == id }); i >= 0 {
		change(&k.state.Entries[i])
		k.state.Entries[i].Revision = revision
	}
}

// save writes outside the lock, which an agent's output may be waiting for.
func (k *Keeper) save() error {
	k.saving.Lock()
	defer k.saving.Unlock()
	k.mu.Lock()
	state := k.state.record()
	k.mu.Unlock()
	return k.deps.file().Save(state)
}

// trySave only logs an error, so that the conversation continues on a full disk.
func (k *Keeper) trySave() {
	if err := k.save(); err != nil {
		slog.Error("save the Keeper's conversation", "err", err)
	}
}

// Read returns the entries that changed after a revision.
func (k *Keeper) Read(ctx context.Context, q api.KeeperQuery) (api.KeeperUpdate, error) {
	for {
		revised := k.revised.Next()
		if news := k.since(q.After); news.Revision > q.After || !q.Wait {
			return news, nil
		}
		select {
		case <-revised:
		case <-ctx.Done():
			return api.KeeperUpdate{}, ctx.Err()
		}
	}
}

func (k *Keeper) since(revision int64) api.KeeperUpdate {
	k.mu.Lock()
	defer k.mu.Unlock()
	news := api.KeeperUpdate{Name: k.name, Revision: k.revision, Oldest: k.revision + 1}
	if len(k.state.Entries) > 0 {
		news.Oldest = k.state.Entries[0].ID
	}
	news.Entries = filter(k.state.Entries, func(e api.KeeperEntry) bool { return e.Revision > revision })
	return news
}

// Clear forgets the conversation, and ends her turn if she is in one.
func (k *Keeper) Clear() error {
	k.Interrupt()
	k.mu.Lock()
	k.stopReport()
	k.unreported = nil
	k.state.Entries = nil
	k.bumpRevision()
	k.mu.Unlock()
	return k.save()
}

// Status is what her bar shows.
func (k *Keeper) Status() api.KeeperStatus {
	k.mu.Lock()
	defer k.mu.Unlock()
	status := api.KeeperStatus{Name: k.name, Thinking: k.interrupt != nil, Revision: k.revision}
	if n := len(k.state.Entries); n > 0 {
		status.Line = headline(k.state.Entries[n-1])
	}
	return status
}

// headline is an entry on one row: its start, or while it grows its last line.
func headline(e api.KeeperEntry) string {
	text := strings.TrimSpace(e.Text)
	switch {
	case e.Error != "":
		text = "No answer: " + e.Error
	case e.Open:
		text = text[strings.LastIndexByte(text, '\n')+1:]
	case e.Role == api.KeeperNoted:
		text = strings.ReplaceAll(text, "\n> ", " ")
	}
	return textfmt.Visible(strings.Join(strings.Fields(fmt.Sprintf("%.*s", maxLine, text)), " "))
}
