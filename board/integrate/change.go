package integrate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"conduit/board"
)

const retiredInstruction = "This card is retired. Do no work: write a receipt that says it is retired."

// newCard stands for the number of the card that a change adds, as in conductor-board.
const newCard = "N"

// proposal is a composer's reply.
type proposal struct {
	Changes   []change    `json:"changes"`
	Dismissed []dismissal `json:"dismissed"`
	// PassedOn are the insights that the first phase finds to be work for a later one.
	PassedOn []referral `json:"passed_on,omitzero"`
}

type referral struct {
	ID  string    `json:"id"`
	Tag board.Tag `json:"tag"`
}

type dismissal struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

// change is any of the four types of change.
type change struct {
	Type         string   `json:"type"`
	KnowledgeIDs []string `json:"knowledge_ids"`
	// KnowledgeID is conductor-board's form for one insight. Reading moves it to KnowledgeIDs.
	KnowledgeID string `json:"knowledge_id,omitzero"`
	// Card is an index, or for add_card the new card.
	Card           board.Raw `json:"card,omitzero"`
	NewInstruction string    `json:"new_instruction,omitzero"`
	Requires       rewiring  `json:"requires,omitzero"`

	// Applying a change fills these in, for the record.
	Index          int    `json:"-"`
	Title          string `json:"title,omitzero"`
	OldInstruction string `json:"old_instruction,omitzero"`
}

type rewiring struct {
	Card       board.Raw `json:"card,omitzero"`
	Add        []int     `json:"add,omitzero"`
	Remove     []int     `json:"remove,omitzero"`
	Self       []int     `json:"self,omitzero"`
	Dependents []struct {
		Card        board.Raw   `json:"card"`
		AddRequires []board.Ref `json:"add_requires"`
	} `json:"dependents,omitzero"`
}

func (p *proposal) UnmarshalJSON(text []byte) error {
	type fields proposal
	read, err := board.Decode[fields]("the proposal", text)
	*p = proposal(read)
	for i, c := range p.Changes {
		if c.KnowledgeID != "" {
			p.Changes[i].KnowledgeIDs = append(p.Changes[i].KnowledgeIDs, c.KnowledgeID)
			p.Changes[i].KnowledgeID = ""
		}
	}
	for i, r := range p.PassedOn {
		p.PassedOn[i].Tag = board.ParseTag(string(r.Tag))
	}
	return err
}

func (p proposal) Validate() error {
	if p.Changes == nil && p.Dismissed == nil && p.PassedOn == nil {
		return errors.New(`it has neither "changes" nor "dismissed"`)
	}
	return nil
}

// checkCoverage checks that each item is either taken up or dismissed, and no other.
func (p proposal) checkCoverage(items []board.Item) error {
	var problems []error
	var cited, dismissed, known []string
	for i, c := range p.Changes {
		cited = append(cited, c.KnowledgeIDs...)
		if len(c.KnowledgeIDs) == 0 {
			problems = append(problems, fmt.Errorf("change %d has no knowledge_ids", i))
		}
	}
	for _, r := range p.PassedOn {
		cited = append(cited, r.ID)
		if r.Tag == "" || r.Tag == board.TagEdit {
			problems = append(problems, fmt.Errorf(`%s must be passed on with the tag "order", "add" or "remove"`, r.ID))
		}
	}
	for _, d := range p.Dismissed {
		dismissed = append(dismissed, d.ID)
		if strings.TrimSpace(d.Reason) == "" {
			problems = append(problems, fmt.Errorf("%s is dismissed with no reason", d.ID))
		}
	}
	for _, item := range items {
		known = append(known, item.ID)
		if slices.Contains(cited, item.ID) == slices.Contains(dismissed, item.ID) {
			problems = append(problems, fmt.Errorf("%s must be either cited by a change or dismissed", item.ID))
		}
	}
	for _, id := range slices.Concat(cited, dismissed) {
		if !slices.Contains(known, id) {
			problems = append(problems, fmt.Errorf("%s is not among the insights given", id))
		}
	}
	return errors.Join(problems...)
}

// editableIndex returns the index that raw is, if that card can be changed.
func editableIndex(w *board.Workflow, raw board.Raw) (int, error) {
	id, _ := board.Decode[board.ID]("", raw) // anything else is no index either
	i, ok := id.Index()
	if !ok || i >= len(w.Steps) {
		return 0, fmt.Errorf(`"card" must be a number from 0 to %d`, len(w.Steps)-1)
	}
	if w.Steps[i].Retired {
		return 0, fmt.Errorf("card %d is retired", i)
	}
	return i, nil
}

func editInstruction(w *board.Workflow, c *change) (err error) {
	c.Index, err = editableIndex(w, c.Card)
	if err != nil {
		return err
	}
	card := &w.Steps[c.Index]
	if strings.TrimSpace(c.NewInstruction) == strings.TrimSpace(card.Instruction) {
		return errors.New("new_instruction changes nothing; dismiss an insight that is followed already")
	}
	c.OldInstruction = card.Instruction
	card.Instruction = c.NewInstruction
	return nil
}

func editOrder(w *board.Workflow, c *change) (err error) {
	c.Index, err = editableIndex(w, c.Requires.Card)
	if err != nil {
		return err
	}
	before := w.Requires(c.Index)
	for _, i := range c.Requires.Remove {
		if !slices.Contains(before, i) {
			return fmt.Errorf("card %d does not require card %d", c.Index, i)
		}
	}
	changed := rewire(w, c.Index, c.Requires.Add, c.Requires.Remove)
	if !changed {
		return errors.New("it changes no dependency; dismiss an insight that is followed already")
	}
	return nil
}

func addCard(w *board.Workflow, c *change) error {
	given, err := board.Decode[board.Card](`"card"`, c.Card)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(w.Steps, func(old board.Card) bool { return !old.Retired && old.Label() == given.Title }) {
		return fmt.Errorf("there is a card titled %q already", given.Title)
	}
	c.Index = len(w.Steps)
	for _, dependent := range c.Requires.Dependents {
		i, err := editableIndex(w, dependent.Card)
		if err != nil {
			return fmt.Errorf("a dependent's %w", err)
		}
		add := []int{c.Index}
		for j, ref := range dependent.AddRequires {
			if ref.Name == newCard {
				ref = board.Ref{Index: c.Index}
			} else if ref.Name != "" {
				return fmt.Errorf(`"add_requires" takes numbers, not %q`, ref.Name)
			}
			dependent.AddRequires[j] = ref
			add = append(add, ref.Index)
		}
		rewire(w, i, add, nil)
	}
	w.Steps = append(w.Steps, board.Card{Title: given.Title, Instruction: given.Instruction, Summary: cmp.Or(given.Summary, given.Title)})
	rewire(w, c.Index, c.Requires.Self, nil)
	return nil
}

// removeCard keeps the card's place and dependencies, so that every index and
// every order that ran through it still holds.
func removeCard(w *board.Workflow, c *change) (err error) {
	c.Index, err = editableIndex(w, c.Card)
	if err != nil {
		return err
	}
	card := &w.Steps[c.Index]
	c.OldInstruction = card.Instruction
	card.Instruction = retiredInstruction
	card.Summary = "Retired."
	card.Retired = true
	card.RetiredBy, err = board.Encode(strings.Join(c.KnowledgeIDs, ", "))
	if !slices.ContainsFunc(w.Steps, func(c board.Card) bool { return !c.Retired }) {
		return errors.New("it would leave no card")
	}
	return err
}

// rewire gives a card a new list of dependencies, keeping those by legacy id as they are written.
func rewire(w *board.Workflow, card int, add, remove []int) (changed bool) {
	refs := board.Refs()
	has := map[int]bool{}
	for _, ref := range w.Steps[card].Requires {
		if i, _ := ref.In(w.Steps); slices.Contains(remove, i) {
			changed = true
		} else {
			refs = append(refs, ref)
			has[i] = true
		}
	}
	for _, i := range add {
		if !has[i] {
			refs = append(refs, board.Ref{Index: i})
			has[i] = true
			changed = true
		}
	}
	w.Steps[card].Requires = refs
	return changed
}

func (c change) cites(id string) bool { return slices.Contains(c.KnowledgeIDs, id) }
