package agent

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"conduit/gate"
	"conduit/gate/rules"
	"conduit/wire"
)

const (
	// dialogWithin is how soon after a tool call the agent's own dialog may open.
	dialogWithin = 500 * time.Millisecond
	// haltAfter lets the reason for a rejection go to the model before the interrupt.
	haltAfter = time.Second
	maxTask   = 2000
)

// hooks follows the tool calls that the agent's hook reports.
type hooks struct {
	toolCallAt time.Time
	// approved are calls that the agent may yet ask about by itself.
	approved []string
	// waiting counts the hooks at each gate.
	waiting map[string]int
	// unattended are the gates whose hooks have had since redialFrom to find this server.
	unattended []string
	redialFrom time.Time
	haltAt     time.Time
	// replied means that the hook has told of the end of this turn.
	replied bool
	ending  activity
}

// Hook handles one run of the agent's hook, and blocks while a gate holds it. The
// context must last until the hook has hung up: a verdict is kept that long.
func (a *Agent) Hook(ctx context.Context, hook wire.Hook) (wire.HookReply, error) {
	a.mu.Lock()
	kind, sinceDelivery := a.kind, time.Since(a.enteredAt)
	a.mu.Unlock()
	if kind.protocol == nil || kind.Name != hook.Kind {
		return wire.HookReply{}, fmt.Errorf("a hook for %q ran in a pane of kind %q", hook.Kind, kind.Name)
	}
	e, err := kind.protocol.parse(hook.Payload)
	if err != nil {
		return wire.HookReply{}, fmt.Errorf("read the hook's input: %w", err)
	}
	if e.Event == wire.ReportTool {
		// An Enter that is still on its way must not land in this call's dialog.
		time.Sleep(dialogWithin/2 - sinceDelivery)
	}
	r, held := a.heard(e, hook.Request)
	if held != "" {
		context.AfterFunc(ctx, func() { a.hookLeft(held) })
		g, err := a.fleet.Gates.Await(ctx, held)
		if err != nil {
			return wire.HookReply{}, err
		}
		r = a.rule(g)
	}
	if e.opening {
		r.Briefing = a.fleet.Briefing(a.Info().ProjectID, true)
	}
	return wire.HookReply{Output: kind.protocol.reply(e, r)}, nil
}

// heard takes in an event, and returns a ruling or the ID of the gate that holds it.
func (a *Agent) heard(e event, request string) (r wire.Ruling, held string) {
	defer a.edit()()
	a.heardFacts(e)
	if i := slices.IndexFunc(a.gates(), func(g gate.Gate) bool { return g.Request == request }); i >= 0 && request != "" {
		held = a.gates()[i].ID // it has dialled again
	} else {
		r, held = a.consider(e, request)
	}
	if held != "" {
		a.waiting[held]++
	}
	return r, held
}

// heardFacts notes what any event may say in passing.
func (a *Agent) heardFacts(e event) {
	if e.hooked && !a.Run.Hooked {
		a.Run.Hooked, a.unsaved = true, true
		a.heardTitle(a.pane.Terminal().Title())
	}
	if e.State != "" {
		a.report(activity(e.State))
	}
	if e.cleared {
		a.Conversation, a.unsaved = "", true
	}
	a.heardUsage(e)
}

func (a *Agent) consider(e event, request string) (r wire.Ruling, held string) {
	switch e.Event {
	case wire.ReportPrompt:
		r.Briefing = a.Run.Halted // for an agent whose model did not hear it then
		a.heardPrompt(e)
	case wire.ReportInterrupt:
		a.withdrawHeld("the agent was interrupted")
	case wire.ReportDialog:
		a.toolCallAt = time.Now()
		r.Approved = a.takeApproval(func(text string) bool { return text == e.call().Text() })
	case wire.ReportTool:
		a.toolCallAt = time.Now()
		a.tell(CalledTool, e.call().Text())
		return a.hold(e.call(), request)
	case wire.ReportQuestion:
		held = a.raise(gate.Gate{Request: request, Gate: wire.Gate{
			Source: wire.SourcePrompt, Rule: "prompt.dialog", Reason: asksAndWaits,
			Text: e.Text, Options: e.Options, WantsText: e.WantsText,
		}}).ID
	case wire.ReportReply:
		a.replied, a.ending = true, e.ending
		a.tell(Replied, e.Text)
	case wire.ReportStatus:
	}
	return r, held
}

var label = regexp.MustCompile(`^\[` + FromUser + `\] `)

func (a *Agent) heardPrompt(e event) {
	a.Conversation, a.unsaved = cmp.Or(e.Conversation, a.Conversation), true
	a.approved, a.Run.Halted, a.haltAt, a.ending = nil, "", time.Time{}, ""
	a.unacknowledged, a.warning, a.lastPrompt = "", "", e.Text
	a.setNeed("")
	a.tell(Prompted, e.Text)
	if e.Text != "" && !strings.HasPrefix(e.Text, "["+FromConduit+"]") {
		a.Task = fmt.Sprintf("%.*s", maxTask, label.ReplaceAllString(e.Text, ""))
	}
}

// takeApproval uses up the person's approval of a call, so that one is enough.
func (a *Agent) takeApproval(matches func(text string) bool) bool {
	i := slices.IndexFunc(a.approved, matches)
	if i >= 0 {
		a.approved = slices.Delete(a.approved, i, i+1)
	}
	return i >= 0
}

// hold returns the gate at which a call must wait, if any.
func (a *Agent) hold(call gate.ToolCall, request string) (r wire.Ruling, held string) {
	if a.Run.Halted != "" {
		return wire.Ruling{Refusal: a.Run.Halted, Stop: true}, ""
	}
	place := a.place()
	place.Dir = cmp.Or(call.Dir, place.Dir)
	verdict := a.readPolicy().Judge(call, place)
	if verdict.Action == rules.Pass {
		return r, ""
	}
	g := wire.Gate{
		Source: wire.SourceHook, Text: call.Text(), Command: call.Command(), Dir: call.WorkDir(place.Dir),
		Rule: verdict.Rule, Reason: verdict.Reason, Part: verdict.Part,
	}
	if verdict.Action == rules.Deny {
		return wire.Ruling{Refusal: a.deny(g)}, ""
	}
	return r, a.raise(gate.Gate{Request: request, Gate: g}).ID
}

// rule turns a closed gate into what its hook tells the agent.
func (a *Agent) rule(g gate.Gate) wire.Ruling {
	defer a.edit()()
	a.toolCallAt = time.Now()
	switch {
	case g.Source == wire.SourcePrompt:
		return a.ruleOnQuestion(g)
	case g.Outcome == wire.Approved:
		a.approved = append(a.approved, g.Text)
		return wire.Ruling{Approved: true}
	case g.Outcome == wire.Rejected && !a.kind.ownsTurn:
		a.Run.Halted, a.haltAt, a.unsaved = refusal(g), time.Now(), true
	}
	return wire.Ruling{Refusal: refusal(g), Stop: g.Outcome == wire.Rejected}
}

func (a *Agent) ruleOnQuestion(g gate.Gate) wire.Ruling {
	switch {
	case g.Outcome == wire.Approved:
		return wire.Ruling{Approved: true}
	case g.Outcome == wire.Answered && (g.WantsText || len(g.Options) > 0):
		return wire.Ruling{Answer: g.Words}
	case g.Outcome != wire.Withdrawn && g.Words != "":
		a.enqueueFor(g.ID, FromUser, g.Words)
	}
	return wire.Ruling{Refusal: "The user declined."}
}

// reviewHalt interrupts an agent that has gone on working after a rejection.
func (a *Agent) reviewHalt() {
	if !a.haltAt.IsZero() && a.elapsed(a.haltAt, haltAfter) {
		if a.haltAt = (time.Time{}); a.Run.Reported == working {
			a.interrupt()
		}
	}
}
