package needs

import (
	"fmt"
	"time"

	"conduit/internal/textfmt"
	"conduit/tui/card"
	"conduit/tui/draw"
	"conduit/tui/panel/gate"
	"conduit/tui/widget"
)

const (
	maxWidth = 120
	// minRowHeight makes a row easy to tap on a phone. Rows share the room up to maxRowHeight.
	minRowHeight, maxRowHeight = 3, 12
	minHeight                  = 7 * minRowHeight
	// maxGateRows is how many rows a gate's text may take.
	maxGateRows = 3
	// rowMargin is the room that the list takes for its pointer and arrows.
	rowMargin = 3
)

// Draw implements panel.Panel.
func (p *Panel) Draw(c draw.Canvas) {
	t := c.Theme
	dialog := widget.Dialog{Title: p.title(), Width: maxWidth}
	var intro []string
	if p.intro != "" {
		intro = append(draw.Clip(draw.Wrap(t.Muted, p.intro, dialog.Room(c)), 2, dialog.Room(c)), "")
	}
	frame := 4
	if c.Width() < draw.Narrow {
		frame = 2 // a full box has no margin there
	}
	room := c.Height() - frame - len(intro)
	share := min(max(room/max(len(p.rows), 1), minRowHeight), maxRowHeight)

	now := time.Now()
	p.shownWhole = ""
	rows := make([][]string, len(p.rows))
	whole := make([]bool, len(p.rows))
	// A row has a blank line under it, if its share allows.
	heightOf := func(i int) int { return max(len(rows[i]), min(len(rows[i])+1, share), minRowHeight) }
	layOutAll := func() (total, full int) {
		for i, n := range p.rows {
			rows[i], whole[i] = p.layOut(t, n, dialog.Room(c)-rowMargin, share-1, now)
			total += heightOf(i)
			if heightOf(i) >= share {
				full++
			}
		}
		return total, full
	}
	total, full := layOutAll()
	if full > 0 && room-total >= full && share < maxRowHeight {
		// The rows that filled their share get what the others have left.
		share = min(share+(room-total)/full, maxRowHeight)
		total, _ = layOutAll()
	}
	if total > room {
		intro = nil // the rows say more
	}
	p.height = max(p.height, minHeight, len(intro)+total)
	inside := dialog.Draw(c, p.height)
	inside.Lines(intro)
	inside = inside.Rows(len(intro), inside.Height())
	if len(rows) == 0 {
		inside.Put(2, 0, t.Muted.Render("Nothing needs you."))
	}
	p.list.DrawUneven(inside, len(rows), heightOf, func(i int, row draw.Canvas) {
		row.Lines(rows[i])
		if i == p.list.Current && whole[i] && len(rows[i]) <= row.Height() {
			p.shownWhole = p.rows[i].id()
		}
	}, p.pick)
}

func (p *Panel) title() string {
	title := "Needs you"
	if p.needed > 0 {
		title += fmt.Sprint(": ", p.needed)
	}
	if others := len(p.rows) - p.needed; others > 0 {
		title += " · " + textfmt.Count(others, "other result")
	}
	return title
}

// layOut returns a row's lines, in so many if it can, and whether they have all of its gate's text.
func (p *Panel) layOut(t *draw.Theme, n Need, width, rows int, now time.Time) (lines []string, whole bool) {
	status := t.Status(n.Agent)
	title := draw.Join(" ", status.Mark(), t.Strong.Render(textfmt.VisibleLine(n.Agent.Name)), status.Style.Render(status.Word))
	project := n.Agent.Project
	if n.Gate != nil {
		title = t.Warn.Bold(true).Render("◆ " + gate.Headline(*n.Gate, p.host.World()))
		project = n.Gate.Project
	}
	where := draw.Join(" · ", textfmt.VisibleLine(project), draw.Age(n.waited(now)))
	spare := width - draw.Width(title) - 2
	if n.flagged() {
		where = draw.FirstFit(spare, fmt.Sprintf("%s in turn %d · %s", draw.Brief(string(n.Agent.Flag.Kind)), n.Agent.Flag.Turn, where), where)
	}
	var below []string
	if draw.Width(where) <= spare {
		title = draw.Pad(title, width-draw.Width(where)) + t.Muted.Render(where)
	} else {
		below = []string{t.Muted.Render(where)}
	}

	rows -= 1 + len(below)
	width -= 2
	if n.Gate == nil {
		lines = card.Lines(t, n.Agent, width, rows)
	} else {
		lines, whole = card.GateLines(t, *n.Gate, width, min(max(rows, 2-len(below)), maxGateRows))
		if left := rows - len(lines); left > 0 {
			about := card.Lines(t, n.Agent, width, left)
			lines = append(lines, about[:min(len(about), left)]...)
		}
	}
	return append([]string{title}, draw.HangingIndent("  ", append(lines, below...))...), whole
}
