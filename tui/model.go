package tui

import (
	"image"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/timeutil"
	"conduit/tui/client"
	"conduit/tui/console"
	"conduit/tui/keymap"
	"conduit/tui/layout"
	"conduit/tui/machines"
	"conduit/tui/paint"
	"conduit/tui/panel"
	"conduit/tui/panel/diff"
	"conduit/tui/panel/gate"
	"conduit/tui/panel/newagent"
	"conduit/tui/view"
)

type model struct {
	options Options
	keys    *keymap.Map
	console *console.Console
	send    func(tea.Msg)
	// interrupts gets the keySignals, except while an external process has the terminal.
	interrupts chan os.Signal

	machines *machines.Set
	// colors are the terminal's own, which the servers are told.
	colors api.Colors

	// What the person has chosen to see.
	size         image.Point
	scope        string
	arrangements map[string]*layout.Arrangement
	preferences  preferences
	pendingFocus string
	split        *pendingSplit
	starts       agentStarts
	// memories are what the new-agent dialog remembers, for each machine.
	memories map[*machines.Machine]*newagent.Memory
	landings diff.Landings

	// What is over and beside the panes.
	panel  panel.Panel
	detour detour
	gates  *gate.Queue
	modal  *gate.Modal
	notice notice
	wake   alarm
	alerts alerts
	voice  voiceSession

	// arriving lasts until the first key or click, unless the person has attached to one agent.
	arriving bool
	keyboard keyboard
	// inBurst is set while the keys are those of a paste without brackets.
	inBurst bool
	// blurred is set while another window has the focus.
	blurred bool
	clicks  clicks
	// drag is given the mouse's events while its button is down.
	drag           func(tea.MouseMsg) tea.Cmd
	lastPanelClick panelClick
	clipboard      string

	scene   view.Scene
	view    *view.View
	painter *paint.Painter

	serverEnded bool
	err         error
}

func newModel(o Options, keys *keymap.Map, term *console.Console, home *client.Reconnector, conn *client.Conn) *model {
	m := &model{
		options: o, keys: keys, console: term, gates: gate.NewQueue(),
		arrangements: map[string]*layout.Arrangement{}, memories: map[*machines.Machine]*newagent.Memory{},
		scope: conn.Attached.ProjectID, pendingFocus: conn.Attached.AgentID, arriving: conn.Attached.AgentID == "",
	}
	var others []*client.Reconnector
	for _, other := range o.Others {
		others = append(others, client.NewReconnector(other.Name, other.Connect))
	}
	m.machines = machines.New(o.Name, home, conn, others...)
	m.modal = gate.NewModal(m, m.gates, o.ReadOnly)
	m.painter = paint.New(term, m.drawAll, func(msg tea.Msg) { m.send(msg) })
	m.view = view.New(keys, m.painter, m.modal, m)
	m.setTheme(true)
	m.loadSaved(m.machines.Home())
	m.gates.Sync(m.World().Gates, time.Now())
	if m.preferences.All {
		m.scope = panel.AllProjects
	}
	return m
}

// Init implements tea.Model.
func (m *model) Init() tea.Cmd {
	m.size = m.console.Measure()
	m.syncLayout()
	digest := m.machines.Home().Conn().Attached.Digest
	if digest != "" {
		digest += " " + m.keys.Key(keymap.ActivityAction) + " shows more."
	}
	greeted := m.greet(digest)
	if !greeted && digest != "" {
		m.Notify(digest)
	}
	m.reconcile(true)
	m.painter.Start()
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
	m.alerts.observe(m, msg)
	if _, focused := msg.(tea.FocusMsg); isUserInput(msg) && !focused {
		m.arriving = false
	}
	listener, listens := m.panel.(panel.CloseListener)
	cmd := m.update(msg)
	if listens && m.panel != listener {
		cmd = tea.Batch(cmd, listener.OnClose(), func() tea.Msg { return wakeMsg{} })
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
	case console.Drained:
		m.painter.Resume()
		return nil
	case console.Burst:
		m.inBurst = true
		m.distrustKeys()
		return nil
	case console.BurstOver:
		m.inBurst = false
		return nil
	case tea.KeyPressMsg:
		m.blurred = false // in case the report went missing
		sent := m.sendKeyDirectly(msg)
		if sent {
			return nil
		}
	case tea.MouseMotionMsg:
		if msg.Button == tea.MouseNone {
			m.hover(msg)
			return nil
		}
	case client.Changed:
		// A world update often arrives just before a key's echo, and must not delay it.
		cmd := m.applyMachineEvent(msg)
		m.reconcile(false)
		m.painter.RedrawSoon()
		return cmd
	}
	size := m.size // Bubble Tea also reports one at start-up, which is not user input
	cmd := m.handle(msg)
	m.reconcile(isUserInput(msg) || m.size != size)
	m.painter.Redraw()
	return cmd
}

// isUserInput reports whether a message shows that the person is at this terminal.
func isUserInput(msg tea.Msg) bool {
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
		return m.handleKey(msg)
	case tea.PasteMsg:
		return m.paste(msg)
	case tea.MouseMsg:
		defer m.save()
		return m.handleMouse(msg)
	case console.Closed:
		return tea.Quit
	case tea.WindowSizeMsg:
		m.size = m.console.Measure()
	case tea.FocusMsg:
		m.blurred = false
		m.redraw()
	case tea.BlurMsg:
		m.blurred = true
	case tea.TerminalVersionMsg:
		m.console.SetName(msg.Name)
		m.painter.Theme().Profile = m.console.Profile
	case tea.ForegroundColorMsg:
		m.colors.Foreground = msg.String()
		m.shareColors()
	case tea.BackgroundColorMsg:
		m.colors.Background = msg.String()
		m.shareColors()
		m.setTheme(msg.IsDark())
	case uv.DarkColorSchemeEvent, uv.LightColorSchemeEvent:
		m.console.RefreshColors()
	case api.Notice:
		return m.handleNotice(msg)
	case client.Reply:
		return msg()
	case client.Event:
		return m.applyMachineEvent(msg)
	default:
		return m.voice.update(m, msg)
	}
	return nil
}

// redraw has the next paint send every cell, whatever the terminal is thought to show.
func (m *model) redraw() { m.console.Forget() }

func (m *model) shareColors() {
	if m.colors.Foreground != "" && m.colors.Background != "" && !m.options.ReadOnly {
		for conn := range m.machines.Conns() {
			if conn.Attached.Person.Has(rpc.Owner) {
				client.Notify(conn, api.SetColors, m.colors)
			}
		}
	}
}

// reconcile recomputes the layout, the gate modal, alerts and timers after a change, and
// sends the view to the servers.
func (m *model) reconcile(acted bool) {
	now := time.Now()
	m.syncLayout()
	was := m.scene.Middle
	m.scene = view.Compose(m.viewState(), m.painter.Theme())
	if m.scene.Middle != was && m.deciding() {
		m.gates.IgnoreInput(now)
	}
	if inset, ok := m.panel.(panel.Inset); ok && inset.Agent() != m.focusedAgent() {
		m.panel = nil
	}
	due := m.gates.Advance(now, m.busy())
	m.sendView(acted)
	m.updateAlerts()

	if !now.Before(m.notice.until) {
		m.notice = notice{}
	}
	if timed, is := m.panel.(panel.Timed); is {
		due = timeutil.Earliest(due, timed.Due(now))
	}
	if m.scene.Board != nil {
		due = timeutil.Earliest(due, now.Truncate(time.Minute).Add(time.Minute)) // the cards show ages
	}
	m.wake.set(timeutil.Earliest(due, m.notice.until), m.send, wakeMsg{})
}

// busy reports whether the person is in the middle of something, so that a gate's modal
// must not open however long they pause.
func (m *model) busy() bool {
	if m.panel != nil {
		_, passive := m.panel.(panel.Passive)
		if !passive && !m.greeting() {
			return true
		}
	}
	agent, _ := m.agent(m.focusedAgent())
	draft := agent.Draft && agent.State != api.Exited && m.may(rpc.Owner)
	return draft || m.keyboard.prefixed || m.drag != nil || !m.may(rpc.Reviewer)
}

func (m *model) deciding() bool {
	_, open := m.gates.Current()
	return open
}

func (m *model) narrow() bool { return view.IsNarrow(m.size) }
