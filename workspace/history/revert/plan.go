// Package revert takes changes back, and keeps what others have done since.
//
// [Plan] looks at the disk and stores all that it would replace. [Apply] then makes the
// plan's changes, each only if the disk is still as the plan found it, so it can be
// repeated after a kill. A plan is itself a list of changes: reverting that is a redo.
package revert

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conduit/workspace/history/content"
	"conduit/workspace/history/snapshot"
)

// Options say how to revert.
type Options struct {
	// Careful is for changes whose outcome is not known for sure. A file is then replaced
	// only if that loses nothing, no branch is moved, and the index is left alone.
	Careful bool
	// Revive puts back a file that someone has deleted since.
	Revive bool
	// Force replaces a file whatever has happened to it since.
	Force bool
	// KeepTimes gives a replaced file its old modification time. Without it only one that
	// was deleted gets that, since a build would take an old time for no change.
	KeepTimes bool
	// Scratch is a private folder for the files of a merge.
	Scratch string
}

// Skipped is something that is left as it is.
type Skipped struct {
	// Path is absolute, or else Name says what of a repository this is.
	Path   string `json:"path,omitempty"`
	Name   string `json:"name,omitempty"`
	Reason string `json:"reason"`
}

// Result is a plan.
type Result struct {
	// Changes lead from the disk as it is to what it is to be.
	Changes snapshot.Changes
	// Merged are the files that keep someone's later edit.
	Merged  []string
	Skipped []Skipped
	// InPlace counts the files that need nothing.
	InPlace int
	Notes   []string
}

var (
	errNewer   = errors.New("newer work is there")
	errDeleted = errors.New("it has been deleted since")
	errShared  = errors.New("someone else may have made the change")
)

type planner struct {
	ctx     context.Context
	store   *content.Store
	options Options
	Result
	// wholeRepos are the checkouts whose .git is itself removed or left, so that their refs need no plan.
	wholeRepos map[snapshot.Name]bool
}

// Plan works out how to take back changes, which are oldest first. It fails only if the
// store or ctx does.
func Plan(ctx context.Context, store *content.Store, changes snapshot.Changes, options Options) (Result, error) {
	p := &planner{ctx: ctx, store: store, options: options, wholeRepos: map[snapshot.Name]bool{}}
	byPath := changes.ByPath()
	if err := p.expandNewRepos(byPath, changes.Git); err != nil {
		return Result{}, err
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		if err := p.planFile(byPath[path]); err != nil {
			return Result{}, err
		}
	}
	p.keepFoldersInUse()
	p.planGit(changes)
	return p.Result, ctx.Err()
}

func (p *planner) skip(path snapshot.Name, why error) {
	p.Skipped = append(p.Skipped, Skipped{Path: string(path), Reason: why.Error()})
}

// planFile takes one path's changes.
func (p *planner) planFile(changes []snapshot.FileChange) error {
	first := changes[0]
	now, err := p.read(string(first.Path))
	if err != nil {
		return err
	}
	target, merged, why := p.target(now, changes)
	switch {
	case why == nil && target.Same(now):
		if !target.IsDir() && target != nil {
			p.InPlace++
		}
		return nil
	case why == nil:
		why = p.checkContent(now, target)
	}
	if why != nil {
		p.skip(first.Path, why)
		return nil
	}
	if target != nil && now != nil && (!p.options.KeepTimes || merged) {
		fresh := *target
		fresh.Modified = 0
		target = &fresh
	}
	if merged {
		p.Merged = append(p.Merged, string(first.Path))
	}
	p.Changes.Files = append(p.Changes.Files, snapshot.FileChange{
		Path: first.Path, Before: now, After: target, Private: first.Private, Rebuildable: first.Rebuildable,
	})
	return nil
}

// read counts a path behind a link as nothing, since the link leads elsewhere.
func (p *planner) read(path string) (*snapshot.Entry, error) {
	if !isPlainFolder(filepath.Dir(path)) {
		return nil, nil
	}
	return snapshot.Read(p.ctx, p.store, path)
}

func isPlainFolder(dir string) bool {
	resolved, err := filepath.EvalSymlinks(dir)
	return err == nil && resolved == dir
}

// target returns what a path is to be, or why it must stay as it is.
func (p *planner) target(now *snapshot.Entry, changes []snapshot.FileChange) (_ *snapshot.Entry, merged bool, why error) {
	original := changes[0].Before
	shared := slices.ContainsFunc(changes, func(c snapshot.FileChange) bool { return c.Shared })
	last := changes[len(changes)-1]
	switch {
	case shared && now == nil && original == nil && last.After == nil && !last.Shared:
		return last.Before, false, nil // the agent has removed what someone else may have made
	case p.options.Force, now.Same(original), now == nil && p.options.Revive:
		return original, false, nil
	case p.options.Careful:
		target, why := p.carefulTarget(changes[0], now)
		return target, false, why
	case shared && !now.IsDir():
		return nil, false, errShared
	}
	for _, c := range slices.Backward(snapshot.JoinRuns(changes)) {
		switch {
		case now.Same(c.After), now.Same(c.Before), now.IsDir() && c.After.IsDir() && !c.Before.IsDir():
			now = c.Before
		case now.IsDir() && c.Before.IsDir(): // its mode is someone's later choice
		case now == nil:
			return nil, false, errDeleted
		default:
			now, why = p.merge(c.After, now, c.Before)
			if why != nil {
				return nil, false, why
			}
			merged = true
		}
	}
	return now, merged, nil
}

// carefulTarget replaces only what git has put there, or what is a copy of another file.
func (p *planner) carefulTarget(c snapshot.FileChange, now *snapshot.Entry) (_ *snapshot.Entry, why error) {
	switch {
	case now.IsDir() && c.Before.IsDir():
		return now, nil
	case now == nil, now.IsDir(), matchesIndex(p.ctx, string(c.Path)), c.Before != nil && c.Copied && now.Same(c.After):
		return c.Before, nil
	case c.Before == nil:
		return now, nil // it is new, and may be anyone's
	}
	return nil, errNewer
}

// checkContent refuses to replace what is not stored, or to write what is not.
func (p *planner) checkContent(now, target *snapshot.Entry) error {
	switch {
	case now != nil && now.Skipped != "":
		return errors.New("what is there now cannot be saved first: " + string(now.Skipped))
	case target == nil:
		return nil
	case target.Skipped != "":
		return errors.New("it was not saved: " + string(target.Skipped))
	case target.Content != (content.ID{}) && !p.store.Has(target.Content):
		return content.ErrMissing
	}
	return nil
}

// keepFoldersInUse drops the removal of each folder in which something stays.
func (p *planner) keepFoldersInUse() {
	goes := map[string]bool{}
	var kept []snapshot.FileChange
	for _, c := range slices.Backward(p.Changes.Files) {
		path := string(c.Path)
		if c.Before.IsDir() && !c.After.IsDir() {
			entries, _ := os.ReadDir(path)
			if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !goes[filepath.Join(path, e.Name())] }) {
				if c.After != nil {
					p.skip(c.Path, errNewer)
				}
				continue
			}
		}
		goes[path] = c.After == nil
		kept = append(kept, c)
	}
	slices.Reverse(kept)
	p.Changes.Files = kept
}

// expandNewRepos adds the files of each repository that the changes made, since they have
// only its .git. One that holds anybody else's commits is left whole.
func (p *planner) expandNewRepos(byPath map[snapshot.Name][]snapshot.FileChange, gitChanges []snapshot.GitChange) error {
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		changes := byPath[path]
		top, isRepo := strings.CutSuffix(string(path), "/.git")
		if !isRepo || !slices.ContainsFunc(changes, func(c snapshot.FileChange) bool { return c.Before == nil && c.After.IsDir() }) {
			continue
		}
		p.wholeRepos[snapshot.Name(top)] = true
		if p.options.Careful || !p.explainsAllRefs(top, gitChanges) {
			maps.DeleteFunc(byPath, func(other snapshot.Name, _ []snapshot.FileChange) bool { return other.Within(string(path)) })
			p.skip(path, errors.New("the repository has others' commits in it"))
			continue
		}
		err := filepath.WalkDir(string(path), func(inner string, _ fs.DirEntry, err error) error {
			if err != nil || inner == string(path) {
				return nil //nolint:nilerr // what cannot be listed stays, and so does its folder
			}
			now, err := snapshot.Read(p.ctx, p.store, inner)
			name := snapshot.Name(inner)
			made := snapshot.FileChange{Path: name, After: now, Private: true}
			if earlier := byPath[name]; len(earlier) > 0 && earlier[0].After == nil {
				made.Before = earlier[0].Before // of a repository that was there before
			}
			byPath[name] = []snapshot.FileChange{made}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *planner) explainsAllRefs(top string, changes []snapshot.GitChange) bool {
	refs, err := snapshot.ReadRefs(p.ctx, top)
	if err != nil {
		return true // it is gone, or is no repository
	}
	for name, value := range refs.Values {
		made := func(c snapshot.GitChange) bool {
			return string(c.Repo) == top && string(c.Name) == name && c.New == value
		}
		if !slices.ContainsFunc(changes, made) {
			return false
		}
	}
	return true
}
