package worktree

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"conduit/internal/api"
)

// parseDiff reads the output of `git diff -z --raw --numstat --patch`: three lists of
// the same files in one order. Names come from the first, where they are not quoted.
// If the output was cut, the files that are not whole are left without hunks.
func parseDiff(out string, cut bool, isLarge func(path string) bool) ([]api.FileDiff, error) {
	files := []api.FileDiff{}
	listing, patch, whole := strings.Cut(out, "\x00\x00")
	if cut && !whole {
		return nil, errors.New("too many files have changed to list them; look with `git status`")
	}
	next := func() (field string) {
		field, listing, _ = strings.Cut(listing, "\x00")
		return field
	}
	for strings.HasPrefix(listing, ":") {
		files = append(files, readRaw(next))
	}
	patches := splitPatch(patch)
	if cut {
		patches = patches[:max(len(patches)-1, 0)]
	}
	for i := range files {
		f := &files[i]
		binary := readCounts(f, next)
		switch {
		case binary && isLarge(f.Path):
			f.Note = tooLarge
		case binary:
			f.Note = "binary"
		case i >= len(patches):
			f.Note = pastMaxPatch
		default:
			f.Hunks = patches[i]
		}
	}
	return files, nil
}

// Modes of files, as git writes them.
const (
	fileMode       = "100644"
	executableMode = "100755"
	linkMode       = "120000"
)

// readRaw reads ":OLDMODE NEWMODE OLDHASH NEWHASH STATUS" and the paths after it.
func readRaw(next func() string) api.FileDiff {
	words := strings.Fields(next()[1:])
	f := api.FileDiff{Path: next(), Change: api.FileModified}
	switch words[4][0] {
	case 'A':
		f.Change = api.FileAdded
	case 'D':
		f.Change = api.FileDeleted
	case 'R':
		f.Change = api.FileRenamed
		f.From = f.Path
		f.Path = next()
	}
	f.Note = modeNote(words[0], words[1])
	return f
}

func modeNote(before, after string) string {
	switch {
	case before != after && before != absent && after != absent:
		return "mode " + before + " → " + after
	case after == linkMode:
		return "a symbolic link"
	}
	return ""
}

// readCounts reads "ADDED\tREMOVED\tPATH". For a rename PATH is empty, and two follow.
func readCounts(f *api.FileDiff, next func() string) (binary bool) {
	added, rest, _ := strings.Cut(next(), "\t")
	removed, path, _ := strings.Cut(rest, "\t")
	if path == "" {
		next()
		next()
	}
	f.Added, _ = strconv.Atoi(added) // a binary file's "-" is 0
	f.Removed, _ = strconv.Atoi(removed)
	return added == "-"
}

var hunkHeader = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^@@ -(\d+)\S* \+(\d+)`) })

// splitPatch returns each file's hunks.
func splitPatch(patch string) (files [][]api.Hunk) {
	var header string
	var hunk *api.Hunk
	for line := range strings.SplitSeq(patch, "\n") {
		switch cmp.Or(line, "\n")[0] {
		case ' ', '+', '-', '\\':
			if hunk != nil {
				hunk.Lines = append(hunk.Lines, line)
			}
		case '@':
			if starts := hunkHeader().FindStringSubmatch(line); starts != nil {
				hunks := &files[len(files)-1]
				*hunks = append(*hunks, api.Hunk{Header: line})
				hunk = &(*hunks)[len(*hunks)-1]
				hunk.Old, _ = strconv.Atoi(starts[1])
				hunk.New, _ = strconv.Atoi(starts[2])
			}
		default:
			hunk = nil
			// A file that changes its type has two patches, under the same header.
			if strings.HasPrefix(line, "diff --git ") && line != header {
				header = line
				files = append(files, nil)
			}
		}
	}
	return files
}
