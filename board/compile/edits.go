package compile

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	"conduit/board"
)

// edits are what a person has changed in a workflow since it was compiled.
type edits struct {
	// cards has an entry for each card of the workflow, changed or not.
	cards []editedCard
	// deleted has the titles of the compiled cards that are gone.
	deleted []string
	// linked and unlinked are dependencies added and removed, by index in cards.
	linked, unlinked []edge
}

type editedCard struct {
	now board.Card
	// compiled is the card that it came from, or the zero Card if it was added.
	compiled board.Card
	added    bool
	// changed has each JSON member that the person changed, with nil for one deleted.
	changed members
}

// members are a card's JSON members, unknown ones too, less its dependencies.
type members map[string]board.Raw

func membersOf(card board.Card) (members, error) {
	card.Requires = nil
	text, err := board.Encode(card)
	if err != nil {
		return nil, err
	}
	return board.Decode[members]("a card", text)
}

func (e edits) isEmpty() bool {
	anyChanged := slices.ContainsFunc(e.cards, func(c editedCard) bool { return len(c.changed) > 0 })
	return !anyChanged && len(e.deleted)+len(e.linked)+len(e.unlinked) == 0
}

// findEdits compares a workflow's cards with those that were compiled.
func findEdits(compiled, now []board.Card, insights insightChanges) (edits, error) {
	var e edits
	origins := findOrigins(compiled, now, insights)
	for i, card := range now {
		edited := editedCard{now: card}
		if origins[i] >= 0 {
			edited.compiled = compiled[origins[i]]
		}
		byInsight := card.RetiredBy != nil && origins[i] >= 0 || origins[i] < 0 && insights.added(card)
		if !byInsight {
			card.Instruction = insights.undoRewrites(card.Instruction, edited.compiled.Instruction)
			changed, err := changedMembers(edited.compiled, card)
			if err != nil {
				return edits{}, err
			}
			edited.changed = changed
			edited.added = origins[i] < 0
		}
		e.cards = append(e.cards, edited)
	}
	for i, card := range compiled {
		if !slices.Contains(origins, i) {
			e.deleted = append(e.deleted, card.Title)
		}
	}
	e.findRewiring(compiled, now, origins, insights)
	return e, nil
}

// findOrigins returns, for each card, the index of the compiled card that it came
// from, or -1. It goes by title, then by instruction, and last by position.
func findOrigins(compiled, now []board.Card, insights insightChanges) []int {
	origins := slices.Repeat([]int{-1}, len(now))
	taken := make([]bool, len(compiled))
	for _, same := range []func(i, j int) bool{
		func(i, j int) bool { return now[i].Title == compiled[j].Title },
		func(i, j int) bool { return now[i].Instruction == compiled[j].Instruction },
		func(i, j int) bool { return i == j && !insights.added(now[i]) },
	} {
		for i := range now {
			for j := range compiled {
				if origins[i] < 0 && !taken[j] && same(i, j) {
					origins[i] = j
					taken[j] = true
				}
			}
		}
	}
	return origins
}

func changedMembers(before, after board.Card) (members, error) {
	old, beforeErr := membersOf(before)
	changed, afterErr := membersOf(after)
	err := errors.Join(beforeErr, afterErr)
	if err != nil {
		return nil, err
	}
	for name := range old {
		if changed[name] == nil {
			changed[name] = nil
		}
	}
	maps.DeleteFunc(changed, func(name string, value board.Raw) bool { return bytes.Equal(value, old[name]) })
	return changed, nil
}

// findRewiring fills in linked and unlinked.
func (e *edits) findRewiring(compiled, now []board.Card, origins []int, insights insightChanges) {
	before, after := &board.Workflow{Steps: compiled}, &board.Workflow{Steps: now}
	for to := range now {
		has := after.Requires(to)
		var had []int
		if origins[to] >= 0 {
			had = before.Requires(origins[to])
		}
		for from := range now {
			link := edge{From: from, To: to}
			present := slices.Contains(has, from)
			if present == slices.Contains(had, origins[from]) || insights.rewired(link) {
				continue
			}
			bothCompiled := origins[from] >= 0 && origins[to] >= 0
			switch {
			case bothCompiled && compiled[origins[to]].Requires == nil: // cards.json does not say what was compiled
			case !bothCompiled && !e.cards[from].added && !e.cards[to].added: // it came with an insight's card
			case present:
				e.linked = append(e.linked, link)
			default:
				e.unlinked = append(e.unlinked, link)
			}
		}
	}
}
