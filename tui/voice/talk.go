// Package voice is a client's side of a spoken conversation with the Keeper: it
// carries this machine's microphone to a server, and her speech back.
//
// Nothing recorded while she sounds is sent, and neither is the rest of an utterance
// that began then. A speech is acknowledged only once it has been heard to its end.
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

// Phase is what the person should know to be going on.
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

// News has one field set. Pass its strings through textfmt.Visible before showing them.
type News struct {
	// Started comes first, before the microphone is opened.
	Started *api.VoiceSession
	Phase   Phase
	// Heard is a transcript of the person, and Said one of the Keeper.
	Heard, Said string
	// Fault is something wrong that does not end the conversation.
	Fault string
}

// Options say how to converse.
type Options struct {
	Start api.VoiceStart
	// Programs are the settings of this machine.
	Programs config.Voice
	// Presses are those of the one key. It cuts her off if she is speaking. Otherwise,
	// with push-to-talk, it opens the microphone, or sends what was said; and closing
	// the channel ends the conversation once the turn is over.
	Presses <-chan struct{}
	// Tell is called on Run's goroutine.
	Tell func(News)
}

const (
	startTimeout = 20 * time.Second
	stopTimeout  = time.Second
)

var errLost = fmt.Errorf("%w: the microphone is closed, and nothing that you said will be sent again", rpc.ErrLost)

// Run converses until ctx ends, which is no error. A connection has one
// conversation at a time.
func Run(ctx context.Context, client *rpc.Client, o Options) error {
	kit, err := audio.Find(o.Programs)
	if err != nil {
		return err
	}
	c := &conversation{Options: o, kit: kit, link: newLink(client), state: api.VoiceListening}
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
	kit  *audio.Kit
	link *link
	// programs are the goroutines that wait for audio programs.
	programs sync.WaitGroup

	state api.VoiceState
	// unanswered runs from the end of an utterance until the server's next state.
	unanswered <-chan time.Time
	phase      Phase

	ear
	mouth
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
		if err := c.kit.CheckSpeech(); err != nil {
			return err
		}
	}
	c.Tell(News{Started: &session})
	return nil
}

// linger is how long the server may take to show that a turn is not over.
const linger = 1500 * time.Millisecond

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
			over = time.After(linger)
		}
		feed, piece := c.nextPiece()
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-over:
			return nil
		case <-c.link.client.Done():
			return rpc.ErrLost
		case <-c.link.jammed:
			return errors.New("the connection is too slow for speech, so the microphone is closed")
		case <-c.link.arrived:
			for _, event := range c.link.take() {
				if event.State == api.VoiceEnded {
					return ending(event)
				}
				c.receive(event)
			}
		case <-c.unanswered:
			c.unanswered = nil
		case _, open := <-c.Presses:
			if open {
				c.press()
			} else {
				c.Presses = nil
			}
		case frame := <-c.frames:
			c.hear(frame)
		case err := <-c.recorded:
			return err
		case feed <- piece:
			c.fed()
		case err := <-c.played:
			c.finishSpeech(err)
		}
	}
}

func ending(last api.VoiceEvent) error {
	if last.Fault == "" {
		return errors.New("the server ended the conversation")
	}
	return errors.New(last.Fault)
}

func (c *conversation) receive(event api.VoiceEvent) {
	switch {
	case event.State != "":
		c.state = event.State
		c.unanswered = nil
	case event.Speech != nil:
		c.queue(*event.Speech)
	default:
		c.Tell(News{Heard: event.Heard, Said: event.Said, Fault: event.Fault})
	}
	if c.sounding() && c.frames != nil {
		// One who has yet to speak gets the microphone back when she has finished.
		waiting := c.sent == 0
		c.endUtterance()
		c.wanted = c.wanted || waiting
	}
}

func (c *conversation) press() {
	switch {
	case len(c.speeches) > 0:
		c.cutOff()
		c.wanted = c.handsFree()
	case c.handsFree():
	case c.wanted:
		c.release()
	default:
		c.wanted = true
	}
}

// sounding reports whether she, or her echo, may be in the microphone.
func (c *conversation) sounding() bool {
	return len(c.speeches) > 0 || c.state == api.VoiceSpeaking
}

// advance starts what is due, and tells the phase before a microphone opens.
func (c *conversation) advance(ctx context.Context) {
	if phase := c.currentPhase(); phase != c.phase {
		c.phase = phase
		c.Tell(News{Phase: phase})
	}
	c.play(ctx)
	if c.wanted && c.frames == nil && !c.sounding() {
		c.record(ctx)
	}
}

func (c *conversation) currentPhase() Phase {
	switch {
	case len(c.speeches) > 0:
		return Speaking
	case c.wanted && c.count == 0:
		return Opening
	case c.sounding() || c.spoiled:
		return Speaking
	case c.sent > 0 || c.wanted && !c.handsFree():
		return Listening
	case c.state == api.VoiceThinking || c.unanswered != nil:
		return Thinking
	case c.wanted:
		return Listening
	}
	return Ready
}
