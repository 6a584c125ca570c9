package screen

import (
	"slices"
	"strings"
)

// FindPlan looks for a menu that asks whether to carry out a plan. Its text is as
// much of the plan as is on the screen.
func FindPlan(lines []string) (Prompt, bool) {
	bare := stripAllBorders(lines)
	m, ok := findMenu(bare)
	if !ok {
		return Prompt{}, false
	}
	yes := slices.IndexFunc(m.labels, approvesPlan)
	if yes < 0 {
		return Prompt{}, false
	}
	start := max(0, lastIndex(bare[:m.start], isPlanHeading))
	return Prompt{
		Rule: "prompt.plan", Text: join(bare[start:m.end]), Menu: true,
		Yes: m.choose(yes), No: []string{"Escape"}, Options: m.options(), Selected: m.selected,
	}, true
}

// approvesPlan recognises the option that approves a plan and does nothing else. The
// other yes options also clear the conversation, or stop the agent from asking about its
// edits.
func approvesPlan(label string) bool {
	return strings.HasPrefix(label, "Yes, manually a") || // Claude Code, Gemini CLI
		strings.HasPrefix(label, "Yes, implement this") // Codex
}

func isPlanHeading(line string) bool {
	headings := []string{"Ready to code?", "Ready to start implementation?", "• Proposed Plan"}
	return slices.Contains(headings, strings.TrimSpace(line))
}
