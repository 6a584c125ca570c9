// Package view turns the files of a workflow root into what the board shows, and
// carries out the board's keys.
//
// It watches files only while a call waits on them, and takes no lock to read. A
// file that is broken or half written leaves the last picture standing.
package view

import (
	"context"
	"encoding/json"
	"errors"
	"hash/fnv"
	"slices"
	"sync"
	"time"

	"conduit/board"
	"conduit/internal/api"
)

// minReadInterval is the least time between two reads for a client that only waits, so that a
// busy run costs a bounded number.
const minReadInterval = 50 * time.Millisecond

var errSuperseded = errors.New("a later look at the board has replaced this one")

// Workers returns the panes by agent ID, and a channel that closes when they may
// have changed.
type Workers func() (map[string]api.Worker, <-chan struct{})

// Viewer serves the board to one client. Its zero value is ready to use.
type Viewer struct {
	turns       sync.Mutex
	turn        int64
	cancelWatch context.CancelCauseFunc

	// watching is held through a Watch, and guards the rest.
	watching sync.Mutex
	root     board.Root
	last     board.Snapshot
	readAt   time.Time
}

// Leave ends any Watch of an earlier turn, even one that has yet to arrive.
func (v *Viewer) Leave(turn int64) { v.takeTurn(turn, func(error) {}) }

func (v *Viewer) takeTurn(turn int64, cancel context.CancelCauseFunc) {
	v.turns.Lock()
	defer v.turns.Unlock()
	loser := cancel
	if turn >= v.turn {
		loser = v.cancelWatch
		v.turn = turn
		v.cancelWatch = cancel
	}
	if loser != nil {
		loser(errSuperseded)
	}
}

// Watch returns the board once it is other than the one that was seen.
func (v *Viewer) Watch(ctx context.Context, q api.BoardQuery, workers Workers) (api.Board, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	v.takeTurn(q.Turn, cancel)
	v.watching.Lock()
	defer v.watching.Unlock()

	files := rootWatcher{changed: make(chan struct{}, 1)}
	for ctx.Err() == nil {
		if q.Seen != 0 {
			time.Sleep(time.Until(v.readAt.Add(minReadInterval)))
			if err := files.watch(ctx, q); err != nil {
				return api.Board{}, err
			}
		}
		read := v.read(q)
		for stale := false; !stale; {
			panes, moved := workers()
			if b := withWorkers(read, panes); b.Revision != q.Seen {
				return b, nil
			}
			select {
			case <-moved:
				time.Sleep(minReadInterval)
				stale = v.last.Dispatcher != nil && v.root.Dispatcher() == nil // a kill changes no file
			case <-files.changed:
				stale = true
			case <-ctx.Done():
				stale = true
			}
		}
	}
	return api.Board{}, context.Cause(ctx)
}

// withWorkers gives the cards their workers, and the board its revision.
func withWorkers(b api.Board, panes map[string]api.Worker) api.Board {
	b.Cards = slices.Clone(b.Cards)
	for i, card := range b.Cards {
		b.Cards[i].Worker = panes[card.Worker.AgentID]
	}
	// The log depends on the query's Since, and what it adds shows in the stages.
	picture := b
	sum := fnv.New64a()
	picture.Log = nil
	_ = json.NewEncoder(sum).Encode(picture) // plain data, to a writer that cannot fail
	b.Revision = sum.Sum64() | 1
	return b
}
