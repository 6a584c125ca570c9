package tui

import (
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
)

const (
	ms     = time.Millisecond
	modal  = "this has not run"
	banner = "ctrl+b g to decide"
)

func TestGateModalWaitsForASecondOfQuiet(t *testing.T) {
	attached(t, agents("alice", "bob"), func(r *rig) {
		r.press("y")
		r.raise("build", "bob")
		for range 5 {
			r.wait(999 * ms)
			r.shows(banner)
			r.press("y")
		}
		r.wait(1000 * ms)
		r.shows(modal, "rm -rf build")
		r.wantDecisions()
		if len(r.typed) != 6 {
			t.Errorf("alice got %d of 6 keys", len(r.typed))
		}
	})
}

func TestGateModalWaitsWhileThePersonIsBusy(t *testing.T) {
	draft := func(is bool) func(*rig) {
		return func(r *rig) { r.change(func(w *api.World) { w.Agents[0].Draft = is }) }
	}
	keys := func(keys string) func(*rig) { return func(r *rig) { r.press(keys) } }
	for name, test := range map[string]struct{ begin, end func(*rig) }{
		"a draft":       {draft(true), draft(false)},
		"the prefix":    {keys("prefix"), keys("esc")},
		"a yes or a no": {keys("prefix x"), keys("n")},
		"scrollback":    {keys("prefix ["), keys("q")},
	} {
		t.Run(name, func(t *testing.T) {
			attached(t, agents("alice", "bob"), func(r *rig) {
				test.begin(r)
				r.raise("build", "bob")
				r.wait(time.Hour)
				r.shows(banner)
				test.end(r)
				r.wait(time.Second)
				r.shows(modal)
				r.wantDecisions()
			})
		})
	}
}

func TestGateInputDelayRestartsForEachGate(t *testing.T) {
	attached(t, agents("alice", "bob"), func(r *rig) {
		r.raise("one", "alice")
		r.raise("two", "bob")
		r.wait(400 * ms)
		r.press("y")
		r.wantDecisions()
		r.wait(100 * ms)
		r.shows("1 of 2")
		r.press("y y")
		r.shows("2 of 2", "rm -rf two")
		r.wait(499 * ms)
		r.press("n")
		r.wantDecisions("one approved")
		r.wait(100 * ms)
		r.press("n")
		r.wantDecisions("one approved", "two rejected")
		r.lacks(modal)
		if len(r.typed) > 0 {
			t.Errorf("the modal let keys through: %v", r.typed)
		}
	})
}

func TestGateIgnoresProseHeldKeysAndPastes(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.raise("build", "alice")
		for _, letter := range "please try any other way" {
			r.wait(150 * ms)
			r.send(tea.KeyPressMsg{Code: letter, Text: string(letter)})
		}
		for range 100 {
			r.wait(30 * ms)
			r.press("y")
		}
		r.wait(time.Second)
		r.send(tea.PasteMsg{Content: "y"})
		r.shows(modal, "Approve")
		r.wantDecisions()
	})
}

func TestGateIsPostponedByEscUntilAskedFor(t *testing.T) {
	attached(t, agents("alice", "bob"), func(r *rig) {
		r.raise("one", "bob")
		r.raise("two", "bob")
		r.wait(500 * ms)
		r.press("esc")
		r.wait(time.Hour)
		r.shows(banner)
		r.press("prefix g y")
		r.wantDecisions()
		r.wait(500 * ms)
		r.press("a n o enter")
		r.wantDecisions("one answered no")
	})
}

func TestGateDecidedElsewhereLeavesTheViewAsItWas(t *testing.T) {
	attached(t, agents("alice", "bob"), func(r *rig) {
		r.press("prefix z")
		r.wait(time.Second)
		screen := r.screen()
		view := r.views[len(r.views)-1]
		r.raise("build", "bob")
		r.shows(modal, "▸ 2 bob")
		r.change(func(w *api.World) { w.Gates = nil })
		if after := r.screen(); after != screen || !slices.Equal(r.views[len(r.views)-1].Panes, view.Panes) {
			t.Errorf("the view is %v and the screen:\n%s", r.views, after)
		}
	})
}

func TestGateAnswerDoesNotCarryOverToTheNext(t *testing.T) {
	attached(t, agents("alice", "bob"), func(r *rig) {
		r.raise("one", "alice")
		r.raise("two", "bob")
		r.wait(500 * ms)
		r.press("a s t o p")
		r.change(func(w *api.World) { w.Gates = w.Gates[1:] })
		r.wait(time.Second)
		r.press("enter")
		r.wantDecisions()
	})
}

func TestGateThatIsRoutineIsOnlyABanner(t *testing.T) {
	attached(t, agents("alice", "bob"), func(r *rig) {
		r.change(func(w *api.World) {
			w.Gates = []api.Gate{{ID: "1", Agent: "bob", AgentID: "bob", Source: api.SourcePrompt, Text: "Edit?", Routine: true}}
		})
		r.wait(time.Hour)
		r.shows("bob asks: Edit?", "to go there")
		r.press("prefix g y")
		r.wantDecisions()
		if len(r.typed) != 1 || r.typed[0].Agent != "bob" {
			t.Errorf("the key went to %v", r.typed)
		}
	})
}

func TestGateModalShowsTheWholeCommand(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.raise("\x1b[8mx\u202e"+strings.Repeat("\n", 100)+"; the end", "alice")
		r.shows("rm -rf ␛[8mx<U+202E>", "more below", modal)
		r.press(strings.Repeat("down ", 100))
		r.shows("; the end", "more above")
	})
}

func (r *rig) ask(id string, options ...string) {
	r.change(func(w *api.World) {
		w.Gates = append(w.Gates, api.Gate{
			ID: id, Agent: "alice", AgentID: "alice", Source: api.SourcePrompt, Text: "Which?",
			Options: options, WantsText: len(options) == 0,
		})
	})
}

func TestQuestionIgnoresStrayKeys(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.ask("one", "red", "green")
		r.ask("two", "tea", "coffee")
		r.press("1 down enter")
		for _, stray := range []string{"enter", "y", "a", "3", "x 1"} {
			r.wait(time.Second)
			r.press(stray)
		}
		r.wait(time.Second)
		r.send(tea.PasteMsg{Content: "1"})
		r.wantDecisions()
		r.lacks("Approve")

		r.press("down down enter enter 1")
		r.wait(time.Second)
		r.press("enter")
		r.wantDecisions("one answered green")
		r.press("1")
		r.wantDecisions("one answered green", "two answered tea")
	})
}

func TestQuestionTakesWordsOnlyWhenAskedTo(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.ask("name")
		r.wait(time.Second)
		r.press("y e s enter")
		r.wantDecisions()
		r.lacks("Approve")
		r.wait(time.Second)
		r.press("a y e s enter")
		r.wantDecisions("name answered yes")
	})
}

func TestGateShowsALatePreview(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.raise("build", "alice")
		r.shows(modal)
		r.change(func(w *api.World) { w.Gates[0].Preview = "3 files" })
		r.shows("3 files")
	})
}

func TestGateBannerOffersOnlyReadingWhenReadOnly(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.m.options.ReadOnly = true
		r.raise("build", "alice")
		r.shows("ctrl+b g to read")
	})
}

func TestGateAlwaysOffersTheMatchingPartFirst(t *testing.T) {
	const command = "make && rm -rf build"
	for _, test := range []struct {
		part, keys, shown string
		wantPart          bool
	}{
		{"rm -rf build", "", "▸ 1 this part: rm -rf build", true},
		{"rm -rf build", "down", "▸ 2 the exact command", false},
		{"rm -rf build", "2 1", "▸ 1 this part", true},
		{command, "", "Allow this exact command", false},
		{"", "", "Allow this exact command", false},
	} {
		onAPhone(t, agents("alice"), func(r *rig) {
			r.change(func(w *api.World) {
				w.Gates = []api.Gate{{ID: "1", Agent: "alice", AgentID: "alice", Source: api.SourceHook, Text: command, Command: command, Part: test.part}}
			})
			r.tap("A Always…")
			r.wait(time.Second)
			r.press(test.keys)
			r.shows(test.shown)
			r.press("y")
			want := api.Decision{ID: "1", Outcome: api.Approved, Always: true, AlwaysPart: test.wantPart}
			if !slices.Equal(r.decisions, []api.Decision{want}) {
				t.Errorf("for the part %q and the keys %q the decisions are %+v", test.part, test.keys, r.decisions)
			}
		})
	}
}
