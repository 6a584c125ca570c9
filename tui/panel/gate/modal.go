package gate

import (
	"image"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/client"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

// Modal shows the current gate of a Queue and takes the answer.
type Modal struct {
	host     panel.Hub
	queue    *Queue
	readOnly bool
	state    *gateState
}

// gateState is the modal's state for one gate. None of it carries over to the next.
type gateState struct {
	gate    string
	text    widget.Text
	options widget.List
	// ticked are the options chosen so far, of a question that takes several.
	ticked map[int]bool
	// optionsAt is where the wheel moves through the options.
	optionsAt   image.Rectangle
	answerField *widget.Field
	// always makes an approval apply to this command from now on.
	always bool
	// exact makes that the exact command, where its matching part is offered too.
	exact bool
	// seenToEnd means that the end of the text has been on the screen.
	seenToEnd bool
	sending   bool
	layout    cachedLayout
}

// NewModal returns the modal of a queue.
func NewModal(host panel.Hub, queue *Queue, readOnly bool) *Modal {
	return &Modal{host: host, queue: queue, readOnly: readOnly}
}

// may reports whether the person has a role on the machine of the current gate.
func (m *Modal) may(role rpc.Role) bool {
	gate, _ := m.queue.Current()
	server, _ := m.host.Locate(gate.ID)
	return !m.readOnly && server.Attached.Person.Has(role)
}

// offers reports whether an action gets a button and a hint. Only an owner changes the policy.
func (m *Modal) offers(g api.Gate, action keymap.Action) bool {
	return available(g, action) && (action != always || m.may(rpc.Owner))
}

func (m *Modal) current() (api.Gate, *gateState) {
	gate, _ := m.queue.Current()
	if m.state == nil || m.state.gate != gate.ID {
		m.state = &gateState{gate: gate.ID, options: widget.List{Current: -1}, ticked: map[int]bool{}}
	}
	return gate, m.state
}

// Update takes a key press, a paste or a turn of the wheel.
func (m *Modal) Update(msg tea.Msg) tea.Cmd {
	gate, s := m.current()
	keys := m.host.Keys()
	now := time.Now()
	key, pressed := msg.(tea.KeyPressMsg)
	action := keys.Pressed(inGate, key)
	if wheel, turned := msg.(tea.MouseWheelMsg); turned && image.Pt(wheel.X, wheel.Y).In(s.optionsAt) {
		s.options.Move(widget.Action(keys, msg), len(gate.Options))
		return nil
	}
	if !pressed || s.answerField != nil || !available(gate, action) && !m.isScopeAction(action) {
		action = ""
		s.text.Scroll(widget.Action(keys, msg))
	}
	switch {
	case s.answerField != nil:
		return m.editAnswer(msg)
	case !pressed:
	case action == "" && key.Text != "":
		// The person is typing text meant for something else, and its next letter may be y.
		m.queue.ignoreInputUntil(now.Add(inputDelay))
	case m.queue.IgnoringInput(now):
		m.queue.ignoreInputUntil(now.Add(keyRepeat))
	}
	return m.do(action)
}

// do runs an action, from a key or a click, unless input is being ignored.
func (m *Modal) do(action keymap.Action) tea.Cmd {
	now := time.Now()
	if m.queue.IgnoringInput(now) {
		return nil
	}
	gate, s := m.current()
	if m.isScopeAction(action) {
		s.exact = action == optionDown || action == numbered[1]
		return nil
	}
	switch action {
	case approve:
		if s.seenToEnd {
			return m.decide(api.Approved, "")
		}
		s.text.Scroll(widget.PageDown)
		m.queue.ignoreInputUntil(now.Add(inputDelay)) // or a held key would page through and approve
		m.host.Notify("Not approved yet: read the rest.")
	case reject:
		return m.decide(api.Rejected, "")
	case answer:
		if m.may(rpc.Reviewer) {
			s.answerField = newAnswerField(gate)
		}
	case always:
		// The key is A, which may start a typed sentence whose next letter is y.
		s.always = !s.always && m.may(rpc.Owner)
		if m.may(rpc.Reviewer) && !m.may(rpc.Owner) {
			m.host.Notify("Only an owner can allow a command for good.")
		}
		m.queue.ignoreInputUntil(now.Add(inputDelay))
	case optionUp:
		s.options.Move(widget.Up, len(gate.Options))
	case optionDown:
		s.options.Move(widget.Down, len(gate.Options))
	case tick:
		return m.choose(s.options.Current)
	case pick:
		return m.sendChoice()
	case previous:
		m.queue.step(-1, now)
	case next:
		m.queue.step(1, now)
	case visit:
		m.queue.Postpone()
		m.host.Focus(gate.AgentID)
	case later:
		m.queue.Postpone()
	default:
		return m.choose(slices.Index(numbered, action))
	}
	return nil
}

func newAnswerField(g api.Gate) *widget.Field {
	switch {
	case g.WantsText:
		return widget.NewProseField("Answer  ", "in your own words")
	case g.Source == api.SourceProposal:
		return widget.NewProseField("Reason  ", "for the model; optional")
	}
	return widget.NewProseField("Answer  ", "what the agent should do")
}

func (m *Modal) editAnswer(msg tea.Msg) tea.Cmd {
	switch widget.Action(m.host.Keys(), msg) {
	case widget.Accept:
		gate, s := m.current()
		if words := s.answerField.Value(); gate.Source == api.SourceProposal {
			return m.decide(api.Rejected, strings.TrimSpace(words))
		} else if strings.TrimSpace(words) != "" {
			return m.decide(api.Answered, words)
		}
	case widget.Cancel:
		m.state.answerField = nil
	default:
		m.state.answerField.Update(msg)
	}
	return nil
}

func (m *Modal) decide(outcome api.Outcome, words string) tea.Cmd {
	gate, s := m.current()
	if s.sending || !m.may(rpc.Reviewer) {
		return nil
	}
	s.sending = true
	server, id := m.host.Locate(gate.ID)
	decision := api.Decision{ID: id, Outcome: outcome, Words: words, Always: s.always && outcome == api.Approved}
	decision.AlwaysPart = decision.Always && m.choosingScope() && !s.exact
	return client.Call(server, api.Decide, decision, func(_ rpc.None, err error) tea.Cmd {
		s.sending = false
		if err != nil {
			m.host.Notify(err.Error())
			return nil
		}
		m.queue.markDecided(gate.ID, time.Now())
		return nil
	})
}
