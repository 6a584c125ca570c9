package workflow

import (
	"context"
	"errors"
	"image"
	"maps"
	"os"
	"os/signal"
	"slices"
	"syscall"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/store/config"
	"conduit/tui/client"
	"conduit/tui/console"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

// Standalone is the board with a terminal to itself. It does not attach, so it may run
// inside a pane.
type Standalone struct {
	Where  api.BoardQuery
	Config config.Config
	// Connect greets the server, and is called again if the connection is lost.
	Connect client.Dialer
	// Visit shows a worker's pane, and returns when the person leaves it.
	Visit func(agentID string) error
}

// Show runs the board until the person closes it, a signal comes or ctx ends.
func (a Standalone) Show(ctx context.Context) (err error) {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	w := &window{Standalone: a, console: console.New(os.Stdin, os.Stdout, a.Config.UI.Mouse)}
	w.panel = &Panel{host: w, query: a.Where}
	w.keys, err = ownKeys(a.Config)
	if err != nil {
		return err
	}
	w.setTheme(true)
	for ctx.Err() == nil {
		if err := w.run(ctx); err != nil || w.visit == "" {
			return err
		}
		if err := a.Visit(w.visit); err != nil {
			card, _ := w.panel.current()
			w.Notify("Its worker is the pane " + card.Worker.Name + ", but " + err.Error())
		}
	}
	return nil
}

// ownKeys is the part of the person's keymap that the board uses.
func ownKeys(settings config.Config) (*keymap.Map, error) {
	bindings := slices.Concat(Keys.Bindings, widget.Keys.Bindings)
	own := maps.Clone(settings.Keys)
	maps.DeleteFunc(own, func(name string, _ []string) bool {
		return !slices.ContainsFunc(bindings, func(b keymap.Binding) bool { return string(b.Action) == name })
	})
	return keymap.New([]keymap.Section{Keys, widget.Keys}, settings.UI.Prefix, own)
}

// window is the host of a board that is shown alone.
type window struct {
	Standalone
	keys    *keymap.Map
	console *console.Console
	surface draw.Surface
	bar     widget.Bar
	size    image.Point
	conn    *rpc.Client
	panel   *Panel

	// notice takes the place of the hints until the next key.
	notice string
	visit  string
	closed bool
	err    error
}

func (w *window) Keys() *keymap.Map        { return w.keys }
func (*window) Qualify(name string) string { return textfmt.VisibleLine(name) }
func (w *window) Close(panel.Panel)        { w.closed = true }
func (w *window) Notify(text string)       { w.notice = draw.Brief(text) }
func (w *window) Focus(agentID string)     { w.visit = agentID }

func callDirectly[P, R any](conn *rpc.Client, method rpc.Method[P, R], params P, then func(R, error) tea.Cmd) tea.Cmd {
	return func() tea.Msg {
		result, err := method.Call(context.Background(), conn, params)
		return client.Reply(func() tea.Cmd { return then(result, err) })
	}
}

func (w *window) run(ctx context.Context) (err error) {
	w.conn, err = w.Connect(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	defer func() { w.conn.Close() }()
	if err := w.console.Enter(); err != nil {
		return err
	}
	defer w.console.Leave()
	w.visit = ""
	w.closed = false
	w.panel.ticking = false
	w.panel.query.Seen = 0

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	program := tea.NewProgram(w, tea.WithoutRenderer(), tea.WithoutSignalHandler(), tea.WithColorProfile(w.console.Profile))
	go w.forwardEvents(ctx, w.conn, program)
	_, err = program.Run()
	return errors.Join(err, w.err)
}

// forwardEvents tells the program of a resize, of a new connection, and of the end.
func (w *window) forwardEvents(ctx context.Context, conn *rpc.Client, program *tea.Program) {
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)
	defer program.Quit()
	for {
		select {
		case <-ctx.Done():
			return
		case <-resized:
			program.Send(tea.WindowSizeMsg{})
		case <-conn.Done():
			var err error
			if ctx.Err() != nil {
				return
			}
			conn, err = w.Connect(ctx)
			if err != nil {
				program.Send(client.Ended{Err: err})
				return
			}
			program.Send(conn)
		}
	}
}

func (w *window) setTheme(terminalIsDark bool) {
	w.surface.Theme = w.console.Theme(w.Config, terminalIsDark)
	w.panel.detail.lines = nil
}

// Init implements tea.Model.
func (w *window) Init() tea.Cmd {
	w.size = w.console.Measure()
	return w.panel.watch()
}

// View implements tea.Model. The window paints by itself.
func (*window) View() tea.View { return tea.View{} }

// Update implements tea.Model.
func (w *window) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmd := w.handle(msg)
	if w.closed || w.err != nil {
		return w, tea.Quit
	}
	c := w.surface.Begin(w.size)
	foot := []string{""}
	if w.notice != "" {
		foot = draw.Wrap(c.Theme.Warn, w.notice, c.Width()-2)
	}
	w.panel.Draw(c.Rows(0, c.Height()-len(foot)))
	if bar := c.Rows(c.Height()-len(foot), len(foot)).Inset(1, 0); w.notice != "" {
		bar.Lines(foot)
	} else {
		w.bar.Draw(bar, w.panel.Hints(), widget.PressKey(w.panel.Update))
	}
	w.err = w.console.Paint(&w.surface)
	if w.err != nil {
		return w, tea.Quit
	}
	return w, cmd
}

func (w *window) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseWheelMsg:
		w.notice = ""
		return w.panel.Update(msg)
	case tea.MouseClickMsg:
		w.notice = ""
		if click := w.surface.Hotspot(image.Pt(msg.X, msg.Y)); click != nil && msg.Button == tea.MouseLeft {
			return click()
		}
	case tea.FocusMsg:
		w.console.Forget()
	case tea.TerminalVersionMsg:
		w.console.SetName(msg.Name)
		w.surface.Theme.Profile = w.console.Profile
	case tea.WindowSizeMsg:
		w.size = w.console.Measure()
	case tea.BackgroundColorMsg:
		w.setTheme(msg.IsDark())
	case client.Reply:
		return msg()
	case client.Ended:
		w.err = msg.Err
	case *rpc.Client:
		w.conn = msg
		return w.panel.watch()
	}
	return nil
}
