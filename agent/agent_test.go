package agent

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	"conduit/agent/event"
	"conduit/agent/launch"
	"conduit/gate"
	"conduit/gate/policy"
	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/ptyhost"
	"conduit/store"
	"conduit/store/config"
	"conduit/workspace/project"
)

// emptyHost is a holder that has no panes.
type emptyHost struct{ Host }

func (emptyHost) Sweep([]ptyhost.LostPane) error { return nil }

type noGates struct{ Decisions }

func (noGates) Holding(string) []gate.Gate { return nil }

// restoreFleet returns the fleet of a server that finds these records, and no panes.
func restoreFleet(t *testing.T, records ...string) (*Fleet, *[]event.Kind) {
	t.Helper()
	paths, changed := store.Under(t.TempDir()), new(broadcast.Signal)
	for _, text := range records {
		var r struct{ ID string }
		must(t, json.Unmarshal([]byte(text), &r))
		must(t, store.Doc[json.RawMessage](paths.In("agents", r.ID+".json")).Save([]byte(text)))
	}
	projects, err := project.Load(paths, changed)
	must(t, err)
	var kinds []event.Kind
	f := NewFleet(Deps{
		ResultOf: func(string) api.Result { return api.Result{} },
		FlagOf:   func(string) api.AgentFlag { return api.AgentFlag{} },
		Paths:    paths, Backlog: new(store.Backlog), Host: emptyHost{}, Projects: projects, Policies: policy.New(paths, changed),
		Launcher: &launch.Launcher{Paths: paths, Settings: config.NewLoader(paths)}, Decisions: noGates{},
		Changed: changed, Listener: func(e event.Event) { kinds = append(kinds, e.Kind) },
	})
	must(t, f.Restore(nil))
	t.Cleanup(f.deps.Backlog.Drain)
	return f, &kinds
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const exitedAgent = `{
	"id": "a1", "name": "api", "project_id": "p", "kind": "claude", "dir": "/gone", "args": ["-c"],
	"size": {"cols": 80, "rows": 24}, "created": "2026-01-02T03:04:05Z", "base": "abc", "credentials": ["KEY"],
	"task": "fix tax", "conversation": "c1", "prompted": true, "mark": "failed", "error": "quota", "transcript": "/t",
	"inbox": [{"id": "m1", "from": "User", "text": "hi", "assigns": true}], "served": ["7"],
	"used": {"input_tokens": 1, "output_tokens": 2, "cost_usd": null, "limits": [{"window": "5h", "used_percent": 3}]},
	"run": {"pid": 42, "identity": "i", "hooked": true, "reported": "error", "exited": true, "exit_code": 1, "halted": "no", "no_mcp": true}
}`

func TestRecordKeepsItsFormat(t *testing.T) {
	f, _ := restoreFleet(t, exitedAgent)
	a := f.All()[0]
	a.mu.Lock()
	written, err := json.Marshal(a.record())
	a.mu.Unlock()
	must(t, err)
	var got, want map[string]any
	must(t, json.Unmarshal(written, &got))
	must(t, json.Unmarshal([]byte(exitedAgent), &want))
	if !reflect.DeepEqual(got, want) {
		t.Errorf("it would be written as %s", written)
	}
}

func TestRestoreSuspendsAnAgentWhoseHolderHasGone(t *testing.T) {
	f, _ := restoreFleet(t,
		`{"id": "a1", "name": "api", "kind": "claude", "size": {"cols": 80, "rows": 24}, "unread": [{"id": "m1", "text": "hi"}], "run": {"pid": 42}}`,
		`{"id": "a2", "name": "never-started", "kind": "claude", "run": {}}`)
	agents := f.List()
	if len(agents) != 1 || agents[0].State != api.Exited || !agents[0].Suspended || agents[0].Queued != 1 {
		t.Errorf("the agents are %+v", agents)
	}
}

func TestRemoveReportsLostMessagesAndDeletesTheFile(t *testing.T) {
	f, kinds := restoreFleet(t, exitedAgent)
	a := f.All()[0]
	must(t, f.Rename(a, "backend"))
	must(t, f.Remove(t.Context(), a))
	a.Refresh()
	f.deps.Backlog.Drain()
	left, _ := filepath.Glob(f.deps.Paths.In("agents", "*"))
	if len(left) > 0 || len(f.All()) > 0 || !reflect.DeepEqual(*kinds, []event.Kind{event.Undelivered, event.Removed}) {
		t.Errorf("left %q, after the events %q", left, *kinds)
	}
}

func TestAlarmRingsOnceAtTheEarliestTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, rang := time.Now(), make(chan time.Time, 3)
		a := &alarm{ring: func() { rang <- time.Now() }}
		for _, at := range []time.Time{start.Add(time.Minute), start.Add(time.Second), start.Add(time.Hour), {}} {
			a.Set(at)
		}
		time.Sleep(2 * time.Hour)
		if after := (<-rang).Sub(start); after != time.Second || len(rang) > 0 {
			t.Errorf("it rang after %s, and %d times more", after, len(rang))
		}
	})
}

func TestUsageCountsOnlyWholeLinesOnce(t *testing.T) {
	f, _ := restoreFleet(t, exitedAgent)
	a, path := f.All()[0], filepath.Join(t.TempDir(), "transcript")
	a.usage.mu.Lock()
	a.usage.transcript = path
	a.usage.mu.Unlock()
	const lines = `{"message":{"id":"1","usage":{"output_tokens":5}}}` + "\n" + `{"message":{"id":"2","usage":{"output_tokens":7}}}`
	for _, c := range []struct {
		text string
		want int64
	}{{lines, 5}, {lines + "\n", 12}, {lines + "\n", 12}} {
		must(t, os.WriteFile(path, []byte(c.text), 0o600))
		if got := *a.Usage().OutputTokens; got != c.want {
			t.Errorf("counted %d, want %d", got, c.want)
		}
	}
}

func TestInteractiveShellIsToldFromAScript(t *testing.T) {
	for _, c := range []struct {
		args []string
		want bool
	}{{[]string{"-zsh"}, true}, {[]string{"/bin/bash", "-i"}, true}, {[]string{"sh", "build.sh"}, false}, {[]string{"python"}, false}, {nil, false}} {
		if got := isInteractiveShell(c.args); got != c.want {
			t.Errorf("%q gave %t", c.args, got)
		}
	}
}
