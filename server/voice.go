package server

import (
	"cmp"
	"context"
	"sync/atomic"

	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/internal/llm"
	"conduit/internal/rpc"
	"conduit/keeper"
	"conduit/keeper/voice"
	"conduit/store/config"
)

// voiceHandlers run the server's one voice session.
type voiceHandlers struct {
	settings *config.Loader
	models   *llm.Client
	keeper   *keeper.Keeper
	gates    gateHandlers
	changed  *broadcast.Signal

	// latest may have ended.
	latest atomic.Pointer[voiceSession]
}

// voiceSession is a session, and the connection that it belongs to.
type voiceSession struct {
	session *voice.Session
	owner   *caller
}

func (h *voiceHandlers) register(r *router) {
	route(r, api.StartVoice, toTalkAloud, h.start)
	route(r, api.StopVoice, toRead, h.stop)
	fromVoiceOwner(r, h, api.VoiceAudio, (*voice.Session).Hear)
	fromVoiceOwner(r, h, api.VoicePlayed, (*voice.Session).Played)
	fromVoiceOwner(r, h, api.EndUtterance, func(v *voice.Session, _ rpc.None) { v.EndUtterance() })
}

// fromVoiceOwner routes what only the connection that started voice may send.
func fromVoiceOwner[P any](r *router, h *voiceHandlers, notification rpc.Notification[P], handle func(*voice.Session, P)) {
	rpc.Receive(r.mux, notification, func(c *caller, params P) {
		if latest := h.latest.Load(); latest != nil && latest.owner == c {
			handle(latest.session, params)
		}
	})
}

func (h *voiceHandlers) start(_ context.Context, c *caller, start api.VoiceStart) (about api.VoiceSession, err error) {
	settings, err := h.settings.Load()
	if err != nil {
		return about, err
	}
	home, err := c.homeID()
	if err != nil {
		return about, err
	}
	settings.Voice.WakeWord = cmp.Or(start.WakeWord, settings.Voice.WakeWord)
	by := h.gates.approver(c)
	by.From = "voice, " + by.From
	session, err := voice.New(c.connected, voice.Deps{
		Settings: settings.Voice, Mode: start.Mode, Models: h.models, Keeper: h.keeper, ToolContext: h.keeper.ToolContext(home),
		Changed: h.changed, CheckSpoken: h.gates.gates.CheckSpoken,
		Approve: func(ctx context.Context, id string) error {
			return h.gates.decisions.Decide(ctx, api.Decision{ID: id, Outcome: api.Approved}, by)
		},
		Reject: func(ctx context.Context, id, reason string) error {
			return h.gates.decisions.Decide(ctx, api.Decision{ID: id, Outcome: api.Rejected, Words: reason}, by)
		},
		Send: func(e api.VoiceEvent) error { return api.VoiceEvents.Send(c.conn, e) },
	})
	if err != nil {
		return about, err
	}
	previous := h.latest.Swap(&voiceSession{session, c})
	if previous == nil {
		return session.Start(nil)
	}
	return session.Start(previous.session)
}

func (h *voiceHandlers) stop(_ context.Context, c *caller, _ rpc.None) (rpc.None, error) {
	if latest := h.latest.Load(); latest != nil && latest.owner == c {
		latest.session.Stop()
	}
	return rpc.None{}, nil
}
