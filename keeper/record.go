package keeper

import (
	"slices"
	"time"

	"conduit/internal/api"
	"conduit/store"
)

// record is keeper.json.
type record struct {
	Entries         []entryRecord    `json:"entries"`
	Awaited         []awaitedReply   `json:"awaited,omitempty"`
	ClientProposals []clientProposal `json:"client_proposals,omitempty"`
}

// entryRecord is the stored form of an [api.KeeperEntry].
type entryRecord struct {
	ID        int64          `json:"id"`
	Time      time.Time      `json:"time"`
	Role      api.KeeperRole `json:"role"`
	Text      string         `json:"text"`
	Open      bool           `json:"open,omitempty"`
	Tools     []string       `json:"tools,omitempty"`
	Proposals []string       `json:"proposals,omitempty"`
	Error     string         `json:"fault,omitempty"`
	Revision  int64          `json:"revision"`
}

func (p Deps) file() store.Doc[record] { return store.Doc[record](p.Paths.In("keeper.json")) }

func (r record) conversation() conversation {
	entries := store.Convert(r.Entries, func(e entryRecord) api.KeeperEntry { return api.KeeperEntry(e) })
	return conversation{Entries: entries, Awaited: r.Awaited, ClientProposals: r.ClientProposals}
}

// record returns a copy that can be saved without the lock.
func (c conversation) record() record {
	entries := store.Convert(c.Entries, func(e api.KeeperEntry) entryRecord { return entryRecord(e) })
	return record{Entries: entries, Awaited: slices.Clone(c.Awaited), ClientProposals: slices.Clone(c.ClientProposals)}
}
