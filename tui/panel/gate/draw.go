package gate

import (
	"fmt"
	"image/color"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/widget"
)

// Width is the width at which the modal reads best.
const Width = 84

// spacedHeight is the height from which rows of buttons are always kept apart.
const spacedHeight = 14

// minReadable is the width under which the text does not count as read.
const minReadable = 12

// Headline says in a few plain words what a gate is about.
func Headline(g api.Gate, world api.World) string {
	name := textfmt.VisibleLine(g.Agent)
	if machine, _, elsewhere := strings.Cut(g.ID, ":"); elsewhere {
		name = draw.Join(":", machine, name)
	}
	switch g.Source {
	case api.SourceHook, api.SourceCommand:
		return name + " wants to run"
	case api.SourceScreen:
		return name + " printed"
	case api.SourcePrompt:
		return name + " asks"
	case api.SourceSupervisor:
		return name + " looks risky"
	case api.SourceProposal:
		return draw.Join(" for ", proposer(g, world)+" proposes", name)
	}
	return name + " needs you"
}

func proposer(g api.Gate, world api.World) string {
	if g.ByKeeper() {
		return textfmt.VisibleLine(world.Keeper.Name)
	}
	if g.Proposer != "" {
		return textfmt.VisibleLine(g.Proposer)
	}
	return "Supervisor"
}

// statusLines says whether the command has run, as far as that is known.
func statusLines(t *draw.Theme, g api.Gate, width int) []string {
	switch g.Source {
	case api.SourceHook, api.SourceCommand:
		return draw.Wrap(t.Good, "Held: this has not run.\n", width)
	case api.SourceScreen:
		return draw.Wrap(t.Bad, "Frozen: this may have run already.\n", width)
	case api.SourceSupervisor:
		return draw.Wrap(t.Bad, "Frozen by the Supervisor, whose words these are. Approve lets it go on.\n", width)
	case api.SourceProposal:
		if strings.HasSuffix(g.Rule, ".rewind") {
			return draw.Wrap(t.Good, "Nothing is rewound or sent unless you approve. Files may have changed since the preview.\n", width)
		}
		return draw.Wrap(t.Good, "Nothing is sent or done unless you approve, and then exactly this.\n", width)
	}
	return nil
}

// layOut returns the exact text and the facts about it, as styled lines.
func layOut(t *draw.Theme, g api.Gate, width, pointed int) (text, facts []string) {
	// A space matters in a command, and wrapping at words would drop it.
	fold := draw.Break
	if g.Source == api.SourceProposal || g.Source == api.SourcePrompt && g.Command == "" {
		fold = draw.Wrap
	}
	for _, line := range fold(t.Strong, textfmt.Visible(g.Text), width-2) {
		text = append(text, t.Warn.Render("┃ ")+line)
	}
	const labelWidth = 11
	fact := func(label, value string, style lipgloss.Style) {
		if value != "" {
			facts = append(facts, draw.HangingIndent(t.Muted.Render(draw.Pad(label, labelWidth)), draw.Wrap(style, textfmt.Visible(value), width-labelWidth))...)
		}
	}
	if isTruncated(g, pointed, width) {
		facts = draw.Wrap(t.Accent, "▸ "+textfmt.Visible(g.Options[pointed]), width)
	}
	facts = append(facts, statusLines(t, g, width)...)
	if g.Part != g.Text {
		fact("Matched", g.Part, t.Warn)
	}
	fact("Started by", g.Chain, t.Text)
	target := "Agent"
	if g.Source == api.SourceProposal {
		target = "Target"
		fact("Reasoning", g.Reason, t.Text)
	} else {
		fact("Why", g.Reason, t.Text)
		fact("Rule", g.Rule, t.Text)
	}
	fact("Preview", g.Preview, t.Text)
	fact("Undo", g.Undo, t.Text)
	fact(target, draw.Join("/", g.Project, g.Agent), t.Text)
	fact("Directory", g.Dir, t.Text)
	fact("Task", draw.Fit(draw.OneRow(g.Task), 2*(width-labelWidth)-10), t.Text)
	return text, facts
}

// cachedLayout is a gate's content, kept because a command may be a megabyte long.
type cachedLayout struct {
	key         layoutKey
	text, facts []string
}

// layoutKey is all that a cachedLayout depends on.
type layoutKey struct {
	revision, width, pointed int
	color                    color.Color
}

func (m *Modal) content(c draw.Canvas) (text, facts []string) {
	gate, s := m.current()
	now := layoutKey{m.queue.revision, c.Width() - 2 - 2*widget.Padding(c), s.options.Current, c.Theme.Warn.GetForeground()}
	if was := s.layout.key; was != now {
		text, facts = layOut(c.Theme, gate, now.width, now.pointed)
		s.layout = cachedLayout{now, text, facts}
		switch {
		case was.width != now.width && !s.seenToEnd:
			// At another width the same line number may lie past what was never shown.
			s.text.Show(0)
		case was.pointed != now.pointed && isTruncated(gate, now.pointed, now.width):
			s.text.Show(len(text))
		}
	}
	return s.layout.text, s.layout.facts
}

// Height returns how many rows the modal wants at the width of c.
func (m *Modal) Height(c draw.Canvas) int {
	text, facts := m.content(c)
	const borders, gaps = 2, 3
	gate, _ := m.current()
	return len(text) + len(facts) + optionRows(gate) + borders + gaps + m.footerRows(c.Theme, c.Width()-2-2*widget.Padding(c), true)
}

// Draw fills c with the modal.
func (m *Modal) Draw(c draw.Canvas) {
	gate, s := m.current()
	t := c.Theme
	inside := c.Box(t.Warn, true).Inset(widget.Padding(c), 0)
	place := ""
	if n, of := m.queue.position(); of > 1 {
		place = t.Warn.Render(fmt.Sprintf("%d of %d", n, of))
	}
	c.Label(0, t.Warn.Bold(true).Render("◆ "+Headline(gate, m.host.World())), place)

	text, facts := m.content(c)
	footRows := m.footerRows(t, inside.Width(), inside.Height() >= spacedHeight || c.Height() >= m.Height(c))
	body := inside.Rows(0, inside.Height()-footRows)
	// The options get their room before the facts do, but not before the question,
	// nor before the whole text of one that is cut.
	kept := min(len(text), 3) + 1
	if slices.ContainsFunc(gate.Options, func(option string) bool { return isLong(option, inside.Width()) }) {
		kept = max(kept, 4)
	}
	const leastOptions = 2
	if rows := min(optionRows(gate), max(body.Height()-kept, leastOptions)); rows > 0 {
		body = body.Rows(0, body.Height()-rows)
		m.drawOptions(inside.Rows(body.Height(), max(rows-1, min(len(gate.Options), leastOptions))))
	}
	if body.Height() >= min(len(text), 4)+len(facts)+3 {
		// The facts stay in sight while a long command scrolls above them.
		rows := body.Height() - len(facts) - 3
		s.text.Draw(body.Rows(1, rows), text)
		body.Rows(rows+2, len(facts)).Lines(facts)
	} else {
		s.text.Draw(body, slices.Concat(text, facts))
	}

	s.seenToEnd = s.seenToEnd || s.text.Reached() >= len(text) && body.Width() >= minReadable && body.Height() > 0

	m.drawFooter(inside.Rows(inside.Height()-footRows, footRows))
}
