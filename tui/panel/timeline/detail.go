package timeline

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/client"
	"conduit/tui/draw"
	"conduit/tui/markdown"
	"conduit/tui/panel"
	"conduit/tui/panel/diff"
	"conduit/tui/widget"
)

// resultEdge is how many rows are shown from each end of a long result, unless its call failed
// or a flag points at it.
const resultEdge = 3

// detail is one open turn: what was said and done, and under that its diff.
type detail struct {
	turn  api.Turn
	intro widget.Cache[[]diff.Line]
	view  diff.View

	watch      client.Watch[api.TurnRef, api.Diff]
	diffLoaded bool
	diffErr    error
	// unlisted counts the files that the diff leaves out.
	unlisted int

	// evidence is the zero one until the person asks for it.
	evidence      evidence
	scrollPending bool
}

func newDetail(host panel.Host, agentID string, turn api.Turn) (*detail, tea.Cmd) {
	d := &detail{turn: turn}
	// The intro is laid out when it is first drawn. Until then this row keeps the cursor off the first file.
	d.view.SetIntro([]diff.Line{{}})
	d.watch = client.Watch[api.TurnRef, api.Diff]{
		Server: host.Server, Method: api.ReadTurnDiff,
		Params: func() api.TurnRef { return api.TurnRef{Agent: agentID, Turn: turn.Number} },
		Then: func(_ api.TurnRef, changed api.Diff, err error) tea.Cmd {
			d.diffLoaded = true
			d.diffErr = err
			d.unlisted = changed.Unlisted
			d.intro.Invalidate()
			d.view.Show(changed)
			return nil
		},
	}
	return d, d.watch.Refresh()
}

// setTurn takes a later state of the turn, and reads its diff again if that may differ.
func (d *detail) setTurn(turn api.Turn) tea.Cmd {
	stale := d.diffErr != nil || d.turn.Running() != turn.Running() || !slices.Equal(d.turn.Files, turn.Files)
	d.turn = turn
	d.intro.Invalidate()
	if !stale {
		return nil
	}
	return d.watch.Refresh()
}

func (d *detail) draw(c draw.Canvas) {
	c = d.drawEvidence(c)
	d.view.SetIntro(d.intro.Get(diff.TextArea(c), d.layOut))
	if d.scrollPending {
		d.scrollToEvidence()
	}
	d.view.Draw(c)
}

func (d *detail) layOut(t *draw.Theme, width int) []diff.Line {
	var lines []diff.Line
	section := func(title string, body []diff.Line) {
		if len(body) > 0 {
			lines = append(lines, diff.Line{Text: title})
			lines = append(lines, body...)
			lines = append(lines, diff.Line{})
		}
	}
	turn := d.turn
	title := t.Strong.Render
	prompt := quoted(t, t.Text, turn.Prompt, width)
	if prompt == nil {
		prompt = []string{t.Muted.Render("(no prompt)")}
	}
	section(title("Prompt")+"  "+t.Muted.Render(draw.When(turn.Started)), plain(prompt))
	section(title("Flags"), anchored(flagsAnchor, flagLines(t, turn.Flags, width)))
	section(title("Calls"), callLines(t, turn, width))
	section(title("Reply"), anchored(replyAnchor, replyLines(t, turn.Reply, width)))
	section(title("Error"), plain(quoted(t, t.Bad, turn.Error, width)))
	section(title("Git"), plain(gitLines(t, turn.Git, width)))
	section(title("Files"), fileLines(t, turn.Files, width))
	switch {
	case d.diffErr != nil:
		section(title("Diff"), plain(t.ErrorLines(d.diffErr, width)))
	case d.unlisted > 0:
		section(title("Diff"), plain(draw.Wrap(t.Warn, "! Not shown: "+textfmt.Count(d.unlisted, "more file")+".", width)))
	case len(turn.Files) == 0 && !turn.Running():
		lines = append(lines, diff.Line{Text: t.Muted.Render("No files changed.")})
	}
	return lines
}

// plain makes lines that are about no file.
func plain(texts []string) []diff.Line {
	lines := make([]diff.Line, len(texts))
	for i, text := range texts {
		lines[i].Text = text
	}
	return lines
}

// anchored makes plain lines, and names the first.
func anchored(anchor string, texts []string) []diff.Line {
	lines := plain(texts)
	if len(lines) > 0 {
		lines[0].Anchor = anchor
	}
	return lines
}

// quoted wraps somebody's plain text, behind a bar.
func quoted(t *draw.Theme, style lipgloss.Style, text string, width int) []string {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil
	}
	return barred(t, draw.Wrap(style, draw.Prose(text), width-2))
}

func replyLines(t *draw.Theme, reply string, width int) []string {
	if strings.TrimSpace(reply) == "" {
		return nil
	}
	return barred(t, markdown.Reply(t, reply, width-2))
}

// barred puts a bar in front of somebody's lines, which keeps them from imitating a heading.
func barred(t *draw.Theme, lines []string) []string {
	for i, line := range lines {
		lines[i] = t.Border.Render("│ ") + line
	}
	return lines
}

func flagLines(t *draw.Theme, flags []api.TurnFlag, width int) (lines []string) {
	for _, flag := range flags {
		lines = append(lines, draw.HangingIndent(t.Warn.Render("! "), draw.Wrap(t.Warn, describeFlag(flag), width-2))...)
	}
	return lines
}

func callLines(t *draw.Theme, turn api.Turn, width int) (lines []diff.Line) {
	for i, call := range turn.Calls {
		flagged := slices.ContainsFunc(turn.Flags, func(flag api.TurnFlag) bool { return flag.Call == i+1 })
		sign := t.Muted.Render("· ")
		head := t.Accent.Render(draw.Brief(call.Tool))
		if call.Failed {
			sign = t.Bad.Render("✗ ")
			head += t.Bad.Render(" failed")
		}
		if flagged {
			sign = t.Warn.Render(draw.FlagSign + " ")
		}
		command := draw.HangingIndent(sign, draw.Fold(head+"  "+draw.Prose(call.Text), width-2))
		lines = append(lines, anchored(callAnchor(i+1), command)...)
		result := quoted(t, t.Muted, call.Result, width-2)
		if hidden := len(result) - 2*resultEdge; hidden > 1 && !call.Failed && !flagged {
			gap := t.Muted.Render("⋮ " + textfmt.Count(hidden, "more line"))
			result = slices.Replace(result, resultEdge, resultEdge+hidden, gap)
		}
		lines = append(lines, plain(draw.HangingIndent("  ", result))...)
	}
	return lines
}

func gitLines(t *draw.Theme, phrases []string, width int) (lines []string) {
	for _, phrase := range phrases {
		lines = append(lines, draw.HangingIndent(t.Muted.Render("· "), draw.Wrap(t.Text, textfmt.VisibleLine(phrase), width-2))...)
	}
	return lines
}

func fileLines(t *draw.Theme, files []api.TurnFile, width int) (lines []diff.Line) {
	for _, f := range files {
		after := diff.Counts(t, f.Added, f.Removed)
		if f.Unsure {
			after = draw.Join("  ", after, t.Warn.Render("? unsure"))
		}
		name := diff.ChangeLetter(t, f.Change) + " " + draw.FitEnd(textfmt.VisibleLine(f.Path), width-4-draw.Width(after))
		lines = append(lines, diff.Line{Text: draw.Join("  ", name, after), Path: f.Path})
	}
	if slices.ContainsFunc(files, func(f api.TurnFile) bool { return f.Unsure }) {
		lines = append(lines, plain(draw.Wrap(t.Muted, "? Someone else may have made that change.", width))...)
	}
	return lines
}
