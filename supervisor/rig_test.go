package supervisor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/internal/evidence"
	"conduit/internal/llm"
	"conduit/store"
	"conduit/store/config"
)

const on = "enabled = true\n"

type (
	tools  func(name, input string) (string, error)
	answer func(context.Context, tools) error
)

func report(class Class, summary string) answer {
	return func(_ context.Context, use tools) error {
		_, err := use(reportTool, fmt.Sprintf(`{"class":%q,"summary":%q}`, class, summary))
		return err
	}
}

// rig is a running Supervisor, with its host and its model, on a fake clock.
type rig struct {
	*testing.T
	*Supervisor
	answer answer
	// calls is how many each reading makes, if not one.
	calls   int
	screens map[string][]string

	lock            sync.Mutex
	agents          []api.Agent
	flags           map[string]string
	briefs, actions []string
	turns           []evidence.Turn
}

func inRig(t *testing.T, settings string, test func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, answer: report(Noise, ""), screens: map[string][]string{}, flags: map[string]string{}}
		home := t.TempDir()
		paths := store.Paths{Config: home, State: filepath.Join(home, "state")}
		var err error
		r.Supervisor, err = New(Deps{
			Paths: paths, Settings: config.NewLoader(paths), Host: r, Model: r, Changed: &broadcast.Signal{},
			Destinations: func() []string { return []string{"a test"} },
		})
		r.must(err)
		r.configure(settings)
		r.Refresh()
		r.start("alice", "shop")
		go r.Supervisor.Run(t.Context())
		test(r)
	})
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) configure(settings string) {
	r.must(os.WriteFile(r.deps.Paths.ConfigFile(), []byte("[supervisor]\n"+settings), 0o600))
}

func (r *rig) start(name, project string) {
	r.Started(name)
	r.lock.Lock()
	defer r.lock.Unlock()
	r.agents = append(r.agents, api.Agent{
		ID: name, Name: name, Project: project, ProjectID: project, Task: name + "'s task", State: api.Idle, Exact: true, Guard: api.GuardScreen,
	})
}

func (r *rig) set(name string, state api.State) {
	r.lock.Lock()
	r.agents[slices.IndexFunc(r.agents, func(a api.Agent) bool { return a.ID == name })].State = state
	r.lock.Unlock()
	r.deps.Changed.Raise()
	synctest.Wait()
}

func (r *rig) print(name string, lines ...string) {
	screen := slices.Concat(r.screens[name], lines)
	for ; len(screen) > 10; screen = screen[1:] {
		r.Scrolled(name, []byte(screen[0]))
	}
	r.screens[name] = screen
	r.Showing(name, screen)
}

func (r *rig) advance(d time.Duration) {
	// Taking the lock puts what the test has done before what the timers will do.
	r.lock.Lock()
	until := time.Now().Add(d)
	r.lock.Unlock()
	time.Sleep(time.Until(until))
	synctest.Wait()
}

func (r *rig) wantReadings(n int) {
	r.Helper()
	if len(r.briefs) != n {
		r.Fatalf("there were %d readings, want %d: %q", len(r.briefs), n, r.briefs)
	}
}

func (r *rig) wantBrief(i int, parts ...string) {
	r.Helper()
	r.wantReadings(i + 1)
	for _, part := range parts {
		if !strings.Contains(r.briefs[i], part) {
			r.Errorf("the brief lacks %q:\n%s", part, r.briefs[i])
		}
	}
}

func (r *rig) wantActions(want ...string) {
	r.Helper()
	if !slices.Equal(r.actions, want) {
		r.Errorf("it did %q, want %q", r.actions, want)
	}
}

func (r *rig) record(format string, args ...any) {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.actions = append(r.actions, fmt.Sprintf(format, args...))
}

func (r *rig) Run(ctx context.Context, request llm.Request) (llm.Result, error) {
	r.lock.Lock()
	r.briefs = append(r.briefs, request.Messages[0].Text)
	r.lock.Unlock()
	return llm.Result{Calls: max(1, r.calls)}, r.answer(ctx, func(name, input string) (string, error) {
		return request.Tools[slices.IndexFunc(request.Tools, func(t llm.Tool) bool { return t.Name == name })].Run(ctx, []byte(input))
	})
}

func (r *rig) Agents() []api.Agent {
	r.lock.Lock()
	defer r.lock.Unlock()
	return slices.Clone(r.agents)
}

func (r *rig) SetNeed(id, why string) {
	if why != "" {
		r.record("flag %s %s", id, why)
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	r.flags[id] = why
}

func (r *rig) Propose(id string, p Proposal) (string, error) {
	if p.RewindFrom != 0 {
		r.record("rewind %s %d", id, p.RewindFrom)
	}
	r.record("propose %s %s (%s)", id, p.Message, p.Reasoning)
	return "1", nil
}

func (r *rig) ReadTurns(_ context.Context, _ api.Agent, first, count int) ([]evidence.Turn, error) {
	r.lock.Lock()
	defer r.lock.Unlock()
	if first == 0 {
		return slices.Clone(lastOf(r.turns, count)), nil
	}
	return slices.Clone(r.turns[first-1 : first]), nil
}

func (*rig) Mask(_ context.Context, _ api.Agent, lines []string) []string { return lines }

func (r *rig) ReadFile(_ context.Context, a api.Agent, path string) (string, error) {
	return "one\ntwo of " + a.Name + "/" + path, nil
}

func (r *rig) Note(a api.Agent, label, text string) { r.record("note %s %s: %s", a.Name, label, text) }

func (r *rig) Freeze(id, text, _ string)                       { r.record("freeze %s %s", id, text) }
func (r *rig) Screen(id string) []string                       { return []string{id + "'s screen"} }
func (r *rig) Audit() ([]api.AuditEntry, error)                { return nil, nil }
func (r *rig) Guidance(string) string                          { return "Never deploy." }
func (r *rig) ReadWiki(project, page string) (string, error)   { return project + "/" + page, nil }
func (r *rig) ReadShared(project, path string) (string, error) { return project + "/" + path, nil }
