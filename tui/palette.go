package tui

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/client"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/panel/ask"
	"conduit/tui/panel/documents"
	"conduit/tui/panel/palette"
)

func (m *model) showPalette() (load tea.Cmd) {
	leads := palette.Leads{Perform: m.Perform, Gate: m.goToGate, Page: m.showPage, Undo: m.undo}
	for _, g := range actionTable() {
		for _, a := range g.actions {
			if g.mode == keymap.Prefixed && a.Action != keymap.PaletteAction && (!m.narrow() || g.suitsPhone(a)) {
				leads.Actions = append(leads.Actions, a.Binding)
			}
		}
	}
	m.panel, load = palette.New(m, leads)
	return load
}

func (m *model) showPage(on panel.Host, project api.Project, name string) (load tea.Cmd) {
	m.panel, load = documents.New(on, project, api.Wiki, name)
	return load
}

func (m *model) undo(on panel.Host, saved api.Saved) tea.Cmd {
	if why := on.Mute(); why != "" {
		m.Tell(why)
		return nil
	}
	m.panel = &ask.Confirm{
		Host: m, Title: panel.Title(on, "Undo this command?", ""), Verb: "restore", Decline: "leave it",
		Question: fmt.Sprintf("%s\n\nThis puts back %s, saved at %s in %s. Newer work is not overwritten.",
			draw.Brief(saved.Command), draw.Brief(saved.Contents()), draw.When(saved.Time), draw.Brief(saved.Dir)),
		Do: func() tea.Cmd { return m.restoreSaved(on, saved.ID) },
	}
	return nil
}

func (m *model) restoreSaved(on panel.Host, id string) tea.Cmd {
	report := &ask.Report{Host: m, Title: panel.Title(on, "Undo", ""), Text: "Restoring…"}
	m.panel = report
	return client.Await(on.Server(), api.Undo, id, func(restored api.Restored, err error) tea.Cmd {
		report.Text = strings.Join(restored.Lines(), "\n")
		if err != nil {
			report.Text = "✗ " + textfmt.Visible(err.Error())
		}
		if m.panel != panel.Panel(report) {
			m.Tell(report.Text)
		}
		return nil
	})
}
