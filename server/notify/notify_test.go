package notify

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"conduit/internal/api"
	"conduit/internal/attention"
	"conduit/internal/broadcast"
	"conduit/store"
	"conduit/store/config"
)

// fixture runs a Notifier on synctest's fake clock, with a command that only records its
// input.
type fixture struct {
	*testing.T
	*Notifier
	paths   store.Paths
	changed broadcast.Signal
	stop    func()

	mu         sync.Mutex
	world      api.World
	focus      string
	commandErr error
	runs       []string
	warnings   []string
}

func withNotifier(t *testing.T, settings string, test func(*fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &fixture{T: t, paths: store.Under(t.TempDir())}
		r.world.Agents = []api.Agent{{ID: "a", Name: "alice", Project: "shop", State: api.Running, Exact: true}}
		r.configure(settings)
		r.start()
		defer func() { r.stop() }()
		test(r)
	})
}

func (r *fixture) configure(settings string) {
	if err := store.WriteFile(r.paths.ConfigFile(), []byte("[notify]\n"+settings)); err != nil {
		r.Fatal(err)
	}
}

func (r *fixture) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

func (r *fixture) start() {
	r.Notifier = New(Deps{
		Paths: r.paths, Settings: config.NewLoader(r.paths), Changed: &r.changed, Redact: strings.NewReplacer("hunter2", "[redacted]").Replace,
		World:   func() (world api.World) { r.locked(func() { world = r.world }); return world },
		Focused: func(id string) (focused bool) { r.locked(func() { focused = id == r.focus }); return focused },
		Warn:    func(text string) { r.locked(func() { r.warnings = append(r.warnings, text) }) },
	})
	r.execute = func(_ context.Context, _ config.Notify, input []byte) (err error) {
		r.locked(func() {
			r.runs = append(r.runs, string(input))
			err = r.commandErr
		})
		return err
	}
	ctx, cancel := context.WithCancel(r.Context())
	var running sync.WaitGroup
	running.Go(func() { r.Notifier.Run(ctx) })
	r.stop = func() { cancel(); running.Wait() }
	synctest.Wait()
}

func (r *fixture) change(change func(*api.World)) {
	r.locked(func() {
		r.world.Agents = slices.Clone(r.world.Agents)
		r.world.Gates = slices.Clone(r.world.Gates)
		change(&r.world)
	})
	r.changed.Raise()
	time.Sleep(2 * debounce)
}

func (r *fixture) openGate(id, text string) {
	r.change(func(w *api.World) {
		w.Gates = append(w.Gates, api.Gate{ID: id, Agent: "alice", AgentID: "a", Project: "shop", Source: api.SourceHook, Text: text})
	})
}

func (r *fixture) setState(state api.State, mark api.Mark) {
	r.change(func(w *api.World) {
		w.Agents[0].State = state
		w.Agents[0].Mark = mark
	})
}

// endTurn ends a turn in a pane that is in focus, and so leaves no mark.
func (r *fixture) endTurn(state api.State, ending api.Mark) {
	r.change(func(w *api.World) {
		w.Agents[0].State = state
		w.Agents[0].Ending = ending
	})
}

// after advances the fake clock. It expects one run of the command for each of the
// endings, whose input ends with it.
func (r *fixture) after(span time.Duration, endings ...string) (runs []string) {
	r.Helper()
	time.Sleep(span)
	synctest.Wait()
	r.locked(func() {
		runs = r.runs
		r.runs = nil
	})
	if !slices.EqualFunc(runs, endings, func(run, ending string) bool { return strings.HasSuffix(run, ending+"\n") }) {
		r.Fatalf("the command got %q, want %q", runs, endings)
	}
	return runs
}

const command = "command = 'true'\n"

func TestNotifyReportsAGateOnceEvenAcrossARestart(t *testing.T) {
	withNotifier(t, command, func(r *fixture) {
		r.openGate("1", "rm -rf build")
		r.after(59 * time.Second)
		r.after(time.Second, ": alice (shop) needs approval: rm -rf build")
		r.setState(api.Gated, "")
		r.after(time.Hour)
		r.stop()
		r.start()
		r.after(time.Hour)
		r.openGate("2", "git clean -f")
		r.after(time.Minute, ": alice (shop) needs approval: git clean -f")
	})
}

func TestNotifyWaitsAfterLastKey(t *testing.T) {
	withNotifier(t, command, func(r *fixture) {
		r.openGate("1", "x")
		for range 10 {
			r.after(50 * time.Second)
			r.KeyPressed("")
		}
		r.PaneViewed("a")
		r.after(59 * time.Second)
		r.after(time.Second, "x")
	})
}

func TestNotifySkipsAGateDecidedInTime(t *testing.T) {
	withNotifier(t, command, func(r *fixture) {
		r.openGate("1", "x")
		r.after(59 * time.Second)
		r.change(func(w *api.World) { w.Gates = nil })
		r.after(time.Hour)
	})
}

func TestNotifyBurstIsOneShortLine(t *testing.T) {
	withNotifier(t, command, func(r *fixture) {
		for i := range 50 {
			r.openGate(string(rune('A'+i)), strings.Repeat("😀\n", 2000))
		}
		if run := r.after(time.Hour, "… · and 44 more")[0]; len(run) > 4096 || strings.Count(run, "\n") != 1 {
			r.Errorf("ntfy would not show this as a message: %d bytes, %q", len(run), run)
		}
	})
}

func TestNotifyReportsEachTurnsEnd(t *testing.T) {
	withNotifier(t, command, func(r *fixture) {
		for _, mark := range []api.Mark{api.Finished, api.Finished, api.Failed} {
			r.setState(api.Idle, mark)
			r.after(time.Minute, "has "+string(mark))
			r.setState(api.Running, "")
		}
		r.setState(api.AwaitingInput, "")
		r.after(time.Minute, "waits for an answer")
		r.setState(api.Starting, "")
		r.setState(api.AwaitingInput, "")
		r.after(time.Hour)
		r.change(func(w *api.World) { w.Agents[0].Need = "blocker: no database" })
		r.after(time.Minute, "needs you: blocker: no database")
	})
}

func TestNotifyPaneInFocusIsSeenOnlyByAKey(t *testing.T) {
	for name, c := range map[string]struct {
		act  func(*fixture)
		want []string
	}{
		"a shut laptop":   {func(r *fixture) { r.endTurn(api.Idle, api.Finished) }, []string{"has finished"}},
		"an API error":    {func(r *fixture) { r.endTurn(api.Idle, api.Failed) }, []string{"has failed"}},
		"a key afterward": {func(r *fixture) { r.endTurn(api.Idle, api.Finished); r.KeyPressed("a") }, nil},
		"a key elsewhere": {func(r *fixture) { r.endTurn(api.Idle, api.Finished); r.KeyPressed("b") }, []string{"has finished"}},
		"a key before":    {func(r *fixture) { r.KeyPressed("a"); r.endTurn(api.Idle, api.Finished) }, nil},
		"being stopped":   {func(r *fixture) { r.endTurn(api.Exited, "") }, nil},
		"a crash":         {func(r *fixture) { r.endTurn(api.Exited, api.Failed) }, []string{"has failed"}},
		"a reconnect":     {func(r *fixture) { r.setState(api.Idle, api.Failed); r.setState(api.Idle, "") }, []string{"has failed"}},
		"turning to it":   {func(r *fixture) { r.setState(api.Idle, api.Failed); r.PaneViewed("a"); r.setState(api.Idle, "") }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			withNotifier(t, command, func(r *fixture) {
				r.locked(func() { r.focus = "a" })
				r.after(10 * time.Second)
				c.act(r)
				r.after(time.Hour, c.want...)
			})
		})
	}
}

func TestNotifyReloadsSettingsAndIgnoresAnInvalidFile(t *testing.T) {
	withNotifier(t, "", func(r *fixture) {
		r.openGate("1", "login hunter2")
		r.after(30 * time.Second)
		r.configure(command + "format = 'json'\nafter = '2m'")
		r.after(89 * time.Second)
		var got event
		if err := json.Unmarshal([]byte(r.after(time.Second, "}")[0]), &got); err != nil {
			r.Fatal(err)
		}
		want := []attention.Waiting{{Cause: attention.ForApproval, Agent: "alice", Project: "shop", Gate: "1", Text: "login [redacted]"}}
		if got.Event != "waiting" || !strings.HasSuffix(got.Message, "login [redacted]") || !slices.Equal(got.Waiting, want) {
			r.Errorf("the event is %+v", got)
		}
		r.configure("oops")
		r.openGate("2", "x")
		r.after(2*time.Minute, "}")
	})
}

func TestNotifyFailureIsShownAndKept(t *testing.T) {
	withNotifier(t, command, func(r *fixture) {
		r.locked(func() { r.commandErr = errors.New("bad token hunter2") })
		r.openGate("1", "x")
		r.after(time.Hour, "x")
		r.stop()
		r.start()
		status, err := r.Status()
		if err != nil || status.Error != "bad token [redacted]" || !slices.Equal(r.warnings, []string{"The notify command failed: bad token [redacted]"}) {
			r.Errorf("the status is %+v, %v, and the complaints %q", status, err, r.warnings)
		}
	})
}

func TestNotifyCommandErrorQuotesStderr(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	err := execute(t.Context(), config.Notify{Command: "cat >got; echo no route >&2; exit 7"}, []byte("$(touch x)"))
	if err == nil || err.Error() != "exit status 7: no route" {
		t.Errorf("the fault is %v", err)
	}
	if got, _ := os.ReadFile(filepath.Join(os.Getenv("HOME"), "got")); string(got) != "$(touch x)" {
		t.Errorf("the command got %q", got)
	}
}
