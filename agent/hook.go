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
	// redialWithin is how long a held hook has to find a new server.
	redialWithin = 10 * time.Second
	maxTask      = 2000
)

// A protocol is one agent CLI's way of talking to its hook.
type protocol interface {
	// inject changes a launch so that the agent loads the hook and resumes any
	// conversation. It leaves the person's own settings as they are.
	inject(l *launch) error
	parse(payload []byte) (event, error)
	// reply is what the hook prints.
	reply(e event, r ruling) string
}

// event is a hook's payload, in terms common to all agents.
type event struct {
	kind         eventKind
	conversation string
	prompt       string
	call         gate.ToolCall
}

type eventKind int

const (
	otherEvent eventKind = iota
	newConversation
	prompted
	beforeTool
	// beforeDialog comes when the agent would ask the person about a tool call.
	beforeDialog
)

// ruling is the answer to an event. The zero ruling has no opinion.
type ruling struct {
	approved bool
	// refusal, if set, blocks the call and is told to the model.
	refusal string
	// stop ends the agent's turn as well.
	stop bool
}

// hooks follows the tool calls that the agent's hook reports.
type hooks struct {
	toolCallAt time.Time
	// approved are calls that the agent may yet ask about by itself.
	approved []string
	// waiting counts the hooks at each gate.
	waiting map[string]int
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
	if e.kind == beforeTool {
		// An Enter that is still on its way must not land in this call's dialog.
		time.Sleep(dialogWithin/2 - sinceDelivery)
	}
	r, held := a.heard(e, hook.Request)
	if held != "" {
		context.AfterFunc(ctx, func() { a.hookLeft(held) })
		g, err := a.fleet.gates.Await(ctx, held)
		if err != nil {
			return wire.HookReply{}, err
		}
		r = a.rule(g, e.call)
	}
	return wire.HookReply{Output: kind.protocol.reply(e, r)}, nil
}

// heard takes in an event, and returns a ruling or the ID of the gate that holds it.
func (a *Agent) heard(e event, request string) (r ruling, held string) {
	defer a.edit()()
	if !a.Run.Hooked {
		a.Run.Hooked, a.unsaved = true, true
	}
	switch e.kind {
	case newConversation:
		a.Conversation, a.unsaved = "", true // there is nothing to resume until a prompt
	case prompted:
		a.heardPrompt(e)
	case beforeDialog:
		a.toolCallAt = time.Now()
		if i := slices.Index(a.approved, e.call.Text()); i >= 0 {
			a.approved = slices.Delete(a.approved, i, i+1)
			return ruling{approved: true}, ""
		}
	case beforeTool:
		a.toolCallAt = time.Now()
		if held = a.hold(e.call, request); held != "" {
			a.waiting[held]++
		}
	case otherEvent:
	}
	return ruling{}, held
}

var label = regexp.MustCompile(`^\[(` + FromUser + `|` + FromConduit + `)\] `)

func (a *Agent) heardPrompt(e event) {
	a.Conversation, a.unsaved = cmp.Or(e.conversation, a.Conversation), true
	a.approved, a.unacknowledged, a.warning, a.lastPrompt = nil, "", "", e.prompt
	if e.prompt != "" && !strings.HasPrefix(e.prompt, "["+FromConduit+"]") {
		a.Task = fmt.Sprintf("%.*s", maxTask, label.ReplaceAllString(e.prompt, ""))
	}
}

// hold returns the gate at which a call must wait, if any.
func (a *Agent) hold(call gate.ToolCall, request string) (id string) {
	for _, g := range a.gates() {
		if g.Request == request && g.Text == call.Text() {
			return g.ID
		}
	}
	place := a.place()
	place.Dir = cmp.Or(call.Dir, place.Dir)
	verdict := call.Judge(place)
	if verdict.Action == rules.Pass {
		return ""
	}
	return a.raise(gate.Gate{Request: request, Gate: wire.Gate{
		Source: wire.SourceHook, Text: call.Text(), Dir: place.Dir,
		Rule: verdict.Rule, Reason: verdict.Reason, Part: verdict.Part,
	}}).ID
}

func (a *Agent) rule(g gate.Gate, call gate.ToolCall) ruling {
	defer a.edit()()
	a.toolCallAt = time.Now()
	if g.Outcome == wire.Approved {
		a.approved = append(a.approved, call.Text())
		return ruling{approved: true}
	}
	return ruling{refusal: refusal(g), stop: g.Outcome == wire.Rejected}
}

// hookLeft runs when a hook has taken its verdict, or was ended without one.
func (a *Agent) hookLeft(id string) {
	defer a.edit()()
	if a.waiting[id]--; a.waiting[id] <= 0 {
		delete(a.waiting, id)
		a.dropUnattended(id)
	}
}

// dropUnattended withdraws a hook's gate at which no hook waits.
func (a *Agent) dropUnattended(id string) {
	if a.waiting[id] == 0 {
		a.withdraw(gate.Gate{Gate: wire.Gate{ID: id}}, "the agent stopped waiting for it")
	}
}
