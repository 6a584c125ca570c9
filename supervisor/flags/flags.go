// Package flags finds what is worth a person's attention in a turn, from its evidence alone
// and with no model. docs/flags.md says how often it is wrong, and how to measure that.
package flags

import (
	"regexp"
	"slices"
	"sync"

	"conduit/internal/api"
	"conduit/internal/evidence"
	"conduit/internal/textfmt"
)

// maxText is how many characters a flag's evidence may have.
const maxText = 159

// Of returns the flags of a turn: at most one of each kind, in the order of api.FlagKinds.
// earlier has up to three previous turns, oldest first. A reply is judged only once the
// turn has ended, and never if it is a screen.
func Of(t evidence.Turn, earlier []evidence.Turn) []api.TurnFlag {
	steps := stepsOf(t, earlier)
	found := []*api.TurnFlag{overwroteWork(t), testsWeakened(t, steps), loop(t, steps), outsideCheckout(t)}
	if t.Ended && !t.Unhooked {
		found = append(found, unverifiedClaim(t, steps, t.Number <= len(earlier)+1), question(t))
	}
	var flags []api.TurnFlag
	for _, kind := range api.FlagKinds {
		i := slices.IndexFunc(found, func(f *api.TurnFlag) bool { return f != nil && f.Kind == kind })
		if i < 0 {
			continue
		}
		flag := *found[i]
		flag.Text = textfmt.Shorten(flag.Text, maxText)
		flags = append(flags, flag)
	}
	return flags
}

// pattern compiles an expression at its first use, so that start-up does not pay for it.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
