// Package voice is a client's side of a spoken conversation with the Keeper: it sends
// this machine's microphone to a server, and plays the Keeper's speech.
//
// Nothing recorded during playback is sent, and neither is the rest of an utterance
// that began then. A speech is acknowledged only once it has been played to its end.
// Nothing is sent twice, and no audio program outlives Run.
package voice

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/store/config"
	"conduit/tui/voice/audio"
)

// Phase is the state of the conversation, as shown to the person.
type Phase string

// The phases. With push-to-talk, the microphone is open in Opening and Listening
// alone; hands-free, it always is.
const (
	Ready     Phase = "ready"
	Opening   Phase = "opening"
	Listening Phase = "listening"
	Thinking  Phase = "thinking"
	Speaking  Phase = "speaking"
)

// Event has one field set. Pass its strings through textfmt.Visible before showing them.
type Event struct {
	// Started comes first, before the microphone is opened.
	Started *api.VoiceSession
	Phase   Phase
	// Heard is a transcript of the person, and Said one of the Keeper.
	Heard, Said string
	// Failure is an error that does not end the conversation.
	Failure string
}

// Options say how to converse.
type Options struct {
	Start api.VoiceStart
	// Programs are the settings of this machine.
	Programs config.Voice
	// Presses gets each press of the talk key. A press interrupts the Keeper's speech.
	// Otherwise, with push-to-talk, it opens the microphone or sends what was said. Closing
	// the channel ends the conversation once the turn is over.
	Presses <-chan struct{}
	// OnEvent is called on Run's goroutine.
	OnEvent func(Event)
}

const (
	startTimeout = 20 * time.Second
	stopTimeout  = time.Second
)

var errLost = fmt.Errorf("%w: the microphone is closed, and nothing that you said will be sent again", rpc.ErrLost)

// Run converses until ctx ends, which is no error. A connection has one
// conversation at a time.
func Run(ctx context.Context, client *rpc.Client, o Options) error {
	programs, err := audio.Find(o.Programs)
	if err != nil {
		return err
	}
	c := &conversation{Options: o, audio: programs, link: newLink(client), state: api.VoiceListening}
	defer c.link.close()
	err = c.start(ctx)
	if err == nil {
		err = c.converse(ctx)
	}
	switch {
	case ctx.Err() != nil:
		return nil
	case errors.Is(err, rpc.ErrLost):
		return errLost
	}
	return err
}

type conversation struct {
	Options
	audio *audio.Programs
	link  *link
	// programs are the goroutines that wait for audio programs.
	programs sync.WaitGroup

	state api.VoiceState
	// replyTimeout runs from the end of an utterance until the server's next state.
	replyTimeout <-chan time.Time
	phase        Phase

	capture
	playback
}

func (c *conversation) handsFree() bool { return c.Start.Mode == api.WakeWord }

func (c *conversation) start(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	session, err := api.StartVoice.Call(ctx, c.link.client, c.Start)
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("the server does not start the conversation; see `conduit doctor`")
	} else if err != nil {
		return err
	}
	if !session.Live {
		if err := c.audio.CheckSpeech(); err != nil {
			return err
		}
	}
	c.OnEvent(Event{Started: &session})
	return nil
}

// turnGrace is how long the server may take to show that a turn is not over.
const turnGrace = 1500 * time.Millisecond

func (c *conversation) converse(ctx context.Context) error {
	defer c.programs.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c.wanted = c.handsFree()
	if len(c.Presses) > 0 {
		<-c.Presses
		c.press()
	}
	for {
		c.advance(ctx)
		var over <-chan time.Time
		if c.Presses == nil && c.phase == Ready {
			over = time.After(turnGrace)
		}
		feed, piece := c.nextPiece()
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-over:
			return nil
		case <-c.link.client.Done():
			return rpc.ErrLost
		case <-c.link.overflowed:
			return errors.New("the connection is too slow for speech, so the microphone is closed")
		case <-c.link.arrived:
			for _, event := range c.link.drain() {
				if event.State == api.VoiceEnded {
					return endError(event)
				}
				c.receive(event)
			}
		case <-c.replyTimeout:
			c.replyTimeout = nil
		case _, open := <-c.Presses:
			if open {
				c.press()
			} else {
				c.Presses = nil
			}
		case frame := <-c.frames:
			c.handleFrame(frame)
		case err := <-c.recorded:
			return err
		case feed <- piece:
			c.dropPiece()
		case err := <-c.played:
			c.finishSpeech(err)
		}
	}
}

func endError(last api.VoiceEvent) error {
	if last.Error == "" {
		return errors.New("the server ended the conversation")
	}
	return errors.New(last.Error)
}

func (c *conversation) receive(event api.VoiceEvent) {
	switch {
	case event.State != "":
		c.state = event.State
		c.replyTimeout = nil
	case event.Speech != nil:
		c.queue(*event.Speech)
	default:
		c.OnEvent(Event{Heard: event.Heard, Said: event.Said, Failure: event.Error})
	}
	if c.speaking() && c.frames != nil {
		// If the person had not begun to speak, the microphone reopens after playback.
		waiting := c.sent == 0
		c.endUtterance()
		c.wanted = c.wanted || waiting
	}
}

func (c *conversation) press() {
	switch {
	case len(c.speeches) > 0:
		c.interruptSpeech()
		c.wanted = c.handsFree()
	case c.handsFree():
	case c.wanted:
		c.release()
	default:
		c.wanted = true
	}
}

// speaking reports whether the Keeper's speech, or its echo, may reach the microphone.
func (c *conversation) speaking() bool {
	return len(c.speeches) > 0 || c.state == api.VoiceSpeaking
}

// advance reports the phase, and then starts playback or recording if either is due.
func (c *conversation) advance(ctx context.Context) {
	if phase := c.currentPhase(); phase != c.phase {
		c.phase = phase
		c.OnEvent(Event{Phase: phase})
	}
	c.play(ctx)
	if c.wanted && c.frames == nil && !c.speaking() {
		c.record(ctx)
	}
}

func (c *conversation) currentPhase() Phase {
	switch {
	case len(c.speeches) > 0:
		return Speaking
	case c.wanted && c.count == 0:
		return Opening
	case c.speaking() || c.dropped:
		return Speaking
	case c.sent > 0 || c.wanted && !c.handsFree():
		return Listening
	case c.state == api.VoiceThinking || c.replyTimeout != nil:
		return Thinking
	case c.wanted:
		return Listening
	}
	return Ready
}
