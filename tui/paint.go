package tui

import (
	"image"
	"slices"
	"time"

	"github.com/charmbracelet/colorprofile"

	"conduit/internal/api"
	"conduit/store/config"
	"conduit/tui/draw"
)

// frameTime is the least gap between paints, other than of a key's echo.
const frameTime = 16 * time.Millisecond

// frameDue is the end of that gap.
type frameDue struct{}

// screen is a pane's picture, and which of its rows have not been drawn yet.
type screen struct {
	api.Screen
	changed []int
}

// painter keeps the last picture, so that a frame redraws only its own rows.
type painter struct {
	surface draw.Surface
	// exposed holds the panes that the last picture shows whole, and where.
	exposed map[string]image.Rectangle
	// cursorOf is the pane that has the terminal's cursor, if any.
	cursorOf string
	// echoOf is the pane that was just typed into.
	echoOf string
	// stale is set when more than rows of exposed panes has changed.
	stale bool
	last  time.Time
	next  alarm
}

func (m *model) setTheme(terminalIsDark bool) {
	theme := m.options.Config.UI.Theme
	m.painter.surface.Theme = draw.NewTheme(theme == config.ThemeDark || theme != config.ThemeLight && terminalIsDark)
	if m.console.Profile == colorprofile.ASCII {
		m.painter.surface.Theme = draw.PlainTheme()
	}
}

func (m *model) screen(agent string) *screen {
	if m.screens[agent] == nil {
		m.screens[agent] = &screen{}
	}
	return m.screens[agent]
}

func (m *model) applyFrame(frame api.Frame) {
	p, s := &m.painter, m.screen(frame.Agent)
	s.Apply(frame)
	if _, exposed := p.exposed[frame.Agent]; !exposed || frame.Shape != nil {
		m.redraw()
		return
	}
	for _, edit := range frame.Rows {
		if edit.Y >= 0 && edit.Y < len(s.Rows) && !slices.Contains(s.changed, edit.Y) {
			s.changed = append(s.changed, edit.Y)
		}
	}
	if frame.Agent != p.echoOf {
		m.pace()
		return
	}
	p.echoOf = ""
	m.drawChanges(frame.Agent)
	m.flush()
}

// redraw paints everything: at once, unless a paint has just been made.
func (m *model) redraw() {
	m.painter.stale = true
	m.pace()
}

// redrawSoon paints everything after a gap.
func (m *model) redrawSoon() {
	if m.painter.stale = true; !m.painter.next.armed() {
		m.painter.next.set(time.Now().Add(frameTime), m.send, frameDue{})
	}
}

func (m *model) pace() {
	p := &m.painter
	if due := p.last.Add(frameTime); !time.Now().Before(due) {
		m.paint()
	} else if !p.next.armed() {
		p.next.set(due, m.send, frameDue{})
	}
}

func (m *model) paint() {
	p := &m.painter
	p.next.set(time.Time{}, nil, nil)
	if p.stale {
		p.exposed, p.cursorOf, p.stale = map[string]image.Rectangle{}, "", false
		m.draw(p.surface.Begin(m.size))
		m.console.ReportHover(!m.hoverRoom().Empty())
	}
	for agent := range p.exposed {
		m.drawChanges(agent)
	}
	m.flush()
}

func (m *model) drawChanges(agent string) {
	p, s := &m.painter, m.screen(agent)
	body := p.surface.Canvas(p.exposed[agent])
	for _, y := range s.changed {
		if y < len(s.Rows) {
			s.drawRow(body, y, s.Rows[y])
		}
	}
	s.changed = s.changed[:0]
	if agent == p.cursorOf {
		s.placeCursor(body, 0)
	}
}

func (m *model) flush() {
	m.painter.last = time.Now()
	if err := m.console.Paint(&m.painter.surface); err != nil {
		m.err = err
	}
}

// used returns how many rows from the top hold text or the cursor.
func (s *screen) used() int {
	n := len(s.Rows)
	for n > 0 && s.Rows[n-1] == "" && s.Cursor.Y < n-1 {
		n--
	}
	return n
}

// draw draws the screen, or the end of it if it is too tall, and returns the
// first row drawn.
func (s *screen) draw(c draw.Canvas) (top int) {
	top = max(s.used()-c.Height(), 0)
	for y, row := range s.Rows[top:min(top+c.Height(), len(s.Rows))] {
		if row != "" {
			s.drawRow(c, y, row)
		}
	}
	s.changed = s.changed[:0]
	return top
}

// drawRow marks the cut in a row of a screen that is wider than its room.
func (s *screen) drawRow(c draw.Canvas, y int, row string) {
	if s.Size.Cols > c.Width() {
		row = draw.Fit(row, c.Width())
	}
	c.Row(y, row)
}

func (s *screen) placeCursor(c draw.Canvas, top int) {
	c.SetCursor(min(s.Cursor.X, s.Size.Cols-1), s.Cursor.Y-top, s.Cursor.Style)
	if s.Cursor.Hidden || len(s.Rows) == 0 {
		c.HideCursor()
	}
}
