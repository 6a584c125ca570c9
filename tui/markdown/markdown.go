// Package markdown lays a page out for a terminal, a line at a time. What it
// does not know, HTML and comments included, is shown as written, so a page can
// hold nothing that its agents read and the person does not see.
//
// It is not a CommonMark parser: those compile their tables when the program
// starts, which every hook call would pay for.
package markdown

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"charm.land/lipgloss/v2"

	"conduit/tui/draw"
)

var item = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^( *)([-*+]|\d{1,9}[.)]) +(\[[ xX]\] )?`) })

// Render returns the styled lines of any text, none wider than width.
func Render(t *draw.Theme, text string, width int) []string {
	p := page{t: t, width: width}
	for rest := strings.Split(strings.TrimRight(draw.Prose(text), "\n"), "\n"); len(rest) > 0; {
		rest = rest[p.block(rest):]
	}
	return p.lines
}

type page struct {
	t     *draw.Theme
	width int
	lines []string
}

// block lays out the block that source starts with, and returns how many lines it took.
func (p *page) block(source []string) int {
	line := strings.TrimSpace(source[0])
	switch {
	case line == "":
		p.lines = append(p.lines, "")
	case fence(line) != "":
		n := span(source, func(next string) bool { return !closes(fence(line), next) })
		if info := strings.TrimSpace(line[len(fence(line)):]); info != "" {
			p.barred("╷ ", draw.Break(p.t.Muted, info, p.width-2))
		}
		for _, code := range source[1:n] {
			p.barred("│ ", draw.Break(p.t.Good, code, p.width-2))
		}
		return min(n+1, len(source))
	case level(line) > 0:
		style := p.t.Strong
		if level(line) < 3 {
			style = p.t.Accent.Bold(true).Underline(level(line) == 1)
		}
		p.lines = append(p.lines, p.wrap(style, strings.TrimSpace(line[level(line):]), p.width)...)
	case isRule(line):
		p.lines = append(p.lines, p.t.Rule(p.width))
	case line[0] == '>':
		p.barred("┃ ", p.wrap(p.t.Muted, strings.TrimSpace(line[1:]), p.width-2))
	case line[0] == '|':
		n := span(source, func(next string) bool { return strings.HasPrefix(next, "|") })
		p.table(source[:n])
		return n
	default:
		n := span(source, isProse)
		p.paragraph(source[:n])
		return n
	}
	return 1
}

// span counts the first line, and those after it that go on with its block.
func span(source []string, goesOn func(trimmed string) bool) int {
	if i := slices.IndexFunc(source[1:], func(line string) bool { return !goesOn(strings.TrimSpace(line)) }); i >= 0 {
		return i + 1
	}
	return len(source)
}

// fence returns the backticks or tildes that open a block of code.
func fence(line string) string {
	for _, mark := range []string{"`", "~"} {
		if info := strings.TrimLeft(line, mark); len(line)-len(info) >= 3 && !strings.Contains(info, "`") {
			return line[:len(line)-len(info)]
		}
	}
	return ""
}

func closes(opening, line string) bool {
	return line == fence(line) && strings.HasPrefix(line, opening)
}

// level is a heading's level, or 0.
func level(line string) int {
	if title := strings.TrimLeft(line, "#"); strings.HasPrefix(title, " ") && len(line)-len(title) <= 6 {
		return len(line) - len(title)
	}
	return 0
}

func isRule(line string) bool {
	return len(line) >= 3 && strings.ContainsAny(line[:1], "-*_=") && strings.Trim(line, line[:1]+" ") == ""
}

func isProse(line string) bool {
	return line != "" && line[0] != '>' && line[0] != '|' && fence(line) == "" && level(line) == 0 && !isRule(line) && !item().MatchString(line)
}

// paragraph lays out prose, which may be an item of a list.
func (p *page) paragraph(source []string) {
	text := source[0]
	lead := text[:len(text)-len(strings.TrimLeft(text, " "))]
	lead = lead[:min(len(lead), p.width/3)]
	if m := item().FindStringSubmatch(text); m != nil {
		marker := m[2]
		switch {
		case m[3] == "[ ] ":
			marker = "☐"
		case m[3] != "":
			marker = "☑"
		case len(marker) == 1:
			marker = "•"
		}
		lead, text = lead+p.t.Accent.Render(marker)+" ", text[len(m[0]):]
	}
	text = strings.Join(strings.Fields(text+" "+strings.Join(source[1:], " ")), " ")
	p.lines = append(p.lines, draw.Hang(lead, p.wrap(p.t.Text, text, p.width-draw.Width(lead)))...)
}

func (p *page) barred(bar string, lines []string) {
	for _, line := range lines {
		p.lines = append(p.lines, p.t.Line.Render(bar)+line)
	}
}

func (p *page) wrap(style lipgloss.Style, text string, width int) []string {
	return draw.Fold(p.inline(style, text), width)
}
