package gather

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"conduit/internal/evidence"
	"conduit/internal/git"
	"conduit/workspace/history/diff"
	"conduit/workspace/history/snapshot"
	"conduit/workspace/history/turn"
)

const (
	// maxCompared files of a turn are compared with what is committed, each up to maxComparedBytes.
	maxCompared      = 500
	maxComparedBytes = 1_000_000
	maxCommitted     = 50_000_000
)

// MarkOthers says of each of a turn's files whether it held work that was neither committed
// nor the agent's. Outside a repository nothing is committed, so no file is marked.
func (s Source) MarkOthers(ctx context.Context, t turn.Turn, files []evidence.File) {
	changes, _ := s.Folder.Changes(t.Number).Read() // Turn has returned any error
	uncommitted := s.uncommitted(ctx, changes)
	if len(uncommitted) == 0 {
		return
	}
	earlier := s.changesBefore(t.Number).ByPath()
	for path, found := range uncommitted {
		i := slices.IndexFunc(files, func(f evidence.File) bool { return f.Path == diff.Relative(t.Root, string(path)) })
		if i >= 0 {
			files[i].Others, files[i].OthersLines = s.withoutOwn(found, earlier[path])
		}
	}
}

// work is a file as a turn found it, which differed from the committed one.
type work struct {
	found *snapshot.Entry
	// isText means that it has lines, which are those that were not committed.
	isText bool
	lines  []string
}

func (s Source) uncommitted(ctx context.Context, changes snapshot.Changes) map[snapshot.Name]work {
	found := map[snapshot.Name]*snapshot.Entry{}
	byRepo := map[string][]snapshot.Name{}
	checkouts := snapshot.CheckoutFinder{}
	for path, history := range changes.ByPath() {
		first := history[0]
		if len(found) == maxCompared || !first.Before.IsRegular() || first.Before.Size == 0 || first.Rebuildable ||
			first.Before.Skipped != "" || strings.Contains(string(path), "/.git/") || strings.Contains(string(path), "\n") {
			continue
		}
		if repo := checkouts.Of(filepath.Dir(string(path))); repo != "" {
			found[path] = first.Before
			byRepo[repo] = append(byRepo[repo], path)
		}
	}
	all := map[snapshot.Name]work{}
	for repo, paths := range byRepo {
		for path, committed := range readCommitted(ctx, repo, headBefore(changes, repo), paths) {
			if w, differs := s.compare(found[path], committed); differs {
				all[path] = w
			}
		}
	}
	return all
}

func headBefore(changes snapshot.Changes, repo string) string {
	for _, c := range changes.Git {
		if string(c.Repo) == repo && c.Base != "" {
			return c.Base
		}
	}
	return "HEAD"
}

// readCommitted gives a file that the commit lacks no text, and leaves out what git does not answer for.
func readCommitted(ctx context.Context, dir, commit string, paths []snapshot.Name) map[snapshot.Name]string {
	repo := git.Offline(dir, nil)
	repo.Limit = maxCommitted
	var names []string
	for _, path := range paths {
		names = append(names, commit+":"+diff.Relative(dir, string(path)))
	}
	repo.Input = strings.Join(names, "\n") + "\n"
	rest, _ := repo.Run(ctx, "cat-file", "--batch=%(objectsize)")
	texts := map[snapshot.Name]string{}
	for _, path := range paths {
		var header string
		header, rest, _ = strings.Cut(rest, "\n")
		size, err := strconv.Atoi(header)
		switch {
		case strings.HasSuffix(header, " missing"):
			texts[path] = ""
		case err != nil || size >= len(rest):
			return texts
		default:
			texts[path] = rest[:size]
			rest = rest[size+1:]
		}
	}
	return texts
}

func (s Source) compare(found *snapshot.Entry, committed string) (_ work, differs bool) {
	if strings.HasPrefix(committed, "version https://git-lfs") {
		return work{}, false // the content is elsewhere
	}
	if found.Size > maxComparedBytes {
		return work{found: found}, found.Size != int64(len(committed))
	}
	data, err := s.Store.Bytes(found.Content)
	if err != nil || bytes.IndexByte(data, 0) >= 0 {
		return work{found: found}, err == nil && string(data) != committed
	}
	lines := linesAdded(committed, string(data))
	return work{found: found, isText: true, lines: lines}, len(lines) > 0
}

// linesAdded returns the lines that are not blank, and that before has nowhere, however indented.
func linesAdded(before, after string) (lines []string) {
	had := map[string]bool{"": true}
	for line := range strings.Lines(before) {
		had[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(after) {
		if !had[strings.TrimSpace(line)] {
			lines = append(lines, strings.TrimSuffix(line, "\n"))
		}
	}
	return lines
}

// maxLookBack is how many earlier turns are searched for the agent's own lines.
const maxLookBack = 200

func (s Source) changesBefore(number int) (all snapshot.Changes) {
	for _, earlier := range s.Folder.Numbers() {
		if earlier < number && earlier >= number-maxLookBack {
			changes, _ := s.Folder.Changes(earlier).Read() // the store has warned of any error
			all.Append(changes)
		}
	}
	return all
}

// withoutOwn takes off what the agent's earlier changes to the file have put there.
func (s Source) withoutOwn(w work, earlier []snapshot.FileChange) (others bool, lines []string) {
	runs := snapshot.JoinRuns(earlier)
	if !w.isText {
		return len(runs) == 0 || !runs[len(runs)-1].After.Same(w.found), nil
	}
	own := map[string]bool{}
	for _, run := range runs {
		for _, line := range linesAdded(s.text(run.Before), s.text(run.After)) {
			own[strings.TrimSpace(line)] = true
		}
	}
	lines = slices.DeleteFunc(w.lines, func(line string) bool { return own[strings.TrimSpace(line)] })
	return len(lines) > 0, lines
}

func (s Source) text(e *snapshot.Entry) string {
	if !e.IsRegular() || e.Size > maxComparedBytes {
		return ""
	}
	data, _ := s.Store.Bytes(e.Content) // it may have been given up for room
	return string(data)
}
