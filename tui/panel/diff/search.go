package diff

import (
	"fmt"
	"regexp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/textfmt"
	"conduit/tui/widget"
)

func (p *Panel) beginSearch() { p.search = widget.NewField("/ ", "search lines, files and comments") }

func (p *Panel) editSearch(msg tea.Msg) {
	switch widget.Action(p.host.Keys(), msg) {
	case widget.Accept:
		if words := p.search.Value(); words != "" {
			p.view.setPattern(widget.SearchPattern(words))
			p.view.goToMatch(p.view.cursor, 1)
		}
		p.search = nil
	case widget.Cancel:
		p.search = nil
	default:
		p.search.Update(msg)
	}
}

// setPattern starts a search, or with nil ends it.
func (v *View) setPattern(pattern *regexp.Regexp) {
	v.pattern = pattern
	v.matches = nil
	v.rendered = nil
	if pattern == nil {
		return
	}
	for i, r := range v.rows {
		switch {
		case r.kind == fileRow && pattern.MatchString(r.Path),
			(r.kind == codeRow || r.kind == commentRow) && pattern.MatchString(r.text):
			v.matches = append(v.matches, i)
		}
	}
}

// goToMatch goes to the nearest match from a row on, one way or the other, and round the ends.
// One that was out of view comes to the middle.
func (v *View) goToMatch(from, direction int) {
	if len(v.matches) == 0 {
		return
	}
	n, exact := slices.BinarySearch(v.matches, from)
	if direction < 0 && !exact {
		n += len(v.matches) - 1
	}
	v.cursor = v.matches[n%len(v.matches)]
	v.listing = false
	if v.cursor < v.top || v.cursor >= v.top+v.page {
		v.top = v.cursor - v.page/2
	}
}

// searchLabel says how a search stands, or is empty.
func (v *View) searchLabel() string {
	n, atOne := slices.BinarySearch(v.matches, v.cursor)
	switch {
	case v.pattern == nil:
		return ""
	case atOne:
		return fmt.Sprintf("match %d/%d", n+1, len(v.matches))
	case len(v.matches) == 0:
		return "no match"
	}
	return textfmt.Count(len(v.matches), "matching line")
}
