package rpcpane

import (
	"errors"
	"slices"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
)

var rmCall = `{"type":"extension_ui_request","id":"r","method":"input","title":"conduit:gate","placeholder":` +
	quote(`{"id":"c","tool":"bash","input":{"command":"rm -rf build"},"dir":"/shop"}`) + `}`

const (
	abortCommand = `{"type":"abort"}`
	confirm      = `{"type":"extension_ui_request","id":"r","method":"confirm","title":"Ship it?","message":"To staging.","timeout":5000}`
	choose       = `{"type":"extension_ui_request","id":"r","method":"select","title":"Where?","options":["staging","production"]}`
	input        = `{"type":"extension_ui_request","id":"r","method":"input","title":"Which tag?"}`
	editor       = `{"type":"extension_ui_request","id":"r","method":"editor","title":"Notes","prefill":"a\tb"}`
)

var cancelled = response(`"cancelled":true`)

func TestCallRunsOnlyOnARulingThatLetsIt(t *testing.T) {
	for name, c := range map[string]struct {
		ruling api.Ruling
		err    error
		want   string
	}{
		"passed":   {want: response(`"value":"run"`)},
		"approved": {ruling: api.Ruling{Approved: true}, want: response(`"value":"run"`)},
		"answered": {ruling: api.Ruling{Refusal: "run"}, want: response(`"value":"refused:run"`)},
		"rejected": {ruling: api.Ruling{Refusal: "No.", Stop: true}, want: response(`"value":"refused:No."`) + "\n" + abortCommand},
		"lost":     {err: errors.New("no server"), want: response(`"value":"refused:Conduit's gate gave no verdict: no server"`)},
	} {
		t.Run(name, func(t *testing.T) {
			withPaneInTurn(t, func(r *fixture) {
				r.emit(rmCall)
				r.wantWrites()
				if g := r.gates[0]; g.Tool != "bash" || string(g.Input) != `{"command":"rm -rf build"}` || g.Dir != "/shop" {
					r.t.Fatalf("the report is %+v", g.Report)
				}
				r.rule(c.ruling, c.err)
				r.wantWrites(c.want)
			})
		})
	}
}

func TestResultFollowsOnlyACallThatRan(t *testing.T) {
	ended := func(isError string) tea.Msg {
		return decode([]byte(`{"type":"tool_execution_end","toolCallId":"c","result":{"content":[{"type":"text","text":"out"}]},"isError":` + isError + `}`))
	}
	type result struct {
		call, tool, text string
		failed           bool
	}
	for name, c := range map[string]struct {
		ruling api.Ruling
		end    tea.Msg
		want   []result
	}{
		"succeeded":    {end: ended("false"), want: []result{{"c", "bash", "out", false}}},
		"failed":       {end: ended("true"), want: []result{{"c", "bash", "out", true}}},
		"turn ended":   {end: event{Type: "agent_end"}, want: []result{{"c", "bash", "", true}}},
		"agent exited": {end: exitMsg{1}, want: []result{{"c", "bash", "", true}}},
		"refused":      {ruling: api.Ruling{Refusal: "No."}, end: ended("true")},
	} {
		t.Run(name, func(t *testing.T) {
			withPaneInTurn(t, func(r *fixture) {
				r.emit(rmCall)
				r.rule(c.ruling, nil)
				r.feed(c.end)
				r.emit(agentEnd)
				var got []result
				for _, report := range r.reported {
					if report.Event == api.ReportResult {
						got = append(got, result{report.Call, report.Tool, report.Text, report.Failed})
					}
				}
				if r.gates[0].Call != "c" || !slices.Equal(got, c.want) {
					r.t.Fatalf("the call %q has the results %+v, want %+v", r.gates[0].Call, got, c.want)
				}
			})
		})
	}
}

func TestLateApprovalRunsNothing(t *testing.T) {
	for name, end := range map[string]tea.Msg{
		"abort":   escapeKey,
		"restart": restartKey,
		"tool":    event{Type: "tool_execution_end", ToolCallID: "c"},
		"turn":    event{Type: "agent_end"},
		"exit":    exitMsg{1},
	} {
		t.Run(name, func(t *testing.T) {
			withPaneInTurn(t, func(r *fixture) {
				r.emit(rmCall)
				r.feed(end)
				if r.gates[0].ctx.Err() == nil {
					r.t.Fatal("the gate was not withdrawn")
				}
				r.written = nil
				r.rule(api.Ruling{Approved: true}, nil)
				r.wantWrites()
			})
		})
	}
}

func TestCallThatCrossesAnAbortIsRefused(t *testing.T) {
	withPaneInTurn(t, func(r *fixture) {
		r.feed(escapeKey)
		r.emit(rmCall)
		r.wantWrites(abortCommand, cancelled)
	})
}

func TestGateIsReportedOnlyOnceTheExtensionLoads(t *testing.T) {
	withPane(t, func(r *fixture) {
		r.emit(stateResponse)
		r.wantState(tea.ProgramStateIdle)
		r.wantShownOnce("has not loaded")
		if len(r.reported) != 0 {
			r.t.Fatalf("the server was told %+v", r.reported)
		}
		r.emit(hello)
		if len(r.reported) != 1 || r.reported[0].Event != api.ReportStatus {
			r.t.Fatalf("the server was told %+v", r.reported)
		}
	})
}

func TestAgentThatLosesItsGateInARestartIsStopped(t *testing.T) {
	withPaneInTurn(t, func(r *fixture) {
		r.feed(restartKey, exitMsg{143})
		r.stopped = false
		r.emit(stateResponse)
		if !r.stopped || r.ready || r.err == nil {
			r.t.Fatalf("stopped %v, ready %v, failure %v", r.stopped, r.ready, r.err)
		}
	})
}

func TestDialogIsAnsweredByTheQueue(t *testing.T) {
	for name, c := range map[string]struct {
		request string
		ruling  api.Ruling
		want    string
	}{
		"yes":      {confirm, api.Ruling{Approved: true}, response(`"confirmed":true`)},
		"no":       {confirm, api.Ruling{Refusal: "No."}, response(`"confirmed":false`)},
		"option":   {choose, api.Ruling{Answer: "staging"}, response(`"value":"staging"`)},
		"text":     {input, api.Ruling{Answer: "v2"}, response(`"value":"v2"`)},
		"rejected": {input, api.Ruling{Refusal: "No.", Stop: true}, cancelled + "\n" + abortCommand},
	} {
		t.Run(name, func(t *testing.T) {
			withPaneInTurn(t, func(r *fixture) {
				r.emit(c.request)
				r.wantState(tea.ProgramStateBlocked)
				r.rule(c.ruling, nil)
				r.wantWrites(c.want)
				r.wantState(tea.ProgramStateWorking)
			})
		})
	}
}

func TestDialogAnsweredInThePaneIgnoresALaterRuling(t *testing.T) {
	for name, c := range map[string]struct {
		request string
		answer  func(r *fixture)
		want    string
	}{
		"yes":     {confirm, func(r *fixture) { r.enterText("Y") }, response(`"confirmed":true`)},
		"no":      {confirm, func(r *fixture) { r.enterText("no") }, response(`"confirmed":false`)},
		"number":  {choose, func(r *fixture) { r.enterText("1") }, response(`"value":"staging"`)},
		"arrows":  {choose, func(r *fixture) { r.feed(downKey, downKey, downKey, enterKey) }, response(`"value":"production"`)},
		"nothing": {input, func(r *fixture) { r.feed(enterKey) }, response(`"value":""`)},
		"edited":  {editor, func(r *fixture) { r.enterText("!") }, response(`"value":"a\tb!"`)},
		"escape":  {choose, func(r *fixture) { r.feed(escapeKey) }, cancelled},
		"timeout": {confirm, func(r *fixture) { time.Sleep(5 * time.Second); r.feed() }, cancelled},
	} {
		t.Run(name, func(t *testing.T) {
			withPaneInTurn(t, func(r *fixture) {
				r.emit(c.request)
				c.answer(r)
				if r.gates[0].ctx.Err() == nil {
					r.t.Fatal("the gate was not withdrawn")
				}
				r.rule(api.Ruling{Approved: true, Answer: "late"}, nil)
				r.wantWrites(c.want)
			})
		})
	}
}

func TestDialogIgnoresStrayInput(t *testing.T) {
	withPaneInTurn(t, func(r *fixture) {
		r.typeText("tr")
		r.emit(confirm)
		r.enterText("y")
		r.wantWrites(promptOf("try"))
		r.feed(enterKey)
		r.enterText("yesterday")
		r.rule(api.Ruling{}, errors.New("no server"))
		r.wantWrites()
		r.wantState(tea.ProgramStateBlocked)
	})
	withPaneInTurn(t, func(r *fixture) {
		r.emit(input)
		r.feed(tea.PasteMsg{Content: "[User] hi"}, enterKey)
		r.wantWrites(promptOf("[User] hi"))
	})
}

func TestDialogEndsWithTheLastToolThatMayHaveAskedIt(t *testing.T) {
	withPaneInTurn(t, func(r *fixture) {
		r.emit(`{"type":"tool_execution_start","toolCallId":"a"}`, `{"type":"tool_execution_start","toolCallId":"b"}`,
			choose, `{"type":"tool_execution_end","toolCallId":"a"}`)
		r.wantState(tea.ProgramStateBlocked)
		r.emit(`{"type":"tool_execution_end","toolCallId":"b"}`)
		r.wantWrites(cancelled)
	})
}

func TestRejectionEndsTheTurnOfTodaysPiWithoutAnAbort(t *testing.T) {
	withPaneInTurn(t, func(r *fixture) {
		r.current = true
		r.emit(rmCall)
		r.rule(api.Ruling{Refusal: "No.", Stop: true}, nil)
		r.wantWrites(response(`"value":"stopped:No."`))
		r.emit(agentEnd)
		r.wantState(tea.ProgramStateWorking)
		r.emit(`{"type":"agent_settled"}`, statsResponse)
		r.wantState(tea.ProgramStateIdle)
	})
}
