package tui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/client"
	"conduit/tui/view"
	"conduit/tui/voice"
)

// A conversation ends after voiceIdle with nothing said, since an open stream is
// paid for. That outlasts the minute in which a read-out can be approved.
const voiceIdle = 75 * time.Second

// voicing is push-to-talk: the latest conversation, and what is shown of it.
type voicing struct {
	*conversation
	name string
	// phase is empty unless something is going on.
	phase voice.Phase
	// transcript is of the latest turn.
	transcript []view.Remark
	fade, idle alarm
}

// conversation is one voice.Run, on one machine.
type conversation struct {
	conn    *client.Conn
	presses chan struct{}
	news    chan voice.News
	ctx     context.Context
	end     context.CancelFunc
	// err is set once done is closed.
	done chan struct{}
	err  error
}

type (
	voiceNews struct {
		from *conversation
		voice.News
	}
	voiceEnded struct{ from *conversation }
	voiceFaded struct{}
	voiceIdled struct{}
)

// talk is the key. A conversation starts on the machine of the gate that is being
// decided, or else of the project in view.
func (m *model) talk() tea.Cmd {
	v := &m.voice
	mc := m.current()
	if g, open := m.gates.Current(); open {
		mc, _ = m.machines.Locate(g.ID)
	}
	var listen tea.Cmd
	if v.conversation == nil || v.ctx.Err() != nil || v.phase == "" && v.conn != mc.Conn() {
		v.start(m, mc.Conn())
		listen = v.next
	}
	if v.phase == "" {
		v.transcript = nil
		v.enter(m, voice.Opening)
	}
	select {
	case v.presses <- struct{}{}:
	default:
	}
	return listen
}

func (v *voicing) start(m *model, conn *client.Conn) {
	v.hush()
	last := v.conversation
	c := &conversation{conn: conn, presses: make(chan struct{}, 4), news: make(chan voice.News), done: make(chan struct{})}
	c.ctx, c.end = context.WithCancel(context.Background())
	v.conversation = c
	options := voice.Options{Start: api.VoiceStart{Mode: api.PushToTalk}, Programs: m.options.Config.Voice, Presses: c.presses, Tell: c.tell}
	go func() {
		defer close(c.done)
		if last != nil {
			<-last.done
		}
		c.err = voice.Run(c.ctx, conn.Client(), options)
	}()
}

func (c *conversation) tell(event voice.News) {
	select {
	case c.news <- event:
	case <-c.ctx.Done():
	}
}

// next is the command that waits for more.
func (c *conversation) next() tea.Msg {
	select {
	case event := <-c.news:
		return voiceNews{c, event}
	case <-c.done:
		return voiceEnded{c}
	}
}

// update is given the messages that the model does not know.
func (v *voicing) update(m *model, msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case voiceNews:
		if msg.from == v.conversation {
			v.take(m, msg.News)
			return v.next
		}
	case voiceEnded:
		if msg.from == v.conversation {
			v.hush()
			if v.err != nil {
				v.fail(m, v.err.Error())
			}
			v.enter(m, "")
		}
	case voiceFaded:
		if v.phase == "" {
			v.transcript = nil
		}
	case voiceIdled:
		if v.phase == "" {
			v.hush()
		}
	}
	return nil
}

func (v *voicing) take(m *model, event voice.News) {
	phase := v.phase
	switch {
	case event.Started != nil:
		v.name = event.Started.Name
		v.add(view.Remark{Text: "Your voice goes to " + event.Started.Destination + "."})
	case event.Heard != "":
		v.transcript = []view.Remark{{Speaker: "You", Text: event.Heard}}
	case event.Said != "":
		v.add(view.Remark{Speaker: v.name, Text: event.Said})
	case event.Fault != "":
		v.fail(m, event.Fault)
	case event.Phase == voice.Ready:
		phase = ""
	case event.Phase != "":
		phase = event.Phase
	}
	v.enter(m, phase)
}

// fail shows a fault. Under a modal that is a notice, which a tap shows whole.
func (v *voicing) fail(m *model, fault string) {
	v.add(view.Remark{IsError: true, Text: fault})
	if m.deciding() {
		m.Tell(fault)
	}
}

func (v *voicing) add(r view.Remark) {
	const kept = 4
	v.transcript = append(v.transcript[max(len(v.transcript)+1-kept, 0):], r)
}

// enter sets the phase, and the timers that run while nothing is going on.
func (v *voicing) enter(m *model, phase voice.Phase) {
	var fade, idle time.Time
	v.phase = phase
	if phase == "" {
		fade = time.Now().Add(noticeTime)
		idle = time.Now().Add(voiceIdle)
		for _, r := range v.transcript {
			if r.IsError { // the rest has been heard, and needs no time to read
				fade = fade.Add(time.Duration(len(r.Text)) * letterTime)
			}
		}
	}
	v.fade.set(fade, m.send, voiceFaded{})
	v.idle.set(idle, m.send, voiceIdled{})
}

// hush ends the conversation without waiting.
func (v *voicing) hush() {
	if v.conversation != nil {
		v.end()
	}
}

// close returns once no audio program runs.
func (v *voicing) close() {
	v.hush()
	if v.conversation != nil {
		<-v.done
	}
}
