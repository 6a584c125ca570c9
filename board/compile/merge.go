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
	// indexes has, for each edited card, its index in cards, or -1.
	indexes []int
	// notes tell the person what was kept.
	notes []string
}

// mergeEdits returns the fresh cards with the edits made again. It fails if an edit
// has no place among them.
func mergeEdits(e edits, fresh []board.Card) (cards []board.Card, notes []string, err error) {
	m := &merger{edits: e, cards: slices.Clone(fresh)}
	var problems []error
	for _, card := range e.cards {
		index := indexOfTitle(fresh, card.compiled.Title)
		if index < 0 || slices.Contains(m.indexes, index) {
			index = indexOfTitle(fresh, card.now.Title)
		}
		if slices.Contains(m.indexes, index) {
			index = -1
		}
		if index < 0 && card.added {
			index = len(m.cards)
			m.cards = append(m.cards, board.Card{Requires: board.Refs()})
		}
		m.indexes = append(m.indexes, index)
		problems = append(problems, m.applyChanges(card, index))
	}
	problems = append(problems, m.rewire())
	m.deleteCards()
	problems = append(problems, (&board.Workflow{Steps: m.cards}).CheckOrder())
	return m.cards, m.notes, errors.Join(problems...)
}

func (m *merger) note(format string, args ...any) {
	m.notes = append(m.notes, fmt.Sprintf(format, args...))
}

func (m *merger) applyChanges(card editedCard, index int) error {
	if len(card.changed) == 0 {
		return nil
	}
	if index < 0 {
		return fmt.Errorf("you edited %q, and no new card has that title", card.now.Label())
	}
	fresh := m.cards[index]
	merged, err := withMembers(fresh, card.changed)
	if err != nil {
		return err
	}
	m.cards[index] = merged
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
	var problems []error
	for _, link := range m.edits.unlinked {
		from, to := m.indexes[link.From], m.indexes[link.To]
		if from >= 0 && to >= 0 {
			m.setRequires(to, slices.DeleteFunc(m.requires(to), func(i int) bool { return i == from }))
			m.note("Kept %q from waiting for %q.", m.cards[to].Label(), m.cards[from].Label())
		}
	}
	for _, link := range m.edits.linked {
		from, to := m.indexes[link.From], m.indexes[link.To]
		waiting, awaited := m.edits.cards[link.To].now.Label(), m.edits.cards[link.From].now.Label()
		if from < 0 || to < 0 {
			problems = append(problems, fmt.Errorf("you made %q wait for %q, and the new cards do not have both titles", waiting, awaited))
			continue
		}
		m.setRequires(to, append(m.requires(to), from))
		m.note("Kept %q waiting for %q.", waiting, awaited)
	}
	return errors.Join(problems...)
}

// deleteCards leaves out again each card that the person deleted.
func (m *merger) deleteCards() {
	for _, title := range m.edits.deleted {
		gone := indexOfTitle(m.cards, title)
		if gone < 0 || slices.Contains(m.indexes, gone) {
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
		if slices.Contains(requires, gone) && !slices.Contains(m.indexes, card) {
			requires = append(requires, inherited...)
		}
		renumber(requires)
		m.setRequires(card, slices.DeleteFunc(requires, func(i int) bool { return i < 0 }))
	}
	renumber(m.indexes)
	m.cards = slices.Delete(m.cards, gone, gone+1)
}
