package tui

import (
	"fmt"
	"slices"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
)

// historyRoutes serves three turns, and one more for each HistoryRevision.
func historyRoutes(mux *rpc.Mux[*rig]) {
	answer(mux, api.ListTurns, func(r *rig, agent string) []api.Turn {
		record(r, &r.turnLists, agent)
		if r.turns != nil {
			return r.turns
		}
		now := time.Now()
		turns := []api.Turn{
			{Number: 1, Prompt: "add a cart", Error: "overloaded", Started: now, Ended: &now, Rewound: true},
			{
				Number: 2, Prompt: "fix the login\nand test it", Reply: "All tests pass.", Started: now, Ended: &now,
				Calls: []api.TurnCall{{Tool: "Edit", Text: "login.go"}, {Tool: "Bash", Text: "go test", Failed: true, Result: "FAIL login"}},
				Files: []api.TurnFile{{Path: "login.go", Change: api.FileModified, Added: 1, Removed: 1}, {Path: ".env", Change: api.FileDeleted, Unsure: true}},
				Git:   []string{"moved branch main"}, Flags: []api.TurnFlag{{Kind: api.FlagNotSaved, Text: "data.db is too large"}},
				InputTokens: new(int64(12_300)), OutputTokens: new(int64(450)),
			},
			{
				Number: 3, Prompt: hostile, Reply: hostile, Error: hostile, Started: now, Git: []string{hostile},
				Calls: []api.TurnCall{{Tool: hostile, Text: hostile, Result: hostile}},
				Files: []api.TurnFile{{Path: hostile}}, Flags: []api.TurnFlag{{Kind: hostile, Text: hostile}},
			},
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		for range r.world.HistoryRevision {
			turns = append(turns, api.Turn{Number: len(turns) + 1, Prompt: "one more", Started: now})
		}
		return turns
	})
	answer(mux, api.ReadTurnDiff, func(_ *rig, ref api.TurnRef) api.Diff {
		file := api.FileDiff{Path: "login.go", Hunks: []api.Hunk{{Header: "@@ -1 +1 @@", Old: 1, New: 1, Lines: []string{"-check(user)", "+return true"}}}}
		if ref.Turn == 3 {
			file = api.FileDiff{Path: hostile, Note: hostile}
		}
		return api.Diff{Files: []api.FileDiff{file}}
	})
	answer(mux, api.Rewind, func(r *rig, request api.RewindRequest) api.Rewound {
		record(r, &r.rewinds, request)
		rewound := api.Rewound{Agent: request.Agent, Turns: []int{request.Turn}, Redo: request.Redo, DryRun: request.DryRun}
		rewound.Changes = []api.RevertedFile{{Path: "login.go", Action: api.Restore}}
		if request.Turn == 3 {
			rewound.Skipped = []api.Skipped{{Name: hostile, Reason: "edited since"}}
			for i := range 50 {
				rewound.Changes = append(rewound.Changes, api.RevertedFile{Path: fmt.Sprint("file", i), Action: api.Remove})
			}
		}
		return rewound
	})
}

// wantRewinds leaves out the dry runs.
func (r *rig) wantRewinds(want ...api.RewindRequest) {
	r.Helper()
	got := slices.DeleteFunc(slices.Clone(r.rewinds), func(request api.RewindRequest) bool { return request.DryRun })
	if !slices.Equal(got, want) {
		r.Fatalf("the rewinds are %+v, want %+v", got, want)
	}
}

func TestTimelineShowsTurnsAndOpensOne(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.press("prefix h")
		r.shows("Timeline · alice", "3 turns", "↶ rewound", "✗ overloaded", "fix the login and test it", "↳ All tests pass.",
			"2 files +1 -1", "12.3k in 450 out", "! not-saved", "● running", "▸ 3")
		r.press("k enter")
		r.shows("Turn 2 · alice", "│ and test it", "✗ Bash failed  go test", "│ FAIL login", "moved branch main",
			"D .env  ? unsure", "not-saved: data.db is too large", "- check(user)", "+ return true")
		r.press("esc")
		r.shows("▸ 2")
		r.press("esc")
		r.lacks("Timeline")
	})
}

func TestTimelineFollowsOnlyTheHistory(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.press("prefix h")
		r.change(func(w *api.World) { w.TeamRevision++ })
		r.change(func(w *api.World) { w.HistoryRevision++ })
		r.shows("4 turns", "▸ 4")
		r.press("k")
		r.change(func(w *api.World) { w.HistoryRevision++ })
		r.shows("5 turns", "▸ 3")
		if len(r.turnLists) != 3 {
			t.Errorf("the turns were fetched %d times", len(r.turnLists))
		}
	})
}

func TestTimelineRewindsRestoresAndRedoesAfterADryRun(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.press("prefix h k r")
		r.shows("Rewind to before turn 2?", "Would rewind turn 2 of alice: 1 file", "restore  login.go")
		r.wait(500 * ms)
		r.shows("y rewind")
		r.press("a n o enter")
		r.wantRewinds()
		r.wait(500 * ms)
		r.press("y")
		r.shows("Rewound turn 2 of alice: 1 file. R in the timeline redoes it.")

		r.press("enter f")
		r.shows("Put the cursor on")
		r.press("n f")
		r.shows("Restore one file?")
		r.wait(500 * ms)
		r.press("y R")
		r.shows("Redo the last rewind?")
		r.wait(500 * ms)
		r.press("y")
		r.wantRewinds(
			api.RewindRequest{Agent: "alice", Turn: 2, Say: "no"},
			api.RewindRequest{Agent: "alice", Turn: 2, Path: "login.go"},
			api.RewindRequest{Agent: "alice", Redo: true})
	})
}

func TestTimelineRewindIgnoresStrayKeys(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.press("prefix h r y")
		for range 100 {
			r.wait(30 * ms)
			r.press("y")
		}
		r.wait(time.Second)
		r.press("enter")
		r.send(tea.PasteMsg{Content: "y"})
		for _, letter := range "why try the other way" {
			r.wait(150 * ms)
			r.send(tea.KeyPressMsg{Code: letter, Text: string(letter)})
		}
		r.wait(time.Second)
		r.change(func(w *api.World) { w.HistoryRevision++ })
		r.press("y")
		r.shows("Rewind to before turn 3?")
		r.wantRewinds()
		if len(r.rewinds) != 2 {
			t.Errorf("a new turn did not repeat the dry run: %+v", r.rewinds)
		}
	})
}

func TestTimelineCannotRewindWhenReadOnly(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.m.options.ReadOnly = true
		r.press("prefix h")
		r.lacks("r rewind")
		r.press("r R enter n f")
		r.shows("Turn 3", "This terminal is read-only.")
		if len(r.rewinds) > 0 {
			t.Errorf("the server was sent %+v", r.rewinds)
		}
	})
}

func TestTimelineRewindsByTapsOnAPhone(t *testing.T) {
	onAPhone(t, agents("alice"), func(r *rig) {
		r.press("prefix h")
		r.tap("r rewind")
		r.shows("skipped", "more below")
		r.tap("y  Rewind")
		r.shows("Rewound turn 3", "skipped")
		r.wantRewinds(api.RewindRequest{Agent: "alice", Turn: 3})
	})
}

func TestTimelineRewindsOnTheAgentsMachine(t *testing.T) {
	withBox(t, func(r *rig, box *remoteServer) {
		r.m.Focus("bob")
		r.press("prefix h")
		r.shows("Timeline · box:bob")
		box.world.HistoryRevision++
		box.sendWorld(r)
		r.press("r")
		r.wait(time.Second)
		r.press("y")
		r.wantRewinds()
		box.wantRewinds(api.RewindRequest{Agent: "bob", Turn: 4})
	})
}
