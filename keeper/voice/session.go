package voice

import (
	"context"
	"errors"
	"time"

	"conduit/internal/api"
	"conduit/keeper/voice/router"
)

// A path turns utterances into replies.
type path interface {
	// start calls ready or ends the session, sooner or later.
	start()
	// hear is given the parts of an utterance, and then pause or discard is called.
	hear(pcm []byte)
	pause()
	discard()
	announce(news string)
	// tend does what has fallen due, and says what the path is doing.
	tend(now time.Time) activity
	close()
}

// activity is what a path is doing, from the least to the most.
type activity int

const (
	idle activity = iota
	// occupied is nothing to show the person, but no time to announce anything.
	occupied
	thinking
	// reciting keeps the session deaf, even when the sound is over.
	reciting
)

func (s *Session) run() {
	flushed := make(chan struct{})
	go func() {
		defer close(flushed)
		for e := range s.outbox {
			if err := s.parts.Send(e); err != nil {
				s.end(err)
			}
		}
	}()
	s.path.start()
	s.serve()
	s.path.close()

	if why := context.Cause(s.ctx); s.started != nil {
		s.started <- why
	} else if errors.Is(why, errStopped) {
		s.emit(api.VoiceEvent{State: api.VoiceEnded})
	} else {
		s.emit(api.VoiceEvent{State: api.VoiceEnded, Fault: why.Error()})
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
		changed := s.parts.Changed.Next()
		if s.alarm = (time.Time{}); s.started == nil {
			s.tend(time.Now())
		}
		var due <-chan time.Time
		if !s.alarm.IsZero() {
			due = time.After(time.Until(s.alarm))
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

// reached reports whether a time has come. If not, tend runs again when it does.
func (s *Session) reached(at, now time.Time) bool {
	if !now.Before(at) {
		return true
	}
	if s.alarm.IsZero() || at.Before(s.alarm) {
		s.alarm = at
	}
	return false
}

// tend runs after everything that happens.
func (s *Session) tend(now time.Time) {
	if s.ear.open && s.reached(s.ear.began.Add(api.MaxUtterance+lateEnd), now) {
		s.spoil(errTooLong)
		s.endUtterance()
	}
	if s.floor.unplayed != nil && s.reached(s.floor.soundsUntil.Add(playWithin), now) {
		s.end(errNotPlayed)
	}
	doing := s.path.tend(now)
	if doing == idle && !s.ear.open && !s.floor.taken(now) && s.announce() {
		doing = s.path.tend(now)
	}
	state := api.VoiceListening
	if s.floor.held = doing == reciting; s.floor.taken(now) {
		state = api.VoiceSpeaking
		s.reached(s.floor.freeAt(), now)
	} else if doing == thinking {
		state = api.VoiceThinking
	}
	s.enter(state)
}

func (s *Session) enter(state api.VoiceState) {
	if state != s.state {
		s.state = state
		s.emit(api.VoiceEvent{State: state})
	}
}

// announce tells of the gates that are new, if there are any.
func (s *Session) announce() bool {
	var fresh []api.Gate
	open := map[string]bool{}
	for _, g := range s.parts.Desk.Live.Gates() {
		if open[g.ID] = true; !s.announced[g.ID] && !g.Routine {
			fresh = append(fresh, g)
		}
	}
	if s.announced = open; fresh != nil {
		s.path.announce(router.Waiting(fresh))
	}
	return fresh != nil
}

func (s *Session) emit(e api.VoiceEvent) {
	select {
	case s.outbox <- e:
	default:
		s.end(errBehind)
	}
}

func (s *Session) fault(err error) { s.emit(api.VoiceEvent{Fault: err.Error()}) }

// speak sends the next piece of a speech, unless the person has cut that short.
func (s *Session) speak(piece api.Speech) {
	if s.floor.add(&piece, time.Now()) {
		s.enter(api.VoiceSpeaking)
		s.emit(api.VoiceEvent{Speech: &piece})
	}
}
