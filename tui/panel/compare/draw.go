package compare

import (
	"cmp"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/markdown"
	"conduit/tui/panel"
	"conduit/tui/panel/diff"
	"conduit/tui/widget"
)

const (
	// minColumn is the least width of a column. Those that do not fit slide in when chosen.
	minColumn = 28
	// mostFiles is how many a column lists, so that the replies stay in view.
	mostFiles = 8
)

// Draw implements panel.Panel.
func (p *Panel) Draw(c draw.Canvas) {
	if len(p.columns) == 0 {
		p.drawAlone(c)
		return
	}
	c.Clear()
	n := len(p.columns)
	shown := max(min(n, c.Width()/minColumn), 1)
	p.first = min(max(p.first, p.current-shown+1), p.current, n-shown)
	top := p.drawHead(c, shown)
	for i := range shown {
		left := c.Width() * i / shown
		right := c.Width() * (i + 1) / shown
		p.drawColumn(c.Sub(left, top, right-left, c.Height()-top), p.first+i)
	}
	if p.question != nil {
		p.question.Draw(c)
	}
}

func (p *Panel) drawAlone(c draw.Canvas) {
	text := fmt.Sprintf("No other agent was started together with %s. To try several on one prompt, press %s and tick their kinds.",
		textfmt.VisibleLine(p.opener.Name), p.host.Keys().Key(keymap.NewAction))
	if p.removing {
		text = removing
	}
	dialog := widget.Dialog{Title: panel.Title(p.host, "Compare", ""), Width: 52}
	lines := draw.Wrap(c.Theme.Text, text, dialog.Room(c))
	dialog.Draw(c, len(lines)).Lines(lines)
}

const removing = "◌ Saving and removing the others…"

// drawHead returns how many rows it takes.
func (p *Panel) drawHead(c draw.Canvas, shown int) int {
	t := c.Theme
	c = c.Inset(1, 0)
	room := c.Width()
	if shown < len(p.columns) {
		room = c.PutRight(0, t.Accent.Render(fmt.Sprintf("‹ %d of %d ›", p.current+1, len(p.columns)))) - 2
	}
	task := t.Muted.Render(draw.Brief(api.CommitSubject(p.columns[p.current].agent.Task)))
	lines := []string{draw.Fit(draw.Join("  ", t.Strong.Render(panel.Title(p.host, "Compare", "")), task), room)}
	if p.removing {
		lines = append(lines, t.Accent.Render(removing))
	} else if p.err != nil {
		lines = append(lines, t.ErrorLines(p.err, c.Width())...)
	}
	c.Lines(lines)
	return len(lines)
}

func (p *Panel) drawColumn(box draw.Canvas, i int) {
	t := box.Theme
	c := p.columns[i]
	frame := t.Border
	name := t.Strong.Render(textfmt.VisibleLine(c.agent.Name))
	if i == p.current {
		frame = t.Accent
		name = t.Accent.Render("▸ ") + name
	}
	inside := box.Box(frame, i == p.current).Inset(1, 0)
	box.Label(0, name, "")
	box.OnClick(func() tea.Cmd {
		p.current = i
		return nil
	})
	status := t.Status(c.agent).String()
	inside.Put(0, 0, draw.FirstFit(inside.Width(), t.Muted.Render(textfmt.VisibleLine(c.agent.Kind))+"  "+status, status))
	inside.Put(0, 1, cmp.Or(c.size(), t.Muted.Render("no changes")))
	inside.Put(0, 2, checkLine(t, c.agent.Check))
	body := inside.Rows(3, inside.Height())
	c.text.Draw(body, c.lines.Get(body, func(t *draw.Theme, width int) []string { return c.layOut(t, width, p.fileRows()) }))
}

// size is empty if nothing has changed. The diff, once read, has the files that are listed.
func (c *column) size() string {
	if c.diff == nil || len(c.diff.Files) == 0 {
		return c.agent.Changes.String()
	}
	return c.diff.Totals()
}

func checkLine(t *draw.Theme, state api.CheckState) string {
	switch state {
	case api.CheckPassed:
		return t.Good.Render("✓ check passed")
	case api.CheckFailed:
		return t.Bad.Render("✗ check failed")
	case api.CheckRunning:
		return t.Accent.Render("◌ check running")
	}
	return t.Muted.Render("not checked")
}

// fileRows is how many rows the longest list of files takes.
func (p *Panel) fileRows() (rows int) {
	for _, c := range p.columns {
		if c.diff != nil {
			rows = max(rows, min(len(c.diff.Files), mostFiles))
		}
	}
	return rows
}

func (c *column) layOut(t *draw.Theme, width, fileRows int) []string {
	heading := func(text string) string { return t.Muted.Render(text+" ") + t.Rule(width-len(text)-1) }
	var lines []string
	if fileRows > 0 {
		files := make([]string, fileRows)
		copy(files, c.files(t, width))
		lines = append([]string{heading("Files")}, files...)
	}
	lines = append(lines, heading("Reply"))
	if c.err != nil {
		lines = append(lines, t.ErrorLines(fmt.Errorf("its files cannot be read: %w", c.err), width)...)
	}
	if c.agent.Flag.Kind != "" {
		lines = append(lines, draw.Fold(t.FlagLine(c.agent.Flag.TurnFlag, c.agent.Flag.More), width)...)
	}
	if c.agent.Error != "" {
		lines = append(lines, draw.Wrap(t.Bad, "✗ "+draw.Prose(c.agent.Error), width)...)
	}
	if c.agent.LastReply == "" {
		return append(lines, t.Muted.Render("None yet."))
	}
	return append(lines, markdown.Reply(t, c.agent.LastReply, width)...)
}

func (c *column) files(t *draw.Theme, width int) (rows []string) {
	if c.diff == nil {
		return nil
	}
	for i, f := range c.diff.Files {
		if left := len(c.diff.Files) + c.diff.Unlisted - i; i == mostFiles-1 && left > 1 {
			return append(rows, t.Muted.Render(fmt.Sprintf("and %d more", left)))
		}
		counts := diff.Counts(t, f.Added, f.Removed)
		room := width - draw.Width(counts) - 3
		rows = append(rows, diff.ChangeLetter(t, f.Change)+" "+draw.Pad(draw.FitEnd(textfmt.VisibleLine(f.Path), room), room)+" "+counts)
	}
	return rows
}
