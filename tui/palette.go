package tui

import (
	"cmp"
	"fmt"
	"slices"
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
	actions := palette.Targets{Perform: m.Perform, Gate: m.goToGate, Page: m.showPage, Undo: m.undo}
	commands, _ := commandKeys(m.options.Config.Commands) // checked at the start
	actions.Actions = commands.Bindings
	for _, g := range actionTable() {
		for _, a := range g.actions {
			if g.mode == keymap.Prefixed && a.Action != keymap.PaletteAction && (!m.narrow() || g.suitsPhone(a)) {
				actions.Actions = append(actions.Actions, a.Binding)
			}
		}
	}
	m.panel, load = palette.New(m, actions)
	return load
}

func (m *model) showPage(host panel.Host, project api.Project, name string) (load tea.Cmd) {
	m.panel, load = documents.New(host, project, api.Wiki, name)
	return load
}

func (m *model) undo(host panel.Host, saved api.Saved) tea.Cmd {
	if why := host.ReadOnlyReason(); why != "" {
		m.Notify(why)
		return nil
	}
	waiting := &ask.Report{Host: m, Title: panel.Title(host, "Undo", ""), Text: "Looking at what would change…"}
	m.panel = waiting
	return client.Await(host.Server(), api.PreviewUndo, saved.ID, func(preview api.Restored, err error) tea.Cmd {
		switch {
		case m.panel != panel.Panel(waiting):
		case err != nil:
			waiting.Text = "✗ " + textfmt.Visible(err.Error())
		default:
			m.panel = &ask.Confirm{
				Host: m, Title: panel.Title(host, "Undo this command?", ""), Verb: "restore", Decline: "leave it",
				Question: undoQuestion(preview),
				Do:       func() tea.Cmd { return m.restoreSaved(host, saved.ID) },
			}
		}
		return nil
	})
}

// undoQuestion puts what is skipped first, so that it is seen without scrolling.
func undoQuestion(preview api.Restored) string {
	saved := preview.From
	origin := fmt.Sprintf("Saved at %s for %s: %s. Newer work is not overwritten.",
		draw.When(saved.Time), draw.Brief(cmp.Or(saved.Agent, saved.Project)), draw.Brief(saved.Contents()))
	skipped := api.Reverted{Skipped: preview.Skipped}
	rest := api.Reverted{Changes: preview.Changes, Git: preview.Git, Notes: preview.Notes}
	details := slices.Concat(skipped.Details(), rest.Details())
	if len(details) == 0 {
		details = []string{"No file would change."}
	}
	return draw.Join("\n\n", draw.Brief(saved.Command), origin, strings.Join(details, "\n"))
}

func (m *model) restoreSaved(host panel.Host, id string) tea.Cmd {
	report := &ask.Report{Host: m, Title: panel.Title(host, "Undo", ""), Text: "Restoring…"}
	m.panel = report
	return client.Await(host.Server(), api.Undo, id, func(restored api.Restored, err error) tea.Cmd {
		report.Text = strings.Join(restored.Lines(), "\n")
		if err != nil {
			report.Text = "✗ " + textfmt.Visible(err.Error())
		}
		if m.panel != panel.Panel(report) {
			m.Notify(report.Text)
		}
		return nil
	})
}
