package gate

import (
	"fmt"
	"image/color"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"conduit/tui/keymap"
	"conduit/tui/look"
	"conduit/tui/widget"
	"conduit/wire"
)

// Width is the width at which the modal reads best.
const Width = 84

// minReadable is the width under which nothing counts as shown.
const minReadable = 12

// Headline says in a few plain words what a gate is about.
func Headline(g wire.Gate, world wire.World) string {
	name := wire.VisibleLine(g.Agent)
	switch g.Source {
	case wire.SourceHook:
		return name + " wants to run"
	case wire.SourceScreen:
		return name + " printed"
	case wire.SourcePrompt:
		return name + " asks"
	case wire.SourceSupervisor:
		return name + " looks risky"
	case wire.SourceProposal:
		return look.Join(" for ", proposer(g, world)+" proposes", name)
	}
	return name + " needs you"
}

// proposer names who made a proposal, whose rule is "proposer.action".
func proposer(g wire.Gate, world wire.World) string {
	if strings.HasPrefix(g.Rule, "keeper.") {
		return wire.VisibleLine(world.Keeper.Name)
	}
	return "Supervisor"
}

// standing says what has happened so far, claiming no more than is known.
func standing(t *look.Theme, g wire.Gate, width int) []string {
	switch g.Source {
	case wire.SourceHook:
		return look.Wrap(t.Good, "Held: this has not run.\n", width)
	case wire.SourceScreen:
		return look.Wrap(t.Bad, "Frozen: this may have run already.\n", width)
	case wire.SourceSupervisor:
		return look.Wrap(t.Bad, "Frozen by the Supervisor, whose words these are. Approve lets it go on.\n", width)
	case wire.SourceProposal:
		return look.Wrap(t.Good, "Nothing is sent or done unless you approve, and then exactly this.\n", width)
	}
	return nil
}

// layOut returns the exact text and the facts about it, as styled lines.
func layOut(t *look.Theme, g wire.Gate, width, pointed int) (text, facts []string) {
	for _, line := range look.Break(t.Strong, wire.Visible(g.Text), width-2) {
		text = append(text, t.Warn.Render("┃ ")+line)
	}
	const labelWidth = 11
	fact := func(label, value string, style lipgloss.Style) {
		if value == "" {
			return
		}
		for _, line := range look.Wrap(style, wire.Visible(value), width-labelWidth) {
			facts, label = append(facts, t.Muted.Render(look.Pad(label, labelWidth))+line), ""
		}
	}
	facts = standing(t, g, width)
	if g.Part != g.Text {
		fact("Matched", g.Part, t.Warn)
	}
	target := "Agent"
	if g.Source == wire.SourceProposal {
		target = "Target"
		fact("Reasoning", g.Reason, t.Text)
	} else {
		fact("Why", g.Reason, t.Text)
		fact("Rule", g.Rule, t.Text)
	}
	fact("Preview", g.Preview, t.Text)
	fact("Undo", g.Undo, t.Text)
	fact(target, look.Join("/", g.Project, g.Agent), t.Text)
	fact("Directory", g.Dir, t.Text)
	fact("Task", look.Fit(look.Brief(g.Task), 2*(width-labelWidth)-10), t.Text)
	if pointed >= 0 && pointed < len(g.Options) && look.Width(look.Brief(g.Options[pointed])) > width-optionMargin {
		fact("Option", g.Options[pointed], t.Strong)
	}
	return text, facts
}

// page is a gate's content, kept because a command may be a megabyte long.
type page struct {
	madeFor     setting
	text, facts []string
}

// setting is all that a page depends on.
type setting struct {
	revision, width, pointed int
	ink                      color.Color
}

func (m *Modal) content(c look.Canvas) (text, facts []string) {
	gate, s := m.current()
	now := setting{m.queue.revision, c.Width() - 2 - 2*widget.Padding(c), s.options.Current, c.Theme.Warn.GetForeground()}
	if s.page.madeFor != now {
		text, facts = layOut(c.Theme, gate, now.width, now.pointed)
		s.page = page{now, text, facts}
	}
	return s.page.text, s.page.facts
}

// Height returns how many rows the modal wants at the width of c.
func (m *Modal) Height(c look.Canvas) int {
	text, facts := m.content(c)
	const borders, gaps, buttons = 2, 3, 1
	gate, _ := m.current()
	return len(text) + len(facts) + optionRows(gate) + borders + gaps + buttons
}

// Draw fills c with the modal.
func (m *Modal) Draw(c look.Canvas) {
	gate, s := m.current()
	t := c.Theme
	inside := c.Box(t.Warn, true).Inset(widget.Padding(c), 0)
	place := ""
	if n, of := m.queue.place(); of > 1 {
		place = t.Warn.Render(fmt.Sprintf("%d of %d", n, of))
	}
	c.Label(0, t.Warn.Bold(true).Render("◆ "+Headline(gate, m.host.World())), place)

	text, facts := m.content(c)
	body := inside.Rows(0, inside.Height()-1)
	// The options get their room before the facts do, but not before the question.
	if rows := min(optionRows(gate), max(body.Height()-min(len(text), 3)-1, 2)); rows > 0 {
		body = body.Rows(0, body.Height()-rows)
		m.drawOptions(inside.Rows(body.Height(), rows-1))
	}
	if body.Height() >= min(len(text), 4)+len(facts)+3 {
		// The facts stay in sight while a long command scrolls above them.
		rows := body.Height() - len(facts) - 3
		s.text.Draw(body.Rows(1, rows), text)
		body.Rows(rows+2, len(facts)).Lines(facts)
	} else {
		s.text.Draw(body, slices.Concat(text, facts))
	}

	s.read = s.read || s.text.Reached() >= len(text) && body.Width() >= minReadable && body.Height() > 0

	foot := inside.Rows(inside.Height()-1, 1)
	switch {
	case s.words != nil:
		s.words.Draw(foot, true)
	case m.readOnly:
		foot.Put(0, 0, t.Muted.Render("A read-only terminal cannot decide."))
	default:
		widget.Buttons(foot, m.buttons(t, foot.Width())...)
	}
}

func (m *Modal) buttons(t *look.Theme, width int) []widget.Button {
	gate, s := m.current()
	var buttons []widget.Button
	add := func(action keymap.Action, label string, style lipgloss.Style) {
		if !offers(gate, action) {
			return
		}
		if m.queue.Deaf(time.Now()) || action == pick && s.options.Current < 0 {
			style = t.Line
		}
		buttons = append(buttons, widget.Button{Hint: m.host.Keys().Hint(action, label), Style: style, Click: func() tea.Cmd {
			if m.queue.current != gate.ID {
				return nil
			}
			return m.do(action)
		}})
	}
	if s.always {
		label := "Allow this exact command in " + wire.VisibleLine(gate.Project) + " from now on"
		if room := width - len("  y     A  Back "); look.Width(label) > room {
			label = "Always allow"
		}
		add(approve, label, t.Warn)
		add(always, "Back", t.Muted)
		return buttons
	}
	add(approve, "Approve", t.Good)
	add(pick, "Pick", t.Good)
	switch {
	case gate.WantsText:
		add(answer, "Answer", t.Good)
		add(reject, "Reject", t.Bad)
	case gate.Source == wire.SourceProposal:
		add(reject, "Reject", t.Bad)
		add(answer, look.FirstFit(width-45, "Reject, saying why", "Say why"), t.Accent)
	default:
		add(reject, "Reject", t.Bad)
		add(answer, "Answer", t.Accent)
	}
	add(later, "Later", t.Muted)
	add(always, "Always…", t.Muted)
	return buttons
}
