package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"conduit/board"
	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/internal/timeutil"
)

// Progress prints a run as lines of text, each event once, for output that is not a
// terminal board.
type Progress struct {
	// From is the time before which events are not printed.
	From time.Time

	latest    time.Time
	printed   map[event]bool
	state     api.BoardStage
	lastError string
}

type event struct {
	at   int64
	card api.CardKey
	text string
}

// Since is what to ask the next board's log for. It reaches back a little, as
// another program may write an update some time after it read the clock.
func (p *Progress) Since() time.Time { return timeutil.Later(p.From, p.latest.Add(-5*time.Second)) }

// Lines returns what is new on a board, safe for a terminal.
func (p *Progress) Lines(b api.Board, now time.Time) (lines []string) {
	if p.printed == nil {
		p.printed = map[event]bool{}
	}
	say := func(at time.Time, text string) {
		lines = append(lines, at.Local().Format(time.TimeOnly)+"  "+textfmt.VisibleLine(text))
	}
	for _, u := range p.events(b) {
		text := strings.TrimSuffix(strings.TrimPrefix(u.Title+": ", ": ")+oneLine(u.Note), ": ")
		if e := (event{u.At.UnixMilli(), u.Card, text}); !p.printed[e] {
			p.printed[e] = true
			say(u.At, text)
		}
	}
	for _, card := range b.Cards {
		w := card.Worker
		if e := (event{text: w.GateID}); w.GateID != "" && !p.printed[e] {
			p.printed[e] = true
			say(now, fmt.Sprintf("%s needs you: %s (conduit approve %s, or reject %[3]s)", card.Title, oneLine(w.Question), w.GateID))
		}
	}
	if b.Error != "" && b.Error != p.lastError {
		say(now, b.Error)
	}
	s := b.Active
	if len(b.Stages) > 0 && (s.Phase != p.state.Phase || s.State != p.state.State || !s.Began.Equal(p.state.Began)) {
		say(now, p.statusLine(b, now))
	}
	p.state = s
	p.lastError = b.Error
	return lines
}

func (p *Progress) statusLine(b api.Board, now time.Time) string {
	s := b.Active
	name := b.Name
	if s.Phase != api.PhaseWork {
		name += " (" + strings.ToLower(string(s.Phase)) + ")"
	} else if s.State.Finished() && s.Last.Before(p.From) && p.state.Phase == "" {
		name += " (last run)"
	}
	text := fmt.Sprintf("%s: %s, %d of %s done in %s", name, s.State, s.Done, textfmt.Count(s.Total, "card"), textfmt.Stopwatch(s.WorkTime(now)))
	if s.Reason != "" {
		text += ": " + s.Reason
	}
	return text
}

// events are the updates and the ends of cards, in order of time.
func (p *Progress) events(b api.Board) (events []api.CardUpdate) {
	lastSeq := map[api.CardKey]int{}
	for _, u := range b.Log {
		p.latest = timeutil.Later(p.latest, u.At)
		lastSeq[u.Card] = u.Seq
		// A card's end says more than that it passed.
		if !u.System || !strings.HasPrefix(u.Note, board.LogPassed) {
			events = append(events, u)
		}
	}
	for _, c := range b.Cards {
		if c.Column < api.CardDone || c.Ended.Before(p.From) {
			continue
		}
		title := "Done: " + c.Title
		if c.Column == api.CardFailed {
			title = "Failed: " + c.Title
		}
		if c.SelfChecked {
			title += " (self-checked)"
		}
		events = append(events, api.CardUpdate{Card: c.CardKey, Title: title, At: c.Ended, Note: c.Line, Seq: lastSeq[c.CardKey]})
	}
	slices.SortStableFunc(events, byTime)
	return events
}
