package tui

import (
	"slices"
	"strings"
	"testing"

	"conduit/internal/api"
	"conduit/store/config"
)

func TestCommandKeysThatCannotWorkAreRefused(t *testing.T) {
	for want, commands := range map[string][]config.Command{
		"number 1 needs a key and a line":           {{Key: "g"}},
		`[[command]] tig: there is no key "C-g"`:    {{Key: "C-g", Run: "tig"}},
		"is a prefix":                               {{Key: "ctrl+b", Run: "tig"}},
		`"g" is also given to run tig; keep one of`: {{Key: "g", Run: "tig"}, {Key: "g", Run: "top"}},
	} {
		settings := config.Default()
		settings.Commands = commands
		if err := CheckConfig(settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v, want %q", commands, err, want)
		}
	}
}

func TestPopupOutputNeedsNoWholeRedraw(t *testing.T) {
	world := agents("alice", "popup")
	world.Agents[1].Placement = api.Popup
	world.Agents[1].Beside = "alice"
	attached(t, world, func(r *rig) {
		r.shows("close popup")
		r.m.notice.text = "redrawn" // only a whole picture would show it
		for _, id := range []string{"alice", "popup"} {
			r.m.painter.ApplyFrame(api.Frame{Agent: id})
		}
		r.lacks("redrawn")
	})
}

func TestZoomKeepsAFlagInTheStripBesideABanner(t *testing.T) {
	world := agents("alice", "bob")
	world.Agents[0].Flag.TurnFlag = api.TurnFlag{Kind: api.FlagLoop, Text: "ran make 5 times"}
	attached(t, world, func(r *rig) {
		r.press("prefix z")
		r.shows("▸ 1 alice", "! flagged", "hook guard", "ran make 5 times")
		r.lacks("╭")
		r.raise("1", "bob")
		r.shows("! flagged", "hook guard", "◆ bob")
	})
}

func TestLunaCornerSaysWhatItIsForOrYields(t *testing.T) {
	world := agents("alice")
	world.Keeper.Name = "Luna"
	attached(t, world, func(r *rig) {
		r.shows("☾ Luna explains your agents")
		r.resize(80, 24)
		r.lacks("☾")
		r.change(func(w *api.World) { w.Keeper.Line = "All is calm." })
		r.shows("☾ Luna All is calm.")
	})
}

func TestSplitShellSitsWithItsAgentAndBringsNoSidebar(t *testing.T) {
	world := agents("alice", "shell")
	world.Agents[1] = api.Agent{
		ID: "s", Name: "shell-2", ProjectID: "p", Kind: api.ShellKind, State: api.Running,
		Command: "make", Placement: api.SplitBeside, Beside: "alice",
	}
	attached(t, world, func(r *rig) {
		r.resize(180, 40)
		r.shows("2 make  $ shell-2", "1 idle")
		r.lacks("working")
		if !r.m.scene.Sidebar.Empty() {
			t.Error("the shell has brought up the sidebar")
		}
		r.change(func(w *api.World) { w.Agents = slices.Insert(w.Agents, 1, agents("bob").Agents[0]) })
		if screen := r.screen(); !strings.Contains(screen, "3 bob") || strings.Index(screen, "$ make") > strings.Index(screen, "○ bob") {
			t.Errorf("the shell does not follow alice:\n%s", screen)
		}
	})
}
