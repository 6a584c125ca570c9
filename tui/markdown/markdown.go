// Package markdown lays a Markdown page, or an agent's reply, out for a terminal.
//
// A page must hold nothing that its agents read and the person does not see. So HTML,
// comments, entities and link definitions are shown as written, and a link shows its
// address and title.
package markdown

import (
	"bytes"
	"strings"
	"sync"

	"charm.land/lipgloss/v2"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"conduit/tui/draw"
)

// minWidth is the width under which nested blocks are indented no further.
const minWidth = 8

// pageParser leaves out goldmark's parsers for HTML and link definitions, so those
// stay ordinary text. The priorities are goldmark's own.
var pageParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 100),
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(parser.NewBlockquoteParser(), 800),
			util.Prioritized(paragraphParser{parser.NewParagraphParser()}, 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized(extension.NewTaskCheckBoxParser(), 0),
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewEmphasisParser(), 500),
			util.Prioritized(extension.NewStrikethroughParser(), 500),
		),
		parser.WithParagraphTransformers(util.Prioritized(extension.NewTableParagraphTransformer(), 200)),
		parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)),
	)
})

// paragraphParser reads indented text as prose. Only a fence starts a code block.
type paragraphParser struct{ parser.BlockParser }

func (paragraphParser) CanAcceptIndentedLine() bool { return true }

// Render returns the styled lines of any text, none wider than width. Control
// characters are made visible before parsing, and nothing is decoded after it.
func Render(t *draw.Theme, page string, width int) []string {
	return renderer{theme: t, width: width, style: t.Text}.render(page)
}

func (r renderer) render(page string) []string {
	page = strings.TrimRight(draw.Prose(page), "\n")
	if tooSlowToParse(page) {
		return draw.Wrap(r.style, page, r.width)
	}
	r.source = []byte(page)
	lines := r.blocks(pageParser().Parse(text.NewReader(r.source)))
	if len(lines) == 0 {
		return []string{""}
	}
	return lines
}

// tooSlowToParse reports whether a page could stall the interface. goldmark's time is
// quadratic in the depth of nesting, and in the inline markup of one paragraph.
func tooSlowToParse(page string) bool {
	const maxIndent, maxCost = 200, 100_000_000
	cost := 0
	marks := 0
	for line := range strings.Lines(page) {
		prefix := strings.TrimSuffix(line, strings.TrimLeft(line, "> -*+0123456789.)"))
		if strings.Count(prefix, " ")+strings.Count(prefix, ">") > maxIndent {
			return true
		}
		if strings.TrimSpace(line) == "" {
			cost += marks * marks
			marks = 0
		}
		for _, mark := range []string{"[", "*", "_", "~", "`"} {
			marks += strings.Count(line, mark)
		}
	}
	return cost+marks*marks > maxCost
}

// renderer turns nodes into lines. A nested block gets a narrower copy.
type renderer struct {
	theme  *draw.Theme
	source []byte
	width  int
	// style is the style of plain prose.
	style lipgloss.Style
	// keepBreaks keeps the line breaks inside a paragraph.
	keepBreaks bool
}

// blocks renders a node's children, with the blank lines that the source has between them.
func (r renderer) blocks(parent ast.Node) (lines []string) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if n.PreviousSibling() != nil || parent.Kind() == ast.KindDocument {
			lines = append(lines, make([]string, r.blankLinesBefore(n))...)
		}
		lines = append(lines, r.block(n)...)
	}
	return lines
}

func (r renderer) block(n ast.Node) []string {
	switch n := n.(type) {
	case *ast.Heading:
		return r.heading(n)
	case *ast.ThematicBreak:
		return []string{r.theme.Rule(r.width)}
	case *ast.FencedCodeBlock:
		return r.code(n)
	case *ast.Blockquote:
		r.style = r.theme.Muted
		bar := r.theme.Border.Render("┃ ")
		return r.nested(n, bar, bar)
	case *ast.List:
		return r.blocks(n)
	case *ast.ListItem:
		marker := r.theme.Accent.Render(r.marker(n)) + " "
		return r.nested(n, marker, strings.Repeat(" ", draw.Width(marker)))
	case *extast.Table:
		return r.table(n)
	}
	return r.paragraph(n)
}

func (r renderer) heading(n *ast.Heading) []string {
	if underlined := r.source[n.Pos()] != '#'; underlined {
		return append(draw.Fold(r.inline(r.style, n), r.width), r.theme.Rule(r.width))
	}
	style := r.theme.Strong
	if n.Level < 3 {
		style = r.theme.Accent.Bold(true).Underline(n.Level == 1)
	}
	return draw.Fold(r.inline(style, n), r.width)
}

func (r renderer) code(n *ast.FencedCodeBlock) (lines []string) {
	add := func(bar string, style lipgloss.Style, segment text.Segment) {
		code := strings.TrimSuffix(string(segment.Value(r.source)), "\n")
		for _, line := range draw.Break(style, code, r.width-2) {
			lines = append(lines, r.theme.Border.Render(bar)+line)
		}
	}
	if n.Info != nil {
		add("╷ ", r.theme.Muted, n.Info.Segment)
	}
	for i := range n.Lines().Len() {
		add("│ ", r.theme.Good, n.Lines().At(i))
	}
	return lines
}

func (r renderer) paragraph(n ast.Node) []string {
	if lines, isTable := r.tableWithoutDelimiter(n); isTable {
		return lines
	}
	indent := 0
	if n.Parent().Kind() == ast.KindDocument {
		indent = min(start(n)-r.lineStart(start(n)), r.width/3)
	}
	return draw.HangingIndent(strings.Repeat(" ", indent), draw.Fold(r.inline(r.style, n), r.width-indent))
}

// nested renders a node's children, with first before the first line and rest before the others.
func (r renderer) nested(n ast.Node, first, rest string) []string {
	if !n.HasChildren() || r.width-draw.Width(first) < minWidth {
		return append([]string{first}, r.blocks(n)...)
	}
	r.width -= draw.Width(first)
	lines := r.blocks(n)
	prefix := first
	for i := range lines {
		lines[i] = prefix + lines[i]
		prefix = rest
	}
	return lines
}

// marker is a list item's check box, its bullet, or its number as written.
func (r renderer) marker(item *ast.ListItem) string {
	if item.HasChildren() {
		if box, is := item.FirstChild().FirstChild().(*extast.TaskCheckBox); is && box.IsChecked {
			return "☑"
		} else if is {
			return "☐"
		}
	}
	list, is := item.Parent().(*ast.List)
	if !is || !list.IsOrdered() {
		return "•"
	}
	number, _, _ := bytes.Cut(r.source[item.Pos():], []byte{list.Marker})
	return string(bytes.TrimSpace(number)) + string(list.Marker)
}

// blankLinesBefore counts the lines above a block that hold only spaces and quote marks.
func (r renderer) blankLinesBefore(n ast.Node) (count int) {
	for end := r.lineStart(start(n)); end > 0; count++ {
		begin := r.lineStart(end - 1)
		if len(bytes.Trim(r.source[begin:end], "> \n")) > 0 {
			break
		}
		end = begin
	}
	return count
}

// lineStart is the offset of the line that holds offset.
func (r renderer) lineStart(offset int) int {
	return bytes.LastIndexByte(r.source[:offset], '\n') + 1
}

// start is the offset in the source at which a block begins.
func start(n ast.Node) int {
	if prose := n.Kind() == ast.KindParagraph || n.Kind() == ast.KindTextBlock; prose && n.Lines().Len() > 0 {
		return n.Lines().At(0).Start
	}
	return max(n.Pos(), 0)
}
