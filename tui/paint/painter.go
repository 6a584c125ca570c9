// Package paint decides when the terminal is painted, and how much of it. It keeps each
// pane's screen and the last picture, so that an agent's output redraws only its own rows.
// Paints are at least frameTime apart, except for the echo of a key.
package paint

import (
	"image"
	"maps"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/draw"
)

const (
	// frameTime is the least gap between paints, other than of a key's echo.
	frameTime = 16 * time.Millisecond
	// gatherTime lets the frames that the server sends together be painted together.
	gatherTime = time.Millisecond
	// A frame of more than maxEchoRows waits for a busy terminal, even after a key.
	maxEchoRows = 4
)

// Due is sent when a delayed paint is due. Answer it by calling Paint.
type Due struct{}

// Terminal is where pictures go.
type Terminal interface {
	Paint(*draw.Surface) error
	// BusyFor is how long at most it is still taken up with earlier pictures.
	BusyFor() time.Duration
}

// Painter owns the picture. Use it only on the interface's goroutine.
type Painter struct {
	terminal Terminal
	drawAll  func()
	send     func(tea.Msg)

	surface draw.Surface
	screens map[string]*screen
	// exposed holds the panes that the last picture shows whole, and where.
	exposed map[string]image.Rectangle
	// cursorOf is the pane that has the terminal's cursor, if any.
	cursorOf string
	// echoOf is the pane that was just typed into.
	echoOf string
	// stale is set when the next paint must draw everything.
	stale     bool
	lastPaint time.Time
	// timer is set while a paint is scheduled, for dueAt.
	timer *time.Timer
	dueAt time.Time
	err   error
}

// New returns a painter. drawAll must call Begin and draw the whole picture. send is
// given Due, from a timer's goroutine.
func New(terminal Terminal, drawAll func(), send func(tea.Msg)) *Painter {
	return &Painter{
		terminal: terminal, drawAll: drawAll, send: send,
		screens: map[string]*screen{}, exposed: map[string]image.Rectangle{},
	}
}

// Err is the error of a failed write to the terminal, if there was one.
func (p *Painter) Err() error { return p.err }

// SetTheme sets the theme of the next whole picture.
func (p *Painter) SetTheme(theme draw.Theme) { p.surface.Theme = theme }

// Theme is the theme in use.
func (p *Painter) Theme() *draw.Theme { return &p.surface.Theme }

// Hotspot returns what a click on the last picture does, or nil.
func (p *Painter) Hotspot(at image.Point) func() tea.Cmd { return p.surface.Hotspot(at) }

// Text is the last picture without its styles.
func (p *Painter) Text() string { return p.surface.Cells.String() }

// Screen returns an agent's screen, which is empty until its first frame.
func (p *Painter) Screen(agent string) api.Screen { return p.screen(agent).Screen }

// UsedRows returns how many rows of an agent's screen hold text or the cursor.
func (p *Painter) UsedRows(agent string) int { return p.screen(agent).used() }

// KeepScreens forgets the screens of all agents but these.
func (p *Painter) KeepScreens(agents []api.Agent) {
	maps.DeleteFunc(p.screens, func(id string, _ *screen) bool {
		return !slices.ContainsFunc(agents, func(a api.Agent) bool { return a.ID == id })
	})
}

func (p *Painter) screen(agent string) *screen {
	if p.screens[agent] == nil {
		p.screens[agent] = &screen{}
	}
	return p.screens[agent]
}

// ExpectEcho has the agent's next frame painted without delay.
func (p *Painter) ExpectEcho(agent string) { p.echoOf = agent }

// ApplyFrame updates an agent's screen, and paints it now or soon.
func (p *Painter) ApplyFrame(frame api.Frame) {
	s := p.screen(frame.Agent)
	s.Apply(frame)
	_, exposed := p.exposed[frame.Agent]
	switch {
	case frame.Shape != nil: // the pane has just been shown, and is blank until this is painted
		p.stale = true
		p.schedule(gatherTime)
	case !exposed:
		p.Redraw()
	case frame.Agent == p.echoOf && (len(frame.Rows) <= maxEchoRows || p.terminal.BusyFor() == 0):
		p.echoOf = ""
		p.drawChanges(frame.Agent)
		p.flush()
	case frame.Agent == p.cursorOf:
		p.paintOrSchedule()
	default:
		p.schedule(max(gatherTime, time.Until(p.lastPaint.Add(frameTime))))
	}
}

// Resume paints what has waited for the terminal.
func (p *Painter) Resume() {
	if p.timer != nil {
		p.paintOrSchedule()
	}
}

// Redraw paints everything: at once, unless a paint has just been made.
func (p *Painter) Redraw() {
	p.stale = true
	p.paintOrSchedule()
}

// Start schedules the first picture. It waits up to frameTime for the panes' first frames,
// so that the terminal is not painted empty and then again.
func (p *Painter) Start() {
	p.lastPaint = time.Now()
	p.RedrawSoon()
}

// RedrawSoon paints everything after frameTime at the latest.
func (p *Painter) RedrawSoon() {
	p.stale = true
	p.schedule(frameTime)
}

// Paint brings the terminal up to date at once. If that is busy it waits, and the pictures
// in between are never sent.
func (p *Painter) Paint() {
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
	}
	if wait := p.terminal.BusyFor(); wait > 0 {
		p.schedule(wait)
		return
	}
	if p.stale {
		p.stale = false
		p.drawAll()
	}
	for agent := range p.exposed {
		p.drawChanges(agent)
	}
	p.flush()
}

func (p *Painter) paintOrSchedule() {
	if wait := time.Until(p.lastPaint.Add(frameTime)); wait > 0 {
		p.schedule(wait)
	} else {
		p.Paint()
	}
}

// schedule makes sure of a paint within the wait.
func (p *Painter) schedule(wait time.Duration) {
	at := time.Now().Add(wait)
	switch {
	case p.timer == nil:
		p.timer = time.AfterFunc(wait, func() { p.send(Due{}) })
	case at.Before(p.dueAt):
		p.timer.Reset(wait)
	default:
		return
	}
	p.dueAt = at
}

func (p *Painter) drawChanges(agent string) {
	s := p.screen(agent)
	body := p.surface.Canvas(p.exposed[agent])
	s.drawChanges(body)
	if agent == p.cursorOf {
		s.placeCursor(body, 0)
	}
}

func (p *Painter) flush() {
	p.lastPaint = time.Now()
	if err := p.terminal.Paint(&p.surface); err != nil {
		p.err = err
	}
}
