package tui

import (
	"os"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/store/config"
	"conduit/tui/draw"
)

// withAlerts starts with alice in front, at a terminal that takes OSC 777.
func withAlerts(t *testing.T, test func(*rig)) {
	t.Helper()
	attached(t, agents("alice", "bob"), func(r *rig) {
		r.send(tea.TerminalVersionMsg{Name: "foot(1.20)"})
		r.press("prefix 1")
		r.wait(time.Minute)
		test(r)
	})
}

func (r *rig) bytes() string {
	written, err := os.ReadFile(r.out.Name())
	if err != nil {
		r.Fatal(err)
	}
	return string(written)
}

// wantAlerts lets time pass, and checks the number of bells and notices since the start.
func (r *rig) wantAlerts(span time.Duration, bells, notices int) {
	r.Helper()
	r.wait(span)
	if b, n := strings.Count(r.bytes(), "\a"), strings.Count(r.bytes(), "\x1b]777;notify;"); b != bells || n != notices {
		r.Fatalf("%d bells and %d notices, want %d and %d", b, n, bells, notices)
	}
}

func TestAlertsFireOnlyWhenThePersonIsElsewhere(t *testing.T) {
	for name, c := range map[string]struct {
		before      tea.Msg
		agent       string
		soon, later int
	}{
		"looking at it":          {tea.FocusMsg{}, "alice", 0, 0},
		"looking at another":     {tea.FocusMsg{}, "bob", 1, 1},
		"in another window":      {tea.BlurMsg{}, "alice", 1, 1},
		"no report, and no key":  {wakeMsg{}, "alice", 1, 1},
		"no report, a last key":  {tea.KeyPressMsg{Code: 'x', Text: "x"}, "alice", 0, 1},
		"a key in another agent": {tea.KeyPressMsg{Code: 'x', Text: "x"}, "bob", 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			withAlerts(t, func(r *rig) {
				r.send(c.before)
				r.raise("1", c.agent)
				r.wantAlerts(time.Second, c.soon, c.soon)
				r.wantAlerts(time.Hour, c.later, c.later)
				if r.m.alerts.due.armed() {
					r.Error("a timer runs with nothing left to tell")
				}
			})
		})
	}
}

func TestAlertsSkipAPersonWhoKeepsTyping(t *testing.T) {
	withAlerts(t, func(r *rig) {
		r.press("x")
		r.raise("1", "alice")
		r.wait(time.Second)
		r.press("x")
		r.wantAlerts(time.Hour, 0, 0)
	})
}

func TestAlertsMergeBursts(t *testing.T) {
	withAlerts(t, func(r *rig) {
		r.send(tea.BlurMsg{})
		r.raise("1", "alice")
		r.raise("2", "bob")
		r.wantAlerts(time.Second, 1, 1)
		for _, id := range []string{"3", "4", "5"} {
			r.raise(id, "bob")
			r.wantAlerts(time.Second, 1, 1)
		}
		r.wantAlerts(time.Minute, 2, 2)
		for range 100 {
			r.send(api.Notice{Agent: "bob", Bell: true})
			r.wait(time.Second)
		}
		r.wantAlerts(0, 3, 2)
	})
}

func TestAlertsDoNotRepeatAfterReconnecting(t *testing.T) {
	withAlerts(t, func(r *rig) {
		r.send(tea.BlurMsg{})
		r.raise("1", "alice")
		r.change(func(w *api.World) { w.Agents[1].Mark = api.Finished })
		r.wantAlerts(time.Minute, 1, 1)
		before := r.world
		r.change(func(w *api.World) {
			w.Gates = nil
			w.Agents[1].State = draw.Lost
		})
		r.wait(time.Minute)
		r.change(func(w *api.World) { *w = before })
		r.wantAlerts(time.Minute, 1, 1)
	})
}

func TestAlertsCountAnUnseenTurnInTheTitleUntilAKey(t *testing.T) {
	withAlerts(t, func(r *rig) {
		r.change(func(w *api.World) { w.Agents[0].State = api.Running })
		r.send(tea.BlurMsg{})
		r.wait(time.Minute)
		r.change(func(w *api.World) {
			w.Agents[0].State = api.Idle
			w.Agents[0].Ending = api.Finished
		})
		r.wantAlerts(time.Second, 1, 1)
		if !strings.Contains(r.bytes(), "\x1b[22;2t\x1b]2;(1) Conduit: alice\x1b\\") {
			r.Fatal("the title does not count it")
		}
		r.press("x")
		r.wait(time.Second)
		if !strings.Contains(r.bytes(), "\x1b[23;2t") {
			r.Fatal("the title is not given back")
		}
	})
}

func TestAlertsCanEachBeTurnedOff(t *testing.T) {
	withAlerts(t, func(r *rig) {
		r.m.options.Config.Notify = config.Notify{Desktop: config.DesktopOff}
		r.raise("1", "bob")
		r.send(api.Notice{Agent: "bob", Bell: true})
		r.wantAlerts(time.Minute, 0, 0)
		if strings.Contains(r.bytes(), "\x1b]2;") {
			r.Fatal("the title was set")
		}
	})
}

func TestAlertsPassOnAHiddenPanesNoticesWithAGap(t *testing.T) {
	withAlerts(t, func(r *rig) {
		r.send(tea.FocusMsg{})
		r.send(api.Notice{Agent: "alice", FromPane: "in front"})
		r.wantAlerts(time.Minute, 0, 0)
		for range 8 {
			r.send(api.Notice{Agent: "bob", FromPane: "built\x1b[2J\a"})
			r.wait(time.Second)
		}
		r.wantAlerts(time.Minute, 0, 2)
		if !strings.Contains(r.bytes(), "notify;Conduit;bob says: built␛[2J") {
			r.Errorf("the terminal got %q", r.bytes())
		}
	})
}
