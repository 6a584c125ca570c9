// Package diff shows stored changes to a person: as a list of files, and line by line.
package diff

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"conduit/internal/api"
	"conduit/workspace/history/content"
	"conduit/workspace/history/snapshot"
)

const (
	// maxFileBytes and maxTotalBytes bound what is read to compare lines.
	maxFileBytes  = 1_000_000
	maxTotalBytes = 20_000_000
	// maxShownBytes bounds the lines of one diff.
	maxShownBytes = 4_000_000
)

// File is one stretch of changes to a file, with nobody else's in between.
type File struct {
	api.FileDiff
	// Private means that it may hold secrets, and Unsure that the change may be another's.
	Private, Unsure bool
	Before, After   *snapshot.Entry
}

// Of compares each changed file. Paths under root start from there.
func Of(store *content.Store, root string, changes snapshot.Changes) []File {
	return NewDiffer(store).Of(root, changes)
}

// Differ makes diffs that share one limit on their size.
type Differ struct {
	store       *content.Store
	read, shown int
}

// NewDiffer has read nothing yet.
func NewDiffer(store *content.Store) *Differ { return &Differ{store: store} }

// Of is as the function.
func (d *Differ) Of(root string, changes snapshot.Changes) (files []File) {
	byPath := changes.ByPath()
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		for _, c := range snapshot.JoinRuns(byPath[path]) {
			if isWorthShowing(c) {
				files = append(files, File{FileDiff: d.compare(Relative(root, string(path)), c), Private: c.Private, Unsure: c.Shared, Before: c.Before, After: c.After})
			}
		}
	}
	return files
}

// Relative names a path from root, if it lies under that.
func Relative(root, path string) string { return strings.TrimPrefix(path, root+"/") }

// isWorthShowing leaves out folders, and the inside of a repository that was deleted.
func isWorthShowing(c snapshot.FileChange) bool {
	isFile := func(e *snapshot.Entry) bool { return e != nil && !e.IsDir() }
	path := string(c.Path)
	return !c.Before.Same(c.After) && !strings.Contains(path, "/.git/objects/") && (isFile(c.Before) || isFile(c.After))
}

func (d *Differ) compare(path string, c snapshot.FileChange) api.FileDiff {
	f := api.FileDiff{Path: path, Change: api.FileModified}
	switch {
	case c.Before == nil || c.Before.IsDir():
		f.Change = api.FileAdded
	case c.After == nil || c.After.IsDir():
		f.Change = api.FileDeleted
	case c.Before.Mode != c.After.Mode:
		f.Note = fmt.Sprintf("mode %s → %s", c.Before.Mode, c.After.Mode)
	}
	if cmp.Or(c.After, c.Before).Mode.Type() == fs.ModeSymlink {
		f.Note = cmp.Or(f.Note, "a symbolic link")
	}
	before, whyNotBefore := d.text(c.Before)
	after, whyNotAfter := d.text(c.After)
	if why := cmp.Or(whyNotBefore, whyNotAfter); why != "" {
		f.Note = why
		return f
	}
	d.addHunks(&f, before, after)
	return f
}

// text returns an entry's content, or else why that is not shown.
func (d *Differ) text(e *snapshot.Entry) (text, whyNot string) {
	switch {
	case e == nil || e.IsDir() || e.Mode.Type() == fs.ModeNamedPipe:
		return "", ""
	case e.Skipped != "":
		return "", "not saved: " + string(e.Skipped)
	case e.Size > maxFileBytes:
		return "", "not shown, as it is over 1 MB"
	case d.read > maxTotalBytes:
		return "", "not shown, as the turn changed too much"
	}
	data, err := d.store.Bytes(e.Content)
	d.read += len(data)
	switch {
	case err != nil:
		return "", content.ErrMissing.Error()
	case bytes.IndexByte(data, 0) >= 0:
		return "", "binary"
	}
	return string(data), ""
}

func (d *Differ) addHunks(f *api.FileDiff, before, after string) {
	d.shown += CompareLines(f, before, after, api.UsualContext)
	if d.shown > maxShownBytes {
		f.Hunks = nil
		f.Note = "not shown, as the diff is over 4 MB"
	}
}

// CompareLines gives f its hunks and its counts, and returns the size of those hunks in bytes.
func CompareLines(f *api.FileDiff, before, after string, context int) (size int) {
	unified, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), context) // its own edits are valid
	for _, h := range unified.Hunks {
		h.ToLine = h.FromLine + f.Added - f.Removed // udiff's own count misses the lines between two edits of a hunk
		hunk, added, removed := hunkOf(h)
		f.Hunks = append(f.Hunks, hunk)
		f.Added += added
		f.Removed += removed
		for _, line := range hunk.Lines {
			size += len(line)
		}
	}
	return size
}

func hunkOf(h *udiff.Hunk) (hunk api.Hunk, added, removed int) {
	for _, line := range h.Lines {
		sign := " "
		switch line.Kind {
		case udiff.Insert:
			sign = "+"
			added++
		case udiff.Delete:
			sign = "-"
			removed++
		}
		text, whole := strings.CutSuffix(line.Content, "\n")
		hunk.Lines = append(hunk.Lines, sign+text)
		if !whole {
			hunk.Lines = append(hunk.Lines, `\ No newline at end of file`)
		}
	}
	oldLines, newLines := len(h.Lines)-added, len(h.Lines)-removed
	hunk.Old = rangeStart(h.FromLine, oldLines)
	hunk.New = rangeStart(h.ToLine, newLines)
	hunk.Header = fmt.Sprintf("@@ -%d,%d +%d,%d @@", hunk.Old, oldLines, hunk.New, newLines)
	return hunk, added, removed
}

// rangeStart names an empty range by the line before it, as diff does.
func rangeStart(line, length int) int {
	if length == 0 {
		return line - 1
	}
	return line
}
