// Package workflow is the workflow board: a run's cards as they move, its timeline
// once it has ended, and the runs before it.
//
// It asks for the next snapshot only after drawing the last, so a busy run builds no
// backlog, and a hidden board costs nothing. Its clock ticks only while something runs.
package workflow

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/client"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

// host is what the board needs of the interface, or of a window of its own.
type host interface {
	Keys() *keymap.Map
	Qualify(name string) string
	Close(panel.Panel)
	Notify(text string)
	Focus(agentID string)
}

// Panel is the board of one workflow.
type Panel struct {
	host host
	// server is nil in a window, which has a connection of its own.
	server *client.Conn
	query  api.BoardQuery
	board  api.Board
	err    error

	ticking, closed bool
	// drawn, if set, is closed by the next Draw, or by OnClose.
	drawn chan struct{}

	// columns and at index board.Cards.
	columns [api.Columns][]int
	at      map[api.CardKey]int
	// selected follows the work until the person has chosen a card.
	selected api.CardKey
	chosen   bool
	// flipped swaps the timeline and the columns.
	flipped bool
	// narrow is set while there is no room for columns side by side.
	narrow  bool
	rowsTop int
	tops    [api.Columns]int
	page    int

	detail  cardDetail
	picker  widget.List
	comment *widget.Field
	dialog  dialog
	// lastStart is what the person last started workers with.
	lastStart api.BoardStart
}

// New returns the panel, and the command that fills it.
func New(host panel.Host, where api.BoardQuery) (*Panel, tea.Cmd) {
	p := &Panel{host: host, query: where}
	return p, p.Refresh()
}

// call makes a call that may take as long as it likes.
func call[P, R any](p *Panel, method rpc.Method[P, R], params P, then func(R, error) tea.Cmd) tea.Cmd {
	if w, alone := p.host.(*window); alone {
		return callDirectly(w.conn, method, params, then)
	}
	return client.Await(p.server, method, params, then)
}

// nextTurn returns a watch number higher than any before, those of earlier panels too.
func (p *Panel) nextTurn() int64 {
	p.query.Turn = max(p.query.Turn+1, time.Now().UnixNano())
	return p.query.Turn
}

// watch waits for the board to change, in place of any earlier wait.
func (p *Panel) watch() tea.Cmd {
	turn := p.nextTurn()
	p.err = nil
	return call(p, api.WatchBoard, p.query, func(b api.Board, err error) tea.Cmd {
		if turn != p.query.Turn {
			return nil
		}
		p.err = err
		if err != nil {
			p.query.Seen = 0
			return nil
		}
		p.applyBoard(b)
		return tea.Batch(p.tick(), p.onceDrawn(0, func() tea.Cmd {
			if turn != p.query.Turn {
				return nil
			}
			return p.watch()
		}))
	})
}

// changeQuery edits the query and fetches the board again.
func (p *Panel) changeQuery(change func(*api.BoardQuery)) tea.Cmd {
	change(&p.query)
	p.query.Seen = 0
	return p.watch()
}

// Refresh implements panel.Live. It takes up watching on a new connection.
func (p *Panel) Refresh() tea.Cmd {
	if server := p.host.(panel.Host).Server(); server != p.server {
		p.server = server
		return p.watch()
	}
	return nil
}

// tick has the board drawn again when the work timer reaches its next second.
func (p *Panel) tick() tea.Cmd {
	stage := p.board.Active
	finishing := stage.State == api.RunPaused && len(p.columns[api.CardRunning])+len(p.columns[api.CardChecking]) > 0
	if p.ticking || p.closed || stage.Since.IsZero() && !finishing {
		return nil
	}
	p.ticking = true
	return p.onceDrawn(time.Second-stage.WorkTime(time.Now())%time.Second, func() tea.Cmd {
		p.ticking = false
		return p.tick()
	})
}

// onceDrawn runs then after both the next Draw and a delay.
func (p *Panel) onceDrawn(delay time.Duration, then client.Reply) tea.Cmd {
	if p.drawn == nil {
		p.drawn = make(chan struct{})
	}
	drawn := p.drawn
	due := time.Now().Add(delay)
	return func() tea.Msg {
		<-drawn
		time.Sleep(time.Until(due))
		return then
	}
}

func (p *Panel) signalDrawn() {
	if p.drawn != nil {
		close(p.drawn)
		p.drawn = nil
	}
}

// OnClose implements panel.CloseListener. It ends the watching and the clock.
func (p *Panel) OnClose() tea.Cmd {
	p.closed = true
	p.signalDrawn()
	// Add one rather than call nextTurn, which would also cancel the watch of a board that
	// replaced this one.
	p.query.Turn++
	return call(p, api.LeaveBoard, p.query.Turn, func(rpc.None, error) tea.Cmd { return nil })
}

// sendOrder sends an order, and calls refused if it is not carried out.
func (p *Panel) sendOrder(order api.BoardCommand, done string, refused func()) tea.Cmd {
	order.Root = p.board.Root
	return call(p, api.SteerBoard, order, func(_ rpc.None, err error) tea.Cmd {
		if err != nil {
			p.host.Notify(err.Error())
			refused()
		} else if done != "" {
			p.host.Notify(done)
		}
		return nil
	})
}
