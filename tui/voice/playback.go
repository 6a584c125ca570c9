package voice

import (
	"context"
	"errors"
	"time"

	"conduit/internal/api"
)

// speech is one reply of the Keeper. pieces holds the audio that has arrived and is not
// played yet.
type speech struct {
	id       int
	text     string
	pieces   [][]byte
	complete bool
}

// playback plays the speeches in order. The first is playing while played is not nil.
type playback struct {
	speeches   []*speech
	feed       chan []byte
	played     chan error
	stopPlayer context.CancelFunc
	// acknowledged is the ID of the last speech that the server has been told about.
	acknowledged int
	lastPlayed   time.Time
}

func (m *playback) queue(piece api.Speech) {
	if piece.ID <= m.acknowledged {
		return
	}
	if n := len(m.speeches); n == 0 || m.speeches[n-1].id != piece.ID {
		m.speeches = append(m.speeches, &speech{id: piece.ID, text: piece.Text})
	}
	s := m.speeches[len(m.speeches)-1]
	s.complete = piece.End
	if len(piece.PCM) > 0 {
		s.pieces = append(s.pieces, piece.PCM)
	}
}

// play starts the player for the first speech, and closes its input once all the audio is
// written.
func (c *conversation) play(ctx context.Context) {
	if len(c.speeches) == 0 {
		return
	}
	s := c.speeches[0]
	if c.played == nil {
		ctx, c.stopPlayer = context.WithCancel(ctx)
		feed := make(chan []byte)
		played := make(chan error, 1)
		c.feed = feed
		c.played = played
		c.programs.Go(func() {
			if s.text == "" {
				played <- c.audio.Play(ctx, feed)
			} else {
				played <- c.audio.Speak(ctx, s.text)
			}
		})
	}
	if s.complete && len(s.pieces) == 0 && c.feed != nil {
		close(c.feed)
		c.feed = nil
	}
}

// nextPiece returns a nil channel if there is nothing for the player.
func (m *playback) nextPiece() (chan<- []byte, []byte) {
	if m.feed == nil || len(m.speeches[0].pieces) == 0 {
		return nil, nil
	}
	return m.feed, m.speeches[0].pieces[0]
}

func (m *playback) dropPiece() { m.speeches[0].pieces = m.speeches[0].pieces[1:] }

// finishSpeech acknowledges the first speech to the server, as interrupted if err is set.
func (c *conversation) finishSpeech(err error) {
	c.stopPlayer()
	c.acknowledged = c.speeches[0].id
	c.lastPlayed = time.Now()
	c.speeches = c.speeches[1:]
	c.feed = nil
	c.played = nil
	notify(c.link, api.VoicePlayed, api.Played{ID: c.acknowledged, Interrupted: err != nil})
	if err != nil && !errors.Is(err, context.Canceled) {
		c.OnEvent(Event{Failure: err.Error()})
	}
}

// interruptSpeech ends the speech that is playing, and drops those that wait.
func (c *conversation) interruptSpeech() {
	c.stopPlayer()
	<-c.played
	for len(c.speeches) > 0 {
		c.finishSpeech(context.Canceled)
	}
}
