package tui

import (
	"slices"
	"testing"

	"conduit/internal/api"
	"conduit/internal/rpc"
)

func undoRoutes(mux *rpc.Mux[*rig]) {
	answer(mux, api.PreviewUndo, func(_ *rig, id string) api.Restored {
		preview := api.Restored{From: api.Saved{ID: id, Agent: "alice", Command: "rm -r data"}}
		preview.Changes = []api.RevertedFile{{Path: "data/db", Action: api.Restore}}
		preview.Skipped = []api.Skipped{{Name: "data/log", Reason: "edited since"}}
		return preview
	})
	answer(mux, api.Undo, func(r *rig, id string) api.Restored {
		record(r, &r.undone, id)
		return api.Restored{}
	})
}

func TestPaletteUndoNamesWhatItWillRestore(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		for _, reply := range []string{"n", "y"} {
			r.press("prefix k u n d o 2 J enter")
			r.shows("Undo this command?", "rm -r data", "for alice", "restore  data/db", "skipped  data/log: edited since")
			r.press(reply)
		}
		if !slices.Equal(r.undone, []string{"1"}) {
			t.Errorf("the server undid %q", r.undone)
		}
	})
}
