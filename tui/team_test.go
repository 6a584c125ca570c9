package tui

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"conduit/wire"
)

// hostile is text that must reach the screen only as text.
const hostile = "a\x1b[2J\u202e語"

func answer[P, R any](mux *wire.Mux[*rig], method wire.Method[P, R], reply func(*rig, P) R) {
	wire.Handle(mux, method, func(r *rig, _ context.Context, params P) (R, error) { return reply(r, params), nil })
}

func teamRoutes(mux *wire.Mux[*rig]) {
	answer(mux, wire.ListChat, func(r *rig, q wire.ChatQuery) []wire.ChatMessage {
		note(r, &r.limits, q.Limit)
		return []wire.ChatMessage{{
			Time: time.Now(), From: hostile, To: hostile, Label: hostile, Text: hostile,
			Receipts: []wire.Receipt{{Agent: hostile, Failed: hostile}},
		}}
	})
	answer(mux, wire.ListActivity, func(r *rig, q wire.ActivityQuery) wire.ActivityLog {
		note(r, &r.limits, q.Limit)
		return wire.ActivityLog{LeftOff: time.Now(), Events: []wire.Activity{{Time: time.Now(), Agent: hostile, Text: hostile}}}
	})
	answer(mux, wire.ShowSupervisor, func(*rig, wire.None) wire.SupervisorStatus { return wire.SupervisorStatus{} })
	answer(mux, wire.MarkRead, func(*rig, string) wire.None { return wire.None{} })
	answer(mux, wire.ListSaved, func(*rig, wire.None) []wire.Saved { return []wire.Saved{{ID: "1", Command: hostile}} })
	answer(mux, wire.ListDocuments, func(*rig, wire.Shelf) wire.Listing {
		return wire.Listing{Documents: []wire.DocumentInfo{{Name: hostile}, {Name: "zoo/" + hostile}}}
	})
	read := func(*rig, wire.DocumentRef) wire.Document {
		// Being partial, it starts no editor.
		return wire.Document{Partial: true, Author: hostile, Text: "- " + hostile + "\n|a|b|\n> c\n---\n```\n" + hostile}
	}
	answer(mux, wire.ReadDocument, read)
	answer(mux, wire.OpenDocument, read)
	answer(mux, wire.SearchDocuments, func(*rig, wire.DocumentSearch) []wire.DocumentMatch {
		return []wire.DocumentMatch{{Name: hostile, Line: 3, Text: hostile}}
	})
	answer(mux, wire.ListVersions, func(*rig, wire.DocumentRef) []wire.Version { return []wire.Version{{Author: hostile, Text: hostile}} })
}

func TestTheTeamsPanelsShowAnyTextAtAnySize(t *testing.T) {
	for _, keys := range []string{"m", "a", "w", "w enter", "w h", "w / x", "f down", "k"} {
		attached(t, agents("alice"), func(r *rig) {
			r.press("prefix " + keys)
			r.shows("a␛[2J<U+202E>語")
			if screen := r.screen(); strings.ContainsAny(screen, "\x1b\u202e") || strings.Count(screen, "a␛") < strings.Count(screen, "語") {
				t.Errorf("after %q, some text is not as written:\n%s", keys, screen)
			}
			for _, side := range []int{1, 2, 3, 5, 8, 13} {
				r.resize(side, 30)
				r.screen()
				r.resize(80, side)
				r.screen()
			}
		})
	}
}

func TestChatAndActivityAreFetchedOnNewsAloneAndBounded(t *testing.T) {
	for _, key := range []string{"m", "a"} {
		attached(t, agents("alice"), func(r *rig) {
			r.press("prefix " + key)
			r.wait(time.Hour)
			r.change(func(w *wire.World) { w.Agents[0].State = wire.Running })
			r.change(func(w *wire.World) { w.News++ })
			if len(r.limits) != 2 || slices.Contains(r.limits, 0) {
				t.Errorf("after %q the queries had the limits %v", key, r.limits)
			}
		})
	}
}

func TestThePalettesPointerStaysOnItsRow(t *testing.T) {
	attached(t, agents("alice", "bob"), func(r *rig) {
		r.press("prefix k down")
		r.raise("1", "alice")
		r.shows("rm -rf 1", "▸ bob")
		r.press("enter")
		r.shows("▸ 2 bob")
	})
}

func TestAProposalWithNoAgentAsksForNoPane(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.change(func(w *wire.World) {
			w.Keeper.Name = "Selene"
			w.Gates = []wire.Gate{{ID: "1", Source: wire.SourceProposal, Rule: "keeper.create-project", Text: "Add /blog"}}
		})
		r.wait(2 * time.Second)
		r.shows("Selene proposes", "Add /blog", "☾ Selene")
		r.lacks("go to pane")
		if panes := r.views[len(r.views)-1].Panes; len(panes) != 1 {
			t.Errorf("the view has the panes %+v", panes)
		}
		r.press("a enter")
		r.decided("1 rejected")
	})
}
