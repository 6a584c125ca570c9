package voicetest

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"conduit/internal/api"
	"conduit/internal/broadcast"
)

// Client is the client's side of a session.
type Client interface {
	Hear(pcm []byte)
	EndUtterance()
	Played(api.Played)
}

// Person plays a client, and the person at it.
type Person struct {
	// Client must be set before the session starts.
	Client
	// FrameInterval is the time between frames of audio. It starts at the pace of speech.
	FrameInterval time.Duration

	tb      testing.TB
	changed broadcast.Signal

	mu     sync.Mutex
	events []api.VoiceEvent
	// read is how many events have been waited for.
	read int
}

// NewPerson logs all that the person was told, if the test fails.
func NewPerson(tb testing.TB) *Person {
	tb.Helper()
	p := &Person{tb: tb, FrameInterval: 32 * time.Millisecond}
	tb.Cleanup(func() {
		for _, e := range p.Events() {
			if tb.Failed() && e.Speech == nil {
				tb.Logf("%+v", e)
			}
		}
	})
	return p
}

// Tell gives the person an event.
func (p *Person) Tell(e api.VoiceEvent) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.events = append(p.events, e)
	p.changed.Raise()
}

// Events is all that they have been told.
func (p *Person) Events() []api.VoiceEvent {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.events)
}

// Await returns the next event that matches, and passes over those before it.
func (p *Person) Await(what string, match func(api.VoiceEvent) bool) api.VoiceEvent {
	p.tb.Helper()
	for late := time.After(time.Minute); ; {
		changed := p.changed.Next()
		for _, e := range p.Events()[p.read:] {
			p.read++
			if match(e) {
				return e
			}
		}
		select {
		case <-changed:
		case <-late:
			p.tb.Fatalf("waited a minute for %s", what)
		}
	}
}

// AwaitState waits for the session to enter a state.
func (p *Person) AwaitState(state api.VoiceState) api.VoiceEvent {
	p.tb.Helper()
	return p.Await(string(state), func(e api.VoiceEvent) bool { return e.State == state })
}

// AwaitFault waits for the next fault, which must have all the parts.
func (p *Person) AwaitFault(parts ...string) {
	p.tb.Helper()
	p.expect(p.Await("a fault", func(e api.VoiceEvent) bool { return e.Error != "" }).Error, parts)
}

// Utter sends a phrase frame by frame, and leaves the utterance open.
func (p *Person) Utter(phrase Phrase) {
	const frameBytes = 1024
	pace := time.NewTicker(p.FrameInterval)
	defer pace.Stop()
	for frame := range slices.Chunk(Recording(phrase), frameBytes) {
		<-pace.C
		p.Hear(frame)
	}
}

// Say is a whole utterance.
func (p *Person) Say(phrase Phrase) {
	p.Utter(phrase)
	p.EndUtterance()
}

// Receive waits for the next reply, which must have all the parts, and returns the
// ID of its speech without playing it.
func (p *Person) Receive(parts ...string) (id int) {
	p.tb.Helper()
	said := ""
	p.Await("a reply", func(e api.VoiceEvent) bool {
		said += e.Said
		if e.Speech != nil && e.Speech.End {
			id = e.Speech.ID
		}
		return said != "" && id != 0
	})
	p.expect(said, parts)
	return id
}

// Listen is Receive, and then plays the reply and waits for its echo to die away.
func (p *Person) Listen(parts ...string) {
	p.tb.Helper()
	p.Played(api.Played{ID: p.Receive(parts...)})
	p.Await("the end of the reply", func(e api.VoiceEvent) bool { return e.State != "" && e.State != api.VoiceSpeaking })
}

// Ask says a phrase, and listens to the reply.
func (p *Person) Ask(phrase Phrase, reply ...string) {
	p.tb.Helper()
	p.Say(phrase)
	p.Listen(reply...)
}

func (p *Person) expect(text string, parts []string) {
	p.tb.Helper()
	if slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) }) {
		p.tb.Fatalf("the person was told %q, which lacks some of %q", text, parts)
	}
}
