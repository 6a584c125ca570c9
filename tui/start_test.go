package tui

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
)

var testKinds = []api.Kind{
	{Name: "codex", Install: "npm i codex", Permissions: map[api.Permissions][]string{api.NeverAsk: {"--yolo"}}},
	{Name: "claude", Installed: true, Permissions: map[api.Permissions][]string{api.PlanOnly: {"--plan"}, api.NeverAsk: {"--skip"}}},
	{Name: "shell", Installed: true},
}

// longSettings fits on no screen, and has its command last.
var longSettings = []api.ProjectFile{{Name: ".conduit/project.toml", Hash: "1", Text: strings.Repeat("#\n", 60) + "setup = 'make \x1b[8mhidden'\n"}}

// startRoutes has a repository with untrusted settings as the project p, and a plain folder as any other.
func startRoutes(mux *rpc.Mux[*rig]) {
	rpc.Handle(mux, api.InspectSite, func(r *rig, _ context.Context, site api.Site) (facts api.SiteFacts, _ error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if site.Project == "p" {
			facts.Branch = "main"
		}
		if site.Project == "p" && len(r.trusted) == 0 {
			facts.Untrusted = longSettings[0].Name
		}
		return facts, nil
	})
	rpc.Handle(mux, api.AddProject, func(_ *rig, _ context.Context, p api.NewProject) (api.Project, error) {
		if p.Dir != "/blog" {
			return api.Project{}, fmt.Errorf("there is no directory %q", p.Dir)
		}
		return api.Project{ID: "q", Name: "blog", Dir: p.Dir}, nil
	})
	rpc.Handle(mux, api.ListProjectFiles, func(*rig, context.Context, api.Site) ([]api.ProjectFile, error) { return longSettings, nil })
	rpc.Handle(mux, api.TrustProject, func(r *rig, _ context.Context, t api.Trust) (rpc.None, error) {
		record(r, &r.trusted, t)
		return rpc.None{}, nil
	})
	rpc.Handle(mux, api.StartGroup, func(r *rig, _ context.Context, g api.NewGroup) ([]api.Agent, error) {
		record(r, &r.requested, g)
		return make([]api.Agent, len(g.Kinds)), nil
	})
	rpc.Handle(mux, api.KeepAgent, func(r *rig, _ context.Context, id string) ([]api.RemovalReport, error) {
		record(r, &r.kept, id)
		return make([]api.RemovalReport, 2), nil
	})
}

func (r *rig) wantRequest(want api.NewGroup) {
	r.Helper()
	if len(r.requested) != 1 || !reflect.DeepEqual(r.requested[0], want) {
		r.Fatalf("the starts are %+v, want %+v", r.requested, want)
	}
	r.requested = nil
}

func TestNewAgentPromptIsEditedLineByLine(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		ctrl := func(code rune) { r.send(tea.KeyPressMsg{Code: code, Mod: tea.ModCtrl}) }
		r.press("prefix c o n e")
		ctrl('j')
		r.send(tea.PasteMsg{Content: "wrong\r\n\t三"})
		r.lacks("↵")
		r.send(tea.KeyPressMsg{Code: tea.KeyUp})
		ctrl('e')
		ctrl('u')
		r.press("t w o down down enter")
		r.wantRequest(api.NewGroup{NewAgent: api.NewAgent{Kind: "claude", Project: "p", Prompt: "one\ntwo\n\t三", Worktree: true}})
	})
}

func TestNewAgentEnterThatIsTypedAheadWaitsForTheDefaults(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		load := r.m.newAgent()
		r.m.panel.Update(tea.PasteMsg{Content: "mend it"})
		again := r.m.panel.Update(named["enter"])
		r.start(tea.Batch(load, again))
		r.wait(0)
		r.wantRequest(api.NewGroup{NewAgent: api.NewAgent{Kind: "claude", Project: "p", Prompt: "mend it", Worktree: true}})
	})
}

func TestNewAgentChoicesFollowTheKindAndAreRemembered(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.press("prefix c down")
		r.shows("▸ shell", "Worktree     ‹ no ›")
		r.send(tea.KeyPressMsg{Code: tea.KeyUp})
		r.press("tab tab tab tab tab right")
		r.shows("‹ plan: only reads and plans ›", "claude gets --plan.", "Worktree     ‹ yes ›")
		r.press("down down")
		r.shows("▸ codex", "‹ as its settings say ›")
		r.send(tea.KeyPressMsg{Code: tea.KeyPgUp})
		r.starts <- nil
		r.press("tab right enter")
		r.wantRequest(api.NewGroup{NewAgent: api.NewAgent{Kind: "claude", Project: "p", Permissions: api.PlanOnly}})
		r.press("prefix c")
		r.shows("‹ plan: only", "Worktree     ‹ no ›")
	})
}

func TestNewAgentSeveralKindsShareTheModesThatAllHave(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.press("prefix c g o tab space down down space tab tab tab tab right")
		r.shows("2 new agents", "[x] claude", "[ ] shell", "‹ bypass: never asks ›", "one for each")
		r.press("enter")
		r.wantRequest(api.NewGroup{Kinds: []string{"claude", "codex"}, NewAgent: api.NewAgent{Project: "p", Prompt: "go", Permissions: api.NeverAsk, Worktree: true}})
		r.shows("ctrl+b = compares them")
	})
}

func TestNewAgentProjectIsAddedWithoutLosingThePrompt(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.press("prefix c g o tab tab tab tab right enter / b l o enter")
		r.shows("✗ there is no directory")
		r.press("g enter")
		r.shows("New agent in blog", "none: it needs a git commit")
		r.press("enter")
		r.wantRequest(api.NewGroup{NewAgent: api.NewAgent{Kind: "claude", Project: "q", Prompt: "go"}})
	})
}

func TestTrustIsGivenOnlyAfterTheLastLineAndReturnsToTheDialog(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.press("prefix c m e n d")
		r.shows("project.toml is not trusted", "ctrl+t trust")
		r.press("prefix T")
		r.shows("Trust · shop", "read on")
		r.send(tea.PasteMsg{Content: "y"})
		r.press("enter")
		for page := 0; !strings.Contains(r.screen(), "make ␛[8mhidden"); page++ {
			if len(r.trusted) > 0 || page > 5 {
				t.Fatalf("on page %d it has trusted %+v", page, r.trusted)
			}
			r.press("y")
		}
		r.press("y")
		if want := []api.Trust{{Site: api.Site{Project: "p"}, Files: longSettings}}; !reflect.DeepEqual(r.trusted, want) {
			t.Errorf("it has trusted %+v", r.trusted)
		}
		r.shows("New agent in shop", "mend")
		r.lacks("not trusted")
	})
}

func TestCompareFollowsTheResultsAndKeepsOneOnlyAfterAYes(t *testing.T) {
	world := agents("alice", "bob", "carol", "dave")
	for i := range 3 {
		world.Agents[i].Group = "try"
	}
	attached(t, world, func(r *rig) {
		r.press("prefix =")
		r.change(func(w *api.World) {
			w.Agents[0].Result = api.Result{LastReply: "It **works**.\n\n- one", Check: api.CheckPassed, Changes: api.Changes{Files: 2, Added: 7}}
			w.Agents[2].Error = "out of credit"
			w.Agents[2].Check = api.CheckFailed
		})
		r.shows("▸ alice", "It works.", "✓ check passed", "2 files +7 -0", "not checked", "✗ check failed", "out of credit")
		r.resize(60, 24)
		r.lacks("out of credit")
		r.press("right right")
		r.shows("3 of 3", "out of credit")
		r.press("k enter")
		r.shows("Keep carol?", "• alice  2 files", "• bob")
		r.lacks("• dave")
		r.press("n k y")
		if !reflect.DeepEqual(r.kept, []string{"carol"}) {
			t.Errorf("it has kept %q", r.kept)
		}
		r.shows("Kept carol", "▸ 3 carol")
	})
}
