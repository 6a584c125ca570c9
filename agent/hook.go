package agent

import (
	"context"
	"fmt"
	"time"

	"conduit/agent/adapter"
	"conduit/agent/controller"
	"conduit/agent/inbox"
	"conduit/gate"
	"conduit/internal/api"
)

// Hook handles one run of the agent's hook, and blocks while a gate holds it. The
// context must last until the hook has hung up: a verdict is kept that long. Ancestry is
// the hook and its parents.
func (a *Agent) Hook(ctx context.Context, hook api.Hook, ancestry []int) (api.HookReply, error) {
	a.mu.Lock()
	kind := a.controller.Kind()
	lastDelivery := a.controller.LastDelivery()
	hasMCP := !a.process.NoMCP
	a.mu.Unlock()
	if kind.Adapter == nil || kind.Name != hook.Kind {
		return api.HookReply{}, fmt.Errorf("a hook for %q ran in a pane of kind %q", hook.Kind, kind.Name)
	}
	e, err := kind.Adapter.Parse(hook.Payload)
	if err != nil {
		return api.HookReply{}, fmt.Errorf("read the hook's input: %w", err)
	}
	a.usage.Note(e)
	a.guard.noteAgent(ancestry)

	run := controller.HookRun{Event: e, Request: hook.Request}
	ruled := func(api.Ruling) {}
	switch e.Kind {
	case adapter.ToolResult:
		a.fleet.deps.ToolCalls.Finished(ctx, a.Workplace(), e.Call, e.Text, e.Failed)
	case adapter.Read:
		for _, id := range e.EndedCalls { // one that has its result keeps it
			a.fleet.deps.ToolCalls.Finished(ctx, a.Workplace(), gate.ToolCall{ID: id}, "The call ended with no result, as when the agent's own rules deny it.", true)
		}
	case adapter.Dialog:
		if kind.DialogFirst {
			place, _ := a.Surroundings()
			run.Verdict = a.policy.Refresh().Judge(e.Call, place)
		}
	case adapter.ToolCall:
		a.mu.Lock()
		mustAsk := a.controller.TakeSkippedDialog(e.Call)
		a.mu.Unlock()
		// An Enter that is still on its way must not land in this call's dialog.
		time.Sleep(inbox.DialogWithin/2 - time.Since(lastDelivery))
		place, env := a.Surroundings()
		a.refreshShims()
		run.Verdict, ruled = a.fleet.deps.ToolCalls.Judge(ctx, Call{
			ToolCall: e.Call, Agent: a.Workplace(), Request: hook.Request, Policy: a.policy.Refresh(), Place: place, Env: env,
			MustAsk: mustAsk,
		})
	}
	r, err := a.awaitRuling(ctx, run)
	if err == nil && r.Refusal == "" && e.Kind == adapter.ToolCall {
		a.approveParts(e.Call, run.Verdict)
	}
	if err == nil && r.Refusal == "" && e.WaitsForAnswers() {
		r, err = a.awaitAnswers(ctx, &e, hook.Request)
	}
	if err != nil {
		return api.HookReply{}, err
	}
	ruled(r)
	if e.Opening {
		r.Briefing = a.fleet.deps.Launcher.Briefing(a.identity.ProjectID, hasMCP)
	}
	return api.HookReply{Output: kind.Adapter.Reply(e, r)}, nil
}

// awaitRuling takes in an event, and waits at any gate that holds it.
func (a *Agent) awaitRuling(ctx context.Context, run controller.HookRun) (r api.Ruling, err error) {
	var gateID string
	a.update(func(now time.Time) { r, gateID = a.controller.ApplyHookEvent(now, run) })
	if gateID == "" {
		return r, nil
	}
	return a.awaitGate(ctx, gateID)
}

func (a *Agent) awaitGate(ctx context.Context, gateID string) (r api.Ruling, err error) {
	context.AfterFunc(ctx, func() {
		a.update(func(time.Time) { a.controller.HookLeft(gateID) })
	})
	g, err := a.fleet.deps.Decisions.Await(ctx, gateID)
	if err != nil {
		return r, err
	}
	a.update(func(now time.Time) { r = a.controller.Rule(now, g) })
	_ = a.file.Flush() // the gate goes when the hook does; a full disk holds no ruling up
	return r, nil
}

// awaitAnswers puts a call's questions to the person one after another, and returns
// the ruling on the last one put. Their gates are kept until the hook hangs up, so a
// hook that dials a new server finds the earlier answers there.
func (a *Agent) awaitAnswers(ctx context.Context, e *adapter.Event, request string) (r api.Ruling, err error) {
	for i, q := range e.Questions {
		asks := adapter.Event{Kind: adapter.Asks, Question: q, Asking: e.Asking}
		r, err = a.awaitRuling(ctx, controller.HookRun{Event: asks, Request: fmt.Sprint(request, "/", i)})
		if r.Answer == "" {
			break
		}
		e.Answers = append(e.Answers, r.Answer)
	}
	if r.Refusal != "" && len(e.Answers) > 0 {
		r.Refusal += " " + e.AnswersText()
	}
	return r, err
}
