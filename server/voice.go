package server

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"

	"conduit/keeper/voice"
	"conduit/wire"
)

// voicing holds the server's latest voice session, which may have ended.
type voicing struct{ latest atomic.Pointer[talker] }

// talker is a voice session, and the connection that it belongs to.
type talker struct {
	*voice.Session
	owner *session
}

func voiceRoutes(mux *wire.Mux[*session]) {
	route(mux, wire.StartVoice, toTalkAloud, (*session).startTalking)
	route(mux, wire.StopVoice, toRead, (*session).stopTalking)
	fromTalker(mux, wire.VoiceAudio, (*voice.Session).Hear)
	fromTalker(mux, wire.VoicePlayed, (*voice.Session).Played)
	fromTalker(mux, wire.EndUtterance, func(v *voice.Session, _ wire.None) { v.EndUtterance() })
}

// toTalkAloud is toDecide, since gates can be decided aloud.
func toTalkAloud(c caller) error {
	if c.inside {
		return errors.New("voice can decide gates, so it does not start inside a Conduit pane; use a terminal outside Conduit")
	}
	return toDecide(c)
}

// fromTalker routes what only the connection that started voice may send.
func fromTalker[P any](mux *wire.Mux[*session], notification wire.Notification[P], handle func(*voice.Session, P)) {
	wire.Receive(mux, notification, func(s *session, params P) {
		if t := s.voicing.latest.Load(); t != nil && t.owner == s {
			handle(t.Session, params)
		}
	})
}

func (s *session) startTalking(ctx context.Context, start wire.VoiceStart) (about wire.VoiceSession, err error) {
	config, err := s.paths.LoadConfig()
	if err != nil {
		return about, err
	}
	home, err := s.homeID()
	if err != nil {
		return about, err
	}
	config.Voice.WakeWord = cmp.Or(start.WakeWord, config.Voice.WakeWord)
	by := s.decider()
	by.From = "voice, " + by.From
	talk, err := voice.New(ctx, voice.Parts{
		Settings: config.Voice, Mode: start.Mode, Models: s.models.client, Keeper: s.keeping, Desk: s.keeping.Desk(home),
		Changed: &s.changed, CheckSpoken: s.gates.CheckSpoken,
		Approve: func(ctx context.Context, id string) error {
			return s.decideAs(ctx, wire.Decision{ID: id, Outcome: wire.Approved}, by)
		},
		Reject: func(ctx context.Context, id, reason string) error {
			return s.decideAs(ctx, wire.Decision{ID: id, Outcome: wire.Rejected, Words: reason}, by)
		},
		Send: func(e wire.VoiceEvent) error { return wire.VoiceEvents.Send(s.conn, e) },
	})
	if err != nil {
		return about, err
	}
	var previous *voice.Session
	if t := s.voicing.latest.Swap(&talker{talk, s}); t != nil {
		previous = t.Session
	}
	return talk.Start(previous)
}

func (s *session) stopTalking(context.Context, wire.None) (wire.None, error) {
	if t := s.voicing.latest.Load(); t != nil && t.owner == s {
		t.Stop()
	}
	return wire.None{}, nil
}
