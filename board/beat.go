package board

import (
	"cmp"
	"strings"
)

// Beat is one update on a card.
type Beat struct {
	At   Time   `json:"at"`
	Note string `json:"note"`
	// System marks a beat that no worker wrote, and Control one about the whole run.
	System    bool     `json:"system,omitzero"`
	Control   bool     `json:"control,omitzero"`
	Tone      string   `json:"tone,omitzero"`
	Iteration ID       `json:"iteration,omitzero"`
	Sub       ID       `json:"sub,omitzero"`
	Card      Raw      `json:"card,omitzero"`
	Final     bool     `json:"finalBeat,omitzero"`
	Handoff   *Handoff `json:"handoff,omitzero"`
	Insight   *Insight `json:"insight,omitzero"`
	// Seq counts through the run. A beat about new knowledge has none.
	Seq     int  `json:"seq,omitzero"`
	EventAt Time `json:"event_at,omitzero"`
	Unknown Raw  `json:",embed"`
}

// How the format's system beats begin.
const (
	LogStarted       = "Started: "
	LogChecking      = "Checking: "
	LogPassed        = "Passed: "
	LogFailedAttempt = "Failed attempt "
)

// IsSystemEvent reports whether this is a system beat that begins so.
func (b Beat) IsSystemEvent(event string) bool { return b.System && strings.HasPrefix(b.Note, event) }

// Handoff is what a card's last beat passes on.
type Handoff struct {
	Context string `json:"context,omitzero"`
	To      ID     `json:"to,omitzero"`
	Unknown Raw    `json:",embed"`
}

// Insight marks a beat as something learned.
type Insight struct {
	ID         string `json:"id,omitzero"`
	Type       string `json:"type,omitzero"`
	Seed       string `json:"seed,omitzero"`
	Title      string `json:"title,omitzero"`
	Step       ID     `json:"step,omitzero"`
	Scope      string `json:"scope,omitzero"`
	Confidence Raw    `json:"confidence,omitzero"`
	Unknown    Raw    `json:",embed"`
}

// Beat adds an update to a card, giving it its time and number.
func (s *Status) Beat(id ID, beat Beat) error {
	e, err := s.Find(id)
	if err == nil {
		s.addBeat(e, beat)
	}
	return err
}

// Log adds a system beat to a card.
func (s *Status) Log(id ID, note string) error { return s.Beat(id, Beat{Note: note, System: true}) }

func (s *Status) log(e Entry, note string) { s.addBeat(e, Beat{Note: note, System: true}) }

// addBeat keeps a sub-card's beats with its loop.
func (s *Status) addBeat(e Entry, beat Beat) {
	if e.loop != nil {
		beat.Iteration = ID(e.item)
		beat.Sub = e.ID[len(subID(e.loop.ID, e.item, "")):]
		e = *e.loop
	}
	s.BeatSeq++
	beat.At = now()
	beat.Seq = s.BeatSeq
	beat.EventAt = cmp.Or(beat.EventAt, beat.At)
	e.Beats = append(e.Beats, beat)
}

// logRunEvent logs something about the whole run.
func (s *Status) logRunEvent(note string) {
	if e, ok := s.cardOrCurrent(""); ok {
		s.addBeat(e, Beat{Note: note, System: true, Control: true})
	}
}

// cardOrCurrent picks the card for a beat: the given one, else the current one, else the
// first.
func (s *Status) cardOrCurrent(id ID) (Entry, bool) {
	for _, id := range []ID{id, s.CurrentStep, Index(0)} {
		if e, err := s.Find(id); err == nil {
			return e, true
		}
	}
	return Entry{}, false
}

// LatestBeat returns the newest update of the run and its card, which is empty if there is none.
func (s *Status) LatestBeat() (card ID, latest Beat) {
	for id, step := range s.Steps {
		if n := len(step.Beats); n > 0 {
			beat := step.Beats[n-1]
			if card == "" || cmp.Or(cmp.Compare(beat.At, latest.At), beat.Seq-latest.Seq, cmp.Compare(id, card)) > 0 {
				card = id
				latest = beat
			}
		}
	}
	return card, latest
}
