package board

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// Knowledge is knowledge.json: what runs have taught, for integration into the plan.
type Knowledge struct {
	Items   []Item `json:"items"`
	Unknown Raw    `json:",embed"`
}

// Who an Item came from.
const (
	FromAgent = "agent"
	FromHuman = "human"
)

// Item is one insight.
type Item struct {
	ID                  string     `json:"id"`
	Created             Time       `json:"created,omitzero"`
	Source              string     `json:"source,omitzero"`
	SourceRun           string     `json:"source_run,omitzero"`
	SourceCard          ID         `json:"source_card,omitzero"`
	SourceCardTitle     string     `json:"source_card_title,omitzero"`
	Tag                 string     `json:"tag,omitzero"`
	Title               string     `json:"title"`
	Detail              string     `json:"detail"`
	CardDurationSeconds float64    `json:"card_duration_seconds,omitzero"`
	Status              NoteStatus `json:"status"`
	AppliedIn           Nullable   `json:"applied_in"`
	AppliedAs           Nullable   `json:"applied_as"`
	AppliedOrder        Raw        `json:"applied_order,omitzero"`
	AppliedCard         Raw        `json:"applied_card,omitzero"`
	AppliedRemove       Raw        `json:"applied_remove,omitzero"`
	DismissedIn         string     `json:"dismissed_in,omitzero"`
	DismissedReason     string     `json:"dismissed_reason,omitzero"`
	Unknown             Raw        `json:",embed"`
}

// Open returns the items that wait to be integrated.
func (k *Knowledge) Open() []Item {
	return slices.DeleteFunc(slices.Clone(k.Items), func(item Item) bool { return item.Status != Open })
}

// Item returns the item with an id, or nil.
func (k *Knowledge) Item(id string) *Item {
	if i := slices.IndexFunc(k.Items, func(item Item) bool { return item.ID == id }); i >= 0 {
		return &k.Items[i]
	}
	return nil
}

// Add numbers an item and adds it as open. If one has the same title and detail,
// it returns that instead.
func (k *Knowledge) Add(item Item) (_ Item, added bool) {
	highest := 0
	for _, old := range k.Items {
		if strings.EqualFold(old.Title, item.Title) && strings.EqualFold(old.Detail, item.Detail) {
			return old, false
		}
		if n, err := strconv.Atoi(strings.TrimPrefix(old.ID, "K-")); err == nil {
			highest = max(highest, n)
		}
	}
	item.ID = fmt.Sprintf("K-%03d", highest+1)
	item.Created = now()
	item.Status = Open
	k.Items = append(k.Items, item)
	return item, true
}

// Learn is [Knowledge.Add], and if there is a run, names it as the source and
// shows the insight on its card.
func (tx *Tx) Learn(item Item) (_ Item, added bool, err error) {
	return tx.learn(item, Insight{})
}

func (tx *Tx) learn(item Item, insight Insight) (_ Item, added bool, err error) {
	k, err := tx.Knowledge()
	if err != nil {
		return item, false, err
	}
	s, err := tx.Status()
	if errors.Is(err, fs.ErrNotExist) {
		item, added = k.Add(item)
		return item, added, nil
	}
	if err != nil {
		return item, false, err
	}
	item.SourceRun = cmp.Or(item.SourceRun, s.RunID)
	if source, err := s.Find(item.SourceCard); err == nil {
		item.SourceCardTitle = cmp.Or(item.SourceCardTitle, source.Card.Label())
	}
	item, added = k.Add(item)
	if e, ok := s.cardOrCurrent(item.SourceCard); ok && added {
		insight.ID = item.ID
		insight.Seed = item.Title
		insight.Title = item.Title
		insight.Step = e.ID
		insight.Type = cmp.Or(insight.Type, "learning")
		insight.Scope = cmp.Or(insight.Scope, Scopes[0])
		e.Beats = append(e.Beats, Beat{At: now(), Note: "Insight: " + item.Title, Tone: "insight", Insight: &insight})
	}
	return item, added, nil
}
