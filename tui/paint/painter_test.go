package paint

import (
	"errors"
	"image"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/draw"
)

// fixture is a painter whose picture is alice's pane. It is its own terminal.
type fixture struct {
	painter            *Painter
	due                chan tea.Msg
	writes, wholeDraws int
	err                error
	busy               time.Duration
}

func (f *fixture) BusyFor() time.Duration { return f.busy }

func (f *fixture) Paint(*draw.Surface) error {
	f.writes++
	return f.err
}

// newFixture has just painted, and calls afterPane at the end of each whole picture.
func newFixture(afterPane func(*Painter)) *fixture {
	f := &fixture{due: make(chan tea.Msg, 8)}
	f.painter = New(f, func() {
		f.wholeDraws++
		c := f.painter.Begin(image.Pt(10, 2))
		f.painter.DrawScreen(c, "alice", true)
		f.painter.Expose("alice", c.Area)
		afterPane(f.painter)
	}, func(msg tea.Msg) { f.due <- msg })
	f.painter.ApplyFrame(api.Frame{Agent: "alice", Shape: &api.Shape{Size: api.Size{Cols: 10, Rows: 2}}})
	f.painter.Paint()
	return f
}

func (f *fixture) output(text string) {
	f.painter.ApplyFrame(api.Frame{Agent: "alice", Rows: []api.RowEdit{{Text: text}}})
}

func TestPainterJoinsFramesIntoOneDelayedPaint(t *testing.T) {
	for name, c := range map[string]struct {
		afterPane  func(*Painter)
		wholeDraws int
		shown      bool
	}{
		"exposed": {func(*Painter) {}, 1, true},
		"covered": {(*Painter).CoverPanes, 2, true},
		"hidden":  {func(p *Painter) { p.Hide("alice") }, 1, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(c.afterPane)
			start := time.Now()
			f.output("one")
			f.output("two")
			<-f.due
			if f.writes != 1 || time.Since(start) != frameTime {
				t.Errorf("%s: due after %v and %d writes", name, time.Since(start), f.writes)
			}
			f.painter.Paint()
			if f.wholeDraws != c.wholeDraws || strings.Contains(f.painter.Text(), "two") != c.shown {
				t.Errorf("%s: %d whole draws gave %q", name, f.wholeDraws, f.painter.Text())
			}
		})
	}
}

func TestPainterPaintsOneEchoAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(func(*Painter) {})
		f.painter.ExpectEcho("alice")
		f.output("echo")
		f.output("more")
		if f.writes != 2 || f.wholeDraws != 1 || !strings.Contains(f.painter.Text(), "echo") {
			t.Errorf("%d writes and %d whole draws gave %q", f.writes, f.wholeDraws, f.painter.Text())
		}
	})
}

func TestPainterKeepsAWriteError(t *testing.T) {
	f := newFixture(func(*Painter) {})
	f.err = errors.New("hung up")
	f.painter.Paint()
	if !errors.Is(f.painter.Err(), f.err) {
		t.Errorf("Err is %v", f.painter.Err())
	}
}

func TestPainterForgetsTheScreenOfAnAgentThatHasGone(t *testing.T) {
	p := newFixture(func(*Painter) {}).painter
	p.KeepScreens([]api.Agent{{ID: "alice"}})
	if len(p.Screen("alice").Rows) != 2 {
		t.Error("a live agent's screen was dropped")
	}
	p.KeepScreens(nil)
	if len(p.Screen("alice").Rows) != 0 {
		t.Error("the screen was kept")
	}
}

func TestPainterDropsPicturesButNotAnEchoWhileTheTerminalIsBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(func(*Painter) {})
		f.busy = time.Minute
		f.output("one")
		<-f.due
		f.painter.Paint()
		f.painter.ExpectEcho("alice")
		f.output("key")
		f.output("two")
		f.output("three")
		<-f.due
		f.painter.Paint()
		if f.writes != 2 || !strings.Contains(f.painter.Text(), "key") {
			t.Fatalf("%d writes gave %q", f.writes, f.painter.Text())
		}
		f.busy = 0
		f.painter.Resume()
		if f.writes != 3 || !strings.Contains(f.painter.Text(), "three") {
			t.Errorf("%d writes gave %q", f.writes, f.painter.Text())
		}
	})
}

func TestPainterHoldsTheFirstPictureForThePanesFirstFrame(t *testing.T) {
	for name, c := range map[string]struct {
		frames []api.Frame
		after  time.Duration
	}{
		"a frame comes": {[]api.Frame{{Agent: "alice", Shape: &api.Shape{Size: api.Size{Cols: 10, Rows: 2}}}}, gatherTime},
		"none comes":    {nil, frameTime},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := &fixture{due: make(chan tea.Msg, 1)}
			p := New(f, func() {}, func(msg tea.Msg) { f.due <- msg })
			start := time.Now()
			p.Start()
			p.Redraw() // as for the terminal's size
			for _, frame := range c.frames {
				p.ApplyFrame(frame)
			}
			<-f.due
			if f.writes != 0 || time.Since(start) != c.after {
				t.Errorf("%s: due after %v and %d writes", name, time.Since(start), f.writes)
			}
		})
	}
}
