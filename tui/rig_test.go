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

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/store/config"
	"conduit/tui/client"
	"conduit/tui/console"
)

// rig runs the model on a fake clock, against a server that records its calls.
type rig struct {
	*testing.T
	m     *model
	home  *client.Reconnector
	inbox chan tea.Msg
	out   *os.File
	world api.World

	mu        sync.Mutex
	server    *rpc.Conn
	stalled   chan struct{}
	typed     []api.Input
	decisions []api.Decision
	views     []api.View
	// ended has the target of each call that would end an agent.
	ended []string
	// starts answers each request to start an agent.
	starts chan error
	// requested has each start, trusted each grant of trust, and kept each agent that was kept.
	requested  []api.NewGroup
	trusted    []api.Trust
	kept       []string
	usageCalls []rpc.None
	// limits has the Limit of each query of chat or activity.
	limits []int
	// turnLists has the agent of each request for turns, and rewinds each rewind or dry run.
	turnLists []string
	rewinds   []api.RewindRequest
	review    reviewServer
	// turns, if set, replaces the usual history.
	turns    []api.Turn
	messages []api.Message
	// dismissed has the agent of each dismissed flag, and undone the ID of each undo.
	dismissed, undone []string
	checks            checkServer
}

func agents(names ...string) api.World {
	world := api.World{Projects: []api.Project{{ID: "p", Name: "shop", Dir: "/shop"}}}
	for _, name := range names {
		world.Agents = append(world.Agents, api.Agent{
			ID: name, Name: name, Project: "shop", ProjectID: "p", State: api.Idle, Guard: api.GuardHook, Branch: "main",
		})
	}
	return world
}

func attached(t *testing.T, world api.World, test func(*rig)) {
	t.Helper()
	attachedWith(t, world, nil, test)
}

// attachedWith also joins the machines that others returns.
func attachedWith(t *testing.T, world api.World, others func(home *rig) []Machine, test func(*rig)) {
	t.Helper()
	out, err := os.Create(t.TempDir() + "/terminal")
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, inbox: make(chan tea.Msg, 1024), out: out, world: world, starts: make(chan error, 1)}
		o := Options{Connect: r.dial, Config: config.Default()}
		if others != nil {
			o.Others = others(r)
		}
		keys, err := newKeymap(o.Config)
		if err != nil {
			t.Fatal(err)
		}
		home := client.NewReconnector("", r.dial)
		r.home = home
		conn, err := home.Attach(t.Context(), api.Attachment{})
		if err != nil {
			t.Fatal(err)
		}
		terminal := console.New(out, out, true)
		terminal.Profile = colorprofile.TrueColor // whatever TERM and NO_COLOR say
		r.m = newModel(o, keys, terminal, home, conn)
		r.m.send = func(msg tea.Msg) { r.inbox <- msg }
		r.m.Init()
		r.m.machines.Start(t.Context(), r.m.send)
		r.resize(120, 40)
		test(r)
	})
}

func (r *rig) dial(ctx context.Context) (*rpc.Client, error) {
	mux := rpc.NewMux[*rig]()
	rpc.Handle(mux, api.Attach, func(r *rig, _ context.Context, _ api.Attachment) (api.Attached, error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		return api.Attached{ProjectID: "p", World: r.world}, nil
	})
	rpc.Handle(mux, api.Decide, func(r *rig, _ context.Context, d api.Decision) (rpc.None, error) {
		record(r, &r.decisions, d)
		return rpc.None{}, nil
	})
	rpc.Handle(mux, api.ListKinds, func(*rig, context.Context, rpc.None) ([]api.Kind, error) {
		return testKinds, nil
	})
	startRoutes(mux)
	rpc.Handle(mux, api.StartAgent, func(r *rig, ctx context.Context, n api.NewAgent) (api.Agent, error) {
		record(r, &r.requested, api.NewGroup{NewAgent: n})
		select {
		case err := <-r.starts:
			return api.Agent{ID: n.Name, Name: n.Name}, err
		case <-ctx.Done():
			return api.Agent{}, ctx.Err()
		}
	})
	rpc.Handle(mux, api.ListUsage, func(r *rig, _ context.Context, none rpc.None) ([]api.AgentUsage, error) {
		record(r, &r.usageCalls, none)
		return []api.AgentUsage{{Agent: "alice", Kind: "claude"}}, nil
	})
	rpc.Handle(mux, api.ListFiles, func(_ *rig, _ context.Context, dir string) (api.Folder, error) {
		return api.Folder{Dir: dir, Entries: []api.Entry{{Name: "src", IsDir: true}, {Name: "a\x1b[2J"}}}, nil
	})
	rpc.Handle(mux, api.StopAgent, func(r *rig, _ context.Context, id string) (rpc.None, error) {
		record(r, &r.ended, id)
		return rpc.None{}, nil
	})
	rpc.Handle(mux, api.RemoveAgent, func(r *rig, _ context.Context, rm api.Removal) (api.RemovalReport, error) {
		record(r, &r.ended, rm.Agent)
		return api.RemovalReport{}, nil
	})
	rpc.Handle(mux, api.PreviewRemoval, func(*rig, context.Context, string) (api.RemovalReport, error) {
		return api.RemovalReport{}, nil
	})
	rpc.Handle(mux, api.KillServer, func(r *rig, _ context.Context, _ rpc.None) (rpc.None, error) {
		record(r, &r.ended, "all")
		return rpc.None{}, nil
	})
	rpc.Handle(mux, api.RestartAgent, func(r *rig, _ context.Context, id string) (api.Agent, error) {
		record(r, &r.ended, id)
		return api.Agent{}, nil
	})
	reviewRoutes(mux)
	teamRoutes(mux)
	historyRoutes(mux)
	flagRoutes(mux)
	checkRoutes(mux)
	undoRoutes(mux)
	rpc.Receive(mux, api.Show, func(r *rig, v api.View) { record(r, &r.views, v) })
	rpc.Receive(mux, api.Type, func(r *rig, in api.Input) {
		record(r, &r.typed, in)
		if r.stalled != nil {
			<-r.stalled
		}
	})
	ours, theirs := net.Pipe()
	server := rpc.NewConn(theirs)
	r.server = server
	go func() {
		_ = mux.Serve(r.Context(), server, func(context.Context, rpc.Hello) (*rig, rpc.Welcome, error) {
			return r, rpc.Welcome{Instance: fmt.Sprintf("%p", r)}, nil
		})
	}()
	return rpc.Connect(ctx, ours, rpc.Hello{})
}

func record[T any](r *rig, list *[]T, item T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*list = append(*list, item)
}

// send hands the model a message, and then all that follows from it at once.
func (r *rig) send(msg tea.Msg) {
	r.inbox <- msg
	r.wait(0)
}

func (r *rig) wait(span time.Duration) {
	for end := time.Now().Add(span); ; {
		synctest.Wait()
		if len(r.inbox) == 0 && !time.Now().Before(end) {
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
	r.send(wakeMsg{})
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
		r.send(key)
	}
}

func (r *rig) change(change func(*api.World)) {
	r.mu.Lock()
	r.world.Agents = slices.Clone(r.world.Agents)
	r.world.Gates = slices.Clone(r.world.Gates)
	change(&r.world)
	r.mu.Unlock()
	r.send(client.Changed{Reconnector: r.home, World: r.world})
}

func (r *rig) raise(id, agent string) {
	r.change(func(w *api.World) {
		w.Gates = append(w.Gates, api.Gate{ID: id, Agent: agent, AgentID: agent, Source: api.SourceHook, Text: "rm -rf " + id})
	})
}

func (r *rig) screen() string {
	r.m.painter.Paint()
	return r.m.painter.Text()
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

func (r *rig) wantDecisions(want ...string) {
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
