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

// simple has each utterance transcribed and routed, one at a time.
type simple struct {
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

func newSimple(s *Session) *simple {
	return &simple{Session: s, router: router.Router{
		Agents: s.parts.Desk.Live.Agents, Gates: s.parts.Desk.Live.Gates, Reject: s.parts.Reject,
		Ask: func(ctx context.Context, question string) (string, error) {
			return s.parts.Keeper.Answer(ctx, question, s.parts.Desk.Home)
		},
	}}
}

func (p *simple) start()          { p.ready() }
func (p *simple) close()          {}
func (p *simple) hear(pcm []byte) { p.pcm = append(p.pcm, pcm...) }
func (p *simple) discard()        { p.pcm = nil }

func (p *simple) deadlines() []time.Time { return nil }

func (p *simple) pause() {
	defer p.discard()
	switch {
	case p.ear.open && p.floor.taken(time.Now()):
		p.spoil(errOverlap) // half a sentence may mean something else
	case len(p.waiting) == maxWaiting:
		p.fault(errBusy)
	default:
		p.waiting = append(p.waiting, recording{p.pcm, p.followsReply()})
		if len(p.waiting) == 1 {
			p.transcribe()
		}
	}
}

func (p *simple) tend(time.Time) activity {
	switch {
	case len(p.waiting) == 0:
		return idle
	case p.waiting[0].addressed:
		return thinking
	}
	return occupied
}

func (p *simple) transcribe() {
	pcm := p.waiting[0].pcm
	p.workers.Go(func() {
		transcript, err := p.line.Transcribe(p.ctx, wav(pcm))
		p.post(func() { p.route(transcript, err) })
	})
}

func (p *simple) route(transcript string, err error) {
	request, woken := afterWakeWord(transcript, p.parts.Settings.WakeWord)
	if err == nil && transcript == "" && p.parts.Mode == api.PushToTalk {
		err = errHeardNone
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
			p.parts.Keeper.Record(transcript, reply)
		}
	})
}

func (p *simple) finish(reply string, err error) {
	if err != nil {
		p.fault(err)
	} else if reply != "" {
		p.announce(reply)
	}
	p.waiting = p.waiting[1:]
	if len(p.waiting) > 0 {
		p.transcribe()
	}
}

func (p *simple) announce(text string) {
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
