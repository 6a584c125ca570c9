// Package sonic speaks Amazon Nova Sonic's events over one two-way stream.
//
// Nothing that is sent to a Stream blocks, even while it connects, and all of it
// arrives in order. Between utterances it sends silence at a microphone's pace,
// since that is how the model learns that the person has stopped.
package sonic

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"conduit/internal/api"
	"conduit/internal/llm"
)

const (
	frameTime  = 32 * time.Millisecond
	frameBytes = 2 * api.VoiceInRate * 32 / 1000
	maxQueued  = 4096
	// closeWithin is how long the service has to end a stream after Close.
	closeWithin = 500 * time.Millisecond
)

var errBacklog = errors.New("the audio is not reaching Nova Sonic fast enough; check the network")

// Setup is what a stream starts with.
type Setup struct {
	System, Voice string
	Tools         []llm.Tool
	History       History
}

// queueItem holds events or audio. An empty one marks the end of an utterance.
type queueItem struct {
	events [][]byte
	pcm    []byte
}

// Stream is one conversation, which the service ends after eight minutes. Its
// methods are for one goroutine, and Run for another.
type Stream struct {
	eventBuilder
	opening [][]byte
	queue   chan queueItem
	closed  chan struct{}
	ctx     context.Context
	abort   context.CancelCauseFunc
}

// New returns a stream that Run will connect.
func New(setup Setup) *Stream {
	s := &Stream{queue: make(chan queueItem, maxQueued), closed: make(chan struct{})}
	s.ctx, s.abort = context.WithCancelCause(context.Background())
	s.opening = s.eventBuilder.opening(setup)
	return s
}

// SendAudio sends part of an utterance.
func (s *Stream) SendAudio(pcm []byte) { s.enqueue(queueItem{pcm: pcm}) }

// EndUtterance ends an utterance.
func (s *Stream) EndUtterance() { s.enqueue(queueItem{}) }

// SendText sends text for the model to reply to.
func (s *Stream) SendText(text string) { s.enqueue(queueItem{events: s.text("USER", text, true)}) }

// SendToolResult gives a Call its result.
func (s *Stream) SendToolResult(call Call, result string) {
	s.enqueue(queueItem{events: s.toolResult(call.ID, result)})
}

// Close has Run return shortly. Call it once.
func (s *Stream) Close() {
	close(s.closed)
	time.AfterFunc(closeWithin, func() { s.abort(nil) })
}

func (s *Stream) enqueue(p queueItem) {
	select {
	case s.queue <- p:
	default:
		s.abort(errBacklog)
	}
}

// Run connects, and hands over each event until the stream is closed or fails.
func (s *Stream) Run(speech *llm.SpeechClient, handle func(Event)) {
	err := s.run(speech, handle)
	if errors.Is(context.Cause(s.ctx), errBacklog) {
		err = errBacklog
	}
	select {
	case <-s.closed:
	default:
		handle(Failed{err})
	}
}

func (s *Stream) run(speech *llm.SpeechClient, handle func(Event)) error {
	defer s.abort(nil)
	duplex, err := speech.Open(s.ctx)
	if err != nil {
		return err
	}
	p := parser{final: map[string]string{}}
	var writing sync.WaitGroup
	defer func() {
		s.abort(nil)
		writing.Wait()
		duplex.Close(p.used.TotalInputTokens, p.used.TotalOutputTokens)
	}()
	writing.Go(func() { s.write(duplex) })
	if err := duplex.Accepted(); err != nil {
		return err
	}
	handle(Accepted{})
	for data, err := range duplex.Events() {
		var e Event
		if err == nil {
			e, err = p.parse(data)
		}
		if err != nil {
			return err
		} else if e != nil {
			handle(e)
		}
	}
	return nil
}

func (s *Stream) write(duplex *llm.Duplex) {
	send := func(events ...[]byte) bool {
		for _, e := range events {
			sent := duplex.Send(e)
			if !sent {
				return false
			}
		}
		return true
	}
	silence := audio(make([]byte, frameBytes))
	pace := time.NewTicker(frameTime)
	defer pace.Stop()
	for sent := send(s.opening...); sent; {
		select {
		case <-s.ctx.Done():
			return
		case <-s.closed:
			send(closing()...)
			duplex.EndInput()
			return
		case <-pace.C:
			sent = send(silence)
		case p := <-s.queue:
			switch {
			case p.pcm != nil:
				pace.Stop()
				for frame := range slices.Chunk(p.pcm, frameBytes) {
					p.events = append(p.events, audio(frame))
				}
			case p.events == nil:
				pace.Reset(frameTime)
				p.events = [][]byte{silence}
			}
			sent = send(p.events...)
		}
	}
}
