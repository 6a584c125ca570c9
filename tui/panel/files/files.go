// Package files browses the folders of the server's machine, to start an agent
// in one or to ask an agent about a file. It changes no file.
package files

import (
	"fmt"
	"path"
	"slices"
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

const inPicker keymap.Mode = "files"

const (
	startHere keymap.Action = "files-new-agent"
	open      keymap.Action = "files-open"
	goUp      keymap.Action = "files-up"
)

// Keys are the picker's default keys.
var Keys = keymap.Section{Title: "In the file picker", Mode: inPicker, Bindings: []keymap.Binding{
	keymap.Bind(open, "enter", "open a folder, ask about a file", ""),
	keymap.Bind(startHere, "tab", "new agent in this folder", ""),
	keymap.Bind(goUp, "backspace left", "up, when nothing is typed", ""),
}}

var parent = api.Entry{Name: "..", IsDir: true}

// Options say where the picker opens, and what it leads to.
type Options struct {
	Dir string
	// Agent is the ID of the agent to offer a question to first.
	Agent    string
	NewAgent func(dir string) tea.Cmd
}

// Panel is the picker. Typing narrows it.
type Panel struct {
	host    panel.Host
	options Options

	folder api.Folder
	// wanted is the folder last asked for; answers about others are late.
	wanted string
	filter *widget.Field
	list   widget.List
	err    error

	question *question
}

// New returns the picker, and the command that lists its first folder.
func New(host panel.Host, o Options) (*Panel, tea.Cmd) {
	p := &Panel{host: host, options: o, folder: api.Folder{Dir: o.Dir}, filter: widget.NewField("Find  ", "part of a name")}
	return p, p.enter(o.Dir)
}

// enter lists a folder. If it cannot be read, the picker stays where it is.
func (p *Panel) enter(dir string) tea.Cmd {
	p.wanted = dir
	p.filter.SetValue("")
	return client.Call(p.host.Server(), api.ListFiles, dir, func(folder api.Folder, err error) tea.Cmd {
		if dir != p.wanted {
			return nil
		}
		p.err = err
		if err != nil {
			p.wanted = p.folder.Dir
			return nil
		}
		left := p.folder.Dir
		p.folder = folder
		p.wanted = folder.Dir
		p.list.Current = max(slices.IndexFunc(p.rows(), func(e api.Entry) bool { return p.pathOf(e) == left }), 0)
		return nil
	})
}

func (p *Panel) pathOf(e api.Entry) string { return path.Join(p.folder.Dir, e.Name) }

// rows are the entries that match, with those that start so first.
func (p *Panel) rows() []api.Entry {
	filter := strings.ToLower(p.filter.Value())
	var starting, containing []api.Entry
	if p.folder.Dir != "/" && (filter == "" || filter == parent.Name) {
		starting = append(starting, parent)
	}
	for _, e := range p.folder.Entries {
		if at := strings.Index(strings.ToLower(e.Name), filter); at == 0 {
			starting = append(starting, e)
		} else if at > 0 {
			containing = append(containing, e)
		}
	}
	return append(starting, containing...)
}

func (p *Panel) current() (api.Entry, bool) {
	if rows := p.rows(); p.list.Current < len(rows) {
		return rows[p.list.Current], true
	}
	return api.Entry{}, false
}

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	if p.question != nil {
		return p.question.update(msg)
	}
	own := widget.Pressed(p.host.Keys(), inPicker, msg)
	before := p.filter.Value()
	switch action := widget.Action(p.host.Keys(), msg); {
	case own == open:
		return p.pick()
	case own == startHere:
		return p.startHere()
	case own == goUp && before == "":
		return p.enter(p.pathOf(parent))
	case widget.Moves(action):
		p.list.Move(action, len(p.rows()))
	case action == widget.Cancel:
		p.host.Close(p)
	default:
		p.filter.Update(msg)
		if p.filter.Value() != before {
			p.list.Current = 0
			p.err = nil
		}
	}
	return nil
}

func (p *Panel) startHere() tea.Cmd { return p.options.NewAgent(p.wanted) }

func (p *Panel) pick() tea.Cmd {
	switch e, found := p.current(); {
	case p.wanted != p.folder.Dir:
		// These are the rows of the folder that is being left.
	case e.IsDir:
		return p.enter(p.pathOf(e))
	case found:
		p.question, p.err = p.ask(p.pathOf(e))
	}
	return nil
}

// Draw implements panel.Panel.
func (p *Panel) Draw(c draw.Canvas) {
	if p.question != nil {
		p.question.draw(c)
		return
	}
	const height = 22
	t := c.Theme
	rows := p.rows()
	inside := widget.Dialog{Title: panel.Title(p.host, "Files", ""), Width: 72}.Draw(c, height)
	inside.Put(0, 0, t.Strong.Render(draw.FitEnd(textfmt.VisibleLine(p.folder.Dir), inside.Width())))
	p.filter.Draw(inside.Rows(1, 1), true)

	var note []string
	if p.err != nil {
		note = t.ErrorLines(p.err, inside.Width())
	} else if p.folder.More > 0 {
		note = []string{t.Warn.Render(fmt.Sprintf("%d more are not listed.", p.folder.More))}
	}
	listed := max(inside.Height()-5-len(note), 1)
	if len(rows) == 0 {
		inside.Put(2, 3, t.Muted.Render("Nothing matches."))
	}
	p.list.Draw(inside.Rows(3, listed), len(rows), func(i int, row draw.Canvas) {
		name := textfmt.VisibleLine(rows[i].Name)
		if rows[i].IsDir {
			name = t.Accent.Render(name + "/")
		}
		row.Put(0, 0, name)
	}, p.pick)
	inside.Rows(3+listed, len(note)).Lines(note)
	hints := p.Hints()
	widget.Buttons(inside.Rows(4+listed+len(note), 1),
		widget.Button{Hint: hints[1], Style: t.Accent, Click: p.startHere},
		widget.Button{Hint: hints[0], Style: t.Accent, Click: p.pick})
}

// Hints implements panel.Panel.
func (p *Panel) Hints() []keymap.Hint {
	if p.question != nil {
		return p.question.hints()
	}
	keys := p.host.Keys()
	does := "open"
	if e, found := p.current(); found && !e.IsDir {
		does = "ask about it"
	}
	return []keymap.Hint{
		keys.Hint(open, does), keys.Hint(startHere, "new agent here"),
		keys.Hint(goUp, "up"), keys.Hint(widget.Cancel, "close"),
	}
}
