// Package calls follows the tool calls that an agent's hook reports: which hooks wait at
// which gate, what the person has approved, and how a rejection ends the turn. It has no
// timer and does no I/O.
package calls

import (
	"slices"
	"time"

	"conduit/agent/inbox"
	"conduit/gate"
	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/internal/timeutil"
)

const (
	// haltAfter lets the reason for a rejection go to the model before the interrupt.
	haltAfter = time.Second
	// redialWithin is how long a held hook has to find a new server.
	redialWithin = 10 * time.Second
	// yieldsAfter is how long Codex's model waits for a call, unless it asks for less.
	yieldsAfter = 30 * time.Second
)

// Profile is how a kind of agent treats a held call. adapter.Kind describes the fields.
type Profile struct{ OwnsTurn, Yields, Native bool }

// Tracker follows one program's calls.
type Tracker struct {
	profile Profile
	lastAt  time.Time
	// approved are calls that the agent may yet ask about by itself.
	approved []string
	// letThrough are those that a rule has matched, and that were saved instead of held.
	letThrough []string
	// skipped are those whose dialog was left out in favour of a gate.
	skipped []string

	// halted is the refusal for every call from a rejection until the next prompt.
	halted string
	haltAt time.Time

	// hooks counts the hooks that wait at each gate.
	hooks map[string]int
	// expected are the gates whose hooks have had since redialFrom to find this server.
	expected   []string
	redialFrom time.Time
}

// New returns a tracker. Halted is what that method last returned.
func New(profile Profile, halted string) *Tracker {
	return &Tracker{profile: profile, halted: halted, hooks: map[string]int{}}
}

// Called notes a call, or anything else after which the agent may open a dialog.
func (t *Tracker) Called(now time.Time) { t.lastAt = now }

// LastAt is when that last was.
func (t *Tracker) LastAt() time.Time { return t.lastAt }

// Halted is the refusal that every call gets until the next prompt, if there is one.
func (t *Tracker) Halted() string { return t.halted }

// Halting reports whether the agent may be about to be interrupted.
func (t *Tracker) Halting() bool { return !t.haltAt.IsZero() }

// Prompted starts a new turn. It returns the refusal that ended the last one, for a
// model that did not hear it then.
func (t *Tracker) Prompted() (refusal string) {
	refusal = t.halted
	t.halted = ""
	t.haltAt = time.Time{}
	t.approved = nil
	t.letThrough = nil
	t.skipped = nil
	return refusal
}

// TakeApproval uses up the person's approval of a call, so that one is enough.
func (t *Tracker) TakeApproval(matches func(text string) bool) bool {
	i := slices.IndexFunc(t.approved, matches)
	if i >= 0 {
		t.approved = slices.Delete(t.approved, i, i+1)
	}
	return i >= 0
}

// SkipDialog notes that the agent was told not to ask about a call, which a gate is to hold.
func (t *Tracker) SkipDialog(text string) { t.skipped = append(t.skipped, text) }

// TakeSkipped uses up such a note.
func (t *Tracker) TakeSkipped(text string) bool {
	i := slices.Index(t.skipped, text)
	if i >= 0 {
		t.skipped = slices.Delete(t.skipped, i, i+1)
	}
	return i >= 0
}

// LetThrough notes a call that was saved instead of held.
func (t *Tracker) LetThrough(text string) { t.letThrough = append(t.letThrough, text) }

// WasLetThrough reports whether a call of this turn was.
func (t *Tracker) WasLetThrough(matches func(text string) bool) bool {
	return slices.ContainsFunc(t.letThrough, matches)
}

// HookArrived notes that a hook waits at a gate.
func (t *Tracker) HookArrived(gateID string) {
	t.hooks[gateID]++
	t.expected = slices.DeleteFunc(t.expected, func(id string) bool { return id == gateID })
}

// HookLeft notes that a hook has hung up, with its ruling or without.
func (t *Tracker) HookLeft(gateID string) {
	t.hooks[gateID]--
	if t.hooks[gateID] <= 0 {
		delete(t.hooks, gateID)
	}
}

// ExpectHook notes a gate whose hook was waiting at the last server.
func (t *Tracker) ExpectHook(gateID string) { t.expected = append(t.expected, gateID) }

// Rule turns a closed gate into what its hook tells the agent. A letter with any text
// is to be queued as well.
func (t *Tracker) Rule(now time.Time, g gate.Gate, working bool) (r api.Ruling, letter inbox.Letter) {
	// The model may have stopped waiting, and then never sees the hook's reply.
	movedOn := t.profile.Yields && (!working || t.lastAt.After(g.Opened) || now.Sub(g.Opened) > yieldsAfter)
	t.lastAt = now
	switch {
	case g.Hold == gate.HookQuestion:
		return t.ruleOnQuestion(now, g)
	case g.Outcome == api.Approved:
		t.approved = append(t.approved, g.Text)
		return api.Ruling{Approved: true}, letter
	case g.Outcome == api.Rejected:
		t.Halt(now, g.Refusal())
	case g.Outcome == api.Answered && movedOn:
		letter = inbox.Letter{Key: g.ID, From: inbox.FromConduit, Text: g.Refusal() + "\nThe command was: " + textfmt.Shorten(g.Text, 200)}
	}
	return api.Ruling{Refusal: g.Refusal(), Stop: g.Outcome == api.Rejected}, letter
}

func (t *Tracker) ruleOnQuestion(now time.Time, g gate.Gate) (r api.Ruling, letter inbox.Letter) {
	switch {
	case g.Outcome == api.Approved:
		return api.Ruling{Approved: true}, letter
	case g.Outcome == api.Answered && !g.CanApprove():
		return api.Ruling{Answer: g.Words}, letter
	case g.Outcome == api.Withdrawn && g.Routine:
		return api.Ruling{}, letter // the pane has the answer
	case g.Outcome != api.Withdrawn:
		letter = inbox.Letter{Key: g.ID, From: inbox.FromPerson(g.Person), Text: g.Words}
	}
	r = api.Ruling{Refusal: "The user declined.", Stop: g.Outcome == api.Rejected && !t.profile.Native}
	if r.Stop {
		t.Halt(now, r.Refusal)
	}
	return r, letter
}

// Halt sees to the end of a turn in which the person has rejected something.
func (t *Tracker) Halt(now time.Time, refusal string) {
	t.haltAt = now
	if !t.profile.OwnsTurn {
		t.halted = refusal
	}
}

// Observation is what a Step goes by.
type Observation struct {
	Working, Frozen bool
	// HookGates are the IDs of the gates that were raised for a hook, open or not.
	HookGates []string
}

// Actions are what follows from a Step.
type Actions struct {
	// Interrupt means that the agent has gone on working after a rejection.
	Interrupt bool
	// Abandoned are those of them at which no hook waits, or is expected.
	Abandoned []string
}

// Step acts on what has fallen due. It returns when to step again, or zero.
func (t *Tracker) Step(now time.Time, o Observation) (actions Actions, deadline time.Time) {
	if t.Halting() && timeutil.Passed(now, t.haltAt, haltAfter) {
		t.haltAt = time.Time{}
		actions.Interrupt = o.Working && !t.profile.OwnsTurn
	}
	switch {
	case len(t.expected) == 0, o.Frozen:
		t.redialFrom = time.Time{} // a frozen hook cannot dial, so its time starts at the thaw
	case t.redialFrom.IsZero():
		t.redialFrom = now
	case timeutil.Passed(now, t.redialFrom, redialWithin):
		t.expected = nil
	}
	for _, id := range o.HookGates {
		if t.hooks[id] == 0 && !slices.Contains(t.expected, id) {
			actions.Abandoned = append(actions.Abandoned, id)
		}
	}
	return actions, timeutil.Next(now, t.haltAt.Add(haltAfter), t.redialFrom.Add(redialWithin))
}
