package board

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// removedFields belong to formats before 3.0, where a card carried its own checks.
var removedFields = []string{"gate", "gates", "command", "check", "agent", "prompt", "condition", "if_true", "if_false", "then"}

type problems []error

func (p *problems) require(ok bool, format string, args ...any) {
	if !ok {
		*p = append(*p, fmt.Errorf(format, args...))
	}
}

// Validate returns everything that is wrong with the workflow, one problem a line.
func (w *Workflow) Validate() error {
	var p problems
	p.require(regexp.MustCompile(`^\d+\.\d+\.\d+$`).MatchString(w.Conductor), `"conductor" must be a version such as %q`, FormatVersion)
	p.require(!blank(w.Name), `"name" is missing`)
	p.require(!blank(w.Description), `"description" is missing`)
	p.require(w.MaxAttempts == nil || *w.MaxAttempts > 0, `"max_attempts" must be 1 or more`)
	walk(w.Steps, "card ", p.checkCard)
	return errors.Join(append(p, w.CheckOrder())...)
}

// CheckOrder is the part of Validate without which a workflow cannot finish:
// every dependency exists, and none leads back to its card.
func (w *Workflow) CheckOrder() error {
	var p problems
	p.require(w.Steps != nil, `"steps" is missing`)
	p.checkCycle(w.Steps, "card ")
	walk(w.Steps, "card ", func(name string, siblings []Card, i int) {
		for _, ref := range siblings[i].Requires {
			_, exists := ref.In(siblings)
			if ref.Name != "" {
				p.require(exists, "%s requires %q, but no card beside it has that id", name, ref.Name)
			} else {
				p.require(exists, "%s requires %d, but the cards beside it are 0 to %d", name, ref.Index, len(siblings)-1)
			}
		}
		p.checkCycle(siblings[i].Steps, name+", sub-card ")
	})
	return errors.Join(p...)
}

// Warnings names the cards that are valid but unfinished.
func (w *Workflow) Warnings() (warnings []string) {
	walk(w.Steps, "card ", func(name string, siblings []Card, i int) {
		if strings.Contains(siblings[i].Title+siblings[i].Instruction, "TODO") {
			warnings = append(warnings, name+" still says TODO")
		}
	})
	return warnings
}

// ValidateFile reads a workflow and validates it, along with any cards.json beside it.
func ValidateFile(path string) (*Workflow, error) {
	w, err := ReadJSON[Workflow](path)
	if err != nil {
		return nil, err
	}
	p := problems{w.Validate()}
	switch cards, err := ReadJSON[[]Card](filepath.Join(filepath.Dir(path), cardsFile)); {
	case err == nil:
		p.require(len(cards) == len(w.Steps), "it has %d cards, and the %s beside it has %d", len(w.Steps), cardsFile, len(cards))
	case !errors.Is(err, fs.ErrNotExist):
		p = append(p, err)
	}
	if err := errors.Join(p...); err != nil {
		return nil, fmt.Errorf("%s is not valid:\n%w", path, err)
	}
	return &w, nil
}

// ValidateCards checks the content of cards.json, which says what to do but not in what order.
func ValidateCards(cards []Card) error {
	var p problems
	p.require(len(cards) > 0, "there are no cards")
	for i, card := range cards {
		name := describe("card ", cards, i)
		p.require(!blank(card.Title), "%s has no title", name)
		p.checkText(name, card)
		p.require(card.Requires == nil && card.Name == "" && card.Type == "" && card.Steps == nil,
			"%s has requires, an id, a type or steps, which belong in the workflow", name)
		for _, field := range card.unknownFields() {
			p.require(false, "%s has the unknown field %q", name, field)
		}
	}
	return errors.Join(p...)
}

func (p *problems) checkCard(name string, siblings []Card, i int) {
	card := siblings[i]
	p.checkText(name, card)
	if card.Name == "" {
		p.require(!blank(card.Title), "%s has no title", name)
		p.require(card.Requires != nil, `%s has no "requires"; write [] for none`, name)
	} else {
		first, _ := Ref{Name: card.Name}.In(siblings)
		p.require(first == i, "%s has the id %q, as card %d has", name, card.Name, first)
	}
	for _, field := range card.unknownFields() {
		p.require(!slices.Contains(removedFields, field), "%s has the removed field %q; say it in the instruction", name, field)
	}
	p.require(card.Type != "approval" && card.Type != "condition", "%s has the removed type %q; say it in the instruction", name, card.Type)
	if card.IsLoop() {
		p.require(card.Over != "" && card.As != "" && len(card.Steps) > 0, `%s is a loop, and needs "over", "as" and "steps"`, name)
		p.require(slices.Contains([]string{"", "true", "false", `"auto"`}, string(card.Parallel)), `%s: "parallel" must be true, false or "auto"`, name)
	}
}

func (p *problems) checkText(name string, card Card) {
	p.require(!blank(card.Instruction), "%s has no instruction", name)
	length := utf8.RuneCountInString(card.Title)
	p.require(length <= MaxTitle, "%s has a title of %d characters, and the most is %d", name, length, MaxTitle)
}

// checkCycle reports the first cycle among siblings.
func (p *problems) checkCycle(siblings []Card, prefix string) {
	seen, onPath := make([]bool, len(siblings)), make([]bool, len(siblings))
	var path []int
	var findCycle func(i int) bool
	findCycle = func(i int) bool {
		if seen[i] && !onPath[i] {
			return false
		}
		path = append(path, i)
		if onPath[i] {
			path = path[slices.Index(path, i):]
			return true
		}
		seen[i] = true
		onPath[i] = true
		for _, required := range requires(siblings, i) {
			found := findCycle(required)
			if found {
				return true
			}
		}
		path = path[:len(path)-1]
		onPath[i] = false
		return false
	}
	for i := range siblings {
		found := findCycle(i)
		if found {
			var names []string
			for _, i := range path {
				names = append(names, describe(prefix, siblings, i))
			}
			p.require(false, "a cycle: %s", strings.Join(names, " requires "))
			return
		}
	}
}

func walk(cards []Card, prefix string, visit func(name string, siblings []Card, i int)) {
	for i, card := range cards {
		name := describe(prefix, cards, i)
		visit(name, cards, i)
		walk(card.Steps, name+", sub-card ", visit)
	}
}

func describe(prefix string, siblings []Card, i int) string {
	return withTitle(prefix+string(Index(i)), siblings[i])
}

func withTitle(name string, card Card) string {
	if card.Label() == "" {
		return name
	}
	return fmt.Sprintf("%s (%.60s)", name, card.Label())
}

func (c Card) unknownFields() []string {
	fields, _ := Decode[map[string]Raw]("", c.Unknown) // an object, or empty
	return slices.Sorted(maps.Keys(fields))
}
