package markdown

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"conduit/internal/textfmt"
	"conduit/tui/draw"
)

const (
	// maxGist is how many characters of a reply are read for its gist.
	maxGist = 1500
	// blockRows is the room from which a gist keeps its blocks, although they do not all fit.
	blockRows = 5
)

// Reply is Render for what an agent says. As in its own pane, each line break is kept.
func Reply(t *draw.Theme, reply string, width int) []string {
	return renderer{theme: t, width: width, style: t.Text, keepBreaks: true}.render(strings.TrimSpace(reply))
}

// Gist returns the start of a reply in so many rows at most. In a few rows its blocks
// run on as one paragraph, so that a heading does not take them up.
func Gist(t *draw.Theme, reply string, width, rows int) []string {
	lines := Reply(t, textfmt.Shorten(reply, maxGist), width)
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(ansi.Strip(line)) == "" })
	if len(lines) > rows && rows < blockRows {
		lines = draw.Fold(Line(t, t.Text, reply), width)
	}
	return draw.Clip(lines, rows, width)
}

// Line returns the start of a reply as one styled line, of any width.
func Line(t *draw.Theme, style lipgloss.Style, reply string) string {
	r := renderer{theme: t, style: style, source: []byte(draw.Prose(textfmt.Shorten(reply, maxGist)))}
	return r.runOn(pageParser().Parse(text.NewReader(r.source)))
}

// runOn renders a block, and those in it, as one line.
func (r renderer) runOn(n ast.Node) string {
	switch n := n.(type) {
	case *ast.Heading:
		return r.inline(r.style.Bold(true), n) + r.theme.Muted.Render(" ·")
	case *ast.Paragraph, *ast.TextBlock, *extast.TableCell:
		return r.inline(r.style, n)
	case *ast.FencedCodeBlock:
		return r.theme.Good.Render(strings.Join(strings.Fields(string(n.Lines().Value(r.source))), " "))
	case *ast.ListItem:
		return r.theme.Accent.Render(r.marker(n)) + " " + r.runOnChildren(n)
	case *extast.TableRow:
		return r.theme.Accent.Render("•") + " " + r.runOnChildren(n)
	}
	return r.runOnChildren(n)
}

func (r renderer) runOnChildren(parent ast.Node) string {
	var parts []string
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		parts = append(parts, r.runOn(n))
	}
	return draw.Join(" ", parts...)
}
