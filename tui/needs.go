package tui

func (m *model) showNeeds() {}
