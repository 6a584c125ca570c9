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
	// deadFrames of digital silence, from the start, are taken for a muted microphone.
	deadFrames = int(3 * time.Second / audio.FrameTime)
	// idleFrames without speech close a microphone that a key opened.
	idleFrames = int(8 * time.Second / audio.FrameTime)
	mostFrames = int(api.MaxUtterance / audio.FrameTime)
	// approvalWindow is the longest that an approval can follow her speech.
	approvalWindow = time.Minute
)

const (
	deadFault    = "The microphone gives only digital silence: unmute it, or let this terminal use it."
	idleFault    = "Nothing was heard, so nothing was sent."
	clippedFault = `You began before the microphone was open, so nothing was sent. Wait for "listening".`
)

// ear is the microphone, from one opening until it is closed.
type ear struct {
	wanted   bool
	frames   chan []byte
	recorded chan error
	stop     context.CancelFunc

	detector audio.Detector
	// count is of all frames, and sent of those of the utterance in hand.
	count, sent int
	alive       bool
	// held is all that came since the key, until there is speech in it.
	held [][]byte
	// spoiled is set while the sound in the microphone is one whose start was not sent.
	spoiled bool
}

func (c *conversation) record(ctx context.Context) {
	ctx, c.stop = context.WithCancel(ctx)
	frames := make(chan []byte)
	recorded := make(chan error, 1)
	c.frames = frames
	c.recorded = recorded
	c.programs.Go(func() {
		recorded <- c.kit.Record(ctx, func(frame []byte) {
			select {
			case frames <- frame:
			case <-ctx.Done():
			}
		})
	})
}

// closeMicrophone returns once the recorder has ended, and says why if given a fault.
func (c *conversation) closeMicrophone(fault string) {
	if c.stop != nil {
		c.stop()
		<-c.recorded
	}
	c.ear = ear{}
	if fault != "" {
		c.Tell(News{Fault: fault})
	}
}

func (c *conversation) hear(frame []byte) {
	c.count++
	c.alive = c.alive || !audio.Dead(frame)
	speech, ended := c.detector.Hear(frame)
	muted := !c.alive && c.count == deadFrames
	switch {
	case muted && c.handsFree():
		// A noise gate is as silent until somebody speaks, so the listening goes on.
		c.Tell(News{Fault: deadFault})
	case muted:
		c.closeMicrophone(deadFault)
	case c.sounding() || c.spoiled:
		c.spoiled = c.detector.Busy()
		c.detector.Forget()
	case c.handsFree() || c.sent > 0:
		c.send(speech)
		if ended || c.sent > mostFrames {
			c.endUtterance()
		}
	case len(speech) > 0:
		c.held = append(c.held, frame)
		c.sendHeld()
	case c.count == idleFrames:
		c.closeMicrophone(idleFault)
	default:
		c.held = append(c.held, frame)
	}
}

func (c *conversation) send(frames [][]byte) {
	if len(frames) > 0 {
		c.sent += len(frames)
		notify(c.link, api.VoiceAudio, slices.Concat(frames...))
	}
}

// sendHeld begins an utterance, unless it may be the end of "do not approve it".
func (c *conversation) sendHeld() {
	if time.Since(c.lastPlayed) < approvalWindow && c.detector.Clipped() {
		c.closeMicrophone(clippedFault)
		return
	}
	c.send(c.held)
	c.held = nil
}

func (c *conversation) endUtterance() {
	if c.sent > 0 {
		notify(c.link, api.EndUtterance, rpc.None{})
		c.sent = 0
		c.spoiled = c.detector.Busy()
		c.unanswered = time.After(linger)
	}
	if !c.handsFree() {
		c.closeMicrophone("")
	}
}

// release is the second press. It sends even what was too soft for the detector.
func (c *conversation) release() {
	switch {
	case c.sent > 0, c.count == 0:
	case slices.ContainsFunc(c.held, audio.Audible):
		c.sendHeld()
	case c.alive:
		c.closeMicrophone(idleFault)
	default:
		c.closeMicrophone(deadFault)
	}
	c.endUtterance()
}
