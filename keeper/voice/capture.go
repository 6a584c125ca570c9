package voice

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"conduit/internal/api"
	"conduit/internal/timeutil"
)

const (
	// loudLevel is the root mean square above which audio may be speech: -40 dB.
	loudLevel = 330
	// maxPiece is the most bytes whose loudness is measured together, so that silence cannot
	// average out a word.
	maxPiece = 2 * api.VoiceInRate / 10
	// utteranceTimeout is how long an utterance may stay open: the longest one, and some
	// time for its end to arrive.
	utteranceTimeout = api.MaxUtterance + 5*time.Second
	// maxAhead is how far audio may run ahead of the clock, as it does after a stall.
	maxAhead = 2 * api.MaxUtterance
	// minPieceTime is the least that a piece counts for against maxAhead.
	minPieceTime = 5 * time.Millisecond
)

var (
	errTooLong = fmt.Errorf("that was over %v of speech, so it was dropped; say it in parts", api.MaxUtterance)
	errTooFast = errors.New("audio is coming faster than speech; check that record under [voice] gives 16 kHz mono")
	errNotPCM  = errors.New("the audio is not whole 16-bit samples; check record under [voice]")
	errOverlap = errors.New("that began while the reply was still playing, so it was dropped; say it again")
	errNoWords = errors.New("no words were heard; check the microphone, and say it again")
)

// capture tracks the microphone's audio.
type capture struct {
	utterance
	// audioEndsAt is when the audio received so far would end if it were played in real time.
	audioEndsAt time.Time
}

// utterance is the person's latest utterance, open or ended.
type utterance struct {
	open             bool
	began, lastSound time.Time
	// length is the duration of all its audio, and sinceFirstSound that of the part from the
	// first loud piece on.
	length, sinceFirstSound time.Duration
	// forwarding means that the backend has had some audio, and still needs a pause or a
	// discard.
	forwarding bool
	// dropped means that the rest of it is ignored. dropReported means that the person has
	// been told why.
	dropped, dropReported bool
	// unreliable means that it may lack some of the person's words, or hold the session's own
	// speech. It then cannot approve a gate.
	unreliable bool
}

func isLoud(pcm []byte) bool {
	var energy int64
	for at := 0; at+1 < len(pcm); at += 2 {
		sample := int64(int16(binary.LittleEndian.Uint16(pcm[at:])))
		energy += sample * sample
	}
	return energy > loudLevel*loudLevel*int64(len(pcm)/2)
}

// receiveAudio passes a piece of audio to the backend, unless it may hold the session's
// own speech.
func (s *Session) receiveAudio(pcm []byte, now time.Time) {
	e := &s.capture
	length := lengthOf(pcm, api.VoiceInRate)
	loud := isLoud(pcm)
	if !e.open {
		e.utterance = utterance{open: true, began: now, lastSound: now, unreliable: s.echoGuard.active(now)}
	}
	e.length += length
	if loud || e.sinceFirstSound > 0 {
		e.sinceFirstSound += length
	}
	if loud {
		e.lastSound = now
	}
	// Sound that comes in a burst was captured earlier than it arrived.
	if e.sinceFirstSound > 0 && now.Add(-e.sinceFirstSound).Before(timeutil.Later(s.echoGuard.silentAt, s.echoGuard.mightSoundUntil)) {
		e.unreliable = true
	}
	e.audioEndsAt = timeutil.Later(e.audioEndsAt, now).Add(max(length, minPieceTime))
	switch {
	case e.audioEndsAt.Sub(now) > maxAhead:
		s.cancel(errTooFast)
	case len(pcm)%2 != 0:
		s.dropUtterance(errNotPCM)
	case e.length > api.MaxUtterance:
		s.dropUtterance(errTooLong)
	case s.echoGuard.active(now):
		// Audio from before the reply began is kept. If a word is lost under the reply, the rest
		// is dropped.
		s.pause()
		e.dropped = e.dropped || loud
		e.unreliable = e.unreliable || loud
	case e.dropped && loud:
		s.dropUtterance(errOverlap)
	case !e.dropped:
		e.forwarding = true
		s.backend.sendAudio(pcm)
	}
}

// dropUtterance drops the utterance, and says why once.
func (s *Session) dropUtterance(cause error) {
	e := &s.capture
	if e.forwarding {
		s.backend.discard()
	}
	if !e.dropReported {
		s.reportError(cause)
	}
	e.forwarding = false
	e.dropped = true
	e.dropReported = true
	e.unreliable = true
}

func (s *Session) pause() {
	if s.capture.forwarding {
		s.capture.forwarding = false
		s.backend.pause()
	}
}

func (s *Session) endUtterance() {
	s.pause()
	s.capture.open = false
	s.state = "" // clearing the state makes the next tick send it again
}
