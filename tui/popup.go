package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/store/config"
	"conduit/tui/keymap"
	"conduit/tui/view"
)

// popup returns the ID of the popup that is on screen, or "". A popup shows while the pane
// that it was opened from has the focus, or always if there is no such pane. So it
// outlasts a look at another agent, a lost link and a detach.
func (m *model) popup() string {
	agents := m.World().Agents
	for i := range agents {
		if agents[i].Placement != api.Popup || !m.inScope(agents[i]) {
			continue
		}
		a := m.layout()
		machine, _ := m.machines.Locate(agents[i].ID)
		if from := agents[i].Beside; from == a.Focus || !slices.Contains(a.Order, from) && machine == m.current() {
			return agents[i].ID
		}
	}
	return ""
}

// openPopup starts the person's shell, with these arguments, over the panes.
func (m *model) openPopup(args ...string) tea.Cmd {
	if m.popup() != "" {
		m.Notify("A popup is open already. Leave its program, or close it with " + m.keys.Key(keymap.StopAction) + ".")
		return nil
	}
	return m.startShell(api.NewAgent{Placement: api.Popup, Args: args, Size: paneSize(view.PopupArea(m.scene.Middle))})
}

// commandPrefix begins the name of the action of a [[command]]. The rest is its shell line.
const commandPrefix = "run "

// commandKeys returns the keys of the person's [[command]] entries.
func commandKeys(commands []config.Command) (keymap.Section, error) {
	section := keymap.Section{Title: "Your commands", Mode: keymap.Prefixed, Setting: "[[command]]"}
	for i, c := range commands {
		if c.Key == "" || strings.TrimSpace(c.Run) == "" {
			return section, fmt.Errorf(`[[command]] number %d needs a key and a line to run, such as key = "ctrl+g" and run = "lazygit"`, i+1)
		}
		section.Bindings = append(section.Bindings, keymap.Binding{
			Action: keymap.Action(commandPrefix + c.Run), Keys: []string{c.Key}, Help: textfmt.VisibleLine(c.Run),
		})
	}
	return section, nil
}

// commandAction returns the action of a [[command]], if that is what the name is.
func commandAction(name keymap.Action) (action, bool) {
	line, isCommand := strings.CutPrefix(string(name), commandPrefix)
	if !isCommand {
		return action{}, false
	}
	run := func(m *model) tea.Cmd { return m.openPopup("-c", line) }
	return action{Binding: keymap.Binding{Action: name}, run: run, needsWrite: true}, true
}
