package voice

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"conduit/internal/timeutil"

	"conduit/internal/api"
)

const (
	// loudLevel is the root mean square above which audio may be speech: -40 dB.
	loudLevel = 330
	// maxPiece is as many bytes as are judged at once, so that silence cannot hide a word.
	maxPiece = 2 * api.VoiceInRate / 10
	// utteranceTimeout is how long an utterance may stay open: the longest one, and some
	// time for its end to arrive.
	utteranceTimeout = api.MaxUtterance + 5*time.Second
	// maxAhead is how far audio may run ahead of the clock, as it does after a stall.
	maxAhead = 2 * api.MaxUtterance
	// leastPiece is what the smallest piece counts for against that.
	leastPiece = 5 * time.Millisecond
)

var (
	errTooLong   = fmt.Errorf("that was over %v of speech, so it was dropped; say it in parts", api.MaxUtterance)
	errTooFast   = errors.New("audio is coming faster than speech; check that record under [voice] gives 16 kHz mono")
	errNotPCM    = errors.New("the audio is not whole 16-bit samples; check record under [voice]")
	errOverlap   = errors.New("that began while the reply was still playing, so it was dropped; say it again")
	errHeardNone = errors.New("no words were heard; check the microphone, and say it again")
)

// ear follows the person's utterances.
type ear struct {
	utterance
	// paidUntil is when the audio so far would have ended, at the pace of speech.
	paidUntil time.Time
}

// utterance is the latest one, whether or not it is still open.
type utterance struct {
	open             bool
	began, lastSound time.Time
	// length is that of all its audio, and sounding that from its first sound on.
	length, sounding time.Duration
	// passing means that the path has been given some, and is owed an end.
	passing bool
	// spoilt means that the rest is dropped, and excused that the person knows why.
	spoilt, excused bool
	// doubtful means that it may lack words of the person's, or hold the session's own.
	doubtful bool
}

func isLoud(pcm []byte) bool {
	var energy int64
	for at := 0; at+1 < len(pcm); at += 2 {
		sample := int64(int16(binary.LittleEndian.Uint16(pcm[at:])))
		energy += sample * sample
	}
	return energy > loudLevel*loudLevel*int64(len(pcm)/2)
}

// hear passes a piece of audio to the path, if it can only be the person's.
func (s *Session) hear(pcm []byte, now time.Time) {
	e := &s.ear
	length := lengthOf(pcm, api.VoiceInRate)
	loud := isLoud(pcm)
	if !e.open {
		e.utterance = utterance{open: true, began: now, lastSound: now, doubtful: s.floor.taken(now)}
	}
	e.length += length
	if loud || e.sounding > 0 {
		e.sounding += length
	}
	if loud {
		e.lastSound = now
	}
	// Sound that comes in a burst was captured earlier than it arrived.
	if e.sounding > 0 && now.Add(-e.sounding).Before(timeutil.Later(s.floor.silentAt, s.floor.mightSoundUntil)) {
		e.doubtful = true
	}
	e.paidUntil = timeutil.Later(e.paidUntil, now).Add(max(length, leastPiece))
	switch {
	case e.paidUntil.Sub(now) > maxAhead:
		s.end(errTooFast)
	case len(pcm)%2 != 0:
		s.spoil(errNotPCM)
	case e.length > api.MaxUtterance:
		s.spoil(errTooLong)
	case s.floor.taken(now):
		// What was heard before a reply began stands. What follows a lost word may not.
		s.pause()
		e.spoilt = e.spoilt || loud
		e.doubtful = e.doubtful || loud
	case e.spoilt && loud:
		s.spoil(errOverlap)
	case !e.spoilt:
		e.passing = true
		s.path.hear(pcm)
	}
}

// spoil drops the utterance, and says why once.
func (s *Session) spoil(why error) {
	e := &s.ear
	if e.passing {
		s.path.discard()
	}
	if !e.excused {
		s.fault(why)
	}
	e.passing = false
	e.spoilt = true
	e.excused = true
	e.doubtful = true
}

func (s *Session) pause() {
	if s.ear.passing {
		s.ear.passing = false
		s.path.pause()
	}
}

func (s *Session) endUtterance() {
	s.pause()
	s.ear.open = false
	s.state = "" // which has the state told again
}
