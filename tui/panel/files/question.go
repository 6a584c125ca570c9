package files

import (
	"errors"
	"fmt"
	"path"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/client"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

// question is a message about a file, being written.
type question struct {
	picker  *Panel
	file    string
	agents  []api.Agent
	to      widget.Choice
	words   *widget.Field
	form    widget.Form
	sending bool
	err     error
}

func (p *Panel) ask(file string) (*question, error) {
	q := &question{
		picker: p, file: file, to: widget.Choice{Keys: p.host.Keys(), Label: "To        "},
		words: widget.NewProseField("Question  ", "what you want to know"),
	}
	for _, a := range p.host.World().Agents {
		if !panel.TakesMessages(a) {
			continue
		}
		if a.ID == p.options.Agent {
			q.to.Current = len(q.agents)
		}
		q.agents = append(q.agents, a)
		q.to.Values = append(q.to.Values, a.Project+"/"+a.Name)
	}
	if len(q.agents) == 0 {
		return nil, errors.New("no agent is running to ask; start one here first")
	}
	q.form.Controls = []widget.Control{q.words, &q.to}
	return q, nil
}

func (q *question) update(msg tea.Msg) tea.Cmd {
	switch widget.Action(q.picker.host.Keys(), msg) {
	case widget.Accept:
		return q.send()
	case widget.Cancel:
		q.picker.question = nil
	case widget.Next, widget.Previous, widget.Up, widget.Down:
		q.form.Step(1)
	default:
		q.form.Active().Update(msg)
	}
	return nil
}

func (q *question) send() tea.Cmd {
	host := q.picker.host
	to := q.agents[q.to.Current]
	words := strings.TrimSpace(q.words.Value())
	if q.sending || words == "" {
		return nil
	}
	q.sending = true
	// Quoted, a file's name cannot pass for the person's words.
	message := api.Message{Agent: to.ID, Text: fmt.Sprintf("About the file %q: %s", q.file, words)}
	return client.Call(host.Server(), api.SendMessage, message, func(d api.Delivery, err error) tea.Cmd {
		q.sending = false
		q.err = err
		if err != nil {
			return nil
		}
		host.Close(q.picker)
		host.Focus(to.ID)
		if !d.Delivered {
			host.Notify("The question is waiting: " + d.Waiting)
		}
		return nil
	})
}

func (q *question) draw(c draw.Canvas) {
	dialog := widget.Dialog{Title: "Ask about " + q.picker.host.Qualify(path.Base(q.file)), Width: 72}
	lines := []string{c.Theme.Muted.Render(draw.FitEnd(textfmt.VisibleLine(q.file), dialog.Room(c))), "", "", ""}
	if q.err != nil {
		lines = append(append(lines, ""), c.Theme.ErrorLines(q.err, dialog.Room(c))...)
	}
	inside := dialog.Draw(c, len(lines))
	inside.Lines(lines)
	q.form.Draw(inside.Rows(2, 2))
}

func (q *question) hints() []keymap.Hint {
	keys := q.picker.host.Keys()
	change := keys.Hint(widget.Next, "choose the agent")
	if q.form.Active() == &q.to {
		change = widget.LeftRight(keys, "change")
	}
	return []keymap.Hint{keys.Hint(widget.Accept, "send"), change, keys.Hint(widget.Cancel, "back")}
}
