package workflow

import (
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
)

// maxDetailWidth keeps prose readable in a wide terminal.
const maxDetailWidth = 110

// cardDetail is an open card. Its lines are kept, as a receipt can have thousands.
type cardDetail struct {
	top   int
	width int
	lines []string
}

func (p *Panel) drawDetail(c draw.Canvas, now time.Time) {
	t := c.Theme
	s := &p.detail
	card, _ := p.current()
	width := min(c.Width(), maxDetailWidth)
	box := c.Sub((c.Width()-width)/2, 0, width, c.Height())
	inside := box.Box(t.Accent, true).Inset(1, 0)
	sign := cardSign(t, card)
	state := sign.style.Render(draw.Join(" ", sign.mark, columnNames[card.Column], p.elapsed(card, now)))
	box.Label(0, t.Muted.Render(number(card))+" "+t.Strong.Render(draw.Brief(card.Title)), draw.FirstFit(width/3, state, sign.String()))
	if p.board.Detail == nil {
		return
	}
	if s.lines == nil || s.width != inside.Width() {
		s.width = inside.Width()
		s.lines = describe(t, card, p.board.Detail, inside.Width())
	}
	p.page = inside.Height()
	s.top = max(min(s.top, len(s.lines)-p.page), 0)
	inside.Lines(s.lines[s.top:])
	box.Label(box.Height()-1, "", t.Muted.Render(overflowText(s.top, len(s.lines)-s.top-p.page)))
}

// page gathers wrapped lines.
type page struct {
	theme *draw.Theme
	width int
	lines []string
}

func (w *page) heading(title, aside string) {
	if len(w.lines) > 0 {
		w.lines = append(w.lines, "")
	}
	w.lines = append(w.lines, w.theme.Accent.Bold(true).Render(title)+"  "+aside)
}

// prose adds text from anyone, hanging it after a styled lead.
func (w *page) prose(lead string, style lipgloss.Style, text string) {
	text = strings.TrimRight(text, "\r\n ")
	if text == "" {
		return
	}
	w.lines = append(w.lines, draw.HangingIndent(lead, draw.Wrap(style, draw.Prose(text), w.width-draw.Width(lead)))...)
}

func describe(t *draw.Theme, card api.Card, d *api.CardDetail, width int) []string {
	w := &page{theme: t, width: width}
	lead := func(word string) string { return t.Muted.Render(draw.Pad(word, 9)) }
	if all := labels(t, card); len(all) > 0 {
		w.lines = append(w.lines, strings.Join(all, "  "))
	}
	if atGate(card) {
		w.prose(t.Warn.Render("◆ "), t.Warn, "needs you: "+card.Worker.Question)
	}
	w.heading("Instruction", "")
	w.prose("", t.Text, d.Instruction)
	w.prose(lead("After"), t.Text, strings.Join(d.Requires, ", "))
	w.prose(lead("Items"), t.Text, strings.Join(d.Items, "\n"))
	w.prose(lead("Worker"), t.Text, card.Worker.Name)

	if check := d.Check; check != nil {
		verdict := t.Bad.Render("✗ failed")
		if check.Passed {
			verdict = t.Good.Render("✓ passed")
		}
		w.heading("Check", verdict)
		w.prose("", t.Text, check.Summary)
		w.prose(lead("Made"), t.Text, check.Made)
		w.prose(lead("Checked"), t.Text, check.Checked)
		w.prose(lead("Evidence"), t.Text, check.Evidence)
	}
	if d.Feedback != "" {
		w.heading("Feedback", t.Muted.Render("on the last attempt"))
		w.prose("", t.Text, d.Feedback)
	}
	if len(d.Comments) > 0 {
		w.heading("Comments", "")
	}
	for _, c := range d.Comments {
		w.prose(lead(draw.Brief(c.Status)), t.Text, c.Text)
		w.prose(lead(""), t.Muted, c.Resolution)
	}
	if len(d.Updates) > 0 {
		w.heading("Updates", "")
	}
	for _, u := range d.Updates {
		style := t.Text
		if u.System {
			style = t.Muted
		}
		w.prose(lead(u.At.Local().Format(time.TimeOnly)), style, u.Note)
	}
	w.receipt(d)
	return w.lines
}

func (w *page) receipt(d *api.CardDetail) {
	t := w.theme
	if d.ReceiptPath == "" {
		return
	}
	w.heading("Receipt", t.Muted.Render(draw.FitEnd(textfmt.VisibleLine(d.ReceiptPath), w.width-9)))
	w.prose("", t.Text, d.Receipt)
	if d.Receipt == "" {
		w.prose("", t.Muted, "None from this run.")
	}
	if d.ReceiptCut {
		w.prose("", t.Warn, "The rest is in the file.")
	}
	if len(d.Artifacts) > 0 {
		w.heading("Files", "")
		w.prose("", t.Text, strings.Join(d.Artifacts, "\n"))
	}
}
