package snapshot

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"conduit/internal/git"
	"conduit/workspace/history/content"
	"conduit/workspace/project"
)

// Refs is a repository's state, but for its index.
type Refs struct {
	// Head is "ref: " and a ref, or a commit. Commit is empty before the first.
	Head, Commit string
	// Values has the branches and tags by their full names, and Stashes each stash's message by its commit.
	Values, Stashes map[string]string
	// StashOrder is oldest first.
	StashOrder []string
	// Elsewhere are the branches that another worktree has checked out.
	Elsewhere map[string]bool
	// HasWorktrees means that other checkouts share the refs.
	HasWorktrees bool
	Operation    string
}

// Value returns one part, in the form of a GitChange.
func (r Refs) Value(kind GitKind, name Name) string {
	switch kind {
	case Head:
		return r.Head
	case Stash:
		return r.Stashes[string(name)]
	case Operation:
		return r.Operation
	}
	return r.Values[string(name)]
}

// ReadRefs asks git about the checkout at top.
func ReadRefs(ctx context.Context, top string) (Refs, error) {
	gitDir := project.GitDir(top)
	head, err := os.ReadFile(filepath.Join(gitDir, "HEAD"))
	if gitDir == "" || err != nil {
		return Refs{}, fmt.Errorf("%s is not a repository", top)
	}
	repo := git.Offline(top, nil)
	listing, err := repo.Run(ctx, "for-each-ref", "--format=%(HEAD)%(objectname) %(refname) %(if)%(worktreepath)%(then)out%(end)", "refs/heads", "refs/tags", "refs/stash")
	if err != nil {
		return Refs{}, err
	}
	r := Refs{
		Head: strings.TrimSpace(string(head)), Operation: unfinishedVerb(gitDir), HasWorktrees: len(project.Worktrees(project.CommonDir(top))) > 0,
		Values: map[string]string{}, Stashes: map[string]string{}, Elsewhere: map[string]bool{},
	}
	for line := range strings.Lines(listing) {
		fields := strings.Fields(line[1:])
		r.Values[fields[1]] = fields[0]
		if line[0] == '*' {
			r.Head = "ref: " + fields[1]
		} else if len(fields) > 2 {
			r.Elsewhere[fields[1]] = true
		}
	}
	r.Commit = r.Head
	if branch, symbolic := strings.CutPrefix(r.Head, "ref: "); symbolic {
		r.Commit = r.Values[branch]
	}
	if r.Values["refs/stash"] == "" {
		return r, nil
	}
	delete(r.Values, "refs/stash")
	stashes, err := repo.Fields(ctx, "log", "-z", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "refs/stash", "--")
	for _, stash := range stashes {
		commit, message, _ := strings.Cut(stash, " ")
		r.Stashes[commit] = message + " " // never empty
		r.StashOrder = append([]string{commit}, r.StashOrder...)
	}
	return r, err
}

// unfinishedVerb returns the git command that has stopped partway, and that --quit ends.
func unfinishedVerb(gitDir string) string {
	switch name := git.Unfinished(gitDir); name {
	case "rebase", "cherry-pick", "revert":
		return name
	case "git am":
		return "am"
	}
	if _, err := os.Lstat(filepath.Join(gitDir, "MERGE_HEAD")); err == nil {
		return "merge"
	}
	return ""
}

// ListIndex returns the checkout's index, as records of "MODE BLOB STAGE\tPATH\0" in the order of their paths.
func ListIndex(ctx context.Context, top string) (string, error) {
	return git.Offline(top, nil).Run(ctx, "ls-files", "-z", "--stage")
}

// IndexValues returns each path's value, in the form of a GitChange.
func IndexValues(listing string) map[Name]string {
	values := map[Name]string{}
	for record := range strings.SplitSeq(strings.TrimSuffix(listing, "\x00"), "\x00") {
		if value, path, ok := strings.Cut(record, "\t"); ok {
			values[Name(path)] = strings.TrimPrefix(values[Name(path)]+"\n"+value, "\n")
		}
	}
	return values
}

// repoState is a repository as of the last scan.
type repoState struct {
	// Known is false until it has been read.
	Known bool
	Refs  Refs
	// Index names the listing, and is zero until that has been read.
	Index content.ID
	// The stamps say cheaply whether git must be asked again. An empty one always says so.
	RefsStamp, IndexStamp string
	ReadAt                int64
}

// refsStamp covers every file that git replaces when a ref changes.
func refsStamp(top string, now time.Time) string {
	gitDir, common := project.GitDir(top), project.CommonDir(top)
	var paths []string
	for _, name := range []string{"HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"} {
		paths = append(paths, filepath.Join(gitDir, name))
	}
	for _, name := range []string{"packed-refs", "refs", "refs/tags", "logs/refs/stash", "reftable", "worktrees"} {
		paths = append(paths, filepath.Join(common, name))
	}
	_ = filepath.WalkDir(filepath.Join(common, "refs/heads"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			paths = append(paths, path)
		}
		return nil
	})
	return stampOf(now, paths...)
}

func stampOf(now time.Time, paths ...string) string {
	var stamps []byte
	for _, path := range paths {
		var st unix.Stat_t
		_ = unix.Lstat(path, &st) // a missing one has the zero stamp
		_, s, _ := describe(&st)
		if s.isRacy(now) {
			return ""
		}
		stamps = fmt.Append(stamps, s)
	}
	return string(stamps)
}
