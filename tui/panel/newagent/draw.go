package newagent

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/widget"
)

// heights are the rows of the dialog's parts, from the top. A gap follows the kinds, and
// another the form.
type heights struct{ prompt, kinds, gap, form, note int }

func (h heights) total() int { return h.prompt + h.kinds + 2*h.gap + h.form + h.note }

// The prompt loses these to its frame and the padding inside that.
const promptFrameRows, promptFrameColumns = 2, 4

// fit shares out the rows that there are. Each step is filled before the next begins.
func fit(room int, steps ...heights) (h heights) {
	grow := func(part *int, to, cost int) {
		for *part < to && h.total()+cost <= room {
			*part++
		}
	}
	for _, step := range steps {
		grow(&h.prompt, step.prompt, 1)
		grow(&h.kinds, step.kinds, 1)
		grow(&h.form, step.form, 1)
		grow(&h.note, step.note, 1)
		grow(&h.gap, step.gap, 2)
	}
	return h
}

// Draw implements panel.Panel.
func (p *Panel) Draw(c draw.Canvas) {
	// The form and the note keep these rows when they need fewer, so that the dialog holds still.
	const formRows, noteRows, leastPromptRows, mostPromptRows = 7, 2, 3, 12
	p.refresh()
	title := "New agent"
	if p.kinds.several() {
		title = fmt.Sprint(len(p.kinds.ticked), " new agents")
	}
	dialog := widget.Dialog{Title: draw.Join(" in ", title, p.host.Qualify(p.chosenProject().Name)), Width: 76}
	note := p.note(c.Theme, dialog.Room(c))
	written := min(p.prompt.WrappedHeight(dialog.Room(c)-promptFrameColumns), mostPromptRows)
	whole := heights{max(written, leastPromptRows) + promptFrameRows, len(p.kinds.all), 1, formRows, max(len(note), noteRows)}
	inside := dialog.Draw(c, whole.total())
	h := fit(inside.Height(),
		heights{prompt: 1, kinds: 1, form: 1},
		heights{prompt: 2, kinds: 2, form: 2, note: min(len(note), 2)},
		heights{prompt: 4, kinds: 3, form: 4, note: min(len(note), 6)},
		heights{prompt: min(written+promptFrameRows, 7), form: formRows, note: noteRows},
		heights{gap: 1},
		whole)

	p.drawPrompt(inside.Rows(0, h.prompt))
	p.drawKinds(inside.Rows(h.prompt, h.kinds))
	p.form.Draw(inside.Rows(h.prompt+h.kinds+h.gap, h.form))
	if p.err == nil { // only an error can be scrolled
		note = draw.Clip(note, h.note, inside.Width())
	}
	p.text.Draw(inside.Rows(h.total()-h.note, h.note), note)
}

func (p *Panel) drawPrompt(c draw.Canvas) {
	active := p.stop() == promptStop
	frame := c.Theme.Muted
	if active {
		frame = c.Theme.Accent
	}
	text := c.Sub(2, 0, c.Width()-2, c.Height())
	if c.Height() > promptFrameRows+1 {
		text = c.Box(frame, active).Inset(1, 0)
		c.Label(0, frame.Render("Prompt"), "")
	} else {
		c.Put(0, 0, frame.Render("›"))
	}
	p.prompt.Draw(text, active)
	c.OnClick(func() tea.Cmd {
		p.focus(promptStop)
		return nil
	})
}

// drawKinds shows boxes while the kinds have the keyboard, or one is ticked. A click then ticks.
func (p *Panel) drawKinds(c draw.Canvas) {
	ticking := p.stop() == kindsStop || len(p.kinds.ticked) > 0
	p.kinds.Draw(c, len(p.kinds.all), func(i int, row draw.Canvas) { p.kinds.drawRow(i, row, ticking) }, func() tea.Cmd {
		if ticking {
			p.kinds.tick()
		}
		p.err = nil
		return nil
	})
}

func (p *Panel) note(t *draw.Theme, width int) []string {
	switch {
	case p.err != nil:
		return t.ErrorLines(p.err, width)
	case p.starting && p.inWorktree():
		return draw.Wrap(t.Accent, "◌ Making the worktree. If the project has a set-up command, this can take minutes.", width)
	case p.addsProject():
		return draw.Wrap(t.Muted, "Write the path of its repository or directory in Folder.", width)
	case p.starting || !p.informed():
		return []string{t.Muted.Render("One moment…")}
	}
	if lacks := p.lacks(); lacks != "" {
		return draw.Wrap(t.Warn, lacks, width)
	}
	var lines []string
	if file := p.facts[p.site()].Untrusted; file != "" {
		warning := fmt.Sprintf("%s is not trusted, so its set-up and check will not run. %s shows it.", file, p.host.Keys().Key(readTrust))
		lines = draw.Wrap(t.Warn, warning, width)
	}
	if advice := p.advice(width); advice != "" {
		lines = append(lines, draw.Wrap(t.Muted, advice, width)...)
	}
	return lines
}

// lacks says what the first of the chosen kinds that is not ready needs.
func (p *Panel) lacks() string {
	for _, kind := range p.kinds.chosen() {
		var install, set string
		if !kind.Installed {
			install = "Install it: " + textfmt.Visible(kind.Install)
		}
		if len(kind.Missing) > 0 {
			set = "Set " + variables(kind) + ", then attach again."
		}
		if readinessOf(kind) != ready {
			return draw.Join("\n", install, set)
		}
	}
	return ""
}

func (p *Panel) advice(width int) string {
	switch {
	case p.stop() >= formStop && p.form.Active() == p.permissions:
		return draw.Join(" ", modeFlags(p.kinds.chosen(), p.mode()), "Conduit's gate holds in every mode.")
	case p.kinds.several():
		return "Each gets the prompt, and a branch and a checkout of its own. You then compare them, and keep one."
	case p.stop() == kindsStop:
		return "Tick several kinds to try them all on the prompt."
	case p.kinds.single().Name == "exec" && p.args.Value() == "":
		return "Write the command to run in Arguments."
	case p.inWorktree():
		return "It gets a branch and a checkout of its own, without your uncommitted changes."
	case p.options.Dir != "":
		return "Starts in " + draw.FitEnd(textfmt.VisibleLine(p.options.Dir), width-10)
	}
	return ""
}

// modeFlags says what a mode adds to the command line of each kind.
func modeFlags(kinds []api.Kind, mode api.Permissions) string {
	var added []string
	for _, kind := range kinds {
		if flags := kind.Permissions[mode]; len(flags) > 0 {
			added = append(added, kind.Name+" gets "+strings.Join(flags, " ")+".")
		}
	}
	return textfmt.VisibleLine(strings.Join(added, " "))
}
