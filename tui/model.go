package tui

import (
	"image"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"conduit/internal/api"
	"conduit/internal/timeutil"
	"conduit/tui/client"
	"conduit/tui/console"
	"conduit/tui/keymap"
	"conduit/tui/layout"
	"conduit/tui/machines"
	"conduit/tui/paint"
	"conduit/tui/panel"
	"conduit/tui/panel/gate"
	"conduit/tui/panel/needs"
	"conduit/tui/panel/newagent"
	"conduit/tui/view"
)

type model struct {
	options Options
	keys    *keymap.Map
	console *console.Console
	send    func(tea.Msg)
	// interrupts gets the keySignals, unless the terminal is lent.
	interrupts chan os.Signal

	machines *machines.Set
	// colors are the terminal's own, which the servers are told.
	colors api.Colors

	// What the person has chosen to see.
	size         image.Point
	scope        string
	arrangements map[string]*layout.Arrangement
	habits       habits
	awaited      string
	split        *split
	starts       starts
	// memories are what the new-agent dialog remembers, for each machine.
	memories map[*machines.Machine]*newagent.Memory

	// What is over and beside the panes.
	panel  panel.Panel
	gates  *gate.Queue
	modal  *gate.Modal
	notice notice
	wake   alarm
	alerts alerts
	voice  voicing

	keyboard keyboard
	// drag is given the mouse's events while its button is down.
	drag      func(tea.MouseMsg) tea.Cmd
	opener    opener
	clipboard string

	scene   view.Scene
	view    *view.View
	painter *paint.Painter

	serverEnded bool
	err         error
}

func newModel(o Options, keys *keymap.Map, term *console.Console, home *client.Line, conn *client.Conn) *model {
	m := &model{
		options: o, keys: keys, console: term, gates: gate.NewQueue(),
		arrangements: map[string]*layout.Arrangement{}, memories: map[*machines.Machine]*newagent.Memory{},
		scope: conn.Attached.ProjectID, awaited: conn.Attached.AgentID,
	}
	var others []*client.Line
	for _, other := range o.Others {
		others = append(others, client.NewLine(other.Name, other.Connect))
	}
	m.machines = machines.New(o.Name, home, conn, others...)
	m.modal = gate.NewModal(m, m.gates, o.ReadOnly)
	m.painter = paint.New(term, m.drawAll, func(msg tea.Msg) { m.send(msg) })
	m.view = view.New(keys, m.painter, m.modal, m)
	m.setTheme(true)
	m.restore(m.machines.Home())
	m.gates.Sync(m.World().Gates, time.Now())
	if m.habits.All {
		m.scope = panel.AllProjects
	}
	return m
}

// Init implements tea.Model.
func (m *model) Init() tea.Cmd {
	m.size = m.console.Measure()
	if digest := m.machines.Home().Conn().Attached.Digest; digest != "" {
		m.Tell(digest + " " + m.keys.Key(keymap.ActivityAction) + " shows more.")
	}
	m.settle(true)
	m.painter.Redraw()
	return nil
}

// View implements tea.Model. The model paints by itself.
func (*model) View() tea.View { return tea.View{} }

// Update implements tea.Model.
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	defer func() {
		// Bubble Tea prints the panic, which the alternate screen would swallow.
		if r := recover(); r != nil {
			m.console.Leave()
			panic(r)
		}
	}()
	m.alerts.see(m, msg)
	leaver, toTell := m.panel.(panel.Leaver)
	cmd := m.update(msg)
	if toTell && m.panel != leaver {
		cmd = tea.Batch(cmd, leaver.Leave(), func() tea.Msg { return woken{} })
	}
	if err := m.painter.Err(); err != nil {
		m.err = err
	}
	if m.err != nil {
		return m, tea.Quit
	}
	return m, cmd
}

func (m *model) update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case api.Frame:
		m.painter.ApplyFrame(msg)
		return nil
	case paint.Due:
		m.painter.Paint()
		return nil
	case tea.KeyPressMsg:
		sent := m.typeThrough(msg)
		if sent {
			return nil
		}
	case tea.MouseMotionMsg:
		if msg.Button == tea.MouseNone {
			m.hover(msg)
			return nil
		}
	case client.Changed:
		// News often comes just ahead of an echo, and must not hold it up.
		cmd := m.applyMachineEvent(msg)
		m.settle(false)
		m.painter.RedrawSoon()
		return cmd
	}
	size := m.size // Bubble Tea also reports one at start-up, which is nobody's doing
	cmd := m.handle(msg)
	m.settle(isAct(msg) || m.size != size)
	m.painter.Redraw()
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
		return m.applyMachineEvent(msg)
	default:
		return m.voice.update(m, msg)
	}
	return nil
}

func (m *model) shareColors() {
	if m.colors.Foreground != "" && m.colors.Background != "" && !m.options.ReadOnly {
		for conn := range m.machines.Conns() {
			client.Notify(conn, api.SetColors, m.colors)
		}
	}
}

// settle works out all that follows from a change, and tells the server.
func (m *model) settle(acted bool) {
	now := time.Now()
	m.arrange()
	was := m.scene.Middle
	m.scene = view.Compose(m.viewState(), m.painter.Theme())
	if m.scene.Middle != was && m.deciding() {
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

func (m *model) narrow() bool { return view.IsNarrow(m.size) }
