package palette

import (
	"cmp"
	"math"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/sahilm/fuzzy"

	"conduit/internal/api"
	"conduit/tui/draw"
	"conduit/tui/panel"
	"conduit/tui/panel/gate"
)

// entry is a place to go or a thing to do. Its texts are safe to show.
type entry struct {
	// kind and id tell it from the others.
	kind, id      string
	title, detail string
	key           string
	run           func() tea.Cmd
	// matched are the bytes of its text at which the query's letters were found.
	matched []int
}

func newEntry(kind, id, title, detail string, run func() tea.Cmd) entry {
	return entry{kind: kind, id: id, title: draw.Brief(title), detail: draw.Brief(detail), run: run}
}

func (e entry) is(other entry) bool { return e.kind == other.kind && e.id == other.id }

func (e entry) text() string { return e.title + " " + e.detail + " " + e.kind }

// entries are in the order that an empty query shows, most pressing first.
func (p *Panel) entries() (all []entry) {
	add := func(kind, id, title, detail string, run func() tea.Cmd) {
		all = append(all, newEntry(kind, id, title, detail, run))
	}
	jump := func(kind, id, title, detail string, to func(id string)) {
		add(kind, id, title, detail, func() tea.Cmd {
			to(id)
			return nil
		})
	}
	world := p.host.World()
	theme := draw.PlainTheme()
	for _, g := range world.Gates {
		jump("decision", g.ID, gate.Headline(g, world)+": "+g.Line(), g.Project, p.targets.Gate)
	}
	for _, a := range world.Agents {
		jump("agent", a.ID, a.Label(), draw.Join(" · ", a.Project, theme.Status(a).Word), p.host.Focus)
	}
	for _, project := range world.Projects {
		jump("project", project.ID, project.Name, "", p.host.ShowProject)
	}
	if len(world.Projects) > 1 {
		jump("project", panel.AllProjects, "all projects", "", p.host.ShowProject)
	}
	all = append(all, slices.Concat(p.undos...)...)
	for _, a := range p.targets.Actions {
		add("action", string(a.Action), a.Help, string(a.Action), func() tea.Cmd { return p.targets.Perform(a.Action) })
		all[len(all)-1].key = p.host.Keys().Key(a.Action)
	}
	return append(all, slices.Concat(p.pages...)...)
}

func (p *Panel) undoEntries(machine panel.Machine, saved []api.Saved) (entries []entry) {
	for _, s := range saved {
		detail := draw.Join(" · ", s.Contents(), machine.Prefix(s.Project)+"/"+s.Agent, draw.When(s.Time))
		entries = append(entries, newEntry("undo", machine.Prefix(s.ID), "undo "+s.Command, detail, func() tea.Cmd { return p.targets.Undo(machine, s) }))
	}
	return entries
}

func (p *Panel) pageEntries(machine panel.Machine, project api.Project, wiki api.Listing) (entries []entry) {
	for _, page := range wiki.Documents {
		open := func() tea.Cmd { return p.targets.Page(machine, project, page.Name) }
		entries = append(entries, newEntry("page", machine.Prefix(project.ID)+"/"+page.Name, page.Name, machine.Prefix(project.Name), open))
	}
	return entries
}

// matchDistance is least for the entry that a query most likely means. The fuzzy score
// alone would put the initials of a long sentence before a short name.
func matchDistance(e entry, query string) int {
	title := strings.ToLower(e.title)
	switch {
	case title == query:
		return 0
	case strings.HasPrefix(title, query):
		return 1
	case strings.Contains(strings.ToLower(e.text()), query):
		return 2
	case len(fuzzy.Find(query, []string{title})) > 0:
		return 2 + len(title)
	}
	return math.MaxInt
}

// rank keeps the entries that have the query's letters in order, closest first.
func rank(all []entry, query string) (ranked []entry) {
	if query == "" {
		return all
	}
	query = strings.ToLower(query)
	texts := make([]string, len(all))
	distance := make([]int, len(all))
	for i, e := range all {
		texts[i] = e.text()
		distance[i] = matchDistance(e, query)
	}
	matches := fuzzy.Find(query, texts)
	slices.SortStableFunc(matches, func(a, b fuzzy.Match) int { return cmp.Compare(distance[a.Index], distance[b.Index]) })
	for _, m := range matches {
		all[m.Index].matched = m.MatchedIndexes
		ranked = append(ranked, all[m.Index])
	}
	return ranked
}
