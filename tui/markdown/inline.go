package markdown

import (
	"regexp"
	"strings"
	"sync"

	"charm.land/lipgloss/v2"
)

// The groups of spans.
const (
	escaped = iota + 1
	code
	strong
	starred
	underscored
	struck
	label
	address
)

var spans = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`\\([[:punct:]])`, "`([^`]+)`", `\*\*(\S.*?)\*\*`, `\B\*([^\s*][^*]*)\*\B`, `\b_([^\s_][^_]*)_\b`, `~~([^~]+)~~`,
		`!?\[([^\[\]]*)\]\(([^()]+)\)`,
	}, "|"))
})

// inline styles the spans of one block. A link shows its address.
func (p *page) inline(style lipgloss.Style, text string) string {
	var b strings.Builder
	done := 0
	for _, at := range spans().FindAllStringSubmatchIndex(text, -1) {
		group := func(n int) string { return text[max(at[2*n], 0):max(at[2*n+1], 0)] }
		b.WriteString(style.Render(text[done:at[0]]))
		switch done = at[1]; {
		case group(escaped) != "":
			b.WriteString(style.Render(group(escaped)))
		case group(code) != "":
			b.WriteString(p.t.Good.Render(group(code)))
		case group(strong) != "":
			b.WriteString(p.inline(style.Bold(true), group(strong)))
		case group(struck) != "":
			b.WriteString(style.Strikethrough(true).Render(group(struck)))
		case group(address) != "":
			b.WriteString(p.inline(p.t.Accent, group(label)) + p.t.Muted.Render(" ("+group(address)+")"))
		default:
			b.WriteString(p.inline(style.Italic(true), group(starred)+group(underscored)))
		}
	}
	return b.String() + style.Render(text[done:])
}
