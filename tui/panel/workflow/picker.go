package workflow

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/widget"
)

// choices are the rows of whichever list is open.
func (p *Panel) choices() []api.RunSummary {
	if p.query.Runs {
		return p.board.Runs
	}
	return p.board.Workflows
}

func (p *Panel) isShown(choice api.RunSummary) bool {
	if p.query.Runs {
		return choice.RunID == p.board.RunID
	}
	return choice.Root.Dir == p.board.Root.Dir
}

func (p *Panel) pick(action keymap.Action) tea.Cmd {
	choices := p.choices()
	switch action {
	case open, leave, history:
		return p.changeQuery(func(q *api.BoardQuery) {
			if action == open && len(choices) > 0 {
				choice := choices[p.picker.Current]
				q.Root = choice.Root
				q.Run = choice.RunID
				q.Card = api.CardKey{}
			}
			q.Runs, q.Workflows = false, false
		})
	case workflows:
		p.picker.Current = (p.picker.Current + 1) % max(len(choices), 1)
	default:
		p.picker.Current = max(min(p.picker.Current+p.rowsMoved(action), len(choices)-1), 0)
	}
	return nil
}

func (p *Panel) drawPicker(c draw.Canvas) {
	t := c.Theme
	choices := p.choices()
	dialog := widget.Dialog{Title: "Workflows", Width: 64}
	none := "This project has no workflow yet."
	if p.query.Runs {
		dialog.Title = "Past runs"
		none = "No run has ended yet."
	}
	inside := dialog.Draw(c, max(len(choices), 1))
	if len(choices) == 0 && p.query.Seen != 0 {
		inside.Put(0, 0, t.Muted.Render(none))
	}
	p.picker.Draw(inside, len(choices), func(i int, row draw.Canvas) {
		choice := choices[i]
		name := draw.Brief(choice.Name)
		sign := stateSign(t, choice.State)
		if p.query.Runs {
			name = choice.Began.Local().Format("Mon 2 Jan 15:04:05")
		}
		count := fmt.Sprintf("%d/%d", choice.Done, choice.Total)
		took := ""
		if choice.State.Finished() {
			took = textfmt.Stopwatch(choice.Worked)
		}
		state := sign.style.Render(draw.Pad(draw.Brief(string(choice.State)), 11))
		end := row.PutRight(0, draw.FirstFit(row.Width()-22, state+t.Muted.Render(fmt.Sprintf("%9s %8s", count, took)), t.Muted.Render(count)))
		row.Put(0, 0, draw.Fit(sign.String()+" "+name, end-1))
	}, func() tea.Cmd { return p.pick(open) })
}
