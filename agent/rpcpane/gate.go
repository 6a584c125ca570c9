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
)

// hold is a tool call that waits for a ruling.
type hold struct {
	request  string
	toolCall string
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

func (p *pane) gateLoaded() {
	p.guarded = true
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
		withdraw := p.requestRuling(r.ID, api.Report{Event: api.ReportTool, Tool: call.Tool, Input: call.Input, Dir: call.Dir})
		p.holds = append(p.holds, hold{r.ID, call.ID, withdraw})
	}
}

// ruleOnCall passes a ruling on, unless its call was withdrawn in the meantime.
func (p *pane) ruleOnCall(r rulingMsg) {
	i := slices.IndexFunc(p.holds, func(h hold) bool { return h.request == r.request })
	if i < 0 {
		return
	}
	p.holds = slices.Delete(p.holds, i, i+1)
	switch {
	case r.err != nil:
		p.refuse(r.request, "Conduit's gate gave no verdict: "+r.err.Error())
	case r.Refusal != "" || r.Stop:
		p.refuse(r.request, r.Refusal)
	default:
		p.respond(r.request, answer{Value: new(gateRun)})
	}
	if r.Stop {
		p.halt()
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
