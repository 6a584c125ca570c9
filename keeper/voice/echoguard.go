package voice

import (
	"errors"
	"slices"
	"time"

	"conduit/internal/api"
	"conduit/internal/timeutil"
)

const (
	// echoTail allows for the room's echo, and for the buffers of the player and the recorder.
	echoTail = 400 * time.Millisecond
	// playWithin is how late a client may be in saying that a speech is over.
	playWithin = 30 * time.Second
	// maxTimePerByte is the most that a speech program takes over one byte of text.
	maxTimePerByte = 150 * time.Millisecond
)

var errNotPlayed = errors.New("the client never finished playing a reply; check play and speak under [voice], and start voice again")

func lengthOf(pcm []byte, rate int) time.Duration {
	return time.Duration(len(pcm)/2) * time.Second / time.Duration(rate)
}

// echoGuard tracks when the session's own speech may reach the microphone. It trusts the
// client's report that a speech has ended, but not before the audio could have been
// played.
type echoGuard struct {
	// lastID is the ID of the latest speech. streaming means that its last piece has not been
	// sent.
	lastID    int
	streaming bool
	// unplayed are the IDs of the speeches that the client has not reported as played.
	unplayed []int
	// interruptions counts the speeches that the client did not play to their end.
	interruptions int
	// forced keeps the guard active although nothing is playing.
	forced bool

	// soundsUntil is when all the speech sent should end. silentAt is when playback did end.
	soundsUntil, silentAt time.Time
	// mightSoundUntil is when the PCM sent would end if played whole, even if the client
	// reports an interruption.
	mightSoundUntil time.Time
}

// add records a piece of speech and sets its ID. It returns false if the piece need not be
// sent: the speech is empty, or the client has already stopped it.
func (f *echoGuard) add(piece *api.Speech, now time.Time) bool {
	if !f.streaming {
		if len(piece.PCM) == 0 && piece.Text == "" {
			return false
		}
		f.lastID++
		f.unplayed = append(f.unplayed, f.lastID)
	}
	piece.ID = f.lastID
	f.streaming = !piece.End
	if !slices.Contains(f.unplayed, f.lastID) {
		return false
	}
	f.soundsUntil = timeutil.Later(f.soundsUntil, now).Add(lengthOf(piece.PCM, api.VoiceOutRate) + time.Duration(len(piece.Text))*maxTimePerByte)
	if len(piece.PCM) > 0 {
		f.mightSoundUntil = f.soundsUntil
	}
	return true
}

func (f *echoGuard) played(p api.Played, now time.Time) {
	at := slices.Index(f.unplayed, p.ID)
	if at < 0 {
		return
	}
	f.silentAt = timeutil.Later(now, f.mightSoundUntil)
	if p.Interrupted || p.ID == f.lastID && f.streaming {
		f.interruptions++
		f.silentAt = now
	}
	f.unplayed = slices.Delete(f.unplayed, at, at+1)
	if len(f.unplayed) == 0 {
		f.unplayed = nil
		f.soundsUntil = f.silentAt
	}
}

func (f *echoGuard) releaseAt() time.Time { return f.silentAt.Add(echoTail) }

func (f *echoGuard) active(now time.Time) bool {
	return f.forced || f.unplayed != nil || now.Before(f.releaseAt())
}
