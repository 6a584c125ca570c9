package rpcpane

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"conduit/internal/textfmt"
)

const maxTitle = 200

// extensionText is the text that extensions have set in the title and above the input.
type extensionText struct {
	title, notice     string
	statuses, widgets textsByKey
}

// textsByKey holds texts by an extension's key for them.
type textsByKey map[string]string

func (s *textsByKey) set(key string, lines ...string) {
	if *s == nil {
		*s = textsByKey{}
	}
	(*s)[key] = strings.Join(lines, "\n")
}

func (s textsByKey) texts() (texts []string) {
	for _, key := range slices.Sorted(maps.Keys(s)) {
		texts = append(texts, ansi.Strip(s[key])) // extensions colour these for pi's own screen
	}
	return texts
}

func joinWithDots(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

// View draws what is below the printed transcript: open passages, the dialog, the
// input box and the hints. When that is too tall, the box is the last to go.
func (p *pane) View() tea.View {
	if p.quitting || p.width == 0 {
		return tea.View{DisableBracketedPasteMode: true}
	}
	rows := append(render(p.open(), p.width), "")
	for _, text := range slices.Concat(p.queued, p.prompts) {
		rows = append(rows, faint.Render(oneRow("Queued: "+text, p.width)))
	}
	for _, text := range p.widgets.texts() {
		if text != "" {
			rows = append(rows, render([]passage{{note, text, true}}, p.width)...)
		}
	}
	rows = append(rows, p.status())
	if len(p.dialogs) > 0 {
		rows = append(rows, p.dialogs[0].rows(p.width, p.height)...)
	}
	area := &p.focusedBox().area
	boxAt := len(rows)
	rows = append(append(rows, strings.Split(area.View(), "\n")...), p.hints(), p.usageLine())
	cut := min(max(len(rows)-p.height, 0), boxAt)
	rows = rows[cut:min(cut+p.height, len(rows))]

	view := tea.NewView(strings.Join(rows, "\n"))
	view.DisableBracketedPasteMode = !p.ready // a message is delivered once this is on
	view.WindowTitle = oneRow(joinWithDots(p.title, joinWithDots(p.statuses.texts()...), p.notice), maxTitle)
	view.Cursor = area.Cursor()
	if view.Cursor != nil {
		view.Cursor.Y += boxAt - cut
	}
	return view
}

// status is the line over the input, which says what the agent is doing. It is kept
// short: a pane that narrows rewraps a long row, and the redraw then leaves a part.
func (p *pane) status() string {
	line := faint.Render("── ") + strong.Render(oneRow(p.name, p.width))
	if text := p.activityText(); text != "" {
		line += " " + warn.Render(text)
	}
	return ansi.Truncate(line+faint.Render(" ──"), p.width, "")
}

// usageLine shows the model, the token counts and the cost.
func (p *pane) usageLine() string {
	parts := []string{p.model}
	if u := p.usage; u != nil {
		parts = append(parts, fmt.Sprintf("%s in, %s out", count(*u.InputTokens), count(*u.OutputTokens)))
		if u.CostUSD != nil {
			parts = append(parts, fmt.Sprintf("$%.2f", *u.CostUSD))
		}
	}
	return faint.Render(oneRow("  "+joinWithDots(parts...), p.width))
}

func (p *pane) activityText() string {
	switch {
	case p.restarting:
		return "is restarting"
	case len(p.dialogs) > 0:
		return "asks"
	case !p.ready:
		return "is starting"
	case p.aborting:
		return "is stopping"
	case len(p.holds) > 0:
		return "waits at the gate"
	case p.busy():
		return "is " + cmp.Or(p.activity, "working")
	}
	return ""
}

func count(tokens int64) string {
	switch {
	case tokens >= 1e6:
		return fmt.Sprintf("%.1fM", float64(tokens)/1e6)
	case tokens >= 1e3:
		return fmt.Sprintf("%.1fk", float64(tokens)/1e3)
	}
	return fmt.Sprint(tokens)
}

type hint struct{ key, does string }

// hints returns as many key hints as fit in the pane's width.
func (p *pane) hints() string {
	newLine := hint{"ctrl+j", "new line"}
	restart := hint{"ctrl+r", "restart"}
	var hints []hint
	switch d := p.focusedDialog(); {
	case d != nil && d.wantsText():
		hints = []hint{{"enter", "answer"}, {"esc", "cancel"}, newLine}
	case d != nil:
		hints = []hint{{"↑↓", "choose"}, {"enter", "answer"}, {"esc", "cancel"}}
	case len(p.dialogs) > 0:
		hints = []hint{{"enter", "send the draft"}, {"ctrl+u", "clear it, to answer"}}
	case p.busy():
		hints = []hint{{"esc", "abort"}, {"enter", "steer"}, restart, newLine}
	default:
		hints = []hint{{"enter", "send"}, newLine, restart, {"ctrl+d", "quit"}}
	}
	var line string
	for _, h := range hints {
		longer := line + "  " + accent.Render(h.key) + " " + faint.Render(h.does)
		if ansi.StringWidth(longer) > p.width {
			break
		}
		line = longer
	}
	return line
}

// rows draws the question and its choices: of a long list, those near the chosen one.
func (d *dialog) rows(width, height int) []string {
	rows := render([]passage{{questionText, textfmt.Shorten(d.question, maxCall), true}}, width)
	labels, keys := d.choices()
	chosen := d.chosen()
	room := max(height/2, 2)
	from := max(min(chosen-room/2, len(labels)-room), 0)
	to := min(from+room, len(labels))
	for i := from; i < to; i++ {
		pointer := "  "
		style := plain
		if i == chosen {
			pointer = "▸ "
			style = accent.Bold(true)
		}
		rows = append(rows, style.Render(oneRow(pointer+keys[i]+". "+labels[i], width)))
	}
	if to < len(labels) {
		rows = append(rows, faint.Render(oneRow(fmt.Sprintf("  … %d more", len(labels)-to), width)))
	}
	return rows
}
