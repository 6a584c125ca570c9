package view

import (
	"fmt"
	"slices"
	"strings"

	"conduit/board"
	"conduit/internal/api"
)

// maxReceiptShown is how many bytes of a receipt are sent.
const maxReceiptShown = 64 << 10

// detail opens a card, or returns nil if there is no such card.
func (p stageView) detail(cardID string) *api.CardDetail {
	at := slices.IndexFunc(p.cards, func(c api.Card) bool { return c.ID == cardID })
	if at < 0 {
		return nil
	}
	id := board.ID(cardID)
	step := p.status.Steps[id]
	card, requires := p.planned(id)
	d := &api.CardDetail{Instruction: card.Instruction, Feedback: step.LastFeedback}
	for _, i := range requires {
		d.Requires = append(d.Requires, p.title(board.Index(i)))
	}
	if step.Loop != nil {
		for _, it := range step.Loop.Iterations {
			d.Items = append(d.Items, fmt.Sprintf("%s: %d of %d done", it.Item, it.Steps.Count(board.Done), len(it.Steps)))
		}
	}
	for _, beat := range step.Beats {
		d.Updates = append(d.Updates, update(p.cards[at], beat))
	}
	if v := step.Verdict(); v != nil {
		d.Check = &api.CardCheck{Passed: v.Passed, Summary: v.Summary, Made: v.Made, Checked: v.Checked, Evidence: v.Evidence}
		if v.Evidence == d.Feedback {
			d.Feedback = ""
		}
	}
	for _, note := range p.status.Notes {
		if note.Step == id && note.Status != board.Removed {
			d.Comments = append(d.Comments, api.CardComment{Text: note.Text, Status: string(note.Status), Resolution: note.Resolution})
		}
	}
	if p.Phase == api.PhaseWork && p.State != api.RunUnstarted {
		receipt, _ := p.status.Receipt(id) // one that would not pass has no text
		d.ReceiptPath = receipt.Path
		d.ReceiptCut = len(receipt.Text) > maxReceiptShown
		d.Receipt = strings.ToValidUTF8(receipt.Text[:min(len(receipt.Text), maxReceiptShown)], "\ufffd")
		d.Artifacts = slices.DeleteFunc(slices.Clone(step.Artifacts), func(name string) bool { return name == receipt.Name })
	}
	return d
}
