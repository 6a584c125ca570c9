package server

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"conduit/internal/api"
	"conduit/store"
)

// Limits on what clients may store.
const (
	maxArrangements    = 500
	maxArrangementSize = 256 << 10
)

// arrangements are the layouts that one person's clients leave, oldest first.
type arrangements struct {
	file    store.Doc[[]arrangementRecord]
	flusher *store.Flusher

	mu      sync.Mutex
	records []arrangementRecord // replaced, never changed in place
}

type arrangementRecord struct {
	Scope  string          `json:"scope"`
	Layout json.RawMessage `json:"layout"`
}

func loadArrangements(path string, backlog *store.Backlog) (_ *arrangements, err error) {
	a := &arrangements{file: store.Doc[[]arrangementRecord](path)}
	a.flusher = store.NewFlusher(backlog, func() error { return a.file.Save(a.current()) }, nil)
	a.records, err = a.file.Load()
	return a, err
}

func (a *arrangements) current() []arrangementRecord {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.records
}

func (a *arrangements) all() []api.Arrangement {
	all := []api.Arrangement{}
	for _, r := range a.current() {
		all = append(all, api.Arrangement(r))
	}
	return all
}

// put does not wait for the disk, since keys may be queued behind it.
func (a *arrangements) put(arrangement api.Arrangement) error {
	if len(arrangement.Layout)+len(arrangement.Scope) > maxArrangementSize {
		return fmt.Errorf("the arrangement is over the limit of %d KB, and is not kept", maxArrangementSize>>10)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	others := slices.DeleteFunc(slices.Clone(a.records), func(r arrangementRecord) bool { return r.Scope == arrangement.Scope })
	a.records = others[max(0, len(others)-maxArrangements):]
	a.records = append(a.records, arrangementRecord(arrangement))
	a.flusher.Request()
	return nil
}
