package rpcpane

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"conduit/internal/api"
)

// fixture is a pane with a fake agent and a fake server, on synctest's fake clock.
type fixture struct {
	*pane
	t      *testing.T
	posted chan tea.Msg

	written  []string
	launches []string
	stopped  bool
	printed  strings.Builder

	mu       sync.Mutex
	reported []api.Report
	gates    []waiting
}

type waiting struct {
	api.Report
	ctx    context.Context
	ruling chan rulingMsg
}

// withPane runs a test on a pane whose agent has only just started.
func withPane(t *testing.T, test func(r *fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &fixture{t: t, posted: make(chan tea.Msg, 100)}
		r.pane = newPane(t.Context(), Options{Title: "pi", Report: r.serve}, func(msg tea.Msg) { r.posted <- msg },
			func(conversation string) (agent, error) {
				r.launches = append(r.launches, conversation)
				return r, nil
			})
		if err := r.launch(); err != nil {
			t.Fatal(err)
		}
		r.flushing = true // the fixture collects the output itself
		r.feed(tea.WindowSizeMsg{Width: 60, Height: 20})
		test(r)
	})
}

// withPaneInTurn runs a test on a guarded agent that is in the middle of a turn.
func withPaneInTurn(t *testing.T, test func(r *fixture)) {
	t.Helper()
	withPane(t, func(r *fixture) {
		r.emit(hello, stateResponse, `{"type":"agent_start"}`)
		r.written = nil
		r.reported = nil
		test(r)
	})
}

const (
	hello         = `{"type":"extension_ui_request","id":"h","method":"setStatus","statusKey":"conduit:gate","statusText":"loaded"}`
	stateResponse = `{"type":"response","command":"get_state","success":true,"data":{"model":{"id":"m1"},"sessionFile":"/s.jsonl"}}`
	statsResponse = `{"type":"response","command":"get_session_stats","success":true,"data":{"tokens":{"input":1,"output":2,"cacheRead":30,"cacheWrite":400},"cost":0.5}}`
	accepted      = `{"type":"response","command":"prompt","success":true}`
	agentEnd      = `{"type":"agent_end"}`
)

func (r *fixture) write(lines []byte) { r.written = append(r.written, string(bytes.TrimSpace(lines))) }
func (r *fixture) closeInput()        { r.stopped = true }
func (r *fixture) stop()              { r.stopped = true }

// serve holds a gate until the test rules, even past its withdrawal.
func (r *fixture) serve(ctx context.Context, report api.Report) (api.Ruling, error) {
	r.mu.Lock()
	if report.Event != api.ReportTool && report.Event != api.ReportQuestion {
		defer r.mu.Unlock()
		r.reported = append(r.reported, report)
		return api.Ruling{}, nil
	}
	gate := waiting{report, ctx, make(chan rulingMsg)}
	r.gates = append(r.gates, gate)
	r.mu.Unlock()
	select {
	case verdict := <-gate.ruling:
		return verdict.Ruling, verdict.err
	case <-r.t.Context().Done():
		return api.Ruling{}, ctx.Err()
	}
}

// feed updates the pane with the messages, and with all that they lead to.
func (r *fixture) feed(msgs ...tea.Msg) {
	for _, msg := range msgs {
		r.Update(msg)
	}
	synctest.Wait()
	for len(r.posted) > 0 {
		r.Update(<-r.posted)
		synctest.Wait()
	}
	text := r.takeFinished()
	if text != "" {
		fmt.Fprintln(&r.printed, text)
	}
}

func (r *fixture) emit(lines ...string) {
	for _, line := range lines {
		r.feed(decode([]byte(line)))
	}
}

func (r *fixture) rule(ruling api.Ruling, err error) {
	r.gates[len(r.gates)-1].ruling <- rulingMsg{Ruling: ruling, err: err}
	r.feed()
}

var (
	enterKey   = tea.KeyPressMsg{Code: tea.KeyEnter}
	escapeKey  = tea.KeyPressMsg{Code: tea.KeyEscape}
	downKey    = tea.KeyPressMsg{Code: tea.KeyDown}
	restartKey = tea.KeyPressMsg{Code: 'r', Mod: tea.ModCtrl}
)

func (r *fixture) enterText(text string) {
	r.typeText(text)
	r.feed(enterKey)
}

func (r *fixture) typeText(text string) {
	for _, c := range text {
		r.feed(tea.KeyPressMsg{Code: c, Text: string(c)})
	}
}

// wantWrites checks every write to the agent since the last check.
func (r *fixture) wantWrites(want ...string) {
	r.t.Helper()
	if !slices.Equal(r.written, want) {
		r.t.Fatalf("the agent got\n%.500q, want\n%.500q", r.written, want)
	}
	r.written = nil
}

func (r *fixture) wantState(want tea.ProgramState) {
	r.t.Helper()
	if got := r.state(); got != want {
		r.t.Fatalf("the state is %q, want %q", got, want)
	}
}

func (r *fixture) screen() string { return ansi.Strip(r.printed.String() + r.View().Content) }

func (r *fixture) wantShownOnce(texts ...string) {
	r.t.Helper()
	for _, text := range texts {
		if n := strings.Count(r.screen(), text); n != 1 {
			r.t.Fatalf("%q shows %d times in\n%.3000s", text, n, r.screen())
		}
	}
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func response(fields string) string {
	return `{"type":"extension_ui_response","id":"r",` + fields + `}`
}

func promptOf(text string) string {
	return `{"type":"prompt","message":` + quote(text) + `,"streamingBehavior":"steer"}`
}
