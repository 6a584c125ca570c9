package board

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
)

// conductor-board stores a card that has a legacy id twice, under its index and under that
// id, and each of its verbs writes whichever key it is given. Conduit reads the two as one
// step, and writes that under both.

// withLegacyKeys returns the status as the file holds it.
func (s *Status) withLegacyKeys() *Status {
	stored := *s
	stored.Steps = maps.Clone(s.Steps)
	for i, card := range s.Plan.Steps {
		legacy, step := ID(card.Name), s.Steps[Index(i)]
		if _, isIndex := legacy.Index(); legacy != "" && !isIndex && step != nil {
			twin := *step
			twin.CopyOf = step.digest()
			stored.Steps[legacy] = &twin
		}
	}
	return &stored
}

// laterOf picks the one of a card's two steps that has been written since they were the
// same. If that cannot be told, it is the one that has come further.
func laterOf(indexed, twin *Step) *Step {
	written := twin.CopyOf
	twin.CopyOf = ""
	switch {
	case indexed == nil:
		return twin
	case twin.digest() == written:
		return indexed
	case indexed.digest() == written, cmp.Or(cmp.Compare(twin.Column(), indexed.Column()), len(twin.Beats)-len(indexed.Beats)) > 0:
		return twin
	}
	return indexed
}

func (s *Step) digest() string {
	text, _ := Encode(s) // the status is encoded too, and reports the error
	return fmt.Sprintf("%.6x", sha256.Sum256(text))
}
