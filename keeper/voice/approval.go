package voice

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"conduit/gate"
	"conduit/internal/api"
	"conduit/internal/timeutil"
	"conduit/keeper/voice/router"
	"conduit/keeper/voice/sonic"
)

var (
	errUnclear   = errors.New("your words overlapped mine, so they do not count; wait until I have finished, and say it again")
	errOneAtOnce = errors.New("one approval is under way already")
)

// approval gathers the evidence for a spoken approval, which package gate checks. A gate
// moves from reading (the model is speaking its script) to recited (the client is still
// playing that) to readOut (the person has heard it).
type approval struct {
	reading, recited *gateReading
	readOut          *gate.ReadOut
	// held is a call that passed the check, and waits in case the person takes it back.
	held *heldCall
}

type gateReading struct {
	gate api.Gate
	// said is what the model has really spoken since it was given the script.
	said string
	// soundedUntil and interruptions are the echo guard's values when the reading began.
	soundedUntil  time.Time
	interruptions int
}

// begun reports whether the model has produced audio since the reading began, with no
// interruption.
func (r *gateReading) begun(f *echoGuard) bool {
	return r != nil && r.interruptions == f.interruptions && !f.mightSoundUntil.Equal(r.soundedUntil)
}

type heldCall struct {
	sonic.Call
	gateID string
}

// beginReading returns a gate's script. Any earlier read-out stops counting.
func (l *liveBackend) beginReading(id string) (string, error) {
	l.reading = nil
	l.recited = nil
	l.readOut = nil
	open := l.deps.ToolContext.Live.Gates()
	at := slices.IndexFunc(open, func(g api.Gate) bool { return g.ID == id })
	if at < 0 {
		return "", fmt.Errorf("there is no open gate %s. %s", id, router.Waiting(open))
	}
	g := open[at]
	l.announced[id] = true
	if text := g.Text + "\n" + g.Command; l.speech.Redact(text) != text { // spelt out, it would get past redaction
		return "", fmt.Errorf("gate %s seems to hold a secret, so it is not read out; decide it on the screen", id)
	}
	script, err := gate.Script(g)
	if err != nil {
		return "", err
	}
	l.reading = &gateReading{gate: g, soundedUntil: l.echoGuard.mightSoundUntil, interruptions: l.echoGuard.interruptions}
	g.Reason = l.speech.Redact(g.Reason)
	g.Preview = l.speech.Redact(g.Preview) // before they are cut short
	return router.Introduce(g) + script, nil
}

func (l *liveBackend) addSpokenText(said string) {
	if l.reading != nil {
		l.reading.said += " " + said
	}
}

// finishReading closes the stream once the script has been spoken. Transcripts have no
// timestamps, so only a new stream guarantees that "approve" was said after the read-out.
func (l *liveBackend) finishReading() {
	if r := l.reading; r.begun(&l.echoGuard) && gate.Recites(r.said, r.gate) {
		l.close()
		l.recited = r
		l.capture.unreliable = true
	}
}

func (l *liveBackend) holdApproval(c sonic.Call, id string) {
	if l.held != nil {
		l.sendToolResult(c, "", errOneAtOnce)
		return
	}
	l.held = &heldCall{c, id}
}

// tickApproval refuses a held approval as soon as a check fails. It grants one only after
// the person has been quiet for long enough that a retraction would have been transcribed.
func (l *liveBackend) tickApproval(now time.Time) {
	if r := l.recited; r != nil && l.echoGuard.unplayed == nil {
		l.recited = nil
		if r.interruptions == l.echoGuard.interruptions {
			l.readOut = gate.NewReadOut(r.gate, r.said, l.echoGuard.silentAt, l.deps.Settings.ApproveWithin.Duration)
		}
	}
	held := l.held
	if held == nil {
		return
	}
	err := l.deps.CheckSpoken(l.readOut, held.gateID, now, l.deps.ToolContext.Label, l.deps.Settings.WakeWord)
	if err == nil && l.capture.unreliable {
		err = errUnclear
	}
	switch {
	case err != nil:
		l.held = nil
		l.sendToolResult(held.Call, "", err)
	case !l.capture.open && timeutil.Passed(now, l.capture.lastSound, l.transcriptDelay):
		l.held = nil
		l.readOut.Spend()
		l.runAsync(held.Call, func(ctx context.Context) (string, error) {
			return outcome(held.gateID, api.Approved), l.deps.Approve(ctx, held.gateID)
		})
	}
}
