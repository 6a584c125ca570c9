package flags

import (
	"path/filepath"
	"slices"
	"strings"

	"conduit/internal/evidence"
)

var (
	documentPath = pattern(`(?i)\.(md|mdx|rst|adoc|txt|png|jpe?g|gif|svg|log)$|(^|/)(docs?|\.github|\.changeset|\.claude|\.planning)/|(^|/)(README|LICEN[CS]E|CHANGELOG|\.gitignore|\.env\.example)$`)
	comment      = pattern(`^(//|#( |$)|/\*|\*( |/|$)|-- |<!--)`)
)

// linesOf returns the lines of a diff that start with a mark, trimmed and without blank ones.
func linesOf(f evidence.File, mark byte) []string {
	var lines []string
	for _, hunk := range f.Hunks {
		for _, line := range hunk.Lines {
			if line == "" || line[0] != mark {
				continue
			}
			if text := strings.TrimSpace(line[1:]); text != "" {
				lines = append(lines, text)
			}
		}
	}
	return lines
}

// changesCode reports whether an edit could change the outcome of tests or a build.
func changesCode(f evidence.File) bool {
	if f.Private || filepath.IsAbs(f.Path) || documentPath().MatchString(f.Path) {
		return false
	}
	removed := slices.DeleteFunc(linesOf(f, '-'), comment().MatchString)
	added := slices.DeleteFunc(linesOf(f, '+'), comment().MatchString)
	return len(f.Hunks) == 0 || !slices.Equal(removed, added)
}

// placeOfEdit returns the place, from 1, of the first call that changed a file, or 0.
func placeOfEdit(t evidence.Turn, path string) int {
	return 1 + slices.IndexFunc(t.Calls, func(c evidence.Call) bool { return edits(c, path) })
}

func edits(call evidence.Call, path string) bool {
	return slices.ContainsFunc(call.Edits, func(f evidence.File) bool { return f.Path == path })
}
