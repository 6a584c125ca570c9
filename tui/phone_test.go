package tui

import (
	"fmt"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/draw"
)

// find returns the cell where a text starts.
func (r *rig) find(text string) tea.Mouse {
	r.Helper()
	r.shows(text)
	before, _, _ := strings.Cut(r.screen(), text)
	rows := strings.Split(before, "\n")
	return tea.Mouse{X: draw.Width(rows[len(rows)-1]), Y: len(rows) - 1, Button: tea.MouseLeft}
}

func (r *rig) tapAt(at tea.Mouse) {
	r.send(tea.MouseClickMsg(at))
	r.send(tea.MouseReleaseMsg(at))
}

// tap looks for a moment first, as a person does.
func (r *rig) tap(text string) {
	r.Helper()
	r.screen()
	r.wait(600 * ms)
	r.screen()
	r.wait(600 * ms)
	r.tapAt(r.find(text))
}

func (r *rig) swipeDown(at tea.Mouse) {
	at.Button = tea.MouseWheelDown
	r.send(tea.MouseWheelMsg(at))
}

func onAPhone(t *testing.T, world api.World, test func(*rig)) {
	t.Helper()
	for _, rows := range []int{12, 20} {
		attached(t, world, func(r *rig) {
			r.resize(40, rows)
			test(r)
		})
	}
}

func TestNeedsListIsOrderedAndUpdatesItsTimes(t *testing.T) {
	attached(t, agents("alice", "bob", "carol", "dave"), func(r *rig) {
		r.resize(40, 24)
		r.change(func(w *api.World) {
			w.Agents[0].Mark = api.Finished
			w.Agents[0].Since = time.Now().Add(-90 * time.Minute)
			w.Agents[1].Need = "Which database?"
			w.Agents[1].Since = time.Now().Add(-30 * time.Second)
			w.Agents[2].Mark = api.Failed
			w.Gates = []api.Gate{{ID: "1", Agent: "carol", AgentID: "carol", Source: api.SourcePrompt, Text: "Edit?", Routine: true, Opened: time.Now()}}
		})
		r.tapAt(r.find("◆ 3"))
		r.shows("Needs you: 3", "1 h 30 min", "just now")
		gate := r.find("│ ▸ ◆ carol asks")
		question := r.find("bob needs you")
		fresh := r.find("alice finished")
		if gate.Y+3 != question.Y || question.Y+3 != fresh.Y {
			t.Errorf("the rows are out of order:\n%s", r.screen())
		}
		r.wait(2 * time.Minute)
		r.shows("1 h 32 min", "2 min")

		r.press("down")
		r.change(func(w *api.World) {
			w.Gates = nil
			w.Agents[2].Mark = ""
		})
		r.shows("Needs you: 2")
		r.press("enter")
		r.shows("▸ 2 bob")
	})
}

func TestGateIsNotDecidedByTheTapsThatOpenIt(t *testing.T) {
	onAPhone(t, agents("alice"), func(r *rig) {
		for id := range strings.FieldsSeq("a b c d e f") {
			r.raise(id, "alice")
		}
		for _, button := range []string{"y Approve", "n Reject"} {
			at := r.find(button)
			r.tap("◆ 6")
			r.wait(time.Second)
			r.raise("late", "alice")
			r.change(func(w *api.World) { w.Gates = w.Gates[1:] })
			if r.find("esc close").Y-at.Y < 4 {
				at.Y-- // the list's last row ends above the buttons
			}
			r.tapAt(at)
			at = r.find(button)
			for range 10 {
				r.wait(300 * ms)
				r.tapAt(at)
			}
			r.wantDecisions()
			r.change(func(w *api.World) { w.Gates[5].ID += button })
		}
	})
}

func TestDoubleTapActsOnce(t *testing.T) {
	onAPhone(t, agents("alice"), func(r *rig) {
		r.change(func(w *api.World) { w.Agents[0].State = api.Exited })
		r.tap("forget")
		r.tapAt(r.find("y forget it"))
		r.shows("Forget alice?")
		r.tap("n keep it")
		r.lacks("Forget alice?")

		r.press("prefix ?")
		at := r.find("esc close")
		r.tapAt(at)
		r.tapAt(at)
		r.shows("▸ restart")
	})
}

func TestGateMustBeReadAgainAfterRotation(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.resize(40, 12)
		r.raise(strings.Repeat("x", 500)+"MIDDLE"+strings.Repeat("x", 900), "alice")
		r.wait(time.Second)
		for range 9 {
			r.swipeDown(r.find("┃"))
			r.lacks("MIDDLE")
		}
		r.resize(100, 12)
		r.shows("┃ rm -rf x")
		r.tapAt(r.find("Reject"))
		r.tap("Approve")
		r.wantDecisions()
	})
}

func TestQuestionOptionsCanAllBeReadAndTapped(t *testing.T) {
	var options []string
	for i := range 14 {
		options = append(options, fmt.Sprintf("region %d, with every replica that it has, and LAST%d", i, i))
	}
	onAPhone(t, agents("alice"), func(r *rig) {
		r.ask("where", options...)
		r.wait(time.Second)
		at := r.find("region 1")
		for i := range options {
			r.swipeDown(at)
			r.shows(fmt.Sprint("LAST", i))
		}
		r.tap("enter Pick")
		r.wantDecisions("where answered " + options[13])
	})
}

func TestGateAnswerAndAlwaysFitAPhone(t *testing.T) {
	onAPhone(t, agents("alice"), func(r *rig) {
		r.raise("build", "alice")
		r.change(func(w *api.World) {
			w.Gates[0].Command = "rm -rf build"
			w.Gates[0].Project = "shop"
		})
		r.tap("A Always…")
		r.shows("┃ rm -rf build", "Allow this exact command in shop", "from now on?", "Always allow")
		r.tap("Back")
		r.tap("a Answer")
		r.send(tea.PasteMsg{Content: "leave the folder where it is, and go on to the tests"})
		r.shows("┃ rm -rf build", "on to the tests")
		r.tap("send the answer")
		r.wantDecisions("build answered leave the folder where it is, and go on to the tests")
	})
}

func TestTabsReachEveryAgent(t *testing.T) {
	onAPhone(t, agents("alice", "bartholomew-the-second", "carol", "dave", "日本語"), func(r *rig) {
		for r.m.focusedAgent() != "日本語" {
			before := r.m.focusedAgent()
			r.tap("›")
			if r.m.focusedAgent() == before {
				t.Fatalf("the arrow leads nowhere:\n%s", r.screen())
			}
			if !strings.Contains(r.screen(), "›") && r.m.focusedAgent() != "日本語" {
				r.tap("日本語")
			}
		}
		if len(r.m.scene.Panes) != 1 {
			t.Errorf("the panes are %v", r.m.scene.Panes)
		}
		r.tap("‹")
		r.lacks("▸ 5")
	})
}

func TestNoticeThatIsCutOpensWhole(t *testing.T) {
	onAPhone(t, agents("alice"), func(r *rig) {
		r.send(api.Notice{Text: strings.Repeat("Much has happened. ", 15) + "That is all."})
		r.lacks("That is all.")
		r.tap("…")
		for range 5 {
			r.swipeDown(r.find("Notice"))
		}
		r.shows("all.")
	})
}
