// Package trust shows the files that came with a project, and trusts exactly what it has shown.
package trust

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/tui/client"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

// Panel is the dialog. Yes counts only once the last line has been on the screen, and
// until then it turns the page.
type Panel struct {
	host    panel.Host
	site    api.Site
	project string
	back    func() tea.Cmd

	loading bool
	files   []api.ProjectFile
	lines   widget.Cache[[]string]
	text    widget.Text
	read    bool

	closed, sending bool
	err             error
}

// New returns the dialog for a project of that name, and the command that fetches its
// files. Back, if set, is run once it has closed.
func New(host panel.Host, site api.Site, project string, back func() tea.Cmd) (*Panel, tea.Cmd) {
	p := &Panel{host: host, site: site, project: project, back: back}
	return p, p.load()
}

func (p *Panel) load() tea.Cmd {
	p.loading = true
	p.files = nil
	p.read = false
	p.lines.Invalidate()
	return client.Call(p.host.Server(), api.ListProjectFiles, p.site, func(files []api.ProjectFile, err error) tea.Cmd {
		if err != nil {
			p.err = err
		}
		p.loading = false
		p.files = files
		p.text.Show(0)
		p.lines.Invalidate()
		return nil
	})
}

func (p *Panel) asks() bool {
	return slices.ContainsFunc(p.files, func(f api.ProjectFile) bool { return !f.Trusted })
}

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	action := widget.Action(p.host.Keys(), msg)
	p.text.Scroll(action)
	switch action {
	case widget.Yes:
		return p.yes()
	case widget.No, widget.Cancel:
		return p.close()
	}
	return nil
}

func (p *Panel) yes() tea.Cmd {
	if !p.asks() || p.sending {
		return nil
	}
	if !p.read {
		p.text.Show(p.text.Reached())
		return nil
	}
	p.sending = true
	return client.Call(p.host.Server(), api.TrustProject, api.Trust{Site: p.site, Files: p.files}, func(_ rpc.None, err error) tea.Cmd {
		p.sending = false
		p.err = err
		switch {
		case err == nil:
			p.host.Notify("Trusted, until edited.")
			return p.close()
		case p.closed:
			p.host.Notify(err.Error())
		}
		return p.load()
	})
}

func (p *Panel) close() tea.Cmd {
	if p.closed {
		return nil
	}
	p.host.Close(p)
	if p.back == nil {
		return nil
	}
	return p.back()
}

// OnClose implements panel.CloseListener.
func (p *Panel) OnClose() tea.Cmd {
	p.closed = true
	return nil
}

// Draw implements panel.Panel.
func (p *Panel) Draw(c draw.Canvas) {
	dialog := widget.Dialog{Title: panel.Title(p.host, "Trust", p.project), Width: 80}
	lines := p.lines.Get(c.Sub(0, 0, dialog.Room(c), 1), p.layOut)
	if !p.asks() {
		p.text.Draw(dialog.Draw(c, len(lines)), lines)
		return
	}
	inside := dialog.Draw(c, len(lines)+2)
	p.text.Draw(inside.Rows(0, inside.Height()-1), lines)
	p.read = p.read || p.text.Reached() >= len(lines)
	hints := p.Hints()
	widget.Buttons(inside.Rows(inside.Height()-1, 1),
		widget.Button{Hint: hints[0], Style: c.Theme.Warn, Click: p.yes},
		widget.Button{Hint: hints[len(hints)-1], Style: c.Theme.Muted, Click: p.close})
}

func (p *Panel) layOut(t *draw.Theme, width int) (lines []string) {
	if p.err != nil {
		lines = append(t.ErrorLines(p.err, width), "")
	}
	var lead string
	switch {
	case p.loading:
		lead = "One moment…"
	case len(p.files) == 0 && p.err != nil:
		return lines
	case len(p.files) == 0:
		lead = "There is nothing to trust: the project has neither .conduit/project.toml nor .conduit/policy.toml."
	case p.asks():
		lead = "These can run commands as you, and loosen the gate. Trust is for this exact content."
	default:
		lead = "These are trusted, until edited."
	}
	lines = append(lines, draw.Wrap(t.Text, lead, width)...)
	for _, file := range p.files {
		state := t.Warn.Render("not trusted")
		if file.Trusted {
			state = t.Good.Render("trusted")
		}
		lines = append(lines, "")
		lines = append(lines, draw.Fold(t.Strong.Render(file.Name)+"  "+state, width)...)
		lines = append(lines, quote(t, file.Text, width)...)
	}
	return lines
}

// quote marks the rows that go on from the one above, so that none can pass for a line of its own.
func quote(t *draw.Theme, text string, width int) (rows []string) {
	for line := range strings.Lines(text) {
		mark := "│ "
		for _, row := range draw.Break(t.Text, textfmt.VisibleCode(strings.TrimRight(line, "\r\n"), "    "), width-2) {
			rows = append(rows, t.Muted.Render(mark)+row)
			mark = "↳ "
		}
	}
	return rows
}

// Hints implements panel.Panel.
func (p *Panel) Hints() []keymap.Hint {
	keys := p.host.Keys()
	if !p.asks() {
		return widget.ReadingHints(keys)
	}
	yes := keys.Hint(widget.Yes, "read on")
	if p.read {
		yes.Does = "trust"
	}
	return []keymap.Hint{yes, widget.UpDown(keys, "scroll"), keys.Hint(widget.No, "not now")}
}
