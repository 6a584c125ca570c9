package voice

import (
	"context"
	"errors"
	"time"

	"conduit/internal/api"
)

// speech is one thing to play, as far as it has come and has not been played.
type speech struct {
	id       int
	text     string
	pieces   [][]byte
	complete bool
}

// mouth plays the speeches in order. The first is sounding while played is set.
type mouth struct {
	speeches []*speech
	feed     chan []byte
	played   chan error
	silence  context.CancelFunc
	// answered is the ID of the last speech that the server has been told about.
	answered   int
	lastPlayed time.Time
}

func (m *mouth) queue(piece api.Speech) {
	if piece.ID <= m.answered {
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

// play starts the first speech, and tells its player once it has been given all.
func (c *conversation) play(ctx context.Context) {
	if len(c.speeches) == 0 {
		return
	}
	s := c.speeches[0]
	if c.played == nil {
		ctx, c.silence = context.WithCancel(ctx)
		feed := make(chan []byte)
		played := make(chan error, 1)
		c.feed = feed
		c.played = played
		c.programs.Go(func() {
			if s.text == "" {
				played <- c.kit.Play(ctx, feed)
			} else {
				played <- c.kit.Speak(ctx, s.text)
			}
		})
	}
	if s.complete && len(s.pieces) == 0 && c.feed != nil {
		close(c.feed)
		c.feed = nil
	}
}

// nextPiece returns a nil channel if there is nothing for the player.
func (m *mouth) nextPiece() (chan<- []byte, []byte) {
	if m.feed == nil || len(m.speeches[0].pieces) == 0 {
		return nil, nil
	}
	return m.feed, m.speeches[0].pieces[0]
}

func (m *mouth) fed() { m.speeches[0].pieces = m.speeches[0].pieces[1:] }

// finishSpeech answers the first speech, which was heard whole unless there is an error.
func (c *conversation) finishSpeech(err error) {
	c.silence()
	c.answered = c.speeches[0].id
	c.lastPlayed = time.Now()
	c.speeches = c.speeches[1:]
	c.feed = nil
	c.played = nil
	notify(c.link, api.VoicePlayed, api.Played{ID: c.answered, Interrupted: err != nil})
	if err != nil && !errors.Is(err, context.Canceled) {
		c.Tell(News{Fault: err.Error()})
	}
}

// cutOff ends the speech that is sounding, and drops those that wait.
func (c *conversation) cutOff() {
	c.silence()
	<-c.played
	for len(c.speeches) > 0 {
		c.finishSpeech(context.Canceled)
	}
}
