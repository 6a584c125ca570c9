package tui

import (
	"image"
	"os"
	"time"

	"conduit/internal/timeutil"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"conduit/internal/api"
	"conduit/tui/client"
	"conduit/tui/console"
	"conduit/tui/keymap"
	"conduit/tui/layout"
	"conduit/tui/panel"
	"conduit/tui/panel/gate"
	"conduit/tui/panel/needs"
	"conduit/tui/panel/projects"
	"conduit/tui/widget"
)

type model struct {
	options Options
	keys    *keymap.Map
	console *console.Console
	send    func(tea.Msg)
	// interrupts gets the keySignals, unless the terminal is lent.
	interrupts chan os.Signal

	// What the servers say, each and together, and what they have been told.
	machines []*machine
	world    api.World
	screens  map[string]*screen
	colors   api.Colors

	// What the person has chosen to see.
	size         image.Point
	scope        string
	arrangements map[string]*layout.Arrangement
	habits       habits
	awaited      string
	split        *split
	starts       starts

	// What is over and beside the panes.
	panel   panel.Panel
	gates   *gate.Queue
	modal   *gate.Modal
	sidebar projects.Sidebar
	notice  notice
	bar     widget.Bar
	wake    alarm
	alerts  alerts
	voice   voicing

	keyboard keyboard
	// drag is given the mouse's events while its button is down.
	drag      func(tea.MouseMsg) tea.Cmd
	opener    opener
	clipboard string

	scene   scene
	painter painter

	serverEnded bool
	err         error
}

func newModel(o Options, keys *keymap.Map, term *console.Console, home *client.Line, conn *client.Conn) *model {
	m := &model{
		options: o, keys: keys, console: term, gates: gate.NewQueue(), machines: []*machine{{Line: home}},
		arrangements: map[string]*layout.Arrangement{}, screens: map[string]*screen{},
		scope: conn.Attached.ProjectID, awaited: conn.Attached.AgentID,
	}
	for _, other := range o.Others {
		m.machines = append(m.machines, &machine{Line: client.NewLine(other.Name, other.Connect)})
	}
	m.modal = gate.NewModal(m, m.gates, o.ReadOnly)
	m.setTheme(true)
	m.connect(m.home(), conn)
	m.mergeWorlds()
	if m.habits.All {
		m.scope = panel.AllProjects
	}
	return m
}

// Init implements tea.Model.
func (m *model) Init() tea.Cmd {
	m.size = m.console.Measure()
	if digest := m.home().conn.Attached.Digest; digest != "" {
		m.Tell(digest + " " + m.keys.Key(activityAction) + " shows more.")
	}
	m.settle(true)
	m.redraw()
	return nil
}

// View implements tea.Model. The model paints by itself.
func (*model) View() tea.View { return tea.View{} }

// Update implements tea.Model.
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	defer func() {
		// Bubble Tea prints the panic, which the alternate screen would swallow.
		if fault := recover(); fault != nil {
			m.console.Leave()
			panic(fault)
		}
	}()
	m.alerts.see(m, msg)
	leaver, toTell := m.panel.(panel.Leaver)
	cmd := m.update(msg)
	if toTell && m.panel != leaver {
		cmd = tea.Batch(cmd, leaver.Leave(), func() tea.Msg { return woken{} })
	}
	if m.err != nil {
		return m, tea.Quit
	}
	return m, cmd
}

func (m *model) update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case api.Frame:
		m.applyFrame(msg)
		return nil
	case frameDue:
		m.paint()
		return nil
	case tea.KeyPressMsg:
		if m.typeThrough(msg) {
			return nil
		}
	case tea.MouseMotionMsg:
		if msg.Button == tea.MouseNone {
			m.hover(msg)
			return nil
		}
	case client.Changed:
		// News often comes just ahead of an echo, and must not hold it up.
		cmd := m.follow(msg)
		m.settle(false)
		m.redrawSoon()
		return cmd
	}
	size := m.size // Bubble Tea also reports one at start-up, which is nobody's doing
	cmd := m.handle(msg)
	m.settle(isAct(msg) || m.size != size)
	m.redraw()
	return cmd
}

// isAct reports whether a message shows that the person is at this terminal.
func isAct(msg tea.Msg) bool {
	switch msg.(type) {
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseClickMsg, tea.MouseWheelMsg, tea.FocusMsg:
		return true
	}
	return false
}

func (m *model) refreshPanel() tea.Cmd {
	if live, is := m.panel.(panel.Live); is {
		return live.Refresh()
	}
	return nil
}

func (m *model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		defer m.save()
		return m.press(msg)
	case tea.PasteMsg:
		return m.paste(msg)
	case tea.MouseMsg:
		defer m.save()
		return m.point(msg)
	case console.Gone:
		return tea.Quit
	case tea.WindowSizeMsg:
		m.size = m.console.Measure()
	case tea.ForegroundColorMsg:
		m.colors.Foreground = msg.String()
		m.shareColors()
	case tea.BackgroundColorMsg:
		m.colors.Background = msg.String()
		m.shareColors()
		m.setTheme(msg.IsDark())
	case uv.DarkColorSchemeEvent, uv.LightColorSchemeEvent:
		m.console.Write(console.AskColors)
	case api.Notice:
		return m.noticed(msg)
	case client.Reply:
		return msg()
	case client.Event:
		return m.follow(msg)
	default:
		return m.voice.update(m, msg)
	}
	return nil
}

func (m *model) shareColors() {
	if m.colors.Foreground != "" && m.colors.Background != "" && !m.options.ReadOnly {
		for conn := range m.links() {
			client.Notify(conn, api.SetColors, m.colors)
		}
	}
}

// settle works out all that follows from a change, and tells the server.
func (m *model) settle(acted bool) {
	now := time.Now()
	m.arrange()
	was := m.scene.middle
	if m.scene = m.compose(); m.scene.middle != was && m.deciding() {
		m.gates.Deafen(now)
	}
	if inset, ok := m.panel.(panel.Inset); ok && inset.Agent() != m.looking() {
		m.panel = nil
	}
	due := m.gates.Advance(now, m.busy())
	m.show(acted)
	m.alert()

	if !now.Before(m.notice.until) {
		m.notice = notice{}
	}
	if list, open := m.panel.(*needs.Panel); open {
		due = timeutil.Earliest(due, list.Due(now))
	}
	m.wake.set(timeutil.Earliest(due, m.notice.until), m.send, woken{})
}

// busy reports whether the next key is surely meant for something else than a
// gate, however long it is in coming.
func (m *model) busy() bool {
	if m.panel != nil {
		_, passive := m.panel.(panel.Passive)
		if !passive {
			return true
		}
	}
	agent, _ := m.agent(m.looking())
	draft := agent.Draft && agent.State != api.Exited
	return draft || m.keyboard.prefixed || m.drag != nil || m.options.ReadOnly
}

func (m *model) deciding() bool {
	_, open := m.gates.Current()
	return open
}
