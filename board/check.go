package board

import (
	"cmp"
	"fmt"
	"strings"
)

// Check is what a worker gets when it asks to have its card checked.
type Check struct {
	// Prompt asks whoever reads it for a verdict.
	Prompt string
	// Failure is set instead if there was nothing to judge. That is recorded as a failed verdict.
	Failure error
}

// Check is BeginCheck for a worker that judges itself. Output is anything that it
// shows besides its receipt.
func (s *Status) Check(id ID, output string) (Check, error) {
	e, err := s.findOpen(id)
	if err != nil {
		return Check{}, err
	}
	s.beginCheck(e)
	receipt, receiptErr := s.receipt(e)
	output = strings.TrimSpace(output)
	if receiptErr != nil && output == "" {
		v := Verdict{Evidence: "FAIL no output was produced.", Summary: "No output was produced.", OutputSources: Raw("[]"), ArtifactPaths: []string{}}
		if exists(receipt.Path) {
			v.Evidence = fmt.Sprintf("FAIL %v.", receiptErr)
		}
		_, err := s.Record(id, v)
		return Check{Failure: fmt.Errorf("%s fails its check: %w", e, receiptErr)}, err
	}
	shown := strings.TrimSpace(receipt.Text)
	if output == shown {
		output = ""
	}
	if receiptErr != nil {
		shown = fmt.Sprintf("The card cannot pass yet: %v.", receiptErr)
	}
	return Check{Prompt: fmt.Sprintf(checkPrompt, e, strings.TrimSpace(e.Card.Instruction),
		cmp.Or(output, "Nothing besides the receipt."), receipt.Path, shown, e.ID)}, nil
}

const checkPrompt = `Judge whether the work on %s does all that its instruction asks.
Go by what is shown below, and not by what it claims.

## Instruction
%s

## Output
%s

## Receipt: %s
%s

## Your verdict
Run one of these, and then: conduit board complete %[6]s
    conduit board gate-result %[6]s --passed --evidence 'PASS why. SUMMARY: … MADE: … CHECKED: …'
    conduit board gate-result %[6]s --failed --evidence 'FAIL what is missing, and how to mend it.'`
