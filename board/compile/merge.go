package compile

import (
	"errors"
	"fmt"
	"slices"

	"conduit/board"
)

// merger carries a person's edits over to freshly compiled cards, which it matches by title.
type merger struct {
	edits edits
	cards []board.Card
	// places has, for each edited card, its index in cards, or -1.
	places []int
	// notes tell the person what was kept.
	notes []string
}

// mergeEdits returns the fresh cards with the edits made again. It fails if an edit
// has no place among them.
func mergeEdits(e edits, fresh []board.Card) (cards []board.Card, notes []string, err error) {
	m := &merger{edits: e, cards: slices.Clone(fresh)}
	var faults []error
	for _, card := range e.cards {
		place := titled(fresh, card.compiled.Title)
		if place < 0 || slices.Contains(m.places, place) {
			place = titled(fresh, card.now.Title)
		}
		if slices.Contains(m.places, place) {
			place = -1
		}
		if place < 0 && card.added {
			place = len(m.cards)
			m.cards = append(m.cards, board.Card{Requires: board.Refs()})
		}
		m.places = append(m.places, place)
		faults = append(faults, m.applyChanges(card, place))
	}
	faults = append(faults, m.rewire())
	m.deleteCards()
	faults = append(faults, (&board.Workflow{Steps: m.cards}).CheckOrder())
	return m.cards, m.notes, errors.Join(faults...)
}

func (m *merger) note(format string, args ...any) {
	m.notes = append(m.notes, fmt.Sprintf(format, args...))
}

func (m *merger) applyChanges(card editedCard, place int) error {
	if len(card.changed) == 0 {
		return nil
	}
	if place < 0 {
		return fmt.Errorf("you edited %q, and no new card has that title", card.now.Label())
	}
	fresh := m.cards[place]
	merged, err := withMembers(fresh, card.changed)
	if err != nil {
		return err
	}
	m.cards[place] = merged
	switch {
	case fresh.Title == "":
		m.note("Kept the card that you added, %q.", merged.Label())
	case merged.Instruction != fresh.Instruction && fresh.Instruction != card.compiled.Instruction:
		m.note("Kept your instruction for %q. The skill now gives another, which is in %s.", merged.Label(), decompositionFile)
	default:
		m.note("Kept your edits to %q.", merged.Label())
	}
	return nil
}

func withMembers(card board.Card, changed members) (board.Card, error) {
	all, err := membersOf(card)
	if err != nil {
		return card, err
	}
	for name, value := range changed {
		if value == nil {
			delete(all, name)
		} else {
			all[name] = value
		}
	}
	text, err := board.Encode(all)
	if err != nil {
		return card, err
	}
	merged, err := board.Decode[board.Card]("a card", text)
	merged.Requires = card.Requires
	return merged, err
}

func (m *merger) requires(card int) []int { return (&board.Workflow{Steps: m.cards}).Requires(card) }

func (m *merger) setRequires(card int, indexes []int) {
	slices.Sort(indexes)
	m.cards[card].Requires = board.Refs(slices.Compact(indexes)...)
}

func (m *merger) rewire() error {
	var faults []error
	for _, link := range m.edits.unlinked {
		from, to := m.places[link.From], m.places[link.To]
		if from >= 0 && to >= 0 {
			m.setRequires(to, slices.DeleteFunc(m.requires(to), func(i int) bool { return i == from }))
			m.note("Kept %q from waiting for %q.", m.cards[to].Label(), m.cards[from].Label())
		}
	}
	for _, link := range m.edits.linked {
		from, to := m.places[link.From], m.places[link.To]
		waiting, awaited := m.edits.cards[link.To].now.Label(), m.edits.cards[link.From].now.Label()
		if from < 0 || to < 0 {
			faults = append(faults, fmt.Errorf("you made %q wait for %q, and the new cards do not have both titles", waiting, awaited))
			continue
		}
		m.setRequires(to, append(m.requires(to), from))
		m.note("Kept %q waiting for %q.", waiting, awaited)
	}
	return errors.Join(faults...)
}

// deleteCards leaves out again each card that the person deleted.
func (m *merger) deleteCards() {
	for _, title := range m.edits.deleted {
		gone := titled(m.cards, title)
		if gone < 0 || slices.Contains(m.places, gone) {
			m.note("You deleted %q, and no new card has that title. Check that it is not back under another.", title)
			continue
		}
		m.deleteCard(gone)
		m.note("Left out %q, which you deleted.", title)
	}
}

// deleteCard removes a card and renumbers the rest. A new card that waited for it waits
// for what it did; the person has already said what the others wait for.
func (m *merger) deleteCard(gone int) {
	renumber := func(indexes []int) {
		for i, index := range indexes {
			if index == gone {
				indexes[i] = -1
			} else if index > gone {
				indexes[i]--
			}
		}
	}
	inherited := m.requires(gone)
	for card := range m.cards {
		requires := m.requires(card)
		if slices.Contains(requires, gone) && !slices.Contains(m.places, card) {
			requires = append(requires, inherited...)
		}
		renumber(requires)
		m.setRequires(card, slices.DeleteFunc(requires, func(i int) bool { return i < 0 }))
	}
	renumber(m.places)
	m.cards = slices.Delete(m.cards, gone, gone+1)
}
