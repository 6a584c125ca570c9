package history

import (
	"context"
	"errors"

	"conduit/workspace/history/authorship"
	"conduit/workspace/history/content"
	"conduit/workspace/history/snapshot"
	"conduit/workspace/history/turn"
	"conduit/workspace/project"
)

// Examine gives look all that the agent has changed so far, in turns that are not rewound.
func (r *Recorder) Examine(ctx context.Context, look func(*authorship.Work)) error {
	if !await(ctx, r.expect(), snapshotWithin) {
		return errors.New("the snapshot is not ready")
	}
	folder := r.project.agent(r.latest.Load().ID)
	return r.project.withStore(func(store *content.Store) error {
		var rewinds []turn.Rewind
		var steps []snapshot.Changes
		if len(folder.Numbers()) > 0 {
			rewinds, _ = folder.Rewinds().Load() // the store has warned of any error
		}
		for _, number := range folder.Numbers() {
			if _, rewound := turn.LastRewindOf(rewinds, number); rewound {
				continue
			}
			more, err := folder.Changes(number).Steps()
			if err != nil {
				return err
			}
			steps = append(steps, more...)
		}
		look(authorship.Of(store, steps))
		return nil
	})
}

// TakesSnapshots is false where the agent works in a folder that is too wide for them.
func (r *Recorder) TakesSnapshots() bool {
	return r.project.checkout(project.Checkout(r.latest.Load().Dir)).noSnapshots == nil
}
