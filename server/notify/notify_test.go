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

// rig runs a Notifier on a fake clock, with a command that only takes notes.
type rig struct {
	*testing.T
	*Notifier
	paths   store.Paths
	changed broadcast.Signal
	stop    func()

	mu         sync.Mutex
	world      api.World
	focus      string
	fault      error
	runs       []string
	complaints []string
}

func story(t *testing.T, settings string, tell func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, paths: store.Under(t.TempDir())}
		r.world.Agents = []api.Agent{{ID: "a", Name: "alice", Project: "shop", State: api.Running, Exact: true}}
		r.configure(settings)
		r.start()
		defer func() { r.stop() }()
		tell(r)
	})
}

func (r *rig) configure(settings string) {
	if err := store.WriteFile(r.paths.ConfigFile(), []byte("[notify]\n"+settings)); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

func (r *rig) start() {
	r.Notifier = New(Parts{
		Paths: r.paths, Settings: config.NewLoader(r.paths), Changed: &r.changed, Redact: strings.NewReplacer("hunter2", "[redacted]").Replace,
		World:    func() (world api.World) { r.locked(func() { world = r.world }); return world },
		Focused:  func(id string) (focused bool) { r.locked(func() { focused = id == r.focus }); return focused },
		Complain: func(text string) { r.locked(func() { r.complaints = append(r.complaints, text) }) },
	})
	r.execute = func(_ context.Context, _ config.Notify, input []byte) (err error) {
		r.locked(func() {
			r.runs = append(r.runs, string(input))
			err = r.fault
		})
		return err
	}
	ctx, cancel := context.WithCancel(r.Context())
	var running sync.WaitGroup
	running.Go(func() { r.Notifier.Run(ctx) })
	r.stop = func() { cancel(); running.Wait() }
	synctest.Wait()
}

func (r *rig) change(change func(*api.World)) {
	r.locked(func() {
		r.world.Agents = slices.Clone(r.world.Agents)
		r.world.Gates = slices.Clone(r.world.Gates)
		change(&r.world)
	})
	r.changed.Raise()
	time.Sleep(2 * pace)
}

func (r *rig) raise(id, text string) {
	r.change(func(w *api.World) {
		w.Gates = append(w.Gates, api.Gate{ID: id, Agent: "alice", AgentID: "a", Project: "shop", Source: api.SourceHook, Text: text})
	})
}

func (r *rig) become(state api.State, mark api.Mark) {
	r.change(func(w *api.World) {
		w.Agents[0].State = state
		w.Agents[0].Mark = mark
	})
}

// end ends a turn in a pane that is in focus, and so leaves no mark.
func (r *rig) end(state api.State, ending api.Mark) {
	r.change(func(w *api.World) {
		w.Agents[0].State = state
		w.Agents[0].Ending = ending
	})
}

// after lets time pass, and wants one run in it for each of the endings.
func (r *rig) after(span time.Duration, endings ...string) (runs []string) {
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

func TestAGateIsToldOnceAfterAMinuteEvenAcrossARestart(t *testing.T) {
	story(t, command, func(r *rig) {
		r.raise("1", "rm -rf build")
		r.after(59 * time.Second)
		r.after(time.Second, ": alice (shop) needs approval: rm -rf build")
		r.become(api.Gated, "")
		r.after(time.Hour)
		r.stop()
		r.start()
		r.after(time.Hour)
		r.raise("2", "git clean -f")
		r.after(time.Minute, ": alice (shop) needs approval: git clean -f")
	})
}

func TestKeysPutItOffUntilAMinuteAfterTheLast(t *testing.T) {
	story(t, command, func(r *rig) {
		r.raise("1", "x")
		for range 10 {
			r.after(50 * time.Second)
			r.Key("")
		}
		r.Look("a")
		r.after(59 * time.Second)
		r.after(time.Second, "x")
	})
}

func TestWhatIsDecidedInTimeIsNeverTold(t *testing.T) {
	story(t, command, func(r *rig) {
		r.raise("1", "x")
		r.after(59 * time.Second)
		r.change(func(w *api.World) { w.Gates = nil })
		r.after(time.Hour)
	})
}

func TestABurstIsOneShortLine(t *testing.T) {
	story(t, command, func(r *rig) {
		for i := range 50 {
			r.raise(string(rune('A'+i)), strings.Repeat("😀\n", 2000))
		}
		if run := r.after(time.Hour, "… · and 44 more")[0]; len(run) > 4096 || strings.Count(run, "\n") != 1 {
			r.Errorf("ntfy would not show this as a message: %d bytes, %q", len(run), run)
		}
	})
}

func TestEachTurnsEndIsNews(t *testing.T) {
	story(t, command, func(r *rig) {
		for _, mark := range []api.Mark{api.Finished, api.Finished, api.Failed} {
			r.become(api.Idle, mark)
			r.after(time.Minute, "has "+string(mark))
			r.become(api.Running, "")
		}
		r.become(api.AwaitingInput, "")
		r.after(time.Minute, "waits for an answer")
		r.become(api.Starting, "")
		r.become(api.AwaitingInput, "")
		r.after(time.Hour)
		r.change(func(w *api.World) { w.Agents[0].Need = "blocker: no database" })
		r.after(time.Minute, "needs you: blocker: no database")
	})
}

func TestAPaneInFocusIsSeenOnlyByAKey(t *testing.T) {
	for name, c := range map[string]struct {
		act  func(*rig)
		want []string
	}{
		"a shut laptop":   {func(r *rig) { r.end(api.Idle, api.Finished) }, []string{"has finished"}},
		"an API error":    {func(r *rig) { r.end(api.Idle, api.Failed) }, []string{"has failed"}},
		"a key afterward": {func(r *rig) { r.end(api.Idle, api.Finished); r.Key("a") }, nil},
		"a key elsewhere": {func(r *rig) { r.end(api.Idle, api.Finished); r.Key("b") }, []string{"has finished"}},
		"a key before":    {func(r *rig) { r.Key("a"); r.end(api.Idle, api.Finished) }, nil},
		"being stopped":   {func(r *rig) { r.end(api.Exited, "") }, nil},
		"a crash":         {func(r *rig) { r.end(api.Exited, api.Failed) }, []string{"has failed"}},
		"a reconnect":     {func(r *rig) { r.become(api.Idle, api.Failed); r.become(api.Idle, "") }, []string{"has failed"}},
		"turning to it":   {func(r *rig) { r.become(api.Idle, api.Failed); r.Look("a"); r.become(api.Idle, "") }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			story(t, command, func(r *rig) {
				r.locked(func() { r.focus = "a" })
				r.after(10 * time.Second)
				c.act(r)
				r.after(time.Hour, c.want...)
			})
		})
	}
}

func TestSettingsAreReadAgainAndAFaultyFileKeepsTheLast(t *testing.T) {
	story(t, "", func(r *rig) {
		r.raise("1", "login hunter2")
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
		r.raise("2", "x")
		r.after(2*time.Minute, "}")
	})
}

func TestAFailureIsShownAndKept(t *testing.T) {
	story(t, command, func(r *rig) {
		r.locked(func() { r.fault = errors.New("bad token hunter2") })
		r.raise("1", "x")
		r.after(time.Hour, "x")
		r.stop()
		r.start()
		status, err := r.Status()
		if err != nil || status.Fault != "bad token [redacted]" || !slices.Equal(r.complaints, []string{"The notify command failed: bad token [redacted]"}) {
			r.Errorf("the status is %+v, %v, and the complaints %q", status, err, r.complaints)
		}
	})
}

func TestACommandsFaultNamesItsCause(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	err := execute(t.Context(), config.Notify{Command: "cat >got; echo no route >&2; exit 7"}, []byte("$(touch x)"))
	if err == nil || err.Error() != "exit status 7: no route" {
		t.Errorf("the fault is %v", err)
	}
	if got, _ := os.ReadFile(filepath.Join(os.Getenv("HOME"), "got")); string(got) != "$(touch x)" {
		t.Errorf("the command got %q", got)
	}
}
