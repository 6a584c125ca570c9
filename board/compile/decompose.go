package compile

import (
	"bytes"
	"context"
	_ "embed" // the prompts
	"errors"
	"fmt"
	"slices"
	"strings"

	"conduit/board"
	"conduit/board/model"
	"conduit/board/shaping"
)

var (
	//go:embed prompts/composer.md
	composerPrompt string
	//go:embed prompts/checker.md
	checkerPrompt string
)

const reuseTitles = "\nThe skill has been made into cards before. Give a card that does the same job as one of those exactly its earlier title.\n"

const maxCards = 1000

// cardsDraft is the composer's reply.
type cardsDraft struct {
	Cards []board.Card `json:"cards"`
}

// UnmarshalJSON takes a bare array too.
func (d *cardsDraft) UnmarshalJSON(text []byte) error {
	if bytes.HasPrefix(text, []byte("[")) {
		text = slices.Concat([]byte(`{"cards":`), text, []byte("}"))
	}
	type fields cardsDraft
	read, err := board.Decode[fields]("the cards", text)
	*d = cardsDraft(read)
	return err
}

func (d cardsDraft) Validate() error {
	if len(d.Cards) == 0 || len(d.Cards) > maxCards {
		return fmt.Errorf(`"cards" must hold 1 to %d cards`, maxCards)
	}
	return nil
}

// check finds the problems that can be found without a model.
func (d cardsDraft) check() error {
	problems := []error{board.ValidateCards(d.Cards)}
	for i, card := range d.Cards {
		if strings.TrimSpace(card.Summary) == "" {
			problems = append(problems, fmt.Errorf("card %d has no summary", i))
		}
		if first := indexOfTitle(d.Cards, card.Title); first != i {
			problems = append(problems, fmt.Errorf("card %d has the same title as card %d", i, first))
		}
		if card.Retired || card.RetiredBy != nil || card.Parallel != nil || card.Over != "" || card.As != "" {
			problems = append(problems, fmt.Errorf("card %d may have only a title, instruction, summary, kind and rationale", i))
		}
	}
	return errors.Join(problems...)
}

func indexOfTitle(cards []board.Card, title string) int {
	return slices.IndexFunc(cards, func(c board.Card) bool { return c.Title == title })
}

// cardRef is how a checker points at a card.
type cardRef struct {
	Card  board.ID `json:"card"`
	Title string   `json:"title"`
}

// indexOfRemark reads a remark that points at a card, or returns -1. The title is trusted
// over the number, which a model may count from 1.
func indexOfRemark(remark model.Remark, cards []board.Card) int {
	ref, _ := board.Decode[cardRef]("", []byte(remark)) // plain words point at nothing
	if ref.Title != "" {
		return indexOfTitle(cards, ref.Title)
	}
	if i, ok := ref.Card.Index(); ok && i < len(cards) {
		return i
	}
	return -1
}

type cardsVerdict struct {
	model.Verdict
	Approved []model.Remark `json:"passed"`
}

// decomposition is decomposition-check.json, which is also all that resuming needs.
type decomposition struct {
	SkillHash string            `json:"skill_hash"`
	Passed    bool              `json:"passed"`
	Attempts  []shaping.Attempt `json:"attempts"`
	// Judged is the draft that the checker saw last, and Locked the approved titles in it.
	Judged []board.Card `json:"judged_cards,omitzero"`
	Locked []string     `json:"locked_titles,omitzero"`
	Cards  []board.Card `json:"cards"`
}

// run goes on from where d stands, and leaves in it whatever was reached. The composer
// is asked to use the earlier titles again.
func (d *decomposition) run(ctx context.Context, s shaping.Stage, skill Skill, earlierTitles []string) error {
	source := shaping.Text("skill", skill.Text)
	var earlier string
	if len(earlierTitles) > 0 {
		earlier = reuseTitles + shaping.Text("earlier_titles", strings.Join(earlierTitles, "\n"))
	}
	loop := shaping.Loop[cardsDraft]{
		Composer: "composer",
		Prompt:   func() string { return composerPrompt + source + earlier + d.lockedPart() },
		Log:      d.Attempts,
		Review: func(attempt int, draft *cardsDraft) (string, error) {
			draft.Cards = d.restoreLocked(draft.Cards)
			if problems := draft.check(); problems != nil {
				return problems.Error(), nil //nolint:nilerr // a faulty draft is repaired
			}
			prompt := checkerPrompt + source + shaping.Data("cards", shaping.Number(draft.Cards)) + d.lockedPart()
			v, err := model.AskWithRetry[cardsVerdict](ctx, s.Model, model.Question{Role: "checker", Attempt: attempt, Prompt: prompt})
			if err != nil || v.Passed() {
				return "", err
			}
			d.lock(draft.Cards, v)
			return v.Reasons(), nil
		},
	}
	if len(d.Cards) > 0 {
		loop.Draft = &cardsDraft{d.Cards}
	}
	err := loop.Run(ctx, s)
	d.SkillHash = skill.hash()
	d.Passed = err == nil
	d.Attempts = loop.Log
	if loop.Draft != nil {
		d.Cards = loop.Draft.Cards
	}
	return err
}

func (d *decomposition) lockedPart() string {
	return shaping.Text("locked_cards", strings.Join(d.Locked, "\n"))
}

// lock adds the cards that a verdict approves, and unlocks those that it objects to.
func (d *decomposition) lock(cards []board.Card, v cardsVerdict) {
	locked := map[int]bool{}
	for _, remark := range v.Approved {
		locked[indexOfRemark(remark, cards)] = true
	}
	for _, title := range d.Locked {
		locked[indexOfTitle(cards, title)] = true
	}
	for _, issue := range v.BlockingIssues {
		delete(locked, indexOfRemark(issue, cards))
	}
	d.Judged = slices.Clone(cards)
	d.Locked = nil
	for i, card := range cards {
		if locked[i] {
			d.Locked = append(d.Locked, card.Title)
		}
	}
}

// restoreLocked undoes whatever a repair did to the approved cards.
func (d *decomposition) restoreLocked(cards []board.Card) []board.Card {
	sameLength := len(cards) == len(d.Judged)
	for i, card := range d.Judged {
		switch at := indexOfTitle(cards, card.Title); {
		case !slices.Contains(d.Locked, card.Title):
		case at >= 0:
			cards[at] = card
		case sameLength && indexOfTitle(d.Judged, cards[i].Title) < 0: // it was renamed
			cards[i] = card
		default:
			cards = slices.Insert(cards, min(i, len(cards)), card)
		}
	}
	return cards
}
