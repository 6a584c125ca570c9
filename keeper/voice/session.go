package voice

import (
	"context"
	"errors"
	"time"

	"conduit/internal/timeutil"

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
	// deadlines are the times at which tend may have something to do. Extra ones are harmless.
	deadlines() []time.Time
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
		var due <-chan time.Time
		if s.started == nil {
			now := time.Now()
			s.tend(now)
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
	times := append(s.path.deadlines(), s.floor.freeAt())
	if s.ear.open {
		times = append(times, s.ear.began.Add(utteranceTimeout))
	}
	if s.floor.unplayed != nil {
		times = append(times, s.floor.soundsUntil.Add(playWithin))
	}
	return times
}

// tend runs after everything that happens.
func (s *Session) tend(now time.Time) {
	if s.ear.open && timeutil.Passed(now, s.ear.began, utteranceTimeout) {
		s.spoil(errTooLong)
		s.endUtterance()
	}
	if s.floor.unplayed != nil && timeutil.Passed(now, s.floor.soundsUntil, playWithin) {
		s.end(errNotPlayed)
	}
	doing := s.path.tend(now)
	if doing == idle && !s.ear.open && !s.floor.taken(now) {
		fresh := s.takeNewGates()
		if fresh != nil {
			s.path.announce(router.Waiting(fresh))
			doing = s.path.tend(now)
		}
	}
	state := api.VoiceListening
	s.floor.held = doing == reciting
	if s.floor.taken(now) {
		state = api.VoiceSpeaking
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

// takeNewGates returns the gates that have not been announced, and marks them as announced.
func (s *Session) takeNewGates() []api.Gate {
	var fresh []api.Gate
	open := map[string]bool{}
	for _, g := range s.parts.Desk.Live.Gates() {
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
		s.end(errBehind)
	}
}

func (s *Session) fault(err error) { s.emit(api.VoiceEvent{Fault: err.Error()}) }

// speak sends the next piece of a speech, unless the person has cut that short.
func (s *Session) speak(piece api.Speech) {
	wanted := s.floor.add(&piece, time.Now())
	if wanted {
		s.enter(api.VoiceSpeaking)
		s.emit(api.VoiceEvent{Speech: &piece})
	}
}
