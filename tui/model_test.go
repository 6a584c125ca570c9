package tui

import (
	"errors"
	"image"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
)

func frame(agent string, cols, rows int, text string) api.Frame {
	f := api.Frame{Agent: agent, Shape: &api.Shape{Size: api.Size{Cols: cols, Rows: rows}}}
	for y := range rows {
		f.Rows = append(f.Rows, api.RowEdit{Y: y, Text: text})
	}
	return f
}

func TestPaintSkipsAKeyAndSendsOneCellForItsEcho(t *testing.T) {
	attached(t, agents("alice", "bob"), func(r *rig) {
		r.send(frame("alice", 58, 36, "$ "))
		r.wait(time.Second)
		for i := range 3 {
			before := r.written()
			r.press("x")
			if r.written() != before {
				t.Error("the key was painted")
			}
			r.send(api.Frame{Agent: "alice", Rows: []api.RowEdit{{Head: 2 + i, Text: "x"}}, Cursor: api.Cursor{X: 3 + i}})
			if n := r.written() - before; n == 0 || n > 32 {
				t.Errorf("echo %d cost %d bytes, with no time passing", i, n)
			}
		}
		r.shows("$ xxx")
	})
}

func TestPaintIsPacedInAFloodAndStopsWhenIdle(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.send(frame("alice", 118, 36, ""))
		r.wait(time.Second)
		paints := 0
		for i := range 160 {
			before := r.written()
			r.send(api.Frame{Agent: "alice", Rows: []api.RowEdit{{Text: strings.Repeat("x", i%100+1)}}})
			r.wait(ms)
			if r.written() != before {
				paints++
			}
		}
		if paints < 10 || paints > 11 {
			t.Errorf("160 ms of output took %d paints", paints)
		}
		r.wait(time.Second)
		time.Sleep(time.Hour)
		if len(r.inbox) > 0 {
			t.Errorf("an idle interface was woken by %T", <-r.inbox)
		}
	})
}

func TestInputIsNotReplayedAfterReconnecting(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.server.Close()
		r.wait(0)
		r.shows("Connection lost")
		shown := len(r.views)
		r.press("a b") // the first key brings the connection back, and the second is of the same line
		r.shows("type it from the start")
		r.wait(time.Second)
		r.lacks("Connection lost")
		r.press("c")
		if len(r.typed) != 1 || r.typed[0].Key.Text != "c" || len(r.views) == shown {
			t.Errorf("the new connection got the input %v and the views %v", r.typed, r.views[shown:])
		}
	})
}

func TestInterfaceRespondsWhileTheServerIsStalled(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.stalled = make(chan struct{})
		defer close(r.stalled)
		r.press("a b c d prefix ?")
		r.shows("Moving about")
	})
}

func TestTextFromAgentsCannotMoveTheCursor(t *testing.T) {
	const hostile = "\x1b]0;owned\a\x1b[2J"
	world := agents("alice")
	a := &world.Agents[0]
	a.Name = hostile
	a.Task = hostile
	a.Note = hostile
	a.Branch = hostile
	a.Kind = hostile
	world.Projects[0].Name = hostile
	attached(t, world, func(r *rig) {
		r.resize(200, 50)
		for _, keys := range []string{"", "prefix s", "esc prefix x", "esc prefix space prefix space prefix space"} {
			r.press(keys)
			r.shows("␛]0;owned␇␛[2J")
		}
	})
}

func TestInterfaceSurvivesRandomSizesAndInput(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	keys := strings.Fields(`1 3 n ; z space space { } e [ / v V w $ G y a s ? c , x X g % F u R m f k h j @ esc esc enter tab down right ctrl+right shift+down`)
	sides := []int{1, 2, 3, 4, 5, 7, 12, 24, 40, 81}
	for _, world := range []api.World{agents(), agents("alice", "bob", "carol", "dave", "日本語")} {
		attached(t, world, func(r *rig) {
			for step := range 1000 {
				at := tea.Mouse{X: random.IntN(r.m.size.X), Y: random.IntN(r.m.size.Y), Button: tea.MouseLeft}
				switch random.IntN(12) {
				case 0:
					r.resize(sides[random.IntN(len(sides))], sides[random.IntN(len(sides)-2)])
				case 1:
					r.send(tea.MouseClickMsg(at))
				case 2:
					r.send(tea.MouseMotionMsg(at))
				case 3:
					r.send(tea.MouseReleaseMsg(at))
				case 4:
					at.Button = tea.MouseWheelUp
					r.send(tea.MouseWheelMsg(at))
				case 5:
					r.send(frame("alice", 1+random.IntN(50), 1+random.IntN(30), "\x1b[31m語 wide 👩‍💻"))
				case 6:
					r.raise(strings.Repeat("x", step%200+1), "alice")
					r.change(func(w *api.World) {
						w.Gates[len(w.Gates)-1].Options = keys[:random.IntN(3)*6]
						for i := range w.Agents {
							w.Agents[i].Suspended = random.IntN(4) == 0
						}
					})
					r.change(func(w *api.World) { w.Gates = w.Gates[len(w.Gates)-random.IntN(2):] })
				case 7, 8, 9:
					r.press("prefix")
					fallthrough
				default:
					r.press(keys[random.IntN(len(keys))])
				}
				r.wait(200 * ms)
				if got := r.m.painter.Canvas(image.Rect(0, 0, 1000, 1000)).Area.Size(); got != r.m.size {
					t.Fatalf("step %d painted %v on a terminal of %v", step, got, r.m.size)
				}
			}
		})
	}
}

func TestPaneSizeIsClaimedOnlyOnUserInput(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		shown := len(r.views)
		r.change(func(w *api.World) { *w = agents("alice", "bob") })
		r.press("prefix")
		if got := r.views[shown:]; len(got) != 2 || !got[0].Passive || got[1].Passive {
			t.Errorf("a new agent and then a key sent %+v", got)
		}
	})
}

func TestUsageIsFetchedOnChangesAndNotByATimer(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.press("prefix u")
		r.wait(time.Hour)
		r.shows("unknown")
		r.change(func(w *api.World) { w.Agents[0].State = api.Running })
		r.press("esc")
		r.change(func(w *api.World) { w.Agents[0].State = api.Idle })
		if len(r.usageCalls) != 2 {
			t.Errorf("usage was fetched %d times, want 2", len(r.usageCalls))
		}
	})
}

func TestNewAgentStartContinuesAfterItsDialogCloses(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.press("prefix c tab tab b o b enter")
		r.wait(time.Hour)
		r.shows("Making the worktree")
		r.press("esc")
		r.shows("1 starting")
		r.starts <- errors.New("the set-up failed")
		r.wait(0)
		r.shows("did not start", "the set-up failed")

		r.press("prefix c")
		r.shows("Name         bob", "✗ the set-up failed")
		r.press("enter esc")
		r.starts <- nil
		r.change(func(w *api.World) { *w = agents("alice", "bob") })
		r.shows("bob has started", "▸ 1 alice")
	})
}

func TestPaneFrameShowsNoteAndLimitAtEveryWidth(t *testing.T) {
	world := agents("alice")
	world.Agents[0].Note = "indexing"
	world.Agents[0].Limited = true
	attached(t, world, func(r *rig) {
		for _, cols := range []int{120, 60, 40} {
			r.resize(cols, 24)
			r.shows("alice", "idle", "indexing", "limit reached", "hook guard")
		}
	})
}
