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

// A conversation ends after voiceIdle with nothing said, since an open stream costs money.
// That is longer than the minute in which a proposal that was read out can be approved.
const voiceIdle = 75 * time.Second

// voiceSession is push-to-talk: the latest conversation, and what is shown of it.
type voiceSession struct {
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
	events  chan voice.Event
	ctx     context.Context
	cancel  context.CancelFunc
	// err is set once done is closed.
	done chan struct{}
	err  error
}

type (
	voiceEvent struct {
		from *conversation
		voice.Event
	}
	voiceEnded struct{ from *conversation }
	voiceFaded struct{}
	voiceIdled struct{}
)

// pushToTalk handles the talk key. A conversation starts on the machine of the gate that
// is being decided, or else of the project in view.
func (m *model) pushToTalk() tea.Cmd {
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
		v.setPhase(m, voice.Opening)
	}
	select {
	case v.presses <- struct{}{}:
	default:
	}
	return listen
}

func (v *voiceSession) start(m *model, conn *client.Conn) {
	v.stop()
	last := v.conversation
	c := &conversation{conn: conn, presses: make(chan struct{}, 4), events: make(chan voice.Event), done: make(chan struct{})}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	v.conversation = c
	options := voice.Options{Start: api.VoiceStart{Mode: api.PushToTalk}, Programs: m.options.Config.Voice, Presses: c.presses, OnEvent: c.emit}
	go func() {
		defer close(c.done)
		if last != nil {
			<-last.done
		}
		c.err = voice.Run(c.ctx, conn.Client(), options)
	}()
}

func (c *conversation) emit(event voice.Event) {
	select {
	case c.events <- event:
	case <-c.ctx.Done():
	}
}

// next is a tea.Cmd that waits for the conversation's next event.
func (c *conversation) next() tea.Msg {
	select {
	case event := <-c.events:
		return voiceEvent{c, event}
	case <-c.done:
		return voiceEnded{c}
	}
}

// update is given the messages that the model does not know.
func (v *voiceSession) update(m *model, msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case voiceEvent:
		if msg.from == v.conversation {
			v.applyEvent(m, msg.Event)
			return v.next
		}
	case voiceEnded:
		if msg.from == v.conversation {
			v.stop()
			if v.err != nil {
				v.fail(m, v.err.Error())
			}
			v.setPhase(m, "")
		}
	case voiceFaded:
		if v.phase == "" {
			v.transcript = nil
		}
	case voiceIdled:
		if v.phase == "" {
			v.stop()
		}
	}
	return nil
}

func (v *voiceSession) applyEvent(m *model, event voice.Event) {
	phase := v.phase
	switch {
	case event.Started != nil:
		v.name = event.Started.Name
		v.add(view.Remark{Text: "Your voice goes to " + event.Started.Destination + "."})
	case event.Heard != "":
		v.transcript = []view.Remark{{Speaker: "You", Text: event.Heard}}
	case event.Said != "":
		v.add(view.Remark{Speaker: v.name, Text: event.Said})
	case event.Failure != "":
		v.fail(m, event.Failure)
	case event.Phase == voice.Ready:
		phase = ""
	case event.Phase != "":
		phase = event.Phase
	}
	v.setPhase(m, phase)
}

// fail adds an error to the transcript. While a gate's modal is open it is also a notice,
// which a tap shows whole.
func (v *voiceSession) fail(m *model, failure string) {
	v.add(view.Remark{IsError: true, Text: failure})
	if m.deciding() {
		m.Notify(failure)
	}
}

func (v *voiceSession) add(r view.Remark) {
	const kept = 4
	v.transcript = append(v.transcript[max(len(v.transcript)+1-kept, 0):], r)
}

// setPhase sets the phase, and the timers that run while nothing is going on.
func (v *voiceSession) setPhase(m *model, phase voice.Phase) {
	var fade, idle time.Time
	v.phase = phase
	if phase == "" {
		fade = time.Now().Add(noticeTime)
		idle = time.Now().Add(voiceIdle)
		for _, r := range v.transcript {
			if r.IsError { // the rest has been heard, and needs no time to read
				fade = fade.Add(time.Duration(len(r.Text)) * readTimePerChar)
			}
		}
	}
	v.fade.set(fade, m.send, voiceFaded{})
	v.idle.set(idle, m.send, voiceIdled{})
}

// stop ends the conversation without waiting.
func (v *voiceSession) stop() {
	if v.conversation != nil {
		v.cancel()
	}
}

// close returns once no audio program runs.
func (v *voiceSession) close() {
	v.stop()
	if v.conversation != nil {
		<-v.done
	}
}
