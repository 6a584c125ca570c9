package agent

// Listener follows what agents do. It is called with the agent's lock held, so it
// must be quick, and must not call back into the agent.
type Listener interface {
	Happened(Happening)
}

// Reader is a Listener that follows agents' text too. It hears nothing of a shell
// in which no agent runs.
type Reader interface {
	Listener
	// Scrolled is given each line that leaves the screen, also in a flood. The
	// slice is good only during the call.
	Scrolled(agentID string, line []byte)
	// Showing is given the lines on the screen, soon after they have changed. The
	// slice is good only during the call.
	Showing(agentID string, lines []string)
}

// Happening is one thing that an agent did, or that was done to it.
type Happening struct {
	What      What
	AgentID   string
	Agent     string
	ProjectID string
	Text      string
	// MessageID is what Post returned, for Delivered and Undelivered.
	MessageID string
}

// What is a kind of Happening.
type What string

// What can happen. The comment says what Text is.
const (
	Started     What = "started"     // its kind
	Exited      What = "exited"      // how
	Removed     What = "removed"     // nothing
	Prompted    What = "prompted"    // the prompt, where its hook tells
	CalledTool  What = "called"      // the command or call, where its hook tells
	Replied     What = "replied"     // the end of its turn; its last words, where its hook tells
	Mentioned   What = "mentioned"   // a risky command that it printed but is not known to have run
	Delivered   What = "delivered"   // the message
	Undelivered What = "undelivered" // the message, which was dropped
)

// Listen adds a listener. Call it before Restore.
func (f *Fleet) Listen(l Listener) {
	f.listeners = append(f.listeners, l)
	if reader, reads := l.(Reader); reads {
		f.readers = append(f.readers, reader)
	}
}

func (a *Agent) tell(what What, text string) { a.announce(Happening{What: what, Text: text}) }

func (a *Agent) tellOf(what What, m message) {
	a.announce(Happening{What: what, Text: m.Text, MessageID: m.ID})
}

func (a *Agent) announce(h Happening) {
	h.AgentID, h.Agent, h.ProjectID = a.ID, a.Name, a.ProjectID
	for _, l := range a.fleet.listeners {
		l.Happened(h)
	}
}

func (a *Agent) readers() []Reader {
	if a.kind.personal() {
		return nil
	}
	return a.fleet.readers
}

// reviewText shows the screen to the readers, if it has changed since they saw it.
func (a *Agent) reviewText() {
	if a.unread {
		a.unread = false
		for _, r := range a.readers() {
			r.Showing(a.ID, a.lines)
		}
	}
}

// dropInbox gives up on the messages that wait.
func (a *Agent) dropInbox() {
	for _, m := range a.Inbox {
		a.tellOf(Undelivered, m)
	}
	a.Inbox = nil
}
