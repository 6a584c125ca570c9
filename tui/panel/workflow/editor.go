package workflow

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/widget"
)

// dialog is what opens over the board, and has the keyboard until the panel forgets it.
type dialog interface {
	update(tea.Msg) tea.Cmd
	draw(draw.Canvas)
	hints() []keymap.Hint
}

// editor is the dialog for a card's instruction.
type editor struct {
	panel *Panel
	text  *widget.TextArea
	// card is the one that is edited, and is zero for a new one.
	card api.CardKey
	// loading is set until the card's instruction has come. wasOpen means that the card
	// was open before, and stays so.
	loading, wasOpen bool
	// toQueue sends a new card to the queue, and not to the workflow that is shown.
	toQueue bool
	saving  bool
	err     error
}

func (p *Panel) addCard() {
	text := widget.NewTextArea()
	text.Placeholder = "What should an agent do?"
	p.dialog = &editor{panel: p, text: text, toQueue: len(p.board.Stages) == 0}
}

// editCard opens the selected card under the dialog, since that brings its instruction.
func (p *Panel) editCard() tea.Cmd {
	p.dialog = &editor{panel: p, text: widget.NewTextArea(), card: p.selected, loading: true, wasOpen: p.opened()}
	return p.openCard()
}

// load takes the instruction from the first board that has it.
func (e *editor) load(b api.Board) {
	if e.loading && b.Detail != nil {
		e.text.SetValue(b.Detail.Instruction)
		e.loading = false
	}
}

func (e *editor) adding() bool { return e.card == api.CardKey{} }

// hasChoice reports whether a new card could go to either the queue or another workflow.
func (e *editor) hasChoice() bool {
	return e.adding() && len(e.panel.board.Stages) > 0 && !e.panel.onQueue()
}

func (e *editor) empty() bool { return strings.TrimSpace(e.text.Value()) == "" }

func (e *editor) update(msg tea.Msg) tea.Cmd {
	switch action := widget.Action(e.panel.host.Keys(), msg); {
	case action == widget.Cancel:
		return e.close()
	case e.loading || e.saving:
	case action == widget.Accept && e.adding() && e.empty():
		return e.close()
	case action == widget.Accept:
		return e.save()
	case action == widget.Next && e.hasChoice():
		e.toQueue = !e.toQueue
	case widget.Moves(action):
		e.text.Move(action)
	case widget.Pressed(e.panel.host.Keys(), inWorkflow, msg) == breakLine:
		e.text.BreakLine()
	default:
		e.text.Update(msg)
	}
	return nil
}

func (e *editor) close() tea.Cmd {
	p := e.panel
	if p.dialog != e {
		return nil
	}
	p.dialog = nil
	if e.adding() || e.wasOpen {
		return nil
	}
	return p.changeQuery(func(q *api.BoardQuery) { q.Card = api.CardKey{} })
}

func (e *editor) save() tea.Cmd {
	p := e.panel
	change := api.CardChange{Root: p.board.Root, Do: api.EditCard, Card: e.card.ID, Text: e.text.Value()}
	switch {
	case e.adding():
		change.Do = api.AddCard
	case e.empty():
		change.Do = api.DropCard
	}
	if e.toQueue {
		change.Root = p.board.Queue
	}
	e.saving = true
	return call(p, api.ChangeCard, change, func(_ string, err error) tea.Cmd {
		e.saving = false
		e.err = err
		if err != nil {
			return nil
		}
		cmd := e.close()
		if change.Root != p.board.Root {
			return p.changeQuery(func(q *api.BoardQuery) { *q = api.BoardQuery{Dir: q.Dir, Root: change.Root, Turn: q.Turn} })
		}
		return cmd
	})
}

func (e *editor) draw(c draw.Canvas) {
	const fewestRows, mostRows = 3, 14
	box := widget.Dialog{Title: "Edit #" + draw.Brief(e.card.ID), Width: 80}
	if e.adding() {
		box.Title = "Add to " + e.targetName(e.toQueue)
	}
	width := box.Room(c)
	note := draw.Wrap(c.Theme.Muted, e.note(), width)
	if e.err != nil {
		note = c.Theme.ErrorLines(e.err, width)
	}
	inside := box.Draw(c, min(max(e.text.WrappedHeight(width), fewestRows), mostRows)+1+len(note))
	rows := max(inside.Height()-1-len(note), 1)
	e.text.Draw(inside.Rows(0, rows), true)
	inside.Rows(rows+1, len(note)).Lines(note)
}

func (e *editor) targetName(queue bool) string {
	if !queue && !e.panel.onQueue() {
		return draw.Fit(draw.Brief(e.panel.board.Name), 24)
	}
	return "the queue"
}

func (e *editor) note() string {
	switch {
	case e.loading:
		return "One moment…"
	case !e.adding():
		return "To drop the card, save it empty."
	case e.hasChoice() && !e.toQueue:
		return "It joins this workflow, in later runs too."
	case e.panel.board.Dispatched && !e.toQueue:
		return "It starts when a worker is free."
	}
	return "It waits until the queue is started."
}

func (e *editor) hints() []keymap.Hint {
	keys := e.panel.host.Keys()
	hints := []keymap.Hint{keys.Hint(widget.Accept, "save")}
	switch {
	case e.hasChoice():
		hints = append(hints, keys.Hint(widget.Next, "to "+e.targetName(!e.toQueue)))
	case !e.adding() && !e.loading && e.empty():
		hints[0] = keys.Hint(widget.Accept, "drop")
	}
	return append(hints, keys.Hint(breakLine, "new line"), keys.Hint(widget.Cancel, "cancel"))
}
