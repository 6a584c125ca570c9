package voice

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"conduit/internal/api"
	"conduit/keeper/voice/router"
)

const (
	maxWaiting = 4
	// maxSpoken is how many characters of a reply are read out. The panel has it all.
	maxSpoken = 1200
)

var errBusy = errors.New("earlier speech is still being answered, so that was dropped; wait, and say it again")

// simpleBackend has each utterance transcribed and routed, one at a time.
type simpleBackend struct {
	*Session
	router router.Router
	pcm    []byte
	// waiting starts with the utterance that is being worked on.
	waiting []recording
}

type recording struct {
	pcm []byte
	// addressed means that it needs no wake word, or has been found to have it.
	addressed bool
}

func newSimpleBackend(s *Session) *simpleBackend {
	return &simpleBackend{Session: s, router: router.Router{
		Agents: s.deps.ToolContext.Live.Agents, Gates: s.deps.ToolContext.Live.Gates, Reject: s.deps.Reject,
		Ask: func(ctx context.Context, question string) (string, error) {
			return s.deps.Keeper.Answer(ctx, question, s.deps.ToolContext.Home)
		},
	}}
}

func (p *simpleBackend) start()               { p.ready() }
func (p *simpleBackend) close()               {}
func (p *simpleBackend) sendAudio(pcm []byte) { p.pcm = append(p.pcm, pcm...) }
func (p *simpleBackend) discard()             { p.pcm = nil }

func (p *simpleBackend) deadlines() []time.Time { return nil }

func (p *simpleBackend) pause() {
	defer p.discard()
	switch {
	case p.capture.open && p.echoGuard.active(time.Now()):
		p.dropUtterance(errOverlap) // half a sentence may mean something else
	case len(p.waiting) == maxWaiting:
		p.reportError(errBusy)
	default:
		p.waiting = append(p.waiting, recording{p.pcm, p.followsReply()})
		if len(p.waiting) == 1 {
			p.transcribe()
		}
	}
}

func (p *simpleBackend) tick(time.Time) activity {
	switch {
	case len(p.waiting) == 0:
		return idle
	case p.waiting[0].addressed:
		return thinking
	}
	return busy
}

func (p *simpleBackend) transcribe() {
	pcm := p.waiting[0].pcm
	p.workers.Go(func() {
		transcript, err := p.speech.Transcribe(p.ctx, wav(pcm))
		p.post(func() { p.route(transcript, err) })
	})
}

func (p *simpleBackend) route(transcript string, err error) {
	request, woken := afterWakeWord(transcript, p.deps.Settings.WakeWord)
	if err == nil && transcript == "" && p.deps.Mode == api.PushToTalk {
		err = errNoWords
	}
	if transcript == "" || !woken && !p.waiting[0].addressed {
		p.finish("", err)
		return
	}
	p.waiting[0].addressed = true
	p.emit(api.VoiceEvent{Heard: transcript})
	p.workers.Go(func() {
		reply, asked, err := p.router.Route(p.ctx, request)
		p.post(func() { p.finish(reply, err) })
		if !asked {
			p.deps.Keeper.Record(transcript, reply)
		}
	})
}

func (p *simpleBackend) finish(reply string, err error) {
	if err != nil {
		p.reportError(err)
	} else if reply != "" {
		p.announce(reply)
	}
	p.waiting = p.waiting[1:]
	if len(p.waiting) > 0 {
		p.transcribe()
	}
}

func (p *simpleBackend) announce(text string) {
	p.emit(api.VoiceEvent{Said: text})
	if start := fmt.Sprintf("%.*s", maxSpoken, text); start != text {
		text = start + ". The rest is on the screen."
	}
	p.speak(api.Speech{Text: text, End: true})
}

// wav puts a RIFF header on PCM.
func wav(pcm []byte) []byte {
	const sampleBytes, formatBytes, plainPCM, mono = 2, 16, 1, 1
	le := binary.LittleEndian
	size := uint32(len(pcm))
	file := append(le.AppendUint32([]byte("RIFF"), 20+formatBytes+size), "WAVEfmt "...)
	file = le.AppendUint16(le.AppendUint16(le.AppendUint32(file, formatBytes), plainPCM), mono)
	file = le.AppendUint32(le.AppendUint32(file, api.VoiceInRate), api.VoiceInRate*sampleBytes)
	file = le.AppendUint16(le.AppendUint16(file, sampleBytes), 8*sampleBytes)
	return append(le.AppendUint32(append(file, "data"...), size), pcm...)
}
