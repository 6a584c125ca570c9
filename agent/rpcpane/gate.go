package rpcpane

import (
	"context"
	_ "embed"
	"encoding/json"
	"slices"

	"conduit/internal/api"
)

//go:embed gate.js
var gateExtension []byte

// The strings of the protocol between the pane and gate.js.
const (
	gateChannel = "conduit:gate"
	gateRun     = "run"
	gateRefused = "refused:"
	// gateStopped refuses a call, and ends the turn with it.
	gateStopped = "stopped:"
	// gateCurrent is the status of an agent that knows gateStopped and says when it has settled.
	gateCurrent = "current"
)

// hold is a tool call that waits for a ruling.
type hold struct {
	request  string
	call     api.Report
	withdraw context.CancelFunc
}

// rulingMsg carries the server's answer to a tool call or a dialog.
type rulingMsg struct {
	request string
	api.Ruling
	err error
}

// sendReport sends a report that needs no ruling. Reports arrive in order. A lost one
// only leaves the server's view stale and lets no call through, so the error is dropped.
func (p *pane) sendReport(r api.Report) {
	p.reports.do(func() { _, _ = p.report(p.ctx, r) })
}

// requestRuling sends a report that may block at a gate, and posts a rulingMsg with the
// answer. Calling withdraw cancels the gate.
func (p *pane) requestRuling(request string, r api.Report) (withdraw context.CancelFunc) {
	ctx, cancel := context.WithCancel(p.ctx)
	p.reports.after(func() {
		defer cancel()
		ruling, err := p.report(ctx, r)
		p.post(rulingMsg{request, ruling, err})
	})
	return cancel
}

func (p *pane) gateLoaded(status string) {
	p.guarded = true
	p.current = status == gateCurrent
	p.sendReport(api.Report{Event: api.ReportStatus})
	if p.ready {
		p.send(command{Type: "get_state"}) // an extension has changed the session
	}
}

func (p *pane) holdCall(r request) {
	var call struct {
		ID    string          `json:"id"`
		Tool  string          `json:"tool"`
		Input json.RawMessage `json:"input"`
		Dir   string          `json:"dir"`
	}
	switch err := json.Unmarshal([]byte(r.Placeholder), &call); {
	case err != nil:
		p.refuse(r.ID, "Conduit's gate could not read the call: "+err.Error())
	case p.aborting, p.halted:
		p.respond(r.ID, answer{Cancelled: true})
	default:
		report := api.Report{Event: api.ReportTool, Call: call.ID, Tool: call.Tool, Input: call.Input, Dir: call.Dir}
		withdraw := p.requestRuling(r.ID, report)
		p.holds = append(p.holds, hold{r.ID, report, withdraw})
	}
}

// ruleOnCall passes a ruling on, unless its call was withdrawn in the meantime.
func (p *pane) ruleOnCall(r rulingMsg) {
	i := slices.IndexFunc(p.holds, func(h hold) bool { return h.request == r.request })
	if i < 0 {
		return
	}
	call := p.holds[i].call
	p.holds = slices.Delete(p.holds, i, i+1)
	switch {
	case r.err != nil:
		p.refuse(r.request, "Conduit's gate gave no verdict: "+r.err.Error())
	case r.Stop && p.current:
		// An abort would reach the model in place of the reason.
		p.respond(r.request, answer{Value: new(gateStopped + r.Refusal)})
		p.refuseTheRest()
		return
	case r.Refusal != "" || r.Stop:
		p.refuse(r.request, r.Refusal)
	default:
		p.allowed = append(p.allowed, call)
		p.respond(r.request, answer{Value: new(gateRun)})
	}
	if r.Stop {
		p.halt()
	}
}

// reportResult reports the end of a call, if the gate let it run.
func (p *pane) reportResult(id, output string, failed bool) {
	i := slices.IndexFunc(p.allowed, func(call api.Report) bool { return call.Call == id })
	if i < 0 {
		return
	}
	result := p.allowed[i]
	result.Event = api.ReportResult
	result.Text = output
	result.Failed = failed
	p.allowed = slices.Delete(p.allowed, i, i+1)
	p.sendReport(result)
}

// failUnfinishedCalls reports as failed the calls whose end the agent will not announce.
func (p *pane) failUnfinishedCalls() {
	for len(p.allowed) > 0 {
		p.reportResult(p.allowed[0].Call, "", true)
	}
}

// halt stops the work on the current prompt. An abort would also discard the messages
// queued inside the agent. So if there are any, halt instead refuses every tool call
// until the model has read them.
func (p *pane) halt() {
	if len(p.queued) == 0 && !p.prompting {
		p.abort()
		return
	}
	p.refuseTheRest()
}

func (p *pane) refuseTheRest() {
	p.halted = true
	p.dropRequests()
}

func (p *pane) refuse(request, reason string) {
	p.respond(request, answer{Value: new(gateRefused + reason)})
}

// dropHolds withdraws the matching calls, which then never run.
func (p *pane) dropHolds(match func(hold) bool) {
	for _, h := range p.holds {
		if match(h) {
			h.withdraw()
			p.respond(h.request, answer{Cancelled: true})
		}
	}
	p.holds = slices.DeleteFunc(p.holds, match)
}

// dropRequests withdraws all that waits for a person.
func (p *pane) dropRequests() {
	p.dropHolds(func(hold) bool { return true })
	p.dropDialogs(func(*dialog) bool { return true })
}
