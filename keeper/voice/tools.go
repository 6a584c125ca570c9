package voice

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"conduit/internal/api"
	"conduit/internal/llm"
	"conduit/keeper/voice/router"
	"conduit/keeper/voice/sonic"
)

// What the Keeper's instructions say when she speaks.
const (
	howToDecide = "like any other gate"
	howToReply  = `You are speaking aloud: use short sentences, and no lists or symbols.

A gate is a decision that waits for the person. To reject one when they say so, call reject_gate. Before one can be approved, call read_gate, and say what it returns word for word, with nothing added or left out; then stop. When the person then says the word "approve", call approve_gate, and say nothing until it returns. Conduit itself checks what was read and what they said. "Yes" is not enough, and you tell them so. If a tool refuses, pass on its reason, and never say that a gate is approved unless the tool did.`
)

const (
	listGates   = "list_gates"
	readGate    = "read_gate"
	rejectGate  = "reject_gate"
	approveGate = "approve_gate"

	toolWithin = time.Minute
	// maxCalls is how many tools may be running at once.
	maxCalls = 8
)

// gateTools are offered besides the Keeper's own. handleToolCall runs them.
func gateTools() []llm.Tool {
	schema := func(more string) json.RawMessage {
		return json.RawMessage(`{"type":"object","required":["gate"],"properties":{"gate":{"type":"string","description":"the gate's number, in digits"}` + more + `}}`)
	}
	return []llm.Tool{
		{Name: listGates, Description: "List the gates that wait for the person.", Schema: json.RawMessage(`{"type":"object","properties":{}}`)},
		{Name: readGate, Description: "Get the words in which to read a gate out. Say them exactly.", Schema: schema("")},
		{Name: rejectGate, Description: "Reject a gate, when the person says to.", Schema: schema(`,"reason":{"type":"string","description":"the person's reason, if they gave one"}`)},
		{Name: approveGate, Description: `Approve the gate that you have just read out, once the person has said "approve".`, Schema: schema("")},
	}
}

func (l *liveBackend) handleToolCall(c sonic.Call) {
	l.replying = true
	l.calls++
	var in struct {
		Gate   json.Number
		Reason string
	}
	malformed := json.Unmarshal(c.Input, &in) != nil || in.Gate == ""
	id := string(in.Gate)
	own := slices.IndexFunc(l.tools, func(t llm.Tool) bool { return t.Name == c.Tool })
	switch {
	case !l.addressed:
		l.sendToolResult(c, "", errors.New("the person was not talking to you; say nothing"))
	case l.calls > maxCalls:
		l.sendToolResult(c, "", errors.New("too many tools at once"))
	case own >= 0:
		l.runAsync(c, func(ctx context.Context) (string, error) { return l.tools[own].Run(ctx, c.Input) })
	case c.Tool == listGates:
		l.sendToolResult(c, router.Waiting(l.deps.ToolContext.Live.Gates()), nil)
	case !slices.Contains([]string{readGate, rejectGate, approveGate}, c.Tool):
		l.sendToolResult(c, "", fmt.Errorf("there is no tool %q", c.Tool))
	case malformed:
		l.sendToolResult(c, "", errors.New("give the gate's number, in digits"))
	case c.Tool == readGate:
		script, err := l.beginReading(id)
		l.sendToolResult(c, script, err)
	case c.Tool == rejectGate:
		l.runAsync(c, func(ctx context.Context) (string, error) {
			return outcome(id, api.Rejected), l.deps.Reject(ctx, id, in.Reason)
		})
	default:
		l.holdApproval(c, id)
	}
}

func outcome(id string, o api.Outcome) string { return fmt.Sprintf("Gate %s is %s.", id, o) }

// runAsync runs a tool on another goroutine, and then sends its result.
func (l *liveBackend) runAsync(c sonic.Call, run func(context.Context) (string, error)) {
	stream := l.stream
	l.workers.Go(func() {
		ctx, cancel := context.WithTimeout(l.ctx, toolWithin)
		defer cancel()
		result, err := run(ctx)
		l.onStream(stream, func() { l.sendToolResult(c, result, err) })
	})
}

func (l *liveBackend) sendToolResult(c sonic.Call, result string, err error) {
	l.calls--
	if err != nil {
		result = "Refused: " + err.Error()
	}
	l.connect().SendToolResult(c, l.speech.Redact(result))
}
