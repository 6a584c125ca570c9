package watch

import (
	"slices"
	"time"

	"conduit/gate/rules"
	"conduit/gate/screen"
	"conduit/internal/timeutil"
)

// SettleAfter is the quiet after which the screen is taken as finished.
const SettleAfter = 400 * time.Millisecond

// noCursor has the watcher judge every line, the cursor's too.
const noCursor = -1

// Text is what the emulator shows. Its Lines may be reused after a call.
type Text struct {
	Lines  []string
	Cursor int
	// Alternate is set while a full-screen program runs.
	Alternate bool
}

// Follower follows one pane's text.
type Follower struct {
	place   rules.Place
	rules   screen.Rules
	watcher *screen.Watcher

	text Text
	// mainLines is the main screen's text, also while the alternate screen is up.
	mainLines []string
	changedAt time.Time
	// cursorSince is when the cursor came to its line, until that line has been judged.
	cursorSince time.Time
	scrolled    bool
	unsettled   bool
	// changedSinceStep makes the next Step report new text.
	changedSinceStep bool
}

// New returns a follower of a blank screen, which goes by the built-in rules at first.
func New(now time.Time, place rules.Place) *Follower {
	return &Follower{place: place, watcher: screen.NewWatcher(place), changedAt: now}
}

// Screen returns the pane as it is now.
func (f *Follower) Screen(modes Modes) Screen {
	return Screen{Lines: f.text.Lines, Cursor: f.text.Cursor, ChangedAt: f.changedAt, Settled: !f.unsettled, Modes: modes}
}

// UseRules replaces the rules. What is on the screen already is no news under the new ones.
func (f *Follower) UseRules(r screen.Rules) {
	f.rules = r
	f.watcher.Use(r)
}

// Scrolled takes a line that has left the screen.
func (f *Follower) Scrolled(line []byte) {
	f.scrolled = true
	f.watcher.Scrolled(line)
}

// Cleared says that the program has erased the history.
func (f *Follower) Cleared() { f.watcher.Cleared() }

// ExpectEcho takes text that was typed, so that its echo is not taken for a command.
func (f *Follower) ExpectEcho(text string) { f.watcher.Ignore(text) }

// Drafting is ExpectEcho for the person's unsent text.
func (f *Follower) Drafting(draft string) { f.watcher.Typing(draft) }

// Change is what a piece of output did.
type Change struct {
	// Changed is false if the text is as it was.
	Changed bool
	// Continues means that the text had not settled before it.
	Continues bool
	// Switched means that the alternate screen has come or gone.
	Switched bool
	// Findings are the new risky commands.
	Findings []screen.Finding
}

// Output takes the text after a piece of output. It is on the path of every byte.
func (f *Follower) Output(now time.Time, text Text) Change {
	cursorMoved := f.scrolled || text.Cursor != f.text.Cursor
	if !cursorMoved && slices.Equal(text.Lines, f.text.Lines) {
		return Change{}
	}
	if cursorMoved || !f.unsettled {
		f.cursorSince = now
	}
	switched := text.Alternate != f.text.Alternate
	if switched {
		f.watcher.Typing("") // such as the q that ended a pager
	}
	if switched && !text.Alternate {
		f.watcher.Prime(f.mainLines) // they are back, not new
	}
	f.take(text)
	if !text.Alternate {
		f.mainLines = append(f.mainLines[:0], text.Lines...)
	}
	f.changedAt = now
	f.scrolled = false
	continues := f.unsettled
	f.unsettled = true
	f.changedSinceStep = true

	cursor := text.Cursor
	if !f.cursorSince.IsZero() && now.Sub(f.cursorSince) > SettleAfter {
		// A status line that ticks never settles, so it is judged once as it stands.
		f.cursorSince = time.Time{}
		cursor = noCursor
	}
	return Change{Changed: true, Continues: continues, Switched: switched, Findings: f.watcher.Scan(f.text.Lines, cursor)}
}

func (f *Follower) take(text Text) {
	text.Lines = append(f.text.Lines[:0], text.Lines...)
	f.text = text
}

// Resized takes text that was only reflowed.
func (f *Follower) Resized(text Text) {
	if !f.unsettled {
		f.take(text)
		f.watcher.Prime(f.text.Lines)
	}
}

// Restore takes the text that the last server left. Unless that had found it settled,
// the cursor's line is still to be judged.
func (f *Follower) Restore(text Text, settled bool) {
	f.take(text)
	f.unsettled = !settled
	if settled {
		f.watcher.Prime(f.text.Lines)
	} else {
		f.watcher.Scan(f.text.Lines, text.Cursor)
	}
}

// Rejudge forgets what has been reported, and returns every risky command on the screen.
func (f *Follower) Rejudge() []screen.Finding {
	f.watcher = screen.NewWatcher(f.place)
	if f.rules != nil {
		f.watcher.Use(f.rules)
	}
	return f.watcher.Settle(f.text.Lines, f.text.Cursor)
}

// Thawed starts the quiet afresh, since a frozen program's was not its own.
func (f *Follower) Thawed(now time.Time) { f.changedAt = now }

// Actions are what follows from a Step.
type Actions struct {
	// NewText means that the text has changed since the last Step.
	NewText bool
	// Settled means that it has just stopped changing.
	Settled bool
	// Findings are the risky commands on the cursor's line, which waited for that.
	Findings []screen.Finding
}

// Step notices that the screen has settled. It returns when to step again, or zero.
func (f *Follower) Step(now time.Time) (Actions, time.Time) {
	actions := Actions{NewText: f.changedSinceStep}
	f.changedSinceStep = false
	switch {
	case !f.unsettled:
		return actions, time.Time{}
	case !timeutil.Passed(now, f.changedAt, SettleAfter):
		return actions, f.changedAt.Add(SettleAfter)
	}
	f.unsettled = false
	actions.Settled = true
	actions.Findings = f.watcher.Settle(f.text.Lines, f.text.Cursor)
	return actions, time.Time{}
}
