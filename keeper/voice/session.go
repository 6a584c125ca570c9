package voice

import (
	"context"
	"errors"
	"time"

	"conduit/internal/api"
	"conduit/internal/timeutil"
	"conduit/keeper/voice/router"
)

// A backend turns utterances into replies. The setting [voice] path selects one.
type backend interface {
	// start must lead to a call of Session.ready, or cancel the session.
	start()
	// sendAudio gets each piece of an utterance. Then pause ends the utterance, or discard
	// drops it.
	sendAudio(pcm []byte)
	pause()
	discard()
	announce(news string)
	// tick does what is due, and returns what the backend is doing.
	tick(now time.Time) activity
	// deadlines are the times at which tick may have something to do. Extra ones are harmless.
	deadlines() []time.Time
	close()
}

// activity is what a backend is doing.
type activity int

const (
	idle activity = iota
	// busy shows as listening, but holds back announcements of new gates.
	busy
	thinking
	// reciting means that a gate is being read out. The microphone is ignored, even between
	// sounds.
	reciting
)

func (s *Session) run() {
	flushed := make(chan struct{})
	go func() {
		defer close(flushed)
		for e := range s.outbox {
			if err := s.deps.Send(e); err != nil {
				s.cancel(err)
			}
		}
	}()
	s.backend.start()
	s.serve()
	s.backend.close()

	if cause := context.Cause(s.ctx); s.started != nil {
		s.started <- cause
	} else if errors.Is(cause, errStopped) {
		s.emit(api.VoiceEvent{State: api.VoiceEnded})
	} else {
		s.emit(api.VoiceEvent{State: api.VoiceEnded, Error: cause.Error()})
	}
	close(s.outbox)
	s.workers.Wait()
	select {
	case <-flushed:
	case <-time.After(flushWithin):
	}
	close(s.done)
}

func (s *Session) serve() {
	for s.ctx.Err() == nil {
		changed := s.deps.Changed.Next()
		var due <-chan time.Time
		if s.started == nil {
			now := time.Now()
			s.tick(now)
			if next := timeutil.Next(now, s.deadlines()...); !next.IsZero() {
				due = time.After(time.Until(next))
			}
		}
		select {
		case do := <-s.inbox:
			do()
		case <-due:
		case <-changed:
		case <-s.ctx.Done():
		}
	}
}

// ready lets Start return.
func (s *Session) ready() {
	if s.started != nil {
		s.started <- nil
		s.started = nil
	}
}

// deadlines are the times at which tick must run even if nothing happens.
func (s *Session) deadlines() []time.Time {
	times := append(s.backend.deadlines(), s.echoGuard.releaseAt())
	if s.capture.open {
		times = append(times, s.capture.began.Add(utteranceTimeout))
	}
	if s.echoGuard.unplayed != nil {
		times = append(times, s.echoGuard.soundsUntil.Add(playWithin))
	}
	return times
}

// tick runs after every event and deadline. It applies time-outs, announces new gates and
// updates the client's state.
func (s *Session) tick(now time.Time) {
	if s.capture.open && timeutil.Passed(now, s.capture.began, utteranceTimeout) {
		s.dropUtterance(errTooLong)
		s.endUtterance()
	}
	if s.echoGuard.unplayed != nil && timeutil.Passed(now, s.echoGuard.soundsUntil, playWithin) {
		s.cancel(errNotPlayed)
	}
	doing := s.backend.tick(now)
	if doing == idle && !s.capture.open && !s.echoGuard.active(now) {
		fresh := s.takeNewGates()
		if fresh != nil {
			s.backend.announce(router.Waiting(fresh))
			doing = s.backend.tick(now)
		}
	}
	state := api.VoiceListening
	s.echoGuard.forced = doing == reciting
	if s.echoGuard.active(now) {
		state = api.VoiceSpeaking
	} else if doing == thinking {
		state = api.VoiceThinking
	}
	s.setState(state)
}

func (s *Session) setState(state api.VoiceState) {
	if state != s.state {
		s.state = state
		s.emit(api.VoiceEvent{State: state})
	}
}

// takeNewGates returns the gates that have not been announced, and marks them as announced.
func (s *Session) takeNewGates() []api.Gate {
	var fresh []api.Gate
	open := map[string]bool{}
	for _, g := range s.deps.ToolContext.Live.Gates() {
		open[g.ID] = true
		if !s.announced[g.ID] && !g.Routine {
			fresh = append(fresh, g)
		}
	}
	s.announced = open
	return fresh
}

func (s *Session) emit(e api.VoiceEvent) {
	select {
	case s.outbox <- e:
	default:
		s.cancel(errBehind)
	}
}

func (s *Session) reportError(err error) { s.emit(api.VoiceEvent{Error: err.Error()}) }

// speak sends the next piece of a speech, unless the person has cut that short.
func (s *Session) speak(piece api.Speech) {
	wanted := s.echoGuard.add(&piece, time.Now())
	if wanted {
		s.setState(api.VoiceSpeaking)
		s.emit(api.VoiceEvent{Speech: &piece})
	}
}
