// Package voice is the server's side of talking to the Keeper.
//
// A Session sends nothing anywhere before it is started, and closes its streams when it
// ends. It ignores the microphone while its own speech may be playing. It approves a gate
// only with the live backend, and only when package gate accepts the evidence.
package voice

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"conduit/gate"
	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/internal/llm"
	"conduit/keeper"
	"conduit/store/config"
)

const (
	maxInbox  = 256
	maxOutbox = 2048
	// flushWithin is how long a client that does not read can hold up a session's end.
	flushWithin = time.Second
)

var (
	errStopped   = errors.New("voice was stopped")
	errTakenOver = errors.New("voice was started elsewhere, and a server has one listener at a time")
	errBehind    = errors.New("the client is not keeping up with the speech; check the link, and start voice again")
)

// Keeper answers spoken questions, and records spoken exchanges in her conversation.
type Keeper interface {
	Answer(ctx context.Context, question, home string) (string, error)
	Record(asked, replied string)
}

// Deps are a session's dependencies.
type Deps struct {
	Settings    config.Voice
	Mode        api.VoiceMode
	Models      *llm.Client
	Keeper      Keeper
	ToolContext keeper.ToolContext
	// Changed is raised when a gate opens or closes.
	Changed *broadcast.Signal
	// CheckSpoken is the gate queue's check that a spoken approval is valid.
	CheckSpoken func(r *gate.ReadOut, id string, now time.Time, names ...string) error
	// Approve and Reject decide in the person's name.
	Approve func(ctx context.Context, id string) error
	Reject  func(ctx context.Context, id, reason string) error
	// Send tells the client, and may block.
	Send func(api.VoiceEvent) error
}

// Session is one client's conversation. Its exported methods are safe for concurrent
// use; all else belongs to the goroutine that runs it.
type Session struct {
	deps    Deps
	speech  *llm.SpeechClient
	backend backend

	ctx     context.Context
	cancel  context.CancelCauseFunc
	inbox   chan func()
	outbox  chan api.VoiceEvent
	workers sync.WaitGroup
	// started gets the outcome of Start, and is nil from then on.
	started chan error
	done    chan struct{}

	echoGuard echoGuard
	capture   capture
	state     api.VoiceState
	announced map[string]bool
}

// New checks the settings. The session must be started, and ends with ctx.
func New(ctx context.Context, deps Deps) (*Session, error) {
	switch err := deps.Settings.Check(); {
	case err != nil:
		return nil, err
	case deps.Mode != api.PushToTalk && deps.Mode != api.WakeWord:
		return nil, fmt.Errorf("the mode of voice is %q or %q, not %q", api.PushToTalk, api.WakeWord, deps.Mode)
	case deps.Mode == api.WakeWord && deps.Settings.WakeWord == "":
		return nil, errors.New(`there is no wake word; under [voice] in the server's config.toml, set one such as wake_word = "hey Luna"`)
	}
	speech, err := deps.Models.NewSpeechClient(deps.Settings)
	if err != nil {
		return nil, err
	}
	s := &Session{
		deps: deps, speech: speech, state: api.VoiceListening, announced: map[string]bool{},
		inbox: make(chan func(), maxInbox), outbox: make(chan api.VoiceEvent, maxOutbox), done: make(chan struct{}),
	}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	if deps.Settings.Path == config.VoiceLive {
		s.backend = newLiveBackend(s)
	} else {
		s.backend = newSimpleBackend(s)
	}
	return s, nil
}

// Start ends the previous session, if there is one, since each would hear the other
// if they shared a room. It returns once the person may speak.
func (s *Session) Start(previous *Session) (api.VoiceSession, error) {
	if previous != nil {
		previous.stop(errTakenOver)
		s.echoGuard.mightSoundUntil = previous.echoGuard.mightSoundUntil
	}
	started := make(chan error, 1)
	s.started = started
	go s.run()
	about := api.VoiceSession{Name: s.deps.ToolContext.Label, Live: s.deps.Settings.Path == config.VoiceLive, Destination: s.speech.Destination()}
	if s.deps.Mode == api.WakeWord {
		about.WakeWord = s.deps.Settings.WakeWord
	}
	return about, <-started
}

// Stop returns once the session has ended.
func (s *Session) Stop() { s.stop(errStopped) }

func (s *Session) stop(cause error) {
	s.cancel(cause)
	<-s.done
}

// Hear takes the next piece of an utterance.
func (s *Session) Hear(pcm []byte) {
	arrived := time.Now()
	s.post(func() {
		for piece := range slices.Chunk(pcm, maxPiece) {
			s.receiveAudio(piece, arrived)
		}
	})
}

// EndUtterance says that the person has stopped speaking.
func (s *Session) EndUtterance() { s.post(s.endUtterance) }

// Played takes the client's report that it has finished playing a speech.
func (s *Session) Played(p api.Played) { s.post(func() { s.echoGuard.played(p, time.Now()) }) }

// post has the session's goroutine do something, unless the session ends first.
func (s *Session) post(do func()) {
	select {
	case s.inbox <- do:
	case <-s.ctx.Done():
	}
}
