package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"conduit/internal/api"
)

// ReadOutLasts is the longest for which a read-out counts.
const ReadOutLasts = time.Minute

// Why a spoken approval is refused. Each is fit to be said to the person, and none
// would pass for an approval if a microphone heard it.
var (
	ErrNotReadOut = errors.New("that gate has not been read out in full; ask me to read it")
	ErrReadOutOld = errors.New("that gate was read out too long ago; ask me to read it again")
	ErrNoApprove  = errors.New(`yes is not enough: you have to say the word "approve"`)
	ErrDoubted    = errors.New("there was a no or a doubt since I read it; ask me to read it again")
	ErrNotPlain   = errors.New(`that was not a plain approval: say only the word "approve"`)
	ErrChanged    = errors.New("that gate has changed since it was read out; ask me to read it again")
)

// ReadOut is the evidence for one spoken approval: a gate that the person has
// heard, and all that they have said since. A nil one is none.
type ReadOut struct {
	gate api.Gate
	// Expires is when it stops counting.
	Expires time.Time
	// earlier is what the person said before the last reply, and latest since.
	earlier, latest string
	spent           bool
}

// NewReadOut returns nil unless said holds the gate's whole Script. The caller
// vouches that said was played to the person, up to the time finished.
func NewReadOut(g api.Gate, said string, finished time.Time, lasts time.Duration) *ReadOut {
	if !Recites(said, g) {
		return nil
	}
	return &ReadOut{gate: g, Expires: finished.Add(min(lasts, ReadOutLasts))}
}

// Hear adds a transcript of what the person said after the read-out. One that does
// not open a turn goes on from the last, as a pause may split a sentence.
func (r *ReadOut) Hear(transcript string, opensTurn bool) {
	if r == nil {
		return
	}
	if opensTurn {
		r.earlier += " " + r.latest
		r.latest = ""
	}
	r.latest += " " + transcript
}

// Awaits reports whether an approval could still follow, given the open gates.
func (r *ReadOut) Awaits(open []api.Gate, now time.Time) bool {
	return r != nil && !r.spent && now.Before(r.Expires) && slices.ContainsFunc(open, func(g api.Gate) bool { return g.ID == r.gate.ID })
}

// Spend uses the read-out up.
func (r *ReadOut) Spend() { r.spent = true }

// CheckSpoken says why a gate may not be approved by voice now, if it may not. Names
// are what the person calls the listener.
//
// An ID is never reused and a gate's text never amended, so if Decide then finds the
// gate open, it is the text that was read out.
func (q *Queue) CheckSpoken(r *ReadOut, id string, now time.Time, names ...string) error {
	open, err := q.FindOpen(id)
	switch {
	case err != nil:
		return err
	case r == nil || r.spent || r.gate.ID != id:
		return ErrNotReadOut
	case open.Text != r.gate.Text || open.Command != r.gate.Command:
		return ErrChanged
	case !now.Before(r.Expires):
		return ErrReadOutOld
	}
	return consent(r.earlier, r.latest, id, Words(strings.Join(names, " ")))
}

// Script is the words in which a gate must be read out, or why it cannot be.
func Script(g api.Gate) (string, error) {
	text := g.Text
	if !strings.Contains(text, g.Command) {
		text += "\n" + g.Command
	}
	if len(text) > maxSpokenText {
		return "", fmt.Errorf("gate %s is too long to read out; decide it on the screen", g.ID)
	}
	spelt, ok := spell(text, g.Source == api.SourceProposal)
	if !ok {
		return "", fmt.Errorf("gate %s has characters that cannot be told apart by ear; decide it on the screen", g.ID)
	}
	return fmt.Sprintf("Gate %s reads: %s. End of gate %[1]s.", g.ID, spelt), nil
}

// Recites reports whether said holds the gate's whole Script, however it is
// punctuated.
func Recites(said string, g api.Gate) bool {
	script, err := Script(g)
	return err == nil && strings.Contains(sound(said), sound(script))
}
