package team

import (
	"fmt"
	"log/slog"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/store"
)

// presence is how far one person has followed things. A person is given by name,
// which is empty for the unnamed owner.
type presence struct {
	// Left is when they last used a terminal that has since gone.
	Left time.Time `json:"left,omitzero"`
	// Read is when they last closed each project's activity.
	Read map[string]time.Time `json:"read,omitempty"`
}

func (p presence) leftOff(projectID string) time.Time {
	if read := p.Read[projectID]; read.After(p.Left) {
		return read
	}
	return p.Left
}

func (t *Team) presenceFile(person string) store.Doc[presence] {
	return store.Doc[presence](t.paths.OfPerson(person, "presence.json"))
}

func (t *Team) presence(person string) presence {
	p, _ := t.presenceFile(person).Load() // without it there is just no mark
	return p
}

func (t *Team) updatePresence(person string, change func(*presence)) {
	err := t.presenceFile(person).Update(func(p *presence) error {
		change(p)
		return nil
	})
	if err != nil {
		slog.Error("save where the person left off", "err", err)
	}
}

// Left notes that the person has gone, and was last there at this time.
func (t *Team) Left(person string, at time.Time) {
	t.updatePresence(person, func(p *presence) {
		if at.After(p.Left) {
			p.Left = at
		}
	})
}

// MarkRead notes that the person has caught up with a project.
func (t *Team) MarkRead(person, projectID string) {
	t.updatePresence(person, func(p *presence) {
		if p.Read == nil {
			p.Read = map[string]time.Time{}
		}
		p.Read[projectID] = time.Now()
	})
}

// LeftOff is when the person last detached or caught up with a project.
func (t *Team) LeftOff(person, projectID string) time.Time {
	return t.presence(person).leftOff(projectID)
}

// maxDigested bounds the reading that an attach waits for.
const maxDigested = 2000

var digestNouns = []struct {
	kind      api.ActivityKind
	one, many string
}{
	{api.ActivityGate, "gate", "gates"},
	{api.ActivityReply, "turn finished", "turns finished"},
	{api.ActivityStop, "agent ended", "agents ended"},
	{api.ActivityStart, "agent started", "agents started"},
	{api.ActivityMessage, "message", "messages"},
	{api.ActivitySupervisor, "update", "updates"},
	{api.ActivityWiki, "wiki edit", "wiki edits"},
	{api.ActivityFile, "burst of file changes", "bursts of file changes"},
	{api.ActivityWarning, "warning", "warnings"},
}

// Digest sums up in a line what the person has missed, or is "" if nothing.
func (t *Team) Digest(person string, projects []api.Project) string {
	p := t.presence(person)
	if p.Left.IsZero() {
		return ""
	}
	counts := map[api.ActivityKind]int{}
	for _, project := range projects {
		events, _ := t.find(project.ID, api.ActivityQuery{After: p.leftOff(project.ID), Limit: maxDigested}) // the panel reports it
		for _, event := range events {
			counts[event.Kind]++
		}
	}
	var parts []string
	for _, noun := range digestNouns {
		if n := counts[noun.kind]; n == 1 {
			parts = append(parts, "1 "+noun.one)
		} else if n > 1 {
			parts = append(parts, fmt.Sprint(n, " ", noun.many))
		}
	}
	if parts == nil {
		return ""
	}
	return "While you were away: " + strings.Join(parts, ", ") + "."
}
