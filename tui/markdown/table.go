package markdown

import (
	"bytes"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"conduit/tui/draw"
)

const gutter = "  "

// table aligns the columns if they fit, and otherwise shows each row as a list item.
func (r renderer) table(n *extast.Table) (lines []string) {
	var rows [][]string
	var widths []int
	style := r.theme.Strong
	for row := n.FirstChild(); row != nil; row = row.NextSibling() {
		cells := r.cells(style, row)
		for i, cell := range cells {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], draw.Width(cell))
		}
		rows = append(rows, cells)
		style = r.style
	}
	total := -len(gutter)
	for _, width := range widths {
		total += width + len(gutter)
	}
	for y, row := range rows {
		if total > r.width {
			item := draw.Fold(strings.Join(row, r.theme.Muted.Render(" · ")), r.width-2)
			lines = append(lines, draw.HangingIndent(r.theme.Accent.Render("• "), item)...)
			continue
		}
		for i := range row {
			row[i] = draw.Pad(row[i], widths[i])
		}
		lines = append(lines, strings.Join(row, gutter))
		if y == 0 {
			lines = append(lines, r.theme.Rule(total))
		}
	}
	return lines
}

// cells renders the cells that a row has in the source. goldmark drops those beyond the
// header's last column, so the rest of the line is added as one more.
func (r renderer) cells(style lipgloss.Style, row ast.Node) (cells []string) {
	var after []byte
	for cell := row.FirstChild(); cell != nil && cell.Lines().Len() > 0; cell = cell.NextSibling() {
		cells = append(cells, r.inline(style, cell))
		after = r.source[cell.Lines().At(0).Stop:]
	}
	excess, _, _ := bytes.Cut(after, []byte("\n"))
	excess = bytes.Trim(excess, "| ")
	if len(excess) > 0 {
		cells = append(cells, style.Render(string(excess)))
	}
	return cells
}

// tableWithoutDelimiter renders a paragraph whose lines all start with "|" as a table,
// by parsing it again with the |-|-| row that GFM requires.
func (r renderer) tableWithoutDelimiter(n ast.Node) (lines []string, isTable bool) {
	var rows []string
	columns := 0
	for i := range n.Lines().Len() {
		segment := n.Lines().At(i)
		row := strings.TrimSpace(string(segment.Value(r.source)))
		if !strings.HasPrefix(row, "|") {
			return nil, false
		}
		rows = append(rows, row)
		columns = max(columns, strings.Count(row, "|"))
	}
	if len(rows) == 0 {
		return nil, false
	}
	r.source = []byte(strings.Join(slices.Insert(rows, 1, strings.Repeat("|-", columns)+"|"), "\n"))
	document := pageParser().Parse(text.NewReader(r.source))
	table, isTable := document.FirstChild().(*extast.Table)
	if !isTable || table.NextSibling() != nil {
		return nil, false
	}
	return r.table(table), true
}
