package tui

import tea "charm.land/bubbletea/v2"

type voicing struct{}

// update is given the messages that the model does not know.
func (v *voicing) update(*model, tea.Msg) tea.Cmd { return nil }

// line is shown in place of the hint bar, unless it is empty.
func (v *voicing) line(*model, int) string { return "" }

func (v *voicing) close() {}

func (m *model) talk() tea.Cmd { return nil }
