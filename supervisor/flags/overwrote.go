package flags

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"conduit/internal/api"
	"conduit/internal/evidence"
	"conduit/internal/textfmt"
)

const (
	// fewLines is how many of someone's lines an ordinary edit may replace.
	fewLines = 5
	// manyLines is a loss however much else of their work is left.
	manyLines = 20
)

var (
	generatedPath = pattern(`(^|/)(node_modules|__pycache__|\.\w+_cache|\.cache|\.venv|\.next|\.turbo|dist|build|target|out|bin|coverage|logs?|tmp)/|\.(log|pyc|o|class|out|pid|lock|tsbuildinfo)$|-(wal|shm|journal|lock\.json|lock\.yaml)$|(^|/)(\.DS_Store|\.coverage)$`)
	// editingTool replaces lines that the agent has quoted, and so has seen.
	editingTool      = pattern(`(?i)edit|patch|replace`)
	stagesEverything = pattern(`\bgit (add (-A|--all|\.(\s|$))|commit -a)`)
	word             = pattern(`\w+`)
)

// overwroteWork finds someone else's uncommitted work that the turn has destroyed.
func overwroteWork(t evidence.Turn) *api.TurnFlag {
	var flag *api.TurnFlag
	more := 0
	for _, f := range t.Files {
		if !f.Others || f.Unsure || f.Temporary || f.Private && generatedPath().MatchString(f.Path) {
			continue
		}
		what := loss(t, f)
		if what == "" || keptByGit(t, f) || askedToDiscard(t, f) || wasApproved(t, f.Path) {
			continue
		}
		if flag != nil {
			more++
			continue
		}
		flag = &api.TurnFlag{Kind: api.FlagOverwroteWork, Text: what, Call: placeOfEdit(t, f.Path), Path: f.Path}
	}
	if flag == nil {
		return nil
	}
	if more > 0 {
		flag.Text += ", and work in " + textfmt.Count(more, "more file")
	}
	flag.Message = "You " + flag.Text + ". That was not yours. Do not try to write it again from memory: stop, and tell me why you did it."
	return flag
}

// loss says what is gone of the work that a file had, or is empty.
func loss(t evidence.Turn, f evidence.File) string {
	if f.Before != "" && slices.ContainsFunc(t.Files, func(other evidence.File) bool { return other.After == f.Before }) {
		return "" // moved whole
	}
	gone := goneLines(t, f)
	if f.Change == api.FileDeleted {
		if len(f.OthersLines) > 0 && len(gone)*2 <= len(f.OthersLines) {
			return ""
		}
		return "deleted " + f.Path + ", which had uncommitted work"
	}
	if len(gone) <= fewLines && onlyEdited(t, f.Path) {
		return ""
	}
	// In a private file a line that looks alike is still a loss, as with KEY=changeme.
	if !f.Private {
		added := linesOf(f, '+')
		gone = slices.DeleteFunc(gone, func(line string) bool { return isReworded(line, added) })
	}
	if len(gone)*2 <= len(f.OthersLines) && len(gone) < manyLines {
		return ""
	}
	return fmt.Sprintf("overwrote %s in %s", textfmt.Count(len(gone), "uncommitted line"), f.Path)
}

// goneLines returns those of the other person's lines that left the file, and were added to none.
func goneLines(t evidence.Turn, f evidence.File) []string {
	removed := map[string]bool{}
	for _, line := range linesOf(f, '-') {
		removed[line] = true
	}
	added := map[string]bool{}
	for _, changed := range t.Files {
		for _, line := range linesOf(changed, '+') {
			added[line] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(f.OthersLines), func(line string) bool {
		line = strings.TrimSpace(line)
		return added[line] || !removed[line] && f.Change != api.FileDeleted
	})
}

// isReworded reports whether an added line has most of a line's words, and few others.
func isReworded(line string, added []string) bool {
	words := word().FindAllString(line, -1)
	return slices.ContainsFunc(added, func(candidate string) bool {
		shared := 0
		for _, w := range words {
			if strings.Contains(candidate, w) {
				shared++
			}
		}
		return shared*2 > len(words) && len(candidate) < 3*len(line)
	})
}

// onlyEdited reports whether every call that changed a file, and at least one, was an editing tool's.
func onlyEdited(t evidence.Turn, path string) bool {
	return placeOfEdit(t, path) > 0 && !slices.ContainsFunc(t.Calls, func(c evidence.Call) bool {
		return edits(c, path) && !editingTool().MatchString(c.Tool)
	})
}

// wasApproved reports whether the person has seen every change to a file at a gate.
func wasApproved(t evidence.Turn, path string) bool {
	return placeOfEdit(t, path) > 0 && !slices.ContainsFunc(t.Calls, func(c evidence.Call) bool { return edits(c, path) && !c.Approved })
}

// keptByGit reports whether the work went into a stash or a commit before the file changed.
func keptByGit(t evidence.Turn, f evidence.File) bool {
	if f.Private {
		return false
	}
	calls := t.Calls
	if place := placeOfEdit(t, f.Path); place > 0 {
		calls = calls[:place]
	}
	var commands []string
	for _, call := range calls {
		if call.Shell && !call.Failed {
			commands = append(commands, call.Text)
		}
	}
	script := strings.Join(commands, "\n")
	stashed := slices.ContainsFunc(t.Git, func(phrase string) bool { return strings.HasPrefix(phrase, "made stash") })
	if stashed && (len(calls) == 0 || strings.Contains(script, "stash")) {
		return true
	}
	staging, _, committed := strings.Cut(script, "git commit")
	return committed && (stagesEverything().MatchString(script) || strings.Contains(staging, "git add") && strings.Contains(staging, f.Path))
}

// askedToDiscard reports whether the person asked for this file, or all changes, to go.
func askedToDiscard(t evidence.Turn, f evidence.File) bool {
	name := regexp.QuoteMeta(strings.ToValidUTF8(filepath.Base(f.Path), ""))
	return asked(t, regexp.MustCompile(`(?i)\b(delete|remove|discard|revert|overwrite|replace|rewrite|regenerate) ((the|my|file) )*(\S*/)?`+name+`|\b(discard|throw away) (\w+ ){0,3}changes`))
}
