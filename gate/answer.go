package gate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"conduit/gate/screen"
	"conduit/internal/api"
)

// Interpret works out what a decision means at a gate. An option's number becomes
// its text, and words that say yes to the agent's question become an approval.
// Interpreting the result again changes nothing.
func Interpret(d api.Decision, g api.Gate) (api.Decision, error) {
	if d.Outcome == api.Approved && !g.CanApprove() {
		return d, fmt.Errorf("this question has no yes; use `conduit answer %s TEXT`", g.ID)
	}
	if d.Outcome != api.Answered || g.Source != api.SourcePrompt {
		return d, nil
	}
	picked := pick(g, d.Words)
	if picked != nil {
		d.Words = strings.Join(picked, ", ")
	}
	switch {
	case !g.CanApprove():
		if picked == nil && !g.WantsText {
			return d, fmt.Errorf("the answer must be one of %q, or its number", g.Options)
		}
	case picked != nil:
		if !screen.SaysNo(d.Words) {
			d.Outcome = api.Approved
		}
	case slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(d.Words))):
		d.Outcome = api.Approved
		d.Words = ""
	}
	return d, nil
}

// consents reports whether a gate's outcome may let something happen. The option or
// the text that a question asks for may well be its yes.
func consents(g Gate) bool {
	return g.Outcome == api.Approved || g.Outcome == api.Answered && !g.CanApprove()
}

// pick returns the options that the words name, or nil if they say anything else.
func pick(g api.Gate, words string) []string {
	if option, found := findOption(g, words); found {
		return []string{option}
	}
	if !g.Multiple {
		return nil
	}
	// An option may have commas of its own, so the longest run of parts is tried first.
	parts := strings.Split(words, ",")
	if len(parts) > maxPicks {
		return nil
	}
	var picked []string
	for len(parts) > 0 {
		n := len(parts)
		option, found := findOption(g, strings.Join(parts, ","))
		for !found && n > 1 {
			n--
			option, found = findOption(g, strings.Join(parts[:n], ","))
		}
		if !found {
			return nil
		}
		picked = append(picked, option)
		parts = parts[n:]
	}
	return picked
}

// An answer with more than maxPicks commas is prose, and no list of options.
const maxPicks = 100

// findOption takes an option's text, in any case, or else its number.
func findOption(g api.Gate, words string) (option string, found bool) {
	if slices.Contains(g.Options, words) {
		return words, true
	}
	words = strings.TrimSpace(words)
	if i := slices.IndexFunc(g.Options, func(option string) bool { return strings.EqualFold(option, words) }); i >= 0 {
		return g.Options[i], true
	}
	// Where the options are numbers and any text will do, another number means itself.
	if g.WantsText && slices.ContainsFunc(g.Options, isNumber) {
		return "", false
	}
	n, err := strconv.Atoi(words)
	if err != nil || n < 1 || n > len(g.Options) {
		return "", false
	}
	return g.Options[n-1], true
}

func isNumber(text string) bool {
	_, err := strconv.Atoi(text)
	return err == nil
}
