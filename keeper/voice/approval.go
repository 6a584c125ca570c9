package voice

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"conduit/internal/timeutil"

	"conduit/gate"
	"conduit/internal/api"
	"conduit/keeper/voice/router"
	"conduit/keeper/voice/sonic"
)

var (
	errUnclear   = errors.New("your words overlapped mine, so they do not count; wait until I have finished, and say it again")
	errOneAtOnce = errors.New("one approval is under way already")
)

// approval gathers the evidence that package gate judges. A gate is first being
// read, then recited and still playing, and then read out.
type approval struct {
	reading, recited *reading
	readOut          *gate.ReadOut
	// held is a call that passed the check, and waits in case the person takes it back.
	held *heldCall
}

type reading struct {
	gate api.Gate
	// said is what the model has really spoken since it was given the script.
	said string
	// soundedUntil and cuts are the floor's at that time.
	soundedUntil time.Time
	cuts         int
}

// begun reports whether the model has made any sound since.
func (r *reading) begun(f *floor) bool {
	return r != nil && r.cuts == f.cuts && !f.mightSoundUntil.Equal(r.soundedUntil)
}

type heldCall struct {
	sonic.Call
	gateID string
}

// beginReading returns a gate's script. Any earlier read-out stops counting.
func (l *live) beginReading(id string) (string, error) {
	l.reading = nil
	l.recited = nil
	l.readOut = nil
	open := l.parts.Desk.Live.Gates()
	at := slices.IndexFunc(open, func(g api.Gate) bool { return g.ID == id })
	if at < 0 {
		return "", fmt.Errorf("there is no open gate %s. %s", id, router.Waiting(open))
	}
	g := open[at]
	l.announced[id] = true
	if text := g.Text + "\n" + g.Command; l.line.Redact(text) != text { // spelt out, it would get past redaction
		return "", fmt.Errorf("gate %s seems to hold a secret, so it is not read out; decide it on the screen", id)
	}
	script, err := gate.Script(g)
	if err != nil {
		return "", err
	}
	l.reading = &reading{gate: g, soundedUntil: l.floor.mightSoundUntil, cuts: l.floor.cuts}
	g.Reason = l.line.Redact(g.Reason)
	g.Preview = l.line.Redact(g.Preview) // before they are cut short
	return router.Introduce(g) + script, nil
}

func (l *live) recite(said string) {
	if l.reading != nil {
		l.reading.said += " " + said
	}
}

// finishReading hangs up once the script has been spoken. Transcripts carry no time,
// but the next stream will have heard nothing from before the read-out's end.
func (l *live) finishReading() {
	if r := l.reading; r.begun(&l.floor) && gate.Recites(r.said, r.gate) {
		l.close()
		l.recited = r
		l.ear.doubtful = true
	}
}

func (l *live) holdApproval(c sonic.Call, id string) {
	if l.held != nil {
		l.answer(c, "", errOneAtOnce)
		return
	}
	l.held = &heldCall{c, id}
}

// tendApproval believes a refusal at once, and an approval once the person has been
// quiet for long enough that a retraction would have been transcribed.
func (l *live) tendApproval(now time.Time) {
	if r := l.recited; r != nil && l.floor.unplayed == nil {
		l.recited = nil
		if r.cuts == l.floor.cuts {
			l.readOut = gate.NewReadOut(r.gate, r.said, l.floor.silentAt, l.parts.Settings.ApproveWithin.Duration)
		}
	}
	held := l.held
	if held == nil {
		return
	}
	err := l.parts.CheckSpoken(l.readOut, held.gateID, now, l.parts.Desk.Label, l.parts.Settings.WakeWord)
	if err == nil && l.ear.doubtful {
		err = errUnclear
	}
	switch {
	case err != nil:
		l.held = nil
		l.answer(held.Call, "", err)
	case !l.ear.open && timeutil.Passed(now, l.ear.lastSound, l.settle):
		l.held = nil
		l.readOut.Spend()
		l.work(held.Call, func(ctx context.Context) (string, error) {
			return outcome(held.gateID, api.Approved), l.parts.Approve(ctx, held.gateID)
		})
	}
}
