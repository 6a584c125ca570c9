package worktree

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conduit/internal/git"
	"conduit/internal/textfmt"
	"conduit/workspace/history"
	"conduit/workspace/history/snapshot"
	"conduit/workspace/project"
)

// Build output is saved like any other ignored file up to these sizes.
const (
	maxBuildBytes = 100_000_000
	maxBuildFiles = 20_000
)

// inventory classifies a worktree's content by whether its removal must save it.
type inventory struct {
	// gitDir is saved whole. It has the index, the reflog and the submodules' repositories.
	gitDir string
	// committed are the files that git can write again, and unsaved the folders of large
	// build output. All other files are saved.
	committed, unsaved []string
	// objects are the commits and staged files that only the worktree refers to.
	objects []history.Objects
	// names lists, for display, what exists nowhere else.
	names []string
}

func (t Tree) inventory(ctx context.Context) (inventory, error) {
	inv := inventory{gitDir: t.gitDir()}
	tips := []string{git.Heads + t.Branch}
	var staged []string
	classified := false
	if project.GitDir(t.Dir) != "" {
		var err error
		staged, err = inv.classifyFiles(ctx, t.Dir)
		classified = err == nil
		tips = append(tips, t.privateTips(ctx)...)
	}
	if !classified {
		inv.names = []string{"all of its files, since git cannot read it"}
	}

	unreferenced, bases, err := t.unreferencedCommits(ctx, tips)
	if err != nil {
		return inv, err
	}
	name := "what was staged"
	if len(unreferenced) > 0 {
		name = textfmt.Count(len(unreferenced), "commit") + " on no other branch"
		inv.names = slices.Insert(inv.names, 0, name)
	}
	if objects := slices.Concat(unreferenced, staged); len(objects) > 0 {
		for _, base := range bases {
			objects = append(objects, "^"+base)
		}
		inv.objects = []history.Objects{{Repo: t.repoDir(), Name: name, Revisions: objects}}
	}
	return inv, nil
}

// classifyFiles fills in the inventory's file lists, and returns the staged blobs of the
// changed files.
func (inv *inventory) classifyFiles(ctx context.Context, dir string) (staged []string, err error) {
	repo := git.Repo{Dir: dir}
	status, err := repo.Status(ctx)
	if err != nil {
		return nil, err
	}
	entries, err := repo.Entries(ctx)
	if err != nil {
		return nil, err
	}
	ignored, err := repo.Fields(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return nil, err
	}

	inv.names = slices.Concat(status.Changed, status.Untracked)
	changed := setOf(status.Changed)
	for _, e := range entries {
		path := filepath.Join(dir, e.Path)
		switch {
		case e.Mode == git.Gitlink:
			if inside, _ := os.ReadDir(path); len(inside) > 0 && !changed[e.Path] {
				inv.names = append(inv.names, e.Path+"/")
			}
		case changed[e.Path]:
			staged = append(staged, e.Hash)
		case !e.Unwatched:
			inv.committed = append(inv.committed, e.Path)
		case exists(path):
			inv.names = append(inv.names, e.Path)
		}
	}
	for _, name := range ignored {
		if strings.HasSuffix(name, "/") && isLargeBuildOutput(filepath.Join(dir, name)) {
			inv.unsaved = append(inv.unsaved, name)
		} else {
			inv.names = append(inv.names, name)
		}
	}
	return staged, nil
}

// isLargeBuildOutput reports whether a folder was filled by a package manager or a
// compiler, is too large to be worth saving, and has no repository in it.
func isLargeBuildOutput(dir string) bool {
	if filepath.Base(dir) != "node_modules" && !exists(filepath.Join(dir, "CACHEDIR.TAG")) && !exists(filepath.Join(dir, "pyvenv.cfg")) {
		return false
	}
	var files, bytes int64
	hasRepository := false
	err := filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		if info.Name() == ".git" {
			hasRepository = true
			return fs.SkipAll
		}
		files++
		bytes += info.Size()
		return nil
	})
	return err == nil && !hasRepository && (files > maxBuildFiles || bytes > maxBuildBytes)
}

// privateTips lists the commits that are named by what goes with the worktree: its HEAD,
// its own refs, its reflogs, and the stash of a rebase or a merge.
func (t Tree) privateTips(ctx context.Context) (tips []string) {
	repo := git.Repo{Dir: t.Dir}
	for _, args := range [][]string{
		{"--no-walk", "HEAD", "--glob=refs/worktree/*", "--glob=refs/bisect/*", "--glob=refs/rewritten/*"},
		{"--walk-reflogs", "HEAD"},
		{"--walk-reflogs", git.Heads + t.Branch},
	} {
		commits, _ := repo.Run(ctx, "rev-list", append(args, "--")...) // any of them may be missing
		tips = append(tips, strings.Fields(commits)...)
	}
	for _, file := range []string{"rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH"} {
		commit, _ := os.ReadFile(filepath.Join(project.GitDir(t.Dir), file))
		tips = append(tips, strings.Fields(string(commit))...)
	}
	return tips
}

// plan lists all that is to be saved, with the checkout at dir.
func (inv inventory) plan(dir string) (history.Copy, error) {
	plan := history.Copy{Files: map[string]fs.FileInfo{}, Objects: inv.objects}
	dir = resolved(dir)
	leftOut := map[string]bool{}
	for _, name := range slices.Concat(inv.committed, inv.unsaved) {
		leftOut[filepath.Join(dir, name)] = true
	}
	add := func(path string, info fs.FileInfo, err error) error {
		const unsavable = fs.ModeSocket | fs.ModeDevice | fs.ModeIrregular
		switch {
		case err != nil:
			return err
		case leftOut[path] && info.IsDir():
			return fs.SkipDir
		case leftOut[path] || info.Mode()&unsavable != 0:
		case len(plan.Files) > snapshot.Deep.ScanFiles:
			return plan.Check()
		default:
			plan.Files[path] = info
		}
		return nil
	}
	if err := filepath.Walk(dir, add); err != nil || inv.gitDir == "" {
		return plan, err
	}
	err := filepath.Walk(inv.gitDir, func(path string, info fs.FileInfo, err error) error {
		if filepath.Dir(path) == inv.gitDir && filepath.Ext(path) == ".lock" {
			return nil // a git that was stopped with the agent has left it
		}
		return add(path, info, err)
	})
	return plan, err
}
