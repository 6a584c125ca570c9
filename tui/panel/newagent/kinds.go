package newagent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/widget"
)

// kindList is the kinds of agent. Those that are ticked are chosen, or else the current one.
type kindList struct {
	widget.List
	all    []api.Kind
	ticked []string
}

// readiness orders the kinds.
type readiness int

const (
	ready readiness = iota
	lacksVariables
	notInstalled
)

func readinessOf(kind api.Kind) readiness {
	switch {
	case !kind.Installed:
		return notInstalled
	case len(kind.Missing) > 0:
		return lacksVariables
	}
	return ready
}

func (l *kindList) offer(kinds []api.Kind, current string) {
	slices.SortStableFunc(kinds, func(a, b api.Kind) int { return cmp.Compare(readinessOf(a), readinessOf(b)) })
	l.all = kinds
	l.Current = max(slices.IndexFunc(kinds, func(k api.Kind) bool { return k.Name == current }), 0)
}

// chosen is empty until the kinds have come.
func (l *kindList) chosen() []api.Kind {
	if len(l.ticked) == 0 && len(l.all) > 0 {
		return l.all[l.Current : l.Current+1]
	}
	return slices.DeleteFunc(slices.Clone(l.all), func(k api.Kind) bool { return !slices.Contains(l.ticked, k.Name) })
}

func (l *kindList) several() bool { return len(l.ticked) > 1 }

// single returns the zero Kind unless exactly one is chosen.
func (l *kindList) single() api.Kind {
	if chosen := l.chosen(); len(chosen) == 1 {
		return chosen[0]
	}
	return api.Kind{}
}

func (l *kindList) allOffer(mode api.Permissions) bool {
	return len(l.all) > 0 && !slices.ContainsFunc(l.chosen(), func(k api.Kind) bool {
		_, offered := k.Permissions[mode]
		return !offered
	})
}

// tick ticks the current kind, or takes its tick away.
func (l *kindList) tick() {
	if len(l.all) == 0 {
		return
	}
	name := l.all[l.Current].Name
	if i := slices.Index(l.ticked, name); i >= 0 {
		l.ticked = slices.Delete(l.ticked, i, i+1)
	} else {
		l.ticked = append(l.ticked, name)
	}
}

func (l *kindList) drawRow(i int, row draw.Canvas, withBox bool) {
	const roomy = 48
	kind := l.all[i]
	t := row.Theme
	name := t.Muted
	lack := ""
	switch readinessOf(kind) {
	case ready:
		name = t.Text
	case lacksVariables:
		lack = draw.FirstFit(row.Width()/2, "needs "+variables(kind), "needs a variable")
	case notInstalled:
		lack = "not installed"
	}
	room := row.PutRight(0, t.Muted.Render(lack)) - 2
	text := name.Render(fmt.Sprintf("%-10s ", textfmt.VisibleLine(kind.Name)))
	if row.Width() >= roomy || lack == "" {
		text += t.Muted.Render(textfmt.VisibleLine(kind.Title))
	}
	if slices.Contains(l.ticked, kind.Name) {
		text = t.Accent.Render("[x] ") + text
	} else if withBox {
		text = t.Accent.Render("[ ] ") + text
	}
	row.Put(0, 0, draw.Fit(strings.TrimRight(text, " "), room))
}

func variables(kind api.Kind) string { return textfmt.VisibleLine(strings.Join(kind.Missing, ", ")) }
