package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"charm.land/lipgloss/v2"
	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"

	"conduit/tui/draw"
)

// inline renders a node's spans as one styled line.
func (r renderer) inline(style lipgloss.Style, parent ast.Node) string {
	var b strings.Builder
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		b.WriteString(r.span(style, n))
	}
	return b.String()
}

func (r renderer) span(style lipgloss.Style, n ast.Node) string {
	switch n := n.(type) {
	case *ast.Text:
		return style.Render(r.text(n)) + r.lineBreak(style, n)
	case *ast.CodeSpan:
		return r.inline(r.theme.Good, n)
	case *ast.Emphasis:
		return r.emphasis(style, n)
	case *extast.Strikethrough:
		if r.source[n.Pos()+1] != '~' {
			return r.asWritten(style, n, "~")
		}
		return r.inline(style.Strikethrough(true), n)
	case *ast.Link:
		return r.link(n, n.Destination, n.Title)
	case *ast.Image:
		return r.link(n, n.Destination, n.Title)
	}
	return r.inline(style, n)
}

// lineBreak is what stands for the line break after a node, if it has one.
func (r renderer) lineBreak(style lipgloss.Style, n *ast.Text) string {
	switch {
	case !n.SoftLineBreak() && !n.HardLineBreak():
		return ""
	case r.keepBreaks:
		return "\n"
	}
	return style.Render(" ")
}

// text returns a node's characters, with one space for a run of spaces.
func (r renderer) text(n *ast.Text) string {
	value := n.Value(r.source)
	if !n.IsRaw() {
		value = util.UnescapePunctuations(value)
	}
	text := strings.ReplaceAll(string(value), "\n", " ")
	if n.SoftLineBreak() || n.HardLineBreak() {
		text = strings.TrimRight(text, " ")
	}
	for strings.Contains(text, "  ") {
		text = strings.ReplaceAll(text, "  ", " ")
	}
	return text
}

// emphasis leaves 2*3*4 and __init__ as written, since on these pages they are code.
func (r renderer) emphasis(style lipgloss.Style, n *ast.Emphasis) string {
	before, _ := utf8.DecodeLastRune(r.source[:n.Pos()])
	switch {
	case n.Level == 1 && (unicode.IsLetter(before) || unicode.IsDigit(before)):
		return r.asWritten(style, n, "*")
	case n.Level == 1:
		return r.inline(style.Italic(true), n)
	case r.source[n.Pos()] == '_':
		return r.asWritten(style, n, "__")
	}
	return r.inline(style.Bold(true), n)
}

func (r renderer) asWritten(style lipgloss.Style, n ast.Node, delimiter string) string {
	return style.Render(delimiter) + r.inline(style, n) + style.Render(delimiter)
}

func (r renderer) link(n ast.Node, address, title []byte) string {
	target := string(address)
	if len(title) > 0 {
		target = draw.Join(" ", target, `"`+strings.ReplaceAll(string(title), "\n", " ")+`"`)
	}
	return r.inline(r.theme.Accent, n) + r.theme.Muted.Render(" ("+target+")")
}
