package board

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Loop is the part of a Step that only a loop has.
type Loop struct {
	Type        string     `json:"type,omitzero"`
	Total       int        `json:"total"`
	Completed   int        `json:"completed"`
	CurrentItem ID         `json:"current_item,omitzero"`
	Iterations  Iterations `json:"iterations"`
}

// Iteration is a loop's sub-cards for one item.
type Iteration struct {
	Item  string
	Steps Steps
}

func (i Iteration) done() bool { return len(i.Steps) > 0 && i.Steps.Count(Done) == len(i.Steps) }

// Iterations is an object in the file, whose order is the order of work.
type Iterations []Iteration

// MarshalJSONTo implements json.MarshalerTo.
func (its Iterations) MarshalJSONTo(out *jsontext.Encoder) error {
	return writeObject(out, len(its), func(i int) (string, Steps) { return its[i].Item, its[i].Steps })
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (its *Iterations) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() != '{' {
		return json.UnmarshalDecode(in, new(map[string]Steps)) // null, or an error
	}
	_, err := in.ReadToken()
	for err == nil && in.PeekKind() != '}' {
		var next Iteration
		err = json.UnmarshalDecode(in, &next.Item)
		if err == nil {
			err = json.UnmarshalDecode(in, &next.Steps)
		}
		*its = append(*its, Iteration{next.Item, next.Steps.withDefaults(nil)})
	}
	if err == nil {
		_, err = in.ReadToken()
	}
	return err
}

func (l *Loop) index(item string) int {
	return slices.IndexFunc(l.Iterations, func(i Iteration) bool { return i.Item == item })
}

func (l *Loop) unfinished() (n int) {
	for _, iteration := range l.Iterations {
		if !iteration.done() {
			n++
		}
	}
	return n
}

func (l *Loop) recount() {
	l.Total = len(l.Iterations)
	l.Completed = len(l.Iterations) - l.unfinished()
}

// updateLoop brings a sub-card's loop up to date.
func (e Entry) updateLoop() {
	if e.loop == nil {
		return
	}
	e.loop.Loop.CurrentItem = ID(e.item)
	e.loop.Loop.recount()
	if e.loop.State == Pending {
		e.loop.State = Running
		e.loop.StartedAt = cmp.Or(e.loop.StartedAt, now())
	}
}

func subID(loop ID, item string, sub ID) ID { return loop + "::" + ID(item) + "::" + sub }

// All yields the cards in order, each loop followed by its sub-cards.
func (s Steps) All() iter.Seq2[ID, *Step] {
	return func(yield func(ID, *Step) bool) {
		for _, id := range s.IDs() {
			if !yield(id, s[id]) {
				return
			}
			if s[id].Loop == nil {
				continue
			}
			for _, iteration := range s[id].Loop.Iterations {
				for _, sub := range iteration.Steps.IDs() {
					if !yield(subID(id, iteration.Item, sub), iteration.Steps[sub]) {
						return
					}
				}
			}
		}
	}
}

func (s *Status) findLoop(id ID) (Entry, error) {
	e, err := s.Find(id)
	if err == nil && !e.Card.IsLoop() {
		err = fmt.Errorf("%s is not a loop", e)
	}
	return e, err
}

func (s *Status) findInLoop(id ID, item string, sub ID) (Entry, error) {
	loop, err := s.findLoop(id)
	if err != nil {
		return Entry{}, err
	}
	cards := loop.Card.Steps
	at := loop.Loop.index(item)
	i, ok := sub.in(cards)
	if !ok {
		i = slices.IndexFunc(cards, func(c Card) bool { return c.Title == string(sub) })
	}
	if i < 0 {
		return Entry{}, fmt.Errorf("%s has no sub-card %q; it has %d, counted from 0", loop, sub, len(cards))
	}
	if at < 0 {
		return Entry{}, fmt.Errorf("%s has no item %q; `loop-scope` adds items", loop, item)
	}
	steps := loop.Loop.Iterations[at].Steps
	waitsFor := slices.Concat(loop.waitsFor, unmet(cards, steps, i))
	if parallel := string(loop.Card.Parallel); loop.Card.Name != "" && (parallel == "" || parallel == "false") {
		if first := slices.IndexFunc(loop.Loop.Iterations[:at], func(i Iteration) bool { return !i.done() }); first >= 0 {
			waitsFor = append(waitsFor, fmt.Sprintf("the item %q", loop.Loop.Iterations[first].Item))
		}
	}
	return Entry{ID: subID(loop.ID, item, Index(i)), Card: cards[i], Step: steps[Index(i)], waitsFor: waitsFor, loop: &loop, item: item}, nil
}

// ScopeLoop adds items to a loop. Those that it has keep their state.
func (s *Status) ScopeLoop(id ID, items ...string) error {
	e, err := s.findLoop(id)
	if err != nil {
		return err
	}
	if slices.Contains(items, "") {
		return errors.New("an item of a loop cannot be empty")
	}
	for _, item := range items {
		if e.Loop.index(item) < 0 {
			if e.State.Finished() {
				return s.finishedError(e)
			}
			e.Loop.Iterations = append(e.Loop.Iterations, Iteration{item, Steps{}.withDefaults(e.Card.Steps)})
		}
	}
	e.Loop.recount()
	return nil
}

// SetCell sets the state of one sub-card for one item, adding the item if it is
// new. It needs no verdict: the loop's own covers its cells.
func (s *Status) SetCell(loop ID, item string, sub ID, state State) error {
	gate, known := map[State]Gate{Pending: GatePending, Running: GatePending, Done: GatePassed, Failed: GateFailed}[state]
	if !known {
		return fmt.Errorf("a sub-card is pending, running, done or failed, not %q", state)
	}
	if err := s.ScopeLoop(loop, item); err != nil {
		return err
	}
	e, err := s.findInLoop(loop, item, sub)
	if err != nil {
		return err
	}
	if e.loop.State.Finished() && e.State != state {
		return s.finishedError(*e.loop)
	}
	switch state {
	case Running:
		err = e.Blocker()
		e.StartedAt = now()
	case Done:
		err = e.Blocker()
		e.CompletedAt = now()
	}
	e.State = state
	e.Gate = gate
	e.updateLoop()
	return err
}
