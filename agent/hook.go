package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"conduit/gate"
	"conduit/gate/rules"
	"conduit/internal/api"
	"conduit/internal/textfmt"
)

const (
	// dialogWithin is how soon after a tool call the agent's own dialog may open.
	dialogWithin = 500 * time.Millisecond
	// haltAfter lets the reason for a rejection go to the model before the interrupt.
	haltAfter = time.Second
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
func (a *Agent) Hook(ctx context.Context, hook api.Hook) (api.HookReply, error) {
	a.mu.Lock()
	kind, sinceDelivery := a.kind, time.Since(a.enteredAt)
	hasMCP := !a.Run.NoMCP
	a.mu.Unlock()
	if kind.protocol == nil || kind.Name != hook.Kind {
		return api.HookReply{}, fmt.Errorf("a hook for %q ran in a pane of kind %q", hook.Kind, kind.Name)
	}
	e, err := kind.protocol.parse(hook.Payload)
	if err != nil {
		return api.HookReply{}, fmt.Errorf("read the hook's input: %w", err)
	}
	neutral, _ := kind.adapter().Parse(hook.Payload)
	e.neutral = neutral.Call
	if e.Event == api.ReportTool {
		// An Enter that is still on its way must not land in this call's dialog.
		time.Sleep(dialogWithin/2 - sinceDelivery)
	}
	r, err := a.awaitRuling(ctx, e, hook.Request)
	if waits := e.asking == askingAtHook || e.asking == askingInPane; err == nil && waits && len(e.questions) > 0 && r.Refusal == "" {
		r, err = a.awaitAnswers(ctx, &e, hook.Request)
	}
	if err != nil {
		return api.HookReply{}, err
	}
	if e.opening {
		r.Briefing = a.fleet.Briefing(a.Info().ProjectID, hasMCP)
	}
	return api.HookReply{Output: kind.protocol.reply(e, r)}, nil
}

// awaitRuling takes in an event, and waits at any gate that holds it.
func (a *Agent) awaitRuling(ctx context.Context, e event, request string) (api.Ruling, error) {
	r, held := a.heard(e, request)
	if held == "" {
		return r, nil
	}
	context.AfterFunc(ctx, func() { a.hookLeft(held) })
	g, err := a.fleet.Gates.Await(ctx, held)
	if err != nil {
		return r, err
	}
	return a.rule(g), nil
}

// heard takes in an event, and returns a ruling or the ID of the gate that holds it.
func (a *Agent) heard(e event, request string) (r api.Ruling, held string) {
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
		a.explainFailure(e.Error)
	}
	if e.cleared {
		a.Conversation, a.Task, a.unsaved = "", "", true
	}
	if e.dialogFollows {
		a.toolCallAt = time.Now()
	}
	a.heardUsage(e)
}

func (a *Agent) consider(e event, request string) (r api.Ruling, held string) {
	switch e.Event {
	case api.ReportPrompt:
		r.Briefing = a.Run.Halted // for an agent whose model did not hear it then
		a.heardPrompt(e)
	case api.ReportInterrupt:
		a.withdrawHeld("the agent was interrupted")
	case api.ReportDialog:
		a.toolCallAt = time.Now()
		r.Approved = a.takeApproval(func(text string) bool { return text == e.call().Text() })
	case api.ReportTool:
		a.toolCallAt = time.Now()
		a.tell(CalledTool, e.call().Text())
		a.asked.hookAt = time.Time{}
		r, held = a.hold(e.call(), request)
		switch {
		case r.Refusal != "":
		case e.asking == askingSoon:
			a.asked.hookAt = time.Now()
		case e.asking == askingByMessage:
			a.raiseMessageQuestions(e.questions)
		}
	case api.ReportQuestion:
		held = a.holdQuestion(e, request)
	case api.ReportRead:
		a.forgetRead()
	case api.ReportReply:
		a.replied, a.ending = true, e.ending
		a.tell(Replied, e.Text)
	case api.ReportStatus:
	}
	return r, held
}

func (a *Agent) heardPrompt(e event) {
	if e.Conversation != "" && a.Conversation != "" && e.Conversation != a.Conversation {
		a.Task = ""
	}
	a.Conversation, a.Prompted, a.unsaved = cmp.Or(e.Conversation, a.Conversation), true, true
	a.approved, a.Run.Halted, a.haltAt, a.ending = nil, "", time.Time{}, ""
	a.unacknowledged, a.warning, a.lastPrompt = "", "", e.Text
	a.Run.Replaying = false
	a.setNeed("")
	a.tell(Prompted, e.Text)
	if a.acknowledge(e.Text) || e.Text == "" {
		return
	}
	a.offerTask(e.Text)
	for _, g := range a.openGates() {
		if g.Rule == messageRule {
			a.withdraw(g.ID, "the person has written in the pane")
		}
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
func (a *Agent) hold(call gate.ToolCall, request string) (r api.Ruling, held string) {
	if a.Run.Halted != "" {
		return api.Ruling{Refusal: a.Run.Halted, Stop: true}, ""
	}
	place := a.place()
	verdict := a.readPolicy().Judge(call, place)
	if verdict.Action == rules.Pass {
		return r, ""
	}
	g := api.Gate{
		Source: api.SourceHook, Text: call.Text(), Command: call.Command, Dir: call.WorkDir(place.Dir),
		Rule: verdict.Rule, Reason: verdict.Reason, Part: verdict.Part,
	}
	if verdict.Action == rules.Deny {
		return api.Ruling{Refusal: a.deny(g)}, ""
	}
	return r, a.raise(gate.Gate{Request: request, Gate: g}).ID
}

// rule turns a closed gate into what its hook tells the agent.
func (a *Agent) rule(g gate.Gate) api.Ruling {
	defer a.edit()()
	movedOn := a.movedOn(g)
	a.toolCallAt = time.Now()
	switch {
	case g.Source == api.SourcePrompt:
		return a.ruleOnQuestion(g)
	case g.Outcome == api.Approved:
		a.approved = append(a.approved, g.Text)
		return api.Ruling{Approved: true}
	case g.Outcome == api.Rejected:
		a.halt(refusal(g))
	case g.Outcome == api.Answered && movedOn:
		a.enqueueFor(g.ID, FromConduit, refusal(g)+"\nThe command was: "+textfmt.Shorten(g.Text, 200))
	}
	return api.Ruling{Refusal: refusal(g), Stop: g.Outcome == api.Rejected}
}

// halt sees to the end of a turn that the person has rejected a call in.
func (a *Agent) halt(why string) {
	a.haltAt = time.Now()
	if !a.kind.ownsTurn {
		a.Run.Halted, a.unsaved = why, true
	}
}

// yieldsAfter is how long Codex's model waits for a call, unless it asks for less.
const yieldsAfter = 30 * time.Second

// movedOn reports whether the model may have stopped waiting for the call at a gate.
func (a *Agent) movedOn(g gate.Gate) bool {
	return a.kind.yields && (a.Run.Reported != working || a.toolCallAt.After(g.Opened) || time.Since(g.Opened) > yieldsAfter)
}

// reviewHalt interrupts an agent that has gone on working after a rejection.
func (a *Agent) reviewHalt() {
	if !a.haltAt.IsZero() && a.elapsed(a.haltAt, haltAfter) {
		if a.haltAt = (time.Time{}); a.Run.Reported == working && !a.kind.ownsTurn {
			a.interrupt()
		}
	}
}
