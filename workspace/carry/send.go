package carry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/internal/textfmt"
	"conduit/workspace/project"
)

// maxNamed bounds the files that the person names, which travel in one message.
const maxNamed = 4 << 20

// Request says what to send.
type Request struct {
	// Dir is where the agent would have started here.
	Dir string
	// Base and Branch are those of `conduit new`. A Branch that exists here is the base.
	Base, Branch string
	// Named are files to send although they are ignored or keys.
	Named []string
	// Scratch is an empty folder for new objects, which keeps them out of the repository.
	Scratch string
}

// Parcel is a project that is ready to be packed.
type Parcel struct {
	Repo     git.Repo
	Shipment api.Shipment
	Sent     api.Sent
	// Inside is the path from the checkout's root to the request's Dir.
	Inside string
	Left   []Left
}

// Prepare reads a project. Its uncommitted work is taken unless another branch is the base.
func Prepare(ctx context.Context, r Request) (p Parcel, err error) {
	if err := project.CheckDir(r.Dir); err != nil {
		return p, err
	}
	if project.Branch(r.Dir) == "" {
		return p, fmt.Errorf("%s is not in a git repository, so it cannot be sent; run `git init` and commit", r.Dir)
	}
	p.Repo = git.Offline(r.Dir, nil)
	p.Inside, err = p.Repo.Line(ctx, "rev-parse", "--show-prefix")
	if err != nil {
		return p, err
	}
	p.Repo.Dir, err = p.Repo.Top(ctx)
	if err != nil {
		return p, err
	}
	common := project.CommonDir(p.Repo.Dir)
	p.Repo.Objects = r.Scratch
	p.Repo.Borrowed = filepath.Join(common, "objects")

	origin, checkedOut, err := findOrigin(ctx, p.Repo, r)
	if err != nil {
		return p, err
	}
	if err := checkCarried(ctx, p.Repo, origin.Head); err != nil {
		return p, err
	}
	named, err := namesIn(p.Repo.Dir, r.Named)
	if err != nil {
		return p, err
	}
	p.Sent.Origin = origin
	p.Shipment = api.Shipment{SentProject: origin.Project, Snapshot: api.Snapshot{Head: origin.Head, Commit: origin.Head}}
	if checkedOut {
		p.Shipment.Snapshot, p.Left, err = Snapshot(ctx, p.Repo, origin.Head, named)
		if err != nil {
			return p, err
		}
	}
	p.Left = slices.DeleteFunc(p.Left, func(left Left) bool { return slices.Contains(named, left.Path) })
	p.Shipment.Shallow, err = readShallow(common)
	if err != nil {
		return p, err
	}
	p.Sent.Files, err = readNamed(ctx, p.Repo, p.Shipment.Commit, named)
	for _, file := range p.Sent.Files {
		if file.Path == project.SettingsFile || file.Path == project.PolicyFile {
			p.Shipment.Settings = append(p.Shipment.Settings, file)
		}
	}
	return p, err
}

// findOrigin also reports whether the start is what is checked out.
func findOrigin(ctx context.Context, repo git.Repo, r Request) (origin api.Origin, checkedOut bool, err error) {
	current, err := repo.Branch(ctx)
	if err != nil {
		return origin, false, err
	}
	machine, err := os.Hostname()
	if err != nil {
		return origin, false, err
	}
	root := project.Root(repo.Dir)
	name := project.FreeName(project.NameOf(root), func(string) bool { return false })
	origin = api.Origin{Project: api.SentProject{ID: project.IDOf(machine + ":" + root), Name: name}, Dir: root, Branch: current}
	if _, exists := repo.BranchTip(ctx, r.Branch); exists {
		if r.Base != "" {
			return origin, false, fmt.Errorf("the branch %s exists, so the agent starts from it; leave out --base", r.Branch)
		}
		r.Base = r.Branch
	}
	if tip, isBranch := repo.BranchTip(ctx, r.Base); isBranch {
		origin.Branch = r.Base
		origin.Head = tip
		return origin, r.Base == current, nil
	}
	head, found := repo.Commit(ctx, cmp.Or(r.Base, "HEAD"))
	switch {
	case !found && r.Base == "":
		return origin, false, errors.New("the repository has no commit yet, and a worktree starts from one; commit something first")
	case !found:
		return origin, false, fmt.Errorf("there is no branch or commit %q to start from; see `git branch --all`", r.Base)
	}
	origin.Head = head
	return origin, r.Base == "", nil
}

// checkCarried refuses a project whose content is not all in its own repository.
func checkCarried(ctx context.Context, repo git.Repo, head string) error {
	entries, err := repo.Fields(ctx, "ls-tree", "-r", "-z", head)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if about, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(about, git.Gitlink) {
			return fmt.Errorf("%s is a submodule, and a project with submodules cannot be sent; clone it there, and use --host", path)
		}
	}
	large, err := repo.Fields(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ":(attr:filter=lfs)")
	if len(large) > 0 {
		return fmt.Errorf("a project with files in Git LFS (%s) cannot be sent; clone it there, and use --host", textfmt.Some(large, 3))
	}
	return err
}

func readShallow(gitDir string) ([]string, error) {
	text, err := os.ReadFile(filepath.Join(gitDir, "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return strings.Fields(string(text)), err
}

// namesIn returns the paths of files from a checkout's root.
func namesIn(root string, files []string) (names []string, err error) {
	for _, file := range files {
		full, err := filepath.Abs(file)
		if err != nil {
			return nil, err
		}
		if info, err := os.Stat(full); err != nil || !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s cannot be sent: there is no such plain file", file)
		}
		folder, err := filepath.EvalSymlinks(filepath.Dir(full))
		if err != nil {
			return nil, err
		}
		name, err := filepath.Rel(root, filepath.Join(folder, filepath.Base(full)))
		if err != nil || !isProjectFile(name) {
			return nil, fmt.Errorf("%s cannot be sent: it is not among the files of %s", file, root)
		}
		names = append(names, name)
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), nil
}

func isProjectFile(name string) bool {
	return filepath.IsLocal(name) && !strings.Contains("/"+name+"/", "/.git/") && !strings.ContainsAny(name, "\r\n")
}

// readNamed reads those of the files that the commit lacks.
func readNamed(ctx context.Context, repo git.Repo, commit string, names []string) (files []api.SentFile, err error) {
	var total int64
	for _, name := range names {
		if repo.Do(ctx, "cat-file", "-e", commit+":"+name) == nil {
			continue
		}
		info, err := os.Stat(filepath.Join(repo.Dir, name))
		if err != nil {
			return nil, err
		}
		total += info.Size()
		if total > maxNamed {
			return nil, fmt.Errorf("with %s the named files are over %d MB, which is the limit; copy it there yourself", name, maxNamed>>20)
		}
		content, err := os.ReadFile(filepath.Join(repo.Dir, name))
		if err != nil {
			return nil, err
		}
		files = append(files, api.SentFile{Path: name, Content: content, Executable: info.Mode()&0o100 != 0})
	}
	return files, nil
}
