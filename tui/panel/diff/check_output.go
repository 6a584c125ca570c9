package diff

import (
	"cmp"
	"math"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

func (p *Panel) showCheck() tea.Cmd {
	return request(p, "Reading…", api.ReadCheck, p.agent.ID, func(check api.Check) tea.Cmd {
		if check.State == "" {
			p.host.Notify(cmp.Or(check.Advice, "No check has run on this work yet."))
			return nil
		}
		output := &checkOutput{host: dialogHost{p.host, p}, check: check}
		output.text.Show(math.MaxInt32) // its end says most
		p.open(output)
		return nil
	})
}

// checkOutput is the dialog that shows a run of the check.
type checkOutput struct {
	host  panel.Host
	check api.Check
	lines widget.Cache[[]string]
	text  widget.Text
}

// Update implements panel.Panel.
func (o *checkOutput) Update(msg tea.Msg) tea.Cmd {
	done := o.text.HandleReadOnly(o.host.Keys(), msg)
	if done {
		o.host.Close(o)
	}
	return nil
}

// Draw implements panel.Panel.
func (o *checkOutput) Draw(c draw.Canvas) {
	dialog := widget.Dialog{Title: textfmt.VisibleLine(o.check.Headline()), Width: 120}
	lines := o.lines.Get(c, func(t *draw.Theme, _ int) []string {
		return draw.Break(t.Text, draw.Prose(cmp.Or(strings.TrimRight(o.check.Output, "\n"), "(no output)")), dialog.Room(c))
	})
	o.text.Draw(dialog.Draw(c, len(lines)), lines)
}

// Hints implements panel.Panel.
func (o *checkOutput) Hints() []keymap.Hint { return widget.ReadingHints(o.host.Keys()) }
