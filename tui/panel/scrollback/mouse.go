package scrollback

import (
	"image"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/tui/client"
)

const (
	// wheelRows is how far one notch of the wheel scrolls.
	wheelRows = 3
	// edgeScrollGap is the time between steps while a drag is held above or below the pane.
	edgeScrollGap = 50 * time.Millisecond
	// lingerTime is how long a clicked word stays in view, which leaves time for a third click.
	lingerTime = 400 * time.Millisecond
)

// Click is a press of the button on a cell of the terminal. A Count of 2 selects the word,
// and more the line.
type Click struct {
	At    image.Point
	Count int
}

func (p *Panel) click(c Click) {
	p.nextGesture()
	p.pointer = c.At
	p.followPointer()
	p.anchor = p.cursor
	switch c.Count {
	case 1:
		p.selecting = nothing
	case 2:
		p.selecting = byWord
	default:
		p.selecting = byLine
	}
}

func (p *Panel) handleMouse(msg tea.MouseMsg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.MouseMotionMsg:
		return p.dragTo(image.Pt(msg.X, msg.Y))
	case tea.MouseReleaseMsg:
		return p.release()
	case tea.MouseWheelMsg:
		p.nextGesture()
		switch msg.Button {
		case tea.MouseWheelUp:
			p.scroll(-wheelRows)
		case tea.MouseWheelDown:
			p.scroll(wheelRows)
		}
		if p.byWheel && p.top == p.lastTop() {
			p.host.Close(p)
		}
	}
	return nil
}

func (p *Panel) dragTo(at image.Point) tea.Cmd {
	p.pointer = at
	if p.selecting != byWord && p.selecting != byLine {
		p.selecting = byCell
	}
	if p.edgeScrolls {
		return nil // the next step follows the pointer
	}
	return p.dragStep()
}

// dragStep follows the pointer, and does so again soon for as long as that scrolls.
func (p *Panel) dragStep() tea.Cmd {
	top := p.top
	p.followPointer()
	p.edgeScrolls = p.top != top
	if !p.edgeScrolls {
		return nil
	}
	return p.after(edgeScrollGap, p.dragStep)
}

func (p *Panel) followPointer() { p.moveTo(p.pointer.Sub(p.area.Min).Add(image.Pt(0, p.top))) }

func (p *Panel) release() tea.Cmd {
	if p.edgeScrolls && p.pointer.In(p.area) {
		p.followPointer()
	}
	p.nextGesture()
	switch p.selecting {
	case nothing:
		if !p.hasKeys && p.top == p.lastTop() {
			p.host.Close(p)
		}
		return nil
	case byWord, byLine:
		leave := func() tea.Cmd {
			p.host.Close(p)
			return nil
		}
		return tea.Batch(p.host.Copy(p.text.cut(p.selection())), p.after(lingerTime, leave))
	}
	return p.copy()
}

// nextGesture calls off what after has pending.
func (p *Panel) nextGesture() {
	p.gesture++
	p.edgeScrolls = false
}

// after runs do on the interface's goroutine, unless another gesture has begun by then.
func (p *Panel) after(wait time.Duration, do func() tea.Cmd) tea.Cmd {
	gesture := p.gesture
	return tea.Tick(wait, func(time.Time) tea.Msg {
		return client.Reply(func() tea.Cmd {
			if p.gesture != gesture {
				return nil
			}
			return do()
		})
	})
}
