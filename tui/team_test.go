package tui

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"conduit/internal/api"
	"conduit/internal/rpc"
)

// hostile is text that must reach the screen only as text.
const hostile = "a\x1b[2J\u202e語"

func answer[P, R any](mux *rpc.Mux[*rig], method rpc.Method[P, R], reply func(*rig, P) R) {
	rpc.Handle(mux, method, func(r *rig, _ context.Context, params P) (R, error) { return reply(r, params), nil })
}

func teamRoutes(mux *rpc.Mux[*rig]) {
	answer(mux, api.ListChat, func(r *rig, q api.ChatQuery) []api.ChatMessage {
		record(r, &r.limits, q.Limit)
		return []api.ChatMessage{{
			Time: time.Now(), From: hostile, To: hostile, Label: hostile, Text: hostile,
			Receipts: []api.Receipt{{Agent: hostile, Failed: hostile}},
		}, {
			Time: time.Now(), From: "alice", To: "user", Label: "reply", Text: strings.Repeat("and so on\n", 20) + "the end",
		}}
	})
	answer(mux, api.ListActivity, func(r *rig, q api.ActivityQuery) api.ActivityLog {
		record(r, &r.limits, q.Limit)
		return api.ActivityLog{LeftOff: time.Now(), Events: []api.Activity{{Time: time.Now(), Agent: hostile, Text: hostile}}}
	})
	answer(mux, api.ShowSupervisor, func(*rig, rpc.None) api.SupervisorStatus { return api.SupervisorStatus{} })
	answer(mux, api.MarkRead, func(*rig, string) rpc.None { return rpc.None{} })
	answer(mux, api.ListSaved, func(*rig, rpc.None) []api.Saved { return []api.Saved{{ID: "1", Command: hostile}} })
	answer(mux, api.ListDocuments, func(*rig, api.DocumentScope) api.Listing {
		return api.Listing{Documents: []api.DocumentInfo{{Name: hostile}, {Name: "zoo/" + hostile}}}
	})
	read := func(*rig, api.DocumentRef) api.Document {
		// Being partial, it starts no editor.
		return api.Document{Partial: true, Author: hostile, Text: "- " + hostile + "\n|a|b|\n> c\n---\n```\n" + hostile}
	}
	answer(mux, api.ReadDocument, read)
	answer(mux, api.OpenDocument, read)
	answer(mux, api.SearchDocuments, func(*rig, api.DocumentSearch) []api.DocumentMatch {
		return []api.DocumentMatch{{Name: hostile, Line: 3, Text: hostile}}
	})
	answer(mux, api.ListVersions, func(*rig, api.DocumentRef) []api.Version { return []api.Version{{Author: hostile, Text: hostile}} })
}

func TestTeamPanelsShowAnyTextAtAnySize(t *testing.T) {
	for _, keys := range []string{"m", "a", "w", "w enter", "w h", "w / x", "f down", "k", "h", "h enter", "h enter G", "h r", "h e", "h m"} {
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

func TestChatAndActivityFetchABoundedListOnlyOnChanges(t *testing.T) {
	for _, key := range []string{"m", "a"} {
		attached(t, agents("alice"), func(r *rig) {
			r.press("prefix " + key)
			r.wait(time.Hour)
			r.change(func(w *api.World) { w.Agents[0].State = api.Running })
			r.change(func(w *api.World) { w.TeamRevision++ })
			if len(r.limits) != 2 || slices.Contains(r.limits, 0) {
				t.Errorf("after %q the queries had the limits %v", key, r.limits)
			}
		})
	}
}

func TestPalettePointerStaysOnItsRow(t *testing.T) {
	attached(t, agents("alice", "bob"), func(r *rig) {
		r.press("prefix k down")
		r.raise("1", "alice")
		r.shows("rm -rf 1", "▸ bob")
		r.press("enter")
		r.shows("▸ 2 bob")
	})
}

func TestProposalWithNoAgentAsksForNoPane(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.change(func(w *api.World) {
			w.Keeper.Name = "Selene"
			w.Gates = []api.Gate{{ID: "1", Source: api.SourceProposal, Rule: "keeper.create-project", Text: "Add /blog"}}
		})
		r.wait(2 * time.Second)
		r.shows("Selene proposes", "Add /blog")
		r.lacks("go to pane")
		if panes := r.views[len(r.views)-1].Panes; len(panes) != 1 {
			t.Errorf("the view has the panes %+v", panes)
		}
		r.press("a enter")
		r.wantDecisions("1 rejected")
	})
}

func TestChatShortensALongReply(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.press("prefix m")
		r.shows("alice replied to user", "│ and so on", "have the rest")
		r.lacks("the end")
		r.lacks("no agent was running")
	})
}
