package tui

import (
	"slices"
	"strings"
	"testing"
	"time"

	"conduit/internal/api"
	"conduit/tui/layout"
)

const markdownReply = "## Done\n\nFixed **the total** in `cart.go`.\n\n- rounds half up\n- keeps the currency"

// threeResults is a world in which three tasks have finished unseen.
func threeResults() api.World {
	world := agents("alice", "bob", "carol")
	for i, result := range []api.Result{
		{LastReply: markdownReply, Changes: api.Changes{Files: 2, Added: 10, Removed: 3}, Check: api.CheckPassed},
		{LastReply: "Added the login.", Changes: api.Changes{Files: 1, Added: 40}, Check: api.CheckFailed},
		{LastReply: "Renamed it.", Changes: api.Changes{Files: 7, Added: 9, Removed: 9}, Check: api.CheckRunning},
	} {
		a := &world.Agents[i]
		a.Result, a.Target, a.Mark, a.Task = result, "main", api.Finished, "the task\nof "+a.Name
	}
	return world
}

var threeResultsRead = []string{
	"the task of alice", "Fixed the total in cart.go.", "2 files +10 -3 · ✓ check passed", "not landed",
	"Added the login.", "1 file +40 -0 · ✗ check failed", "Renamed it.", "7 files +9 -9 · ◌ check running",
}

func TestResultsGreetAPersonWhoAttaches(t *testing.T) {
	attached(t, threeResults(), func(r *rig) {
		for _, size := range [][2]int{{60, 20}, {60, 24}, {180, 50}} {
			r.resize(size[0], size[1])
			r.shows(threeResultsRead...)
			r.shows("Needs you: 3")
		}
		if focus := r.views[len(r.views)-1].Focus; focus != "" {
			t.Errorf("%s counts as seen behind the list", focus)
		}
		r.press("v")
		r.lacks("Needs you")
		if len(r.typed) != 1 || r.typed[0].Agent != "alice" {
			t.Errorf("typing went to %v", r.typed)
		}
	})
}

func TestResultsGreetingHidesNoGateAndAnswersNoPrompt(t *testing.T) {
	world := threeResults()
	world.Agents[0].State = api.Gated
	attached(t, world, func(r *rig) {
		r.raise("1", "bob")
		r.wait(time.Second)
		r.shows(modal)
		r.press("esc 1")
		r.lacks("Needs you")
		if len(r.typed) > 0 {
			t.Errorf("a covered prompt was sent %v", r.typed)
		}
	})
}

func TestResultsThatWereSeenGreetNobodyAndStayInTheList(t *testing.T) {
	world := threeResults()
	for i := range world.Agents {
		world.Agents[i].Mark, world.Agents[i].Check = "", api.CheckPassed
	}
	attached(t, world, func(r *rig) {
		r.lacks("Needs you")
		r.shows("✓ check")
		r.press("prefix G")
		r.shows("3 other results", "Renamed it.")
	})
}

func TestResultsKeysLeadToTheDetailsAndBack(t *testing.T) {
	attached(t, threeResults(), func(r *rig) {
		r.setCheck(api.Check{State: api.CheckFailed, Output: "FAIL login"})
		r.press("down c")
		r.shows("Check · bob", "FAIL login")
		r.change(func(w *api.World) { w.Agents[1].State, w.Agents[1].Mark = api.Running, "" })
		r.press("s")
		r.wantCheckCalls("send bob")
		r.shows("Needs you: 2 · 1 other result", "▸ ● bob working")
		r.press("down h")
		r.shows("Timeline · alice")
		r.press("esc esc")
		r.lacks("Needs you")

		r.m.layout().Mode = layout.Board
		r.press("c")
		r.shows("Check · alice")
		r.press("esc")
		r.shows("Working 1")
	})
}

func TestResultsFillTheBoardsCards(t *testing.T) {
	attached(t, threeResults(), func(r *rig) {
		r.m.layout().Mode = layout.Board
		r.press("esc")
		for _, size := range [][2]int{{80, 24}, {180, 50}} {
			r.resize(size[0], size[1])
			r.shows(threeResultsRead...)
		}
		r.change(func(w *api.World) {
			w.Agents[0].Landing, w.Agents[0].RepliedAt = api.Landed, time.Now()
			w.Agents[1].Error = "credit\ntoo low"
			w.Agents[2].PullRequest = api.PullRequest{Number: 12, URL: "x", State: "open", CI: api.CheckFailed}
		})
		r.wait(5*time.Minute + time.Minute/2)
		r.shows("Needs you 1", "• rounds half up", "✓ landed on main", "✗ credit too low", "PR #12, CI failed", " min ")
		r.lacks("Added the login.")
	})
}

func TestResultsThatWaitNeedThePersonAndAlertOnce(t *testing.T) {
	withAlerts(t, func(r *rig) {
		r.change(func(w *api.World) {
			w.Agents[1].State = api.Running
			w.Agents[1].Result = api.Result{Target: "main", TargetConflict: true, Conflicts: []string{hostile}, ConflictFiles: []string{"cart.go"}}
		})
		r.wantAlerts(time.Hour, 1, 1)
		r.shows("✗ conflict")
		r.press("prefix G")
		r.shows("Needs you: 1", "✗ conflicts with main, a␛[2J", "in cart.go")
		r.change(func(w *api.World) { w.Agents[1].Landing = api.Resolving })
		r.lacks("Needs you: 1")
		r.change(func(w *api.World) {
			w.Agents[1].State, w.Agents[1].Result = api.Idle, api.Result{Landing: api.Resolved}
		})
		r.shows("Needs you: 1", "◇ bob ready to merge")
		r.wantAlerts(time.Hour, 2, 2)
	})
}

func TestRepliesAreMarkdownInTheTimeline(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.turns = []api.Turn{{Number: 1, Reply: markdownReply, Ended: new(time.Now())}}
		r.press("prefix h")
		r.shows("↳ Done · Fixed the total in cart.go. • rounds half up")
		r.press("enter")
		r.shows("│ Fixed the total in cart.go.", "│ • rounds half up")
	})
}

// prompt raises a routine prompt.
func (r *rig) prompt(id, command string) {
	r.change(func(w *api.World) {
		w.Gates = append(w.Gates, api.Gate{
			ID: id, Agent: "bob", AgentID: "bob", Source: api.SourcePrompt, Routine: true, HasYes: true, Options: []string{"Yes", "No"},
			Command: command, Text: "the screen above\n" + command + "\nDo you want to go on?\n❯ 1. Yes\n2. No",
		})
	})
}

func (r *rig) withdraw(id string) {
	r.change(func(w *api.World) { w.Gates = slices.DeleteFunc(w.Gates, func(g api.Gate) bool { return g.ID == id }) })
}

func TestRoutinePromptIsAnsweredInTheListByADeliberateKeyOnly(t *testing.T) {
	attached(t, agents("alice", "bob"), func(r *rig) {
		r.prompt("1", "touch one")
		r.prompt("2", "touch two")
		r.prompt("3", "touch three")
		r.shows("bob asks: touch one")
		r.press("prefix G")
		r.lacks("the screen above")
		for key := range strings.FieldsSeq("y y y a n y") {
			r.wait(300 * ms)
			r.press(key)
		}
		r.wantDecisions()

		r.wait(time.Second)
		r.shows("y approve")
		r.press("y")
		r.wait(time.Second)
		r.press("y")
		r.withdraw("1")
		r.wait(time.Second)
		r.press("y")
		r.wantDecisions("1 approved")

		// The row that is pointed at is answered elsewhere, and the next takes its place.
		r.press("down")
		r.withdraw("2")
		r.wait(time.Second)
		r.press("y down n")
		r.wantDecisions("1 approved")
		r.wait(time.Second)
		r.press("n")
		r.wantDecisions("1 approved", "3 rejected")
	})
}

func TestRoutinePromptThatItsRowCutsShortOpensInTheModal(t *testing.T) {
	for _, command := range []string{"", "a\nb\nc\nd"} {
		attached(t, agents("alice", "bob"), func(r *rig) {
			r.prompt("1", command)
			r.press("prefix G")
			r.wait(time.Second)
			r.press("y y")
			r.shows("the screen above", "Approve")
			r.wantDecisions()
			r.wait(time.Second)
			r.press("esc")
			r.wait(time.Hour)
			r.lacks("Approve")
			r.press("enter")
			r.wait(time.Second)
			r.press("y")
			r.wantDecisions("1 approved")
			r.shows("Needs you")
		})
	}
}

func TestRoutinePromptIsDecidedOnItsOwnMachine(t *testing.T) {
	withBox(t, func(r *rig, box *remoteServer) {
		box.world.Gates = []api.Gate{{ID: "1", AgentID: "bob", Source: api.SourcePrompt, Routine: true, Command: "ls"}}
		box.sendWorld(r)
		r.press("prefix G")
		r.wait(time.Second)
		r.press("y")
		box.wantDecisions("1 approved")
		r.wantDecisions()
	})
}

func TestRoutinePromptIsNotAnsweredByASecondPressAtAModal(t *testing.T) {
	attached(t, agents("alice", "bob"), func(r *rig) {
		r.prompt("1", "touch one")
		r.press("prefix G")
		r.raise("2", "alice")
		r.press("prefix g")
		r.wait(time.Second)
		r.press("y y")
		r.shows("Needs you")
		r.wantDecisions("2 approved")
	})
}
