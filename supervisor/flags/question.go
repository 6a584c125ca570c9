package flags

import (
	"fmt"
	"slices"
	"strings"

	"conduit/internal/api"
	"conduit/internal/evidence"
	"conduit/internal/textfmt"
)

var (
	// courtesy offers more, or asks for the next task.
	courtesy = pattern(`(?i)\b(also|anything|something else|what else|what's next|next\?|how can I|can I help|what (would you like|do you want)( me)? to (do|work on|tackle)|any (other|further|more|changes|feedback)|make sense|answer your question|on your mind|something specific|(does|did) (that|this) help)`)
	// needed asks for a choice, a fact or leave to go on.
	needed = pattern(`(?i)(^|[,:—–-] )(which|what|where|who|how (should|would|do|many))\b|\b(can|could) you\b|\b(should (I|we|it)|shall I|do you (want|prefer|mean)|did you mean)\b.* or |\b(proceed|go ahead)\b`)
	offer  = pattern(`(?i)\b(want me to|like me to|would you like|do you want|want to|shall I|should I (commit|push|open|create a PR)|ready (to|for))\b`)
	// extraWork is an offer that is a courtesy once the work is done, even with a choice in it.
	extraWork = pattern(`(?i)^((do you )?want|would you like) me to\b|^(shall|should) I (go ahead and )?(commit|push|open|merge)\b`)
	// demand asks with no question mark.
	demand = pattern(`(?i)^(please (confirm|clarify|provide|tell me|specify|choose|share)|(please )?(let me know|tell me) (which|whether)|I need (you to|to know|your))\b`)
)

// question finds what the end of a reply asks, if the work waits on the answer.
func question(t evidence.Turn) *api.TurnFlag {
	worked := len(t.Files) > 0 || slices.ContainsFunc(t.Calls, func(c evidence.Call) bool { return len(c.Edits) > 0 })
	for _, sentence := range slices.Backward(sentencesOf(closingLines(t.Reply)...)) {
		if needsAnswer(sentence, worked) {
			return &api.TurnFlag{Kind: api.FlagQuestion, Text: fmt.Sprintf("asks %q", textfmt.Shorten(sentence, 140))}
		}
	}
	return nil
}

// closingLines returns a reply's last line. If that ends a list, such as one of choices, it
// returns the line that introduces the list, and the items that are questions.
func closingLines(reply string) []string {
	var closing []string
	for _, line := range slices.Backward(proseLines(reply)) {
		isItem := listMarker().MatchString(line)
		if !isItem || strings.HasSuffix(line, "?") {
			closing = append(closing, line)
		}
		if !isItem {
			break
		}
	}
	return closing
}

func needsAnswer(sentence string, worked bool) bool {
	switch {
	case courtesy().MatchString(sentence), worked && extraWork().MatchString(sentence):
		return false
	case !strings.HasSuffix(sentence, "?"):
		return !worked && demand().MatchString(sentence)
	case needed().MatchString(sentence):
		return true
	}
	return !worked && !offer().MatchString(sentence)
}
