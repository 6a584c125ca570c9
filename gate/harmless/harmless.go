// Package harmless decides whether a command that a rule has matched needs no gate.
//
// It needs none if all that it destroys is positively known to be the agent's own work,
// ignored build output, or scratch in a temporary directory. When in doubt, it is held.
package harmless

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conduit/gate/preview"
	"conduit/gate/rules"
	"conduit/internal/git"
	"conduit/workspace/history/authorship"
	"conduit/workspace/history/snapshot"
	"conduit/workspace/project"
)

// Judge is for one agent at one moment.
type Judge struct {
	Work *authorship.Work
	// Kept are the folders that are never scratch: the home, the projects and Conduit's own.
	Kept []string
}

// Check returns nil for damage that needs no gate, and otherwise the first thing that does.
func (j Judge) Check(ctx context.Context, d preview.Damage) error {
	if d.Unlisted || d.Unfinished || d.Unsure || slices.ContainsFunc(d.Gaps, func(gap string) bool { return gap != preview.RemoteGap }) {
		return errors.New("it is not sure what the command destroys")
	}
	for _, ref := range d.Refs {
		if !j.isHarmlessRef(ctx, ref) {
			return fmt.Errorf("%s is not the agent's alone", ref.Name)
		}
	}
	var paths []string
	for _, f := range d.Files {
		paths = append(paths, f.Path)
	}
	buildOutput, scratch := snapshot.BuildFolders(ctx, paths), scratchFinder{kept: j.Kept}
	compiled := snapshot.IgnoreStatus(ctx, slices.DeleteFunc(paths, func(path string) bool { return buildOutput[path] != "" || !isCompiled(path) }))
	for _, f := range d.Files {
		if compiled[f.Path] != snapshot.Ignored && !j.isHarmlessFile(ctx, f, buildOutput[f.Path] != "", scratch.has(f.Path)) {
			return fmt.Errorf("%s is not the agent's alone", f.Path)
		}
	}
	return ctx.Err()
}

// isCompiled reports whether a file is a program, an object file or a library: ELF, Mach-O or ar.
func isCompiled(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var magic [4]byte
	_, _ = file.Read(magic[:]) // what cannot be read matches nothing
	return slices.Contains([]string{"\x7fELF", "\xcf\xfa\xed\xfe", "!<ar"}, string(magic[:]))
}

func (j Judge) isHarmlessFile(ctx context.Context, f preview.File, isBuildOutput, isScratch bool) bool {
	switch {
	case f.Info != nil && j.Work.HoldsOthersWork(f.Path, f.Info.Size()):
		return false
	case isScratch:
		return true
	case f.Blobs != nil:
		return j.Work.MadeFrom(ctx, f.Path, f.Blobs...)
	case f.Committed:
		return false
	case isBuildOutput && !strings.Contains(f.Path, "/.git/"):
		return true
	}
	return f.Info != nil && j.Work.Made(ctx, f.Path)
}

func (j Judge) isHarmlessRef(ctx context.Context, ref preview.Ref) bool {
	scratch := scratchFinder{kept: j.Kept}
	kind := snapshot.Ref
	switch {
	case ref.Kind == preview.PushedOver:
		return ref.OnlyOwnLease
	case scratch.has(filepath.Join(ref.Repo, ".git")):
		return true
	case ref.Kind == preview.DroppedStash:
		kind = snapshot.Stash
	}
	run, isOwn := j.Work.Ref(ref.Repo, kind, ref.Name, ref.Commit)
	if ref.Kind == preview.ResetBranch {
		return isOwn && git.Offline(ref.Repo, nil).Contains(ctx, ref.Base, run.From)
	}
	if !isOwn || !run.Made {
		return false
	}
	for name, blob := range ref.Changed {
		if !j.Work.FoundClean(run, filepath.Join(ref.Repo, name), blob) {
			return false
		}
	}
	return true
}

// scratchFinder tells what is in a temporary directory, and is neither a kept folder nor a
// worktree of one.
type scratchFinder struct {
	kept []string
	// byFolder remembers whether each folder belongs to a repository that is scratch, or to none.
	byFolder map[string]bool
}

func (s *scratchFinder) has(path string) bool {
	if !s.isFree(path) {
		return false
	}
	dir := filepath.Dir(path)
	if s.byFolder == nil {
		s.byFolder = map[string]bool{}
	}
	if _, known := s.byFolder[dir]; !known {
		s.byFolder[dir] = project.GitDir(project.Checkout(dir)) == "" || s.isFree(project.Root(dir))
	}
	return s.byFolder[dir]
}

func (s *scratchFinder) isFree(path string) bool {
	overlaps := func(kept string) bool { return snapshot.Name(path).Within(kept) || snapshot.Name(kept).Within(path) }
	return rules.IsTemporary(path) && !slices.ContainsFunc(s.kept, overlaps)
}
