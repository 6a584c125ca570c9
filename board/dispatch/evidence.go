package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"conduit/board/workcopy"
	"conduit/board/worker"
	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/workspace/history/private"
)

// evidence is what Conduit itself has seen of a card's work.
type evidence struct {
	worker.Record
	// known means that Files are all that was changed.
	known   bool
	commits string
	// check has no State if the project has none.
	check api.Check
}

// exhibit is a part of the checker's prompt.
type exhibit struct{ title, text string }

const (
	// The checker is shown this many of the latest calls, and this many characters of each.
	maxCalls    = 150
	maxCallText = 300
)

// forModel leaves out what ignored files hold.
func (e evidence) forModel(ctx context.Context) (shown []exhibit) {
	if e.known {
		shown = append(shown, exhibit{"What the worker changed", cmp.Or(workcopy.Unified(e.publicFiles(ctx)), "No file was changed.")})
	}
	if e.commits != "" {
		shown = append(shown, exhibit{"Its commits", e.commits})
	}
	if e.Hooked {
		shown = append(shown, exhibit{"The commands and tools that it ran", cmp.Or(e.callLines(), "None.")})
	}
	if e.check.State != "" {
		shown = append(shown, exhibit{"The project's check, run on the result", e.check.Headline() + "\n" + e.check.LastLines(feedbackLines)})
	}
	filter := private.NewFilter(ctx, e.Top)
	for i := range shown {
		shown[i].text = filter.Mask(shown[i].text)
	}
	return shown
}

func (e evidence) publicFiles(ctx context.Context) (files []api.FileDiff) {
	var paths []string
	for _, f := range e.Files {
		if !filepath.IsAbs(f.Path) {
			files = append(files, f)
			paths = append(paths, filepath.Join(e.Top, f.Path))
		}
	}
	isPrivate := private.Among(ctx, e.Top, paths)
	for i, path := range paths {
		if isPrivate[path] {
			files[i].Hunks = nil
			files[i].Note = "not shown, as it may hold secrets"
		}
	}
	return files
}

// callLines leaves out the worker's verdict on itself.
func (e evidence) callLines() string {
	calls := slices.DeleteFunc(slices.Clone(e.Calls), func(c api.TurnCall) bool { return strings.Contains(c.Text, " gate-result ") })
	var b strings.Builder
	if len(calls) > maxCalls {
		fmt.Fprintf(&b, "(%d earlier ones are left out.)\n", len(calls)-maxCalls)
		calls = calls[len(calls)-maxCalls:]
	}
	for _, call := range calls {
		outcome := ""
		if call.Failed {
			outcome = ", failed"
		}
		fmt.Fprintf(&b, "- %s%s: %s\n", call.Tool, outcome, textfmt.Shorten(strings.Join(strings.Fields(call.Text), " "), maxCallText))
	}
	return b.String()
}
