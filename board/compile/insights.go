package compile

import (
	"slices"

	"conduit/board"
)

// appliedChange is an entry of integration-summary.json: what an insight did to the plan.
type appliedChange struct {
	Type           string `json:"type"`
	Title          string `json:"title"`
	OldInstruction string `json:"old_instruction"`
	NewInstruction string `json:"new_instruction"`
	// Card is the new card of an add_card, and otherwise an index.
	Card     board.Raw `json:"card"`
	Requires struct {
		Card       board.ID `json:"card"`
		Add        []int    `json:"add"`
		Remove     []int    `json:"remove"`
		Dependents []struct {
			Card board.ID `json:"card"`
			Add  []int    `json:"add_requires"`
		} `json:"dependents"`
	} `json:"requires"`
}

// insightChanges are what integration has done to the present plan. They are not edits
// by hand: a compile reopens their insights, and the next integration applies them again.
type insightChanges []appliedChange

// readInsightChanges leaves out what it cannot read. Such a change then counts as an
// edit by hand, and so is kept.
func readInsightChanges(root board.Root) insightChanges {
	knowledge, err := root.ReadKnowledge()
	if err != nil {
		return nil
	}
	var changes insightChanges
	seen := map[board.Nullable]bool{}
	for _, item := range knowledge.Items {
		if item.Status != board.Applied || seen[item.AppliedIn] {
			continue
		}
		seen[item.AppliedIn] = true
		summary, _ := board.ReadJSON[struct {
			Changes []appliedChange `json:"changes"`
		}](root.Path(board.RunDir(string(item.AppliedIn)), board.IntegrationSummary))
		changes = append(changes, summary.Changes...)
	}
	return changes
}

// undoRewrites returns an instruction as it was before insights rewrote it. It goes
// back no further than compiled.
func (changes insightChanges) undoRewrites(instruction, compiled string) string {
	for range changes {
		i := slices.IndexFunc(changes, func(c appliedChange) bool { return c.Type == "edit_instruction" && c.NewInstruction == instruction })
		if i < 0 || instruction == compiled {
			break
		}
		instruction = changes[i].OldInstruction
	}
	return instruction
}

// added reports whether an insight added the card, and nobody has edited it since.
func (changes insightChanges) added(card board.Card) bool {
	return slices.ContainsFunc(changes, func(c appliedChange) bool {
		added, err := board.Decode[board.Card]("", c.Card)
		if err != nil || c.Type != "add_card" || added.Title != card.Title {
			return false
		}
		return card.RetiredBy != nil || added.Instruction == changes.undoRewrites(card.Instruction, added.Instruction)
	})
}

// rewired reports whether an insight added or removed a dependency.
func (changes insightChanges) rewired(e edge) bool {
	to := board.Index(e.To)
	for _, c := range changes {
		if c.Requires.Card == to && slices.Contains(slices.Concat(c.Requires.Add, c.Requires.Remove), e.From) {
			return true
		}
		for _, dependent := range c.Requires.Dependents {
			if dependent.Card == to && slices.Contains(dependent.Add, e.From) {
				return true
			}
		}
	}
	return false
}
