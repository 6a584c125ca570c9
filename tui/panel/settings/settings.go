// Package settings is the dialog for model providers, their keys, the Supervisor's
// switch and agents' variables. Each change is saved as it is made. A secret is
// masked while it is typed, and never comes back from the server.
package settings

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/client"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

const inSettings keymap.Mode = "settings"

const (
	test    keymap.Action = "settings-test"
	remove  keymap.Action = "settings-remove"
	earlier keymap.Action = "settings-earlier"
	later   keymap.Action = "settings-later"
)

// Keys are the dialog's default keys.
var Keys = keymap.Section{Title: "In Settings", Mode: inSettings, Bindings: []keymap.Binding{
	keymap.Bind(test, "t", "test the providers", ""),
	keymap.Bind(remove, "x delete", "remove, after asking", ""),
	keymap.Bind(earlier, "{ shift+up", "try a provider earlier or later", ""),
	keymap.Bind(later, "} shift+down", "try a provider earlier or later", ""),
}}

// Panel is the dialog.
type Panel struct {
	host panel.Host

	settings api.Settings
	kinds    []string
	tests    []api.ProviderTest
	list     widget.List
	// text is the note under the list or the form.
	text widget.Text

	loaded, saving, testing bool
	err                     error
	// removing is set while the person is asked whether the current row should go.
	removing bool
	editor   *editor
}

// New returns the dialog, and the command that fetches the settings.
func New(host panel.Host) (*Panel, tea.Cmd) {
	p := &Panel{host: host}
	return p, client.Call(host.Server(), api.ListKinds, rpc.None{}, func(kinds []api.Kind, _ error) tea.Cmd {
		for _, kind := range kinds {
			p.kinds = append(p.kinds, kind.Name)
		}
		// Whatever failed that call fails this one too, and is shown then.
		return save(p, api.GetSettings, rpc.None{}, 0)
	})
}

// save makes a call that returns the settings, and then goes to a row. If it is
// refused, an open form stays as it was typed.
func save[P any](p *Panel, method rpc.Method[P, api.Settings], params P, row int) tea.Cmd {
	p.saving = true
	return client.Call(p.host.Server(), method, params, func(settings api.Settings, err error) tea.Cmd {
		p.saving = false
		p.err = err
		if err == nil {
			p.settings = settings
			p.loaded = true
			p.editor = nil
			p.tests = nil
			p.list.Current = min(row, len(p.rows())-1)
		}
		return nil
	})
}

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	own := widget.Pressed(p.host.Keys(), inSettings, msg)
	_, pressed := msg.(tea.KeyPressMsg)
	action := widget.Action(p.host.Keys(), msg)
	current := p.rows()[p.list.Current]
	switch {
	case action == widget.PageUp || action == widget.PageDown:
		p.text.Scroll(action)
	case p.editor != nil:
		return p.edit(action, msg)
	case p.removing:
		p.removing = !pressed
		if action == widget.Yes {
			return current.remove()
		}
	case action == widget.Cancel:
		p.host.Close(p)
	case !p.loaded || p.saving:
	case action == widget.Accept:
		return p.open()
	case widget.Moves(action):
		p.list.Move(action, len(p.rows()))
		p.err = nil
		p.text = widget.Text{}
	case own == test:
		return p.test()
	case own == remove:
		p.removing = current.remove != nil
	case own == earlier:
		return p.move(-1)
	case own == later:
		return p.move(1)
	}
	return nil
}

func (p *Panel) open() tea.Cmd {
	p.err = nil
	p.text = widget.Text{}
	p.removing = false
	return p.rows()[p.list.Current].open()
}

// change returns the list of providers as it is, for a change to start from.
func (p *Panel) change() api.ProviderChange {
	change := api.ProviderChange{Revision: p.settings.Revision}
	for i, view := range p.settings.Providers {
		change.Providers = append(change.Providers, api.ProviderEdit{Provider: view.Provider, Was: i + 1})
	}
	return change
}

func (p *Panel) move(by int) tea.Cmd {
	change := p.change()
	from := p.list.Current
	to := p.list.Current + by
	if min(from, to) < 0 || max(from, to) >= len(change.Providers) {
		return nil
	}
	change.Providers[from], change.Providers[to] = change.Providers[to], change.Providers[from]
	return save(p, api.SaveProviders, change, to)
}

func (p *Panel) test() tea.Cmd {
	if p.testing || len(p.settings.Providers) == 0 {
		return nil
	}
	p.testing = true
	p.tests = nil
	tested := &p.settings.Providers[0]
	return client.Await(p.host.Server(), api.TestProviders, rpc.None{}, func(report api.ProviderTests, err error) tea.Cmd {
		p.testing = false
		if len(p.settings.Providers) == 0 || tested != &p.settings.Providers[0] {
			return nil // a save has overtaken it
		}
		p.tests = report.Tests
		p.err = err
		if len(p.tests) > 0 && p.editor == nil && !p.removing {
			failed := slices.IndexFunc(p.tests, func(t api.ProviderTest) bool { return t.Error != "" })
			p.list.Current = min(p.tests[max(failed, 0)].Place, len(p.settings.Providers)-1)
		}
		return nil
	})
}

func (p *Panel) switchSupervisor() tea.Cmd {
	return client.Call(p.host.Server(), api.SwitchSupervisor, !p.host.World().Supervisor.On, func(_ api.SupervisorStatus, err error) tea.Cmd {
		p.err = err
		return nil
	})
}

// Hints implements panel.Panel.
func (p *Panel) Hints() []keymap.Hint {
	keys := p.host.Keys()
	switch {
	case p.editor != nil:
		return p.editor.hints(keys)
	case p.removing:
		return []keymap.Hint{keys.Hint(widget.Yes, "remove"), keys.Hint(widget.No, "keep")}
	}
	current := p.rows()[p.list.Current]
	hints := []keymap.Hint{keys.Hint(widget.Accept, current.verb)}
	if len(p.settings.Providers) > 0 {
		hints = append(hints, keys.Hint(test, "test"))
	}
	if current.remove != nil {
		hints = append(hints, keys.Hint(remove, "remove"))
	}
	if n := len(p.settings.Providers); p.list.Current < n && n > 1 {
		hints = append(hints, keys.Pair(earlier, later, "reorder"))
	}
	return append(hints, widget.UpDown(keys, "choose"), keys.Hint(widget.Cancel, "close"))
}
