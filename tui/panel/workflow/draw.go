package workflow

import (
	"fmt"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/keymap"
)

// Draw implements panel.Panel.
func (p *Panel) Draw(c draw.Canvas) {
	p.signalDrawn()
	c.Clear()
	if len(p.board.Stages) == 0 {
		p.drawEmpty(c)
	} else {
		p.drawRun(c.Inset(1, 0), time.Now())
	}
	if p.picking() {
		p.drawPicker(c)
	}
	if p.dialog != nil {
		p.dialog.draw(c)
	}
}

func (p *Panel) drawRun(c draw.Canvas, now time.Time) {
	top := p.drawHeader(c)
	bottom := p.drawFooter(c, now)
	switch body := c.Rows(top, bottom-top); {
	case p.opened() && p.dialog == nil:
		p.drawDetail(body, now)
	case p.onTimeline():
		p.drawTimeline(body, now)
	default:
		p.drawColumns(body, now)
	}
}

// drawHeader names the run and its stages, and returns the row after it.
func (p *Panel) drawHeader(c draw.Canvas) (y int) {
	t := c.Theme
	b := p.board
	shown := b.Active.State
	if p.waiting() {
		shown = "waiting"
	}
	state := stateSign(t, shown)
	title := t.Strong.Render(draw.Fit(p.host.Qualify(draw.Brief(b.Name)), c.Width()-16)) + "  " + state.style.Render(state.mark+" "+draw.Brief(string(shown)))
	if p.query.Run != "" {
		title += "  " + draw.Pill(t.Muted, "past run, "+b.Active.Began.Local().Format("2 Jan 15:04"))
	}
	x := c.Put(0, 0, title)
	y = 1
	if len(b.Stages) > 1 || b.Active.Phase != api.PhaseWork {
		if trail := p.stageTrail(t); x+2+draw.Width(trail) <= c.Width() {
			c.PutRight(0, trail)
		} else {
			c.Put(0, y, trail)
			y++
		}
	}
	var lines []string
	switch roomy := c.Height() >= 20; {
	case b.Active.Reason != "":
		lines = draw.Clip(draw.Wrap(t.Bad, draw.Brief(b.Active.Reason), c.Width()), 2, c.Width())
	case b.Goal != "" && roomy:
		lines = []string{t.Muted.Render(draw.Brief(b.Goal))}
	}
	c.Rows(y, len(lines)).Lines(lines)
	if c.Height() >= 16 {
		y++
	}
	return y + len(lines)
}

// stageTrail is the way from compile to work.
func (p *Panel) stageTrail(t *draw.Theme) string {
	var steps []string
	for _, stage := range p.board.Stages {
		style := t.Muted
		if stage.Phase == p.board.Active.Phase {
			style = t.Strong
		}
		steps = append(steps, stateSign(t, stage.State).String()+" "+style.Render(draw.Brief(string(stage.Phase))))
	}
	return strings.Join(steps, t.Border.Render(" › "))
}

// drawFooter draws the latest update, the progress and the timer, and returns its first row.
func (p *Panel) drawFooter(c draw.Canvas, now time.Time) (top int) {
	t := c.Theme
	y := c.Height() - 1
	line := c.Rows(y, 1)
	if c.Width() < 60 && c.Height() >= 12 {
		c.Put(0, y, p.progress(t, c.Width(), now))
		y--
		line = c.Rows(y, 1)
	} else if p.comment == nil {
		line = c.Sub(0, y, c.PutRight(y, p.progress(t, min(c.Width()/3, 44), now))-2, 1)
	}
	switch latest := p.board.Latest; {
	case p.comment != nil:
		p.comment.Draw(line, true)
	case p.canStart() && (p.waiting() || p.board.Active.State == api.RunUnstarted):
		line.Put(0, 0, t.Accent.Render(p.keyFor(start))+t.Muted.Render(" starts the workers"))
	case latest.Note != "":
		line.Put(0, 0, draw.Join(t.Muted.Render(" · "), t.Muted.Render(draw.Brief(latest.Title)), draw.Brief(latest.Note)))
	}
	if failure := p.errorText(); failure != "" {
		lines := draw.Clip(draw.Wrap(t.Warn, "! "+draw.Brief(failure), c.Width()), 2, c.Width())
		y -= len(lines)
		c.Rows(y, len(lines)).Lines(lines)
	}
	c.Put(0, y-1, t.Rule(c.Width()))
	return y - 1
}

func (p *Panel) errorText() string {
	if p.err != nil {
		return p.err.Error()
	}
	return p.board.Error
}

// progress is a bar, a count and the work timer, in width cells.
func (p *Panel) progress(t *draw.Theme, width int, now time.Time) string {
	stage := p.board.Active
	timer := t.Strong.Render(textfmt.Stopwatch(stage.WorkTime(now)))
	if stage.State == api.RunPaused {
		timer = t.Warn.Render("‖ " + textfmt.Stopwatch(stage.Worked))
	}
	figures := fmt.Sprintf(" %d/%d  %s", stage.Done, stage.Total, timer)
	room := max(width-draw.Width(figures), 0)
	full := room * stage.Done / max(stage.Total, 1)
	style := t.Good
	if stage.State == api.RunFailed {
		style = t.Bad
	}
	return style.Render(strings.Repeat("━", full)) + t.Rule(room-full) + figures
}

func (p *Panel) keyFor(action keymap.Action) string { return p.host.Keys().Hint(action, "").Key }

// drawEmpty says how to begin, or why there is nothing to show.
func (p *Panel) drawEmpty(c draw.Canvas) {
	t := c.Theme
	width := min(62, c.Width()-2)
	lines := []string{t.Accent.Bold(true).Render(draw.Join(" · ", "◆ Workflow board", p.host.Qualify(""))), ""}
	switch failure := p.errorText(); {
	case failure != "":
		lines = append(lines, draw.Wrap(t.Bad, "✗ "+textfmt.Visible(failure), width)...)
	case p.board.Revision == 0:
		return
	default:
		lines = append(lines, draw.Wrap(t.Text, "No cards here yet. A card is a task for an agent. Queue as many as you like, and run a few at a time.", width)...)
		lines = append(lines, "")
		for _, example := range [][2]string{
			{"press " + p.keyFor(add), "add a task"},
			{"then " + p.keyFor(start), "start the workers"},
			{"conduit board add TEXT", "add one from a shell"},
			{"conduit board run SKILL.md", "make cards of a skill"},
		} {
			command := t.Accent.Render(example[0])
			does := t.Muted.Render(example[1])
			if line := draw.Pad(command, 28) + does; width >= 50 {
				lines = append(lines, line)
			} else {
				lines = append(lines, draw.FirstFit(width, command+"  "+does, command))
			}
		}
	}
	c.Sub((c.Width()-width)/2, max(c.Height()-len(lines), 0)*2/5, width, len(lines)).Lines(draw.Clip(lines, c.Height(), width))
}
