package workflow

import (
	"cmp"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/widget"
)

// usualCap is how many workers the dialog proposes, and mostCap how many it offers.
const usualCap, mostCap = 3, 12

// starter is the dialog that starts a dispatcher.
type starter struct {
	panel       *Panel
	form        widget.Form
	worker, cap widget.Choice
	starting    bool
	err         error
}

// offerStart opens the dialog once it is known which workers there are. It proposes what
// was chosen last.
func (p *Panel) offerStart() tea.Cmd {
	keys := p.host.Keys()
	s := &starter{panel: p, worker: widget.Choice{Keys: keys, Label: "Worker     "}, cap: widget.Choice{Keys: keys, Label: "At a time  "}}
	proposed := cmp.Or(p.lastStart.Cap, max(p.board.Cap, 0), usualCap)
	for n := range mostCap {
		s.cap.Values = append(s.cap.Values, strconv.Itoa(n+1))
	}
	s.cap.Current = min(proposed, mostCap) - 1
	p.dialog = s
	return call(p, api.ListWorkers, rpc.None{}, func(names []string, err error) tea.Cmd {
		s.err = err
		if len(names) > 0 {
			s.worker.Values = names
			s.worker.Current = max(slices.Index(names, p.lastStart.Worker), 0)
			s.form.Controls = []widget.Control{&s.worker, &s.cap}
		}
		return nil
	})
}

func (s *starter) update(msg tea.Msg) tea.Cmd {
	switch action := widget.Action(s.panel.host.Keys(), msg); {
	case action == widget.Cancel:
		s.panel.dialog = nil
	case s.starting || s.form.Controls == nil:
	case action == widget.Accept:
		return s.start()
	case action == widget.Down || action == widget.Next:
		s.form.Step(1)
	case action == widget.Up || action == widget.Previous:
		s.form.Step(-1)
	default:
		s.form.Active().Update(msg)
	}
	return nil
}

func (s *starter) start() tea.Cmd {
	p := s.panel
	p.lastStart = api.BoardStart{Root: p.board.Root, Worker: s.worker.Values[s.worker.Current], Cap: s.cap.Current + 1}
	s.starting = true
	return call(p, api.StartBoard, p.lastStart, func(_ rpc.None, err error) tea.Cmd {
		s.starting = false
		s.err = err
		switch {
		case p.dialog == s && err == nil:
			p.dialog = nil
			p.chosen = false
		case p.dialog != s && err != nil:
			p.host.Notify(err.Error())
		}
		return nil
	})
}

func (s *starter) draw(c draw.Canvas) {
	box := widget.Dialog{Title: "Start " + textfmt.Count(s.panel.cardsLeft(), "card"), Width: 50}
	note := draw.Wrap(c.Theme.Muted, "They go on if you close the board or detach.", box.Room(c))
	if s.err != nil {
		note = c.Theme.ErrorLines(s.err, box.Room(c))
	} else if s.starting || s.form.Controls == nil {
		note = []string{c.Theme.Muted.Render("One moment…")}
	}
	top := len(s.form.Controls)
	if top > 0 {
		top++
	}
	inside := box.Draw(c, top+len(note))
	s.form.Draw(inside.Rows(0, len(s.form.Controls)))
	inside.Rows(top, len(note)).Lines(note)
}

func (s *starter) hints() (hints []keymap.Hint) {
	keys := s.panel.host.Keys()
	if s.form.Controls != nil {
		hints = append(hints, keys.Hint(widget.Accept, "start"), widget.UpDown(keys, "choose"))
		if s.form.Choosing() {
			hints = append(hints, widget.LeftRight(keys, "change"))
		}
	}
	return append(hints, keys.Hint(widget.Cancel, "cancel"))
}

// cardsLeft counts the workflow's own cards that are neither done nor failed.
func (p *Panel) cardsLeft() (n int) {
	for _, card := range p.board.Cards {
		if card.Phase == api.PhaseWork && card.Column < api.CardDone {
			n++
		}
	}
	return n
}

// canStart reports whether cards wait, with nobody to give them out. A failed card of a
// failed run has to be retried first.
func (p *Panel) canStart() bool {
	b := p.board
	blocked := b.Active.State == api.RunFailed && len(p.columns[api.CardFailed]) > 0
	return p.query.Run == "" && b.Active.Phase == api.PhaseWork && !b.Dispatched && !blocked && p.cardsLeft() > 0
}

func (p *Panel) whyNoStart() string {
	switch {
	case p.board.Dispatched:
		return "The cards are being given out already."
	case len(p.columns[api.CardFailed]) > 0:
		return "Retry or drop what has failed first."
	}
	return "No card waits to be started."
}

// waiting reports whether the run is open, but nothing moves it.
func (p *Panel) waiting() bool {
	stage := p.board.Active
	return stage.Phase == api.PhaseWork && stage.State == api.RunRunning && stage.Since.IsZero() && !p.board.Dispatched
}

func (p *Panel) retryCard(card api.Card) tea.Cmd {
	change := api.CardChange{Root: p.board.Root, Do: api.RetryCard, Card: card.ID}
	p.chosen = false // on to the next failed card, if there is one
	return call(p, api.ChangeCard, change, func(_ string, err error) tea.Cmd {
		if err != nil {
			p.host.Notify(err.Error())
		}
		return nil
	})
}
