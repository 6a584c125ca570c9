package markdown

import (
	"strings"

	"conduit/tui/draw"
)

const gutter = "  "

// table aligns the columns if they fit, and otherwise gives each row as an item.
func (p *page) table(source []string) {
	var rows [][]string
	var widths []int
	for _, line := range source {
		if strings.Trim(line, "|-: ") == "" {
			continue
		}
		style := p.t.Text
		if rows == nil {
			style = p.t.Strong
		}
		row := cells(line)
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			row[i] = p.inline(style, cell)
			widths[i] = max(widths[i], draw.Width(row[i]))
		}
		rows = append(rows, row)
	}
	total := -len(gutter)
	for _, width := range widths {
		total += width + len(gutter)
	}
	for y, row := range rows {
		if total > p.width {
			p.lines = append(p.lines, draw.Hang(p.t.Accent.Render("• "), draw.Fold(strings.Join(row, p.t.Muted.Render(" · ")), p.width-2))...)
			continue
		}
		for i := range row {
			row[i] = draw.Pad(row[i], widths[i])
		}
		if p.lines = append(p.lines, strings.Join(row, gutter)); y == 0 {
			p.lines = append(p.lines, p.t.Rule(total))
		}
	}
}

func cells(line string) []string {
	// The text has no NUL left in it, so one can stand for an escaped bar.
	line = strings.ReplaceAll(strings.TrimSpace(line), `\|`, "\x00")
	row := strings.Split(strings.TrimSuffix(line[1:], "|"), "|")
	for i, cell := range row {
		row[i] = strings.ReplaceAll(strings.TrimSpace(cell), "\x00", "|")
	}
	return row
}
