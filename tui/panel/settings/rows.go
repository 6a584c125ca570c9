package settings

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/draw"
)

// tone picks a style from the theme, at drawing time.
type tone int

const (
	plain tone = iota
	good
	warning
	bad
)

type styledText struct {
	tone tone
	text string
}

// row is a line of the list. The providers come first, so that their rows are their places.
type row struct {
	label, detail string
	state         styledText
	// note is shown while the row is current.
	note []styledText
	// verb is what open does.
	verb         string
	open, remove func() tea.Cmd
}

func (p *Panel) rows() (rows []row) {
	for i := range p.settings.Providers {
		rows = append(rows, p.providerRow(i))
	}
	rows = append(rows, row{
		label: "+ Add a provider", verb: "add", open: func() tea.Cmd { return p.editProvider(len(p.settings.Providers)) },
		note: []styledText{{plain, "Providers are tried from the top, each down its list of models. Gates work without any."}},
	})
	if len(p.settings.Providers) > 0 {
		rows = append(rows, row{label: "Test the providers", verb: "test", open: p.test, note: []styledText{{plain, "Sends five fixed words to each model."}}})
	}
	rows = append(rows, p.supervisorRow())
	for _, v := range p.settings.Variables {
		rows = append(rows, row{
			label: v.Kind, detail: v.Name + "=" + mask, verb: "change",
			note:   []styledText{{plain, "Set for each " + v.Kind + " agent that starts or restarts."}},
			open:   func() tea.Cmd { return p.editVariable(v) },
			remove: func() tea.Cmd { return save(p, api.SetVariable, v, p.list.Current) },
		})
	}
	return append(rows, row{
		label: "+ Add an agent's variable", verb: "add", open: func() tea.Cmd { return p.editVariable(api.Variable{}) },
		note: []styledText{{plain, "A key or other variable for one kind of agent, stored where only you can read it."}},
	})
}

func (p *Panel) providerRow(i int) row {
	view := p.settings.Providers[i]
	r := row{
		label: fmt.Sprint(i+1, " ", view.Kind), detail: strings.Join(view.EffectiveModels, ", "), verb: "edit",
		open: func() tea.Cmd { return p.editProvider(i) },
	}
	for _, t := range p.tests {
		if t.Place == i && t.Error != "" {
			r.state = styledText{bad, "✗ fails"}
			r.note = append(r.note, styledText{bad, t.Model + ": " + t.Error}, styledText{warning, "Next: " + t.Next})
		} else if t.Place == i {
			r.note = append(r.note, styledText{good, t.Model + " answered."})
			if r.state.tone != bad {
				r.state = styledText{good, "✓ answers"}
			}
		}
	}
	if p.testing {
		r.state = styledText{plain, "◌ testing"}
	}
	r.note = append(r.note, styledText{plain, draw.Join(" ", "Text goes to "+view.Destination+".", keyNote(view))})
	if p.settings.Discovered {
		r.note = append(r.note, styledText{plain, "Found in the environment, as none is written down."})
	}
	if !p.settings.Discovered || len(p.settings.Providers) > 1 {
		r.remove = func() tea.Cmd {
			change := p.change()
			change.Providers = slices.Delete(change.Providers, i, i+1)
			return save(p, api.SaveProviders, change, i)
		}
	}
	return r
}

func keyNote(view api.ProviderView) string {
	switch view.KeyFrom {
	case "":
		return ""
	case api.KeyStored:
		return "Its key is stored."
	}
	return "Its key is $" + view.KeyFrom + "."
}

func (p *Panel) supervisorRow() row {
	r := row{label: "Supervisor", state: styledText{plain, "○ off"}, verb: "turn on", open: p.switchSupervisor}
	if p.host.World().Supervisor.On {
		r.state = styledText{good, "● on"}
		r.verb = "turn off"
	}
	var places []string
	for _, view := range p.settings.Providers {
		places = append(places, view.Destination)
	}
	r.note = []styledText{{plain, "With no provider it sends nothing, and raises only local signals."}}
	if places != nil {
		r.note = []styledText{{warning, "While it is on, agents' output goes to " + strings.Join(places, "; failing that, ") + ". Secrets are redacted first."}}
	}
	return r
}
