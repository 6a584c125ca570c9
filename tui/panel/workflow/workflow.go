// Package workflow is the workflow board: a run's cards as they move, its timeline
// once it has ended, and the runs before it.
//
// It asks for the next picture only after drawing the last, so a busy run builds no
// backlog, and a board that is out of sight costs nothing. Its clock ticks only
// while something runs.
package workflow

import (
	"errors"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/tui/keymap"
	"conduit/tui/link"
	"conduit/tui/panel"
	"conduit/tui/widget"
	"conduit/wire"
)

// host is what the board needs of the interface, or of a window of its own.
type host interface {
	Keys() *keymap.Map
	Close(panel.Panel)
	Tell(text string)
	Focus(agentID string)
}

// Panel is the board of one workflow.
type Panel struct {
	host  host
	query wire.BoardQuery
	board wire.Board
	fault error

	// watching and ticking are set while a command of that kind is out.
	watching, ticking bool
	// drawn, if set, is closed by the next Draw.
	drawn chan struct{}

	// columns and at index board.Cards.
	columns [wire.Columns][]int
	at      map[wire.CardKey]int
	// selected follows the work until the person has chosen a card.
	selected wire.CardKey
	chosen   bool
	// flipped swaps the timeline and the columns.
	flipped bool
	// narrow is set while there is no room for columns side by side.
	narrow  bool
	rowsTop int
	tops    [wire.Columns]int
	page    int

	sheet   sheet
	picker  widget.List
	comment *widget.Field
}

// New returns the panel, and the command that fills it.
func New(host panel.Host, where wire.BoardQuery) (*Panel, tea.Cmd) {
	p := &Panel{host: host, query: where}
	return p, p.watch()
}

// call makes a call that may take as long as it likes.
func call[P, R any](p *Panel, method wire.Method[P, R], params P, then func(R, error) tea.Cmd) tea.Cmd {
	if w, alone := p.host.(*window); alone {
		return callDirectly(w.client, method, params, then)
	}
	return link.Await(p.host.(panel.Host).Server(), method, params, then)
}

// nextTurn numbers a watch above all before it, those of earlier panels too.
func (p *Panel) nextTurn() int64 {
	p.query.Turn = max(p.query.Turn+1, time.Now().UnixNano())
	return p.query.Turn
}

// watch waits for the board to change, in place of any earlier wait.
func (p *Panel) watch() tea.Cmd {
	turn := p.nextTurn()
	p.watching = true
	return call(p, wire.WatchBoard, p.query, func(b wire.Board, err error) tea.Cmd {
		if turn != p.query.Turn {
			return nil
		}
		if p.fault = err; err != nil {
			p.watching, p.query.Seen = false, 0
			return nil
		}
		p.take(b)
		return tea.Batch(p.tick(), p.onceDrawn(0, func(shown bool) tea.Cmd {
			if turn != p.query.Turn {
				return nil
			}
			if p.watching = false; !shown {
				return nil
			}
			return p.watch()
		}))
	})
}

// ask changes what is looked at.
func (p *Panel) ask(change func(*wire.BoardQuery)) tea.Cmd {
	change(&p.query)
	p.query.Seen = 0
	return p.watch()
}

// Refresh implements panel.Live. It takes up watching after a lost connection, or
// after a long time behind a dialog.
func (p *Panel) Refresh() tea.Cmd {
	if p.watching || p.fault != nil && !errors.Is(p.fault, wire.ErrLost) {
		return p.tick()
	}
	return tea.Batch(p.tick(), p.watch())
}

// tick has the board drawn again when the work timer reaches its next second.
func (p *Panel) tick() tea.Cmd {
	stage := p.board.Active
	finishing := stage.State == wire.RunPaused && len(p.columns[wire.CardRunning])+len(p.columns[wire.CardChecking]) > 0
	if p.ticking || stage.Since.IsZero() && !finishing {
		return nil
	}
	p.ticking = true
	return p.onceDrawn(time.Second-stage.WorkTime(time.Now())%time.Second, func(shown bool) tea.Cmd {
		if p.ticking = false; !shown {
			return nil
		}
		return p.tick()
	})
}

// onceDrawn runs then after the next Draw and a delay. A panel is not told when
// another takes its place, so after a long wait it is taken not to be shown.
func (p *Panel) onceDrawn(delay time.Duration, then func(shown bool) tea.Cmd) tea.Cmd {
	if p.drawn == nil {
		p.drawn = make(chan struct{})
	}
	drawn, due := p.drawn, time.Now().Add(delay)
	return func() tea.Msg {
		shown := true
		select {
		case <-drawn:
			time.Sleep(time.Until(due))
		case <-time.After(10 * time.Minute):
			shown = false
		}
		return link.Reply(func() tea.Cmd { return then(shown) })
	}
}

func (p *Panel) close() tea.Cmd {
	p.host.Close(p)
	return call(p, wire.LeaveBoard, p.nextTurn(), func(wire.None, error) tea.Cmd { return nil })
}

// steer sends an order, and calls refused if it is not carried out.
func (p *Panel) steer(order wire.BoardOrder, done string, refused func()) tea.Cmd {
	order.Root = p.board.Root
	return call(p, wire.SteerBoard, order, func(_ wire.None, err error) tea.Cmd {
		if err != nil {
			p.host.Tell(err.Error())
			refused()
		} else if done != "" {
			p.host.Tell(done)
		}
		return nil
	})
}
