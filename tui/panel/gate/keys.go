package gate

import (
	"time"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/keymap"
	"conduit/tui/widget"
)

const inGate keymap.Mode = "gate"

const (
	approve  keymap.Action = "gate-approve"
	reject   keymap.Action = "gate-reject"
	answer   keymap.Action = "gate-answer"
	always   keymap.Action = "gate-always"
	later    keymap.Action = "gate-later"
	visit    keymap.Action = "gate-visit"
	previous keymap.Action = "gate-previous"
	next     keymap.Action = "gate-next"

	optionUp   keymap.Action = "gate-option-up"
	optionDown keymap.Action = "gate-option-down"
	tick       keymap.Action = "gate-tick"
	pick       keymap.Action = "gate-pick"
)

// Keys are the modal's default keys.
var Keys = keymap.Section{Title: "In a gate", Mode: inGate, Bindings: append([]keymap.Binding{
	keymap.Bind(approve, "y", "approve", ""),
	keymap.Bind(reject, "n", "reject, and end the agent's turn", ""),
	keymap.Bind(answer, "a", "answer in words; a command or proposal is refused", ""),
	keymap.Bind(always, "A", "then approve: allow it, or its matching part, in this project", ""),
	keymap.Bind(visit, "tab", "leave it open, go to its pane", ""),
	keymap.Bind(previous, "left", "previous or next gate", ""),
	keymap.Bind(next, "right", "previous or next gate", ""),
	keymap.Bind(later, "esc", "leave it open for later", ""),
}, optionBindings()...)}

// Hints fills the hint bar. The keys are not offered until they work.
func (m *Modal) Hints() []keymap.Hint {
	keys := m.host.Keys()
	gate, s := m.current()
	send, inWords := "send the answer", "answer"
	if gate.Source == api.SourceProposal {
		send, inWords = "reject", "reject, saying why"
	}
	switch {
	case s.sending:
		return []keymap.Hint{{Key: "…", Does: "waiting for the server"}}
	case s.answerField != nil:
		return []keymap.Hint{keys.Hint(widget.Accept, send), keys.Hint(widget.Cancel, "back")}
	case m.queue.IgnoringInput(time.Now()):
		return []keymap.Hint{{Key: "…", Does: "keys are ignored for a moment"}}
	case !m.may(rpc.Reviewer):
		return []keymap.Hint{keys.Hint(later, "close")}
	case m.choosingScope():
		return []keymap.Hint{keys.Hint(approve, "allow from now on"), keys.Pair(optionUp, optionDown, "choose"), keys.Hint(always, "back"), keys.Hint(later, "later")}
	case s.always:
		return []keymap.Hint{keys.Hint(approve, "allow from now on"), keys.Hint(always, "back"), keys.Hint(later, "later")}
	}
	var hints []keymap.Hint
	offer := func(action keymap.Action, hint keymap.Hint) {
		if m.offers(gate, action) {
			hints = append(hints, hint)
		}
	}
	if gate.Multiple {
		offer(pick, keymap.Hint{Key: keys.Label(numbered[0]), Does: "tick"})
		offer(pick, keys.Hint(pick, "send"))
	} else {
		offer(pick, keymap.Hint{Key: keys.Label(numbered[0]), Does: "pick"})
	}
	offer(pick, keys.Pair(optionUp, optionDown, "point"))
	offer(approve, keys.Hint(approve, "approve"))
	offer(reject, keys.Hint(reject, "reject"))
	offer(answer, keys.Hint(answer, inWords))
	offer(always, keys.Hint(always, "always allow"))
	offer(visit, keys.Hint(visit, "go to pane"))
	if len(m.queue.gates) > 1 {
		offer(next, keys.Hint(next, "next gate"))
	}
	return append(hints, keys.Hint(later, "later"))
}
