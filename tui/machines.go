package tui

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/client"
	"conduit/tui/draw"
	"conduit/tui/panel"
	"conduit/tui/panel/newagent"
)

// machine is one server, and what is known of it. The first is home: the one that
// the person attached to, which has no name in front of its projects and gates.
type machine struct {
	*client.Line
	// conn is nil until the machine has been reached, and stays when it is lost.
	conn *client.Conn
	up   bool
	// fault is why it cannot be reached, once that is known.
	fault string
	// dropping is until when keys are dropped because earlier ones were.
	dropping time.Time
	world    api.World
	// shown is what it was last told is on the screen.
	shown *api.View
	// saved is what it stores for terminals, by scope.
	saved  map[string]string
	memory newagent.Memory
}

// mark puts the machine's name in front of an ID or a name, since two servers may
// use the same one. Agents' IDs are random, and need none.
func (mc *machine) mark(id string) string {
	if mc.Name == "" || id == "" {
		return id
	}
	return mc.Name + ":" + id
}

func (m *model) home() *machine { return m.machines[0] }

// locate finds the machine of an agent, project or gate, and the ID that it has
// there. Whatever else is home's.
func (m *model) locate(id string) (*machine, string) {
	for _, mc := range m.machines[1:] {
		if own, marked := strings.CutPrefix(id, mc.Name+":"); marked {
			return mc, own
		}
		if slices.ContainsFunc(mc.world.Agents, func(a api.Agent) bool { return a.ID == id }) {
			return mc, id
		}
	}
	return m.home(), id
}

// current is the machine that the person is working on.
func (m *model) current() *machine {
	id := m.scope
	if id == panel.AllProjects {
		id = m.layout().Focus
	}
	mc, _ := m.locate(id)
	return mc
}

// links yields each connection that is up.
func (m *model) links() iter.Seq[*client.Conn] {
	return func(yield func(*client.Conn) bool) {
		for _, mc := range m.machines {
			if mc.up && !yield(mc.conn) {
				return
			}
		}
	}
}

// keepLinks keeps every machine attached, until ctx ends.
func (m *model) keepLinks(ctx context.Context) {
	go m.home().Keep(ctx, m.home().conn, m.send)
	for _, mc := range m.machines[1:] {
		go mc.Join(ctx, m.send)
	}
}

// follow takes news from a machine's line.
func (m *model) follow(event client.Event) tea.Cmd {
	i := slices.IndexFunc(m.machines, func(mc *machine) bool { return mc.Line == event.From() })
	if i < 0 {
		return nil
	}
	switch mc := m.machines[i]; event := event.(type) {
	case client.Changed:
		mc.world = event.World
	case client.Up:
		if slices.ContainsFunc(m.machines, func(other *machine) bool { return other != mc && other.conn.Reaches(event.Conn) }) && i > 0 {
			// One config.toml on every machine lists each to itself.
			mc.Drop()
			if m.notice.text == "" && !m.home().conn.Reaches(event.Conn) {
				m.Tell(mc.Name + " is a server that is shown already, so it is left out.")
			}
			m.machines = slices.Delete(m.machines, i, i+1)
			break
		}
		m.connect(mc, event.Conn)
	case client.Down:
		m.disconnect(mc, event.Cause)
	case client.Over:
		m.serverEnded, m.err = true, event.Err
		return tea.Quit
	}
	m.mergeWorlds()
	return m.refreshPanel()
}

func (m *model) connect(mc *machine, conn *client.Conn) {
	if mc.conn == nil {
		m.restore(mc, conn.Attached.Arrangements)
	}
	switch {
	case mc == m.current():
		m.notice = notice{}
	case mc.Name == "":
	case len(conn.Client().Server.Warnings) > 0:
		m.Tell(mc.Name + ": " + strings.Join(conn.Client().Server.Warnings, "; "))
	case mc.fault != "":
		m.Tell(mc.Name + " is connected.")
	}
	mc.conn, mc.up, mc.fault, mc.shown, mc.world = conn, true, "", nil, conn.Attached.World
	m.shareColors()
}

func (m *model) disconnect(mc *machine, cause error) {
	if mc == m.current() {
		m.split, m.drag = nil, nil
	}
	before := mc.fault
	if mc.up, mc.fault = false, linkLost; cause != nil {
		mc.fault = draw.Brief(cause.Error())
	}
	// The hint bar has no room for the reason, so that is told once.
	if (mc.Name != "" || m.options.Name != "") && cause != nil && (before == "" || before == linkLost) {
		m.Tell(mc.fault)
	}
}

const linkLost = "the link is lost"

// mergeWorlds joins what the machines say. One that is lost keeps its panes in
// their places, but nothing is claimed of them, and its gates cannot be answered.
func (m *model) mergeWorlds() {
	merged := m.home().world
	merged.Projects, merged.Agents, merged.Gates = nil, nil, nil
	var queues [][]api.Gate
	for _, mc := range m.machines {
		for _, p := range mc.world.Projects {
			p.ID, p.Name = mc.mark(p.ID), mc.mark(p.Name)
			merged.Projects = append(merged.Projects, p)
		}
		for _, a := range mc.world.Agents {
			if a.ProjectID, a.Project = mc.mark(a.ProjectID), mc.mark(a.Project); !mc.up {
				a.State, a.Mark, a.Need, a.Suspended = draw.Lost, "", "", false
			}
			merged.Agents = append(merged.Agents, a)
		}
		if mc.up {
			queues = append(queues, mc.gates())
		}
	}
	merged.Gates = slices.Concat(queues...)
	if len(queues) > 1 {
		slices.SortStableFunc(merged.Gates, queueOrder)
	}
	m.world = merged
	m.gates.Sync(merged.Gates, time.Now())
}

func (mc *machine) gates() []api.Gate {
	gates := slices.Clone(mc.world.Gates)
	for i, g := range gates {
		gates[i].ID, gates[i].Project = mc.mark(g.ID), mc.mark(g.Project)
	}
	return gates
}

// queueOrder is a server's own: oldest first, routine last.
func queueOrder(a, b api.Gate) int {
	switch {
	case a.Routine == b.Routine:
		return a.Opened.Compare(b.Opened)
	case a.Routine:
		return 1
	}
	return -1
}

// describeLinks names the machines that cannot be reached.
func (m *model) describeLinks(t *draw.Theme) string {
	down := slices.DeleteFunc(slices.Clone(m.machines), func(mc *machine) bool { return mc.fault == "" })
	if len(down) == 0 {
		return ""
	}
	who, how := draw.Fit(m.nameOf(down[0]), 12), " lost"
	if len(down) > 1 {
		who = textfmt.Count(len(down), "host")
	}
	if slices.ContainsFunc(down, func(mc *machine) bool { return mc.conn == nil }) {
		how = " not reached"
	}
	return t.Bad.Render("✗ " + who + how)
}

func (m *model) nameOf(mc *machine) string {
	return textfmt.VisibleLine(cmp.Or(mc.Name, m.options.Name, "server"))
}
