package tui

import (
	"context"
	"fmt"
	"image"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"conduit/store"
	"conduit/tui/client"
	"conduit/tui/console"
	"conduit/wire"
)

// rig runs the model on a fake clock, against a server that only takes notes.
type rig struct {
	*testing.T
	m     *model
	inbox chan tea.Msg
	out   *os.File
	world wire.World

	mu        sync.Mutex
	server    *wire.Conn
	stalled   chan struct{}
	typed     []wire.Input
	decisions []wire.Decision
	views     []wire.View
	// ended has the target of each call that would end an agent.
	ended []string
	// starts answers each request to start an agent.
	starts     chan error
	usageCalls []wire.None
	// limits has the Limit of each query of chat or activity.
	limits []int
}

func agents(names ...string) wire.World {
	world := wire.World{Projects: []wire.Project{{ID: "p", Name: "shop", Dir: "/shop"}}}
	for _, name := range names {
		world.Agents = append(world.Agents, wire.Agent{
			ID: name, Name: name, Project: "shop", ProjectID: "p", State: wire.Idle, Guard: wire.GuardHook, Branch: "main",
		})
	}
	return world
}

func attached(t *testing.T, world wire.World, story func(*rig)) {
	t.Helper()
	attachedWith(t, world, nil, story)
}

// attachedWith also joins the machines that others returns.
func attachedWith(t *testing.T, world wire.World, others func(home *rig) []Machine, story func(*rig)) {
	t.Helper()
	out, err := os.Create(t.TempDir() + "/terminal")
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, inbox: make(chan tea.Msg, 1024), out: out, world: world, starts: make(chan error, 1)}
		o := Options{Connect: r.dial, Config: store.DefaultConfig()}
		if others != nil {
			o.Others = others(r)
		}
		keys, err := newKeymap(o.Config)
		if err != nil {
			t.Fatal(err)
		}
		home := client.NewLine("", r.dial)
		conn, err := home.Attach(t.Context(), wire.Attachment{})
		if err != nil {
			t.Fatal(err)
		}
		terminal := console.New(out, out, true)
		terminal.Profile = colorprofile.TrueColor // whatever TERM and NO_COLOR say
		r.m = newModel(o, keys, terminal, home, conn)
		r.m.send = func(msg tea.Msg) { r.inbox <- msg }
		r.m.Init()
		r.m.keepLinks(t.Context())
		r.resize(120, 40)
		story(r)
	})
}

func (r *rig) dial(ctx context.Context) (*wire.Client, error) {
	mux := wire.NewMux[*rig]()
	wire.Handle(mux, wire.Attach, func(r *rig, _ context.Context, _ wire.Attachment) (wire.Attached, error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		return wire.Attached{ProjectID: "p", World: r.world}, nil
	})
	wire.Handle(mux, wire.Decide, func(r *rig, _ context.Context, d wire.Decision) (wire.None, error) {
		note(r, &r.decisions, d)
		return wire.None{}, nil
	})
	wire.Handle(mux, wire.ListKinds, func(*rig, context.Context, wire.None) ([]wire.Kind, error) {
		return []wire.Kind{{Name: "codex", Install: "npm i codex"}, {Name: "claude", Installed: true}}, nil
	})
	wire.Handle(mux, wire.StartAgent, func(r *rig, ctx context.Context, n wire.NewAgent) (wire.Agent, error) {
		select {
		case err := <-r.starts:
			return wire.Agent{ID: n.Name, Name: n.Name}, err
		case <-ctx.Done():
			return wire.Agent{}, ctx.Err()
		}
	})
	wire.Handle(mux, wire.ListUsage, func(r *rig, _ context.Context, none wire.None) ([]wire.AgentUsage, error) {
		note(r, &r.usageCalls, none)
		return []wire.AgentUsage{{Agent: "alice", Kind: "claude"}}, nil
	})
	wire.Handle(mux, wire.ListFiles, func(_ *rig, _ context.Context, dir string) (wire.Folder, error) {
		return wire.Folder{Dir: dir, Entries: []wire.Entry{{Name: "src", IsDir: true}, {Name: "a\x1b[2J"}}}, nil
	})
	wire.Handle(mux, wire.StopAgent, func(r *rig, _ context.Context, id string) (wire.None, error) {
		note(r, &r.ended, id)
		return wire.None{}, nil
	})
	wire.Handle(mux, wire.RemoveAgent, func(r *rig, _ context.Context, rm wire.Removal) (wire.RemovalReport, error) {
		note(r, &r.ended, rm.Agent)
		return wire.RemovalReport{}, nil
	})
	wire.Handle(mux, wire.PreviewRemoval, func(*rig, context.Context, string) (wire.RemovalReport, error) {
		return wire.RemovalReport{}, nil
	})
	wire.Handle(mux, wire.KillServer, func(r *rig, _ context.Context, _ wire.None) (wire.None, error) {
		note(r, &r.ended, "all")
		return wire.None{}, nil
	})
	wire.Handle(mux, wire.RestartAgent, func(r *rig, _ context.Context, id string) (wire.Agent, error) {
		note(r, &r.ended, id)
		return wire.Agent{}, nil
	})
	teamRoutes(mux)
	wire.Receive(mux, wire.Show, func(r *rig, v wire.View) { note(r, &r.views, v) })
	wire.Receive(mux, wire.Type, func(r *rig, in wire.Input) {
		note(r, &r.typed, in)
		if r.stalled != nil {
			<-r.stalled
		}
	})
	ours, theirs := net.Pipe()
	server := wire.NewConn(theirs)
	r.server = server
	go func() {
		_ = mux.Serve(r.Context(), server, func(wire.Hello) (*rig, wire.Welcome, error) {
			return r, wire.Welcome{Instance: fmt.Sprintf("%p", r)}, nil
		})
	}()
	return wire.Connect(ctx, ours, wire.Hello{})
}

func note[T any](r *rig, list *[]T, item T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*list = append(*list, item)
}

// give hands the model a message, and then all that follows from it at once.
func (r *rig) give(msg tea.Msg) {
	r.inbox <- msg
	r.wait(0)
}

func (r *rig) wait(span time.Duration) {
	for end := time.Now().Add(span); ; {
		if synctest.Wait(); len(r.inbox) == 0 && !time.Now().Before(end) {
			return
		}
		select {
		case msg := <-r.inbox:
			_, cmd := r.m.Update(msg)
			r.start(cmd)
		case <-time.After(max(time.Until(end), time.Nanosecond)):
		}
	}
}

func (r *rig) start(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	go func() {
		switch msg := cmd().(type) {
		case nil:
		case tea.BatchMsg:
			for _, cmd := range msg {
				r.start(cmd)
			}
		default:
			r.inbox <- msg
		}
	}()
}

func (r *rig) resize(cols, rows int) {
	r.m.size = image.Pt(cols, rows)
	r.give(woken{})
}

var named = map[string]tea.KeyPressMsg{
	"prefix": {Code: 'b', Mod: tea.ModCtrl}, "esc": {Code: tea.KeyEscape}, "enter": {Code: tea.KeyEnter},
	"tab": {Code: tea.KeyTab}, "space": {Code: ' ', Text: " "}, "down": {Code: tea.KeyDown}, "right": {Code: tea.KeyRight},
	"ctrl+right": {Code: tea.KeyRight, Mod: tea.ModCtrl}, "shift+down": {Code: tea.KeyDown, Mod: tea.ModShift},
}

func (r *rig) press(keys string) {
	for name := range strings.FieldsSeq(keys) {
		key, special := named[name]
		if !special {
			key = tea.KeyPressMsg{Code: rune(name[0]), Text: name}
		}
		r.give(key)
	}
}

func (r *rig) change(change func(*wire.World)) {
	r.mu.Lock()
	r.world.Agents, r.world.Gates = slices.Clone(r.world.Agents), slices.Clone(r.world.Gates)
	change(&r.world)
	r.mu.Unlock()
	r.give(client.Changed{Line: r.m.home().Line, World: r.world})
}

func (r *rig) raise(id, agent string) {
	r.change(func(w *wire.World) {
		w.Gates = append(w.Gates, wire.Gate{ID: id, Agent: agent, AgentID: agent, Source: wire.SourceHook, Text: "rm -rf " + id})
	})
}

func (r *rig) screen() string {
	r.m.paint()
	return r.m.painter.surface.Cells.String()
}

func (r *rig) shows(texts ...string) {
	r.Helper()
	for _, text := range texts {
		if screen := r.screen(); !strings.Contains(screen, text) {
			r.Fatalf("no %q on the screen:\n%s", text, screen)
		}
	}
}

func (r *rig) lacks(text string) {
	r.Helper()
	if screen := r.screen(); strings.Contains(screen, text) {
		r.Fatalf("%q is on the screen:\n%s", text, screen)
	}
}

func (r *rig) decided(want ...string) {
	r.Helper()
	var got []string
	for _, d := range r.decisions {
		got = append(got, strings.TrimSpace(fmt.Sprint(d.ID, " ", d.Outcome, " ", d.Words)))
	}
	if !slices.Equal(got, want) {
		r.Fatalf("the decisions are %q, want %q", got, want)
	}
}

func (r *rig) written() int64 {
	info, err := r.out.Stat()
	if err != nil {
		r.Fatal(err)
	}
	return info.Size()
}
