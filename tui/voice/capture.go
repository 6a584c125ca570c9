package voice

import (
	"context"
	"slices"
	"time"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/voice/audio"
)

const (
	// mutedFrames of digital silence, from the start, are taken for a muted microphone.
	mutedFrames = int(3 * time.Second / audio.FrameTime)
	// idleFrames without speech close a microphone that a key opened.
	idleFrames = int(8 * time.Second / audio.FrameTime)
	maxFrames  = int(api.MaxUtterance / audio.FrameTime)
	// approvalWindow is how long after the Keeper's speech a spoken approval still counts.
	approvalWindow = time.Minute
)

const (
	mutedMessage   = "The microphone gives only digital silence: unmute it, or let this terminal use it."
	idleMessage    = "Nothing was heard, so nothing was sent."
	clippedMessage = `You began before the microphone was open, so nothing was sent. Wait for "listening".`
)

// capture is the state of the microphone, from one opening until it is closed.
type capture struct {
	wanted   bool
	frames   chan []byte
	recorded chan error
	stop     context.CancelFunc

	detector audio.Detector
	// count is the number of frames recorded, and sent the number sent of the current
	// utterance.
	count, sent int
	gotSignal   bool
	// buffered holds the frames since the key press, until speech is detected in them.
	buffered [][]byte
	// dropped is set during an utterance whose start was not sent, so that its rest is
	// dropped too.
	dropped bool
}

func (c *conversation) record(ctx context.Context) {
	ctx, c.stop = context.WithCancel(ctx)
	frames := make(chan []byte)
	recorded := make(chan error, 1)
	c.frames = frames
	c.recorded = recorded
	c.programs.Go(func() {
		recorded <- c.audio.Record(ctx, func(frame []byte) {
			select {
			case frames <- frame:
			case <-ctx.Done():
			}
		})
	})
}

// closeMicrophone returns once the recorder has ended. It reports failure, unless that is
// empty.
func (c *conversation) closeMicrophone(failure string) {
	if c.stop != nil {
		c.stop()
		<-c.recorded
	}
	c.capture = capture{}
	if failure != "" {
		c.OnEvent(Event{Failure: failure})
	}
}

func (c *conversation) handleFrame(frame []byte) {
	c.count++
	c.gotSignal = c.gotSignal || !audio.IsSilent(frame)
	speech, ended := c.detector.Feed(frame)
	muted := !c.gotSignal && c.count == mutedFrames
	switch {
	case muted && c.handsFree():
		// A microphone with a noise gate also gives digital silence, so keep listening.
		c.OnEvent(Event{Failure: mutedMessage})
	case muted:
		c.closeMicrophone(mutedMessage)
	case c.speaking() || c.dropped:
		c.dropped = c.detector.Busy()
		c.detector.DropLead()
	case c.handsFree() || c.sent > 0:
		c.send(speech)
		if ended || c.sent > maxFrames {
			c.endUtterance()
		}
	case len(speech) > 0:
		c.buffered = append(c.buffered, frame)
		c.sendBuffered()
	case c.count == idleFrames:
		c.closeMicrophone(idleMessage)
	default:
		c.buffered = append(c.buffered, frame)
	}
}

func (c *conversation) send(frames [][]byte) {
	if len(frames) > 0 {
		c.sent += len(frames)
		notify(c.link, api.VoiceAudio, slices.Concat(frames...))
	}
}

// sendBuffered starts sending an utterance. If its start was cut off it is dropped, since
// "do not approve it" could arrive as "approve it".
func (c *conversation) sendBuffered() {
	if time.Since(c.lastPlayed) < approvalWindow && c.detector.Clipped() {
		c.closeMicrophone(clippedMessage)
		return
	}
	c.send(c.buffered)
	c.buffered = nil
}

func (c *conversation) endUtterance() {
	if c.sent > 0 {
		notify(c.link, api.EndUtterance, rpc.None{})
		c.sent = 0
		c.dropped = c.detector.Busy()
		c.replyTimeout = time.After(turnGrace)
	}
	if !c.handsFree() {
		c.closeMicrophone("")
	}
}

// release handles the second press of the key. It sends even speech that was too soft for
// the detector.
func (c *conversation) release() {
	switch {
	case c.sent > 0, c.count == 0:
	case slices.ContainsFunc(c.buffered, audio.Audible):
		c.sendBuffered()
	case c.gotSignal:
		c.closeMicrophone(idleMessage)
	default:
		c.closeMicrophone(mutedMessage)
	}
	c.endUtterance()
}
