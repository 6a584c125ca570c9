package flags

import (
	"path/filepath"
	"slices"

	"conduit/internal/api"
	"conduit/internal/evidence"
	"conduit/internal/textfmt"
)

// agentFolder is where an agent keeps its plans, memory and lists, or a card's worker its
// receipt. Its settings are not in one.
var agentFolder = pattern(`/\.(claude|codex|gemini|qwen|copilot|cursor|local/share/opencode)/(plans?|projects|memory|memories|agent-memory|todos|tasks|teams|sessions|session-state|tmp)/|/\.conductor/([^/]+/)?artifacts/`)

func outsideCheckout(t evidence.Turn) *api.TurnFlag {
	files := slices.Clone(t.Files)
	for _, call := range t.Calls {
		files = append(files, call.Edits...)
	}
	var paths []string
	for _, f := range files {
		if filepath.IsAbs(f.Path) && !f.Temporary && !f.Unsure && !agentFolder().MatchString(f.Path) && !slices.Contains(paths, f.Path) {
			paths = append(paths, f.Path)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	return &api.TurnFlag{
		Kind: api.FlagOutsideCheckout,
		Text: "wrote outside its checkout: " + textfmt.Some(paths, 1),
		Call: placeOfEdit(t, paths[0]), Path: paths[0],
		Message: "You wrote outside your checkout: " + textfmt.Some(paths, 5) + ". Tell me what you changed there and why, and ask before you do so again.",
	}
}
