package server

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/keeper/voice"
)

// voicing holds the server's latest voice session, which may have ended.
type voicing struct{ latest atomic.Pointer[talker] }

// talker is a voice session, and the connection that it belongs to.
type talker struct {
	*voice.Session
	owner *session
}

func voiceRoutes(mux *rpc.Mux[*session]) {
	route(mux, api.StartVoice, toTalkAloud, (*session).startTalking)
	route(mux, api.StopVoice, toRead, (*session).stopTalking)
	fromTalker(mux, api.VoiceAudio, (*voice.Session).Hear)
	fromTalker(mux, api.VoicePlayed, (*voice.Session).Played)
	fromTalker(mux, api.EndUtterance, func(v *voice.Session, _ rpc.None) { v.EndUtterance() })
}

// toTalkAloud is toDecide, since gates can be decided aloud.
func toTalkAloud(c caller) error {
	if c.inside {
		return errors.New("voice can decide gates, so it does not start inside a Conduit pane; use a terminal outside Conduit")
	}
	return toDecide(c)
}

// fromTalker routes what only the connection that started voice may send.
func fromTalker[P any](mux *rpc.Mux[*session], notification rpc.Notification[P], handle func(*voice.Session, P)) {
	rpc.Receive(mux, notification, func(s *session, params P) {
		if t := s.voicing.latest.Load(); t != nil && t.owner == s {
			handle(t.Session, params)
		}
	})
}

func (s *session) startTalking(_ context.Context, start api.VoiceStart) (about api.VoiceSession, err error) {
	settings, err := s.settings.Load()
	if err != nil {
		return about, err
	}
	home, err := s.homeID()
	if err != nil {
		return about, err
	}
	settings.Voice.WakeWord = cmp.Or(start.WakeWord, settings.Voice.WakeWord)
	by := s.decider()
	by.From = "voice, " + by.From
	talk, err := voice.New(s.connected, voice.Parts{
		Settings: settings.Voice, Mode: start.Mode, Models: s.models.client, Keeper: s.keeping, Desk: s.keeping.Desk(home),
		Changed: &s.changed, CheckSpoken: s.gates.CheckSpoken,
		Approve: func(ctx context.Context, id string) error {
			return s.decideAs(ctx, api.Decision{ID: id, Outcome: api.Approved}, by)
		},
		Reject: func(ctx context.Context, id, reason string) error {
			return s.decideAs(ctx, api.Decision{ID: id, Outcome: api.Rejected, Words: reason}, by)
		},
		Send: func(e api.VoiceEvent) error { return api.VoiceEvents.Send(s.conn, e) },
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

func (s *session) stopTalking(context.Context, rpc.None) (rpc.None, error) {
	if t := s.voicing.latest.Load(); t != nil && t.owner == s {
		t.Stop()
	}
	return rpc.None{}, nil
}
