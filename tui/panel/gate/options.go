package gate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/draw"
	"conduit/tui/keymap"
)

// numbered are the actions that pick one of a question's first options.
var numbered = []keymap.Action{
	"gate-option-1", "gate-option-2", "gate-option-3", "gate-option-4", "gate-option-5",
	"gate-option-6", "gate-option-7", "gate-option-8", "gate-option-9",
}

func optionBindings() []keymap.Binding {
	var bindings []keymap.Binding
	for i, action := range numbered {
		bindings = append(bindings, keymap.Bind(action, fmt.Sprint(i+1), "pick a question's option", ""))
	}
	return append(bindings,
		keymap.Bind(optionUp, "up", "point at an option", ""),
		keymap.Bind(optionDown, "down", "point at an option", ""),
		keymap.Bind(tick, "space", "tick the one pointed at, where several may be picked", ""),
		keymap.Bind(pick, "enter", "pick those ticked, or the one pointed at", ""))
}

// available reports whether an action means anything for a gate.
func available(g api.Gate, action keymap.Action) bool {
	switch action {
	case approve:
		return len(g.Options) == 0 && !g.WantsText
	case always:
		return g.HoldsCall() && g.Command != ""
	case visit:
		return g.AgentID != ""
	case answer:
		return len(g.Options) == 0 || g.WantsText
	case tick:
		return g.Multiple
	case optionUp, optionDown, pick:
		return len(g.Options) > 0
	}
	return action != "" && slices.Index(numbered, action) < len(g.Options)
}

// choose answers with an option, or ticks it if the question takes several.
func (m *Modal) choose(i int) tea.Cmd {
	gate, s := m.current()
	switch {
	case i < 0 || i >= len(gate.Options):
	case !gate.Multiple:
		return m.decide(api.Answered, gate.Options[i])
	case s.ticked[i]:
		delete(s.ticked, i)
	default:
		s.ticked[i] = true
	}
	return nil
}

// chosen returns the options that are ticked, or else the one pointed at. None is
// pointed at to begin with, so that a stray Enter picks nothing.
func (s *gateState) chosen() []int {
	if len(s.ticked) == 0 && s.options.Current >= 0 {
		return []int{s.options.Current}
	}
	return slices.Sorted(maps.Keys(s.ticked))
}

func (m *Modal) sendChoice() tea.Cmd {
	gate, s := m.current()
	var options []string
	for _, i := range s.chosen() {
		options = append(options, gate.Options[i])
	}
	if options == nil {
		return nil
	}
	return m.decide(api.Answered, strings.Join(options, ", "))
}

// optionMargin is how much of an option's row is not its text.
const optionMargin = 6

// isTruncated reports whether there is such an option, and it is too long for its row.
func isTruncated(g api.Gate, option, width int) bool {
	return option >= 0 && option < len(g.Options) && isLong(g.Options[option], width)
}

func isLong(option string, width int) bool {
	return draw.Width(draw.Brief(option)) > width-optionMargin
}

// optionRows is the room that a gate's options want, with a gap under them.
func optionRows(g api.Gate) int {
	if len(g.Options) == 0 {
		return 0
	}
	return min(len(g.Options), len(numbered)+1) + 1
}

// drawOptions lists the options. One that is cut short shows whole, above the
// list, while it is pointed at.
func (m *Modal) drawOptions(c draw.Canvas) {
	gate, s := m.current()
	pointed := s.options.Current
	s.optionsAt = c.Area
	s.options.Draw(c, len(gate.Options), func(i int, row draw.Canvas) {
		box := ""
		if s.ticked[i] {
			box = c.Theme.Good.Render("[x] ")
		} else if gate.Multiple {
			box = c.Theme.Muted.Render("[ ] ")
		}
		row.Put(0, 0, c.Theme.Accent.Render(draw.Pad(m.optionKey(i), 3))+box+draw.Brief(gate.Options[i]))
	}, func() tea.Cmd {
		// The first click points, and the second picks.
		if s.options.Current != pointed || m.queue.current != gate.ID {
			return nil
		}
		if gate.Multiple {
			return m.do(tick)
		}
		return m.do(pick)
	})
}

func (m *Modal) optionKey(i int) string {
	if i >= len(numbered) {
		return ""
	}
	return m.host.Keys().Key(numbered[i])
}
