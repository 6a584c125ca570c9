package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
)

// Verdict is a checker's reply. A role that says more embeds it.
type Verdict struct {
	Verdict        string   `json:"verdict"`
	Feedback       Remark   `json:"feedback,omitempty"`
	BlockingIssues []Remark `json:"blocking_issues,omitempty"`
}

// Validate implements Answer.
func (v Verdict) Validate() error {
	if !v.Passed() && !v.is("FAIL") {
		return errors.New(`"verdict" must be "PASS" or "FAIL"`)
	}
	return nil
}

// Passed reports whether the verdict is PASS.
func (v Verdict) Passed() bool { return v.is("PASS") }

func (v Verdict) is(word string) bool { return strings.EqualFold(strings.TrimSpace(v.Verdict), word) }

// Reasons is the feedback, and then a line for each blocking issue.
func (v Verdict) Reasons() string {
	lines := []string{string(v.Feedback)}
	for _, issue := range v.BlockingIssues {
		lines = append(lines, "- "+string(issue))
	}
	return cmp.Or(strings.TrimSpace(strings.Join(lines, "\n")), "the checker gave no reason")
}

// Remark is text. Where a model gives a structure instead, it is that JSON.
type Remark string

// UnmarshalJSON implements json.Unmarshaler.
func (r *Remark) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(r)) != nil {
		*r = Remark(data)
	}
	return nil
}
