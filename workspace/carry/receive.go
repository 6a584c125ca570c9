package carry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/store"
	"conduit/workspace/project"
)

// A copy has a ref for each commit that it was sent, by its hash.
const (
	sentHeads     = "refs/conduit/heads/"
	sentSnapshots = "refs/conduit/snapshots/"
)

// Copy is the repository of a project that was sent to this machine. Its own checkout is
// detached at what was sent last, and supplies the project's settings.
type Copy struct{ git.Repo }

// CopyOf returns a project's copy in the home of env. It may not exist yet.
func CopyOf(p api.SentProject, env api.Env) (Copy, error) {
	free := func(string) bool { return false }
	if err := errors.Join(project.CheckName(p.ID, free), project.CheckName(p.Name, free)); err != nil {
		return Copy{}, err
	}
	home := env.Get("HOME")
	if !filepath.IsAbs(home) {
		return Copy{}, errors.New("HOME is not set on that machine, so there is no place for the project")
	}
	return Copy{git.Offline(filepath.Join(home, "conduit-projects", p.ID, p.Name), env)}, nil
}

func (c Copy) exists() bool { return project.CheckDir(filepath.Join(c.Dir, ".git")) == nil }

// Inventory lists the objects of earlier uncommitted work one by one, since the sender has
// not kept those commits.
func (c Copy) Inventory(ctx context.Context) (api.Inventory, error) {
	if !c.exists() {
		return api.Inventory{}, git.Repo{Dir: "/", Env: c.Env}.Do(ctx, "version") // so that nothing is sent in vain
	}
	commits, err := c.Run(ctx, "for-each-ref", "--format=%(objectname)", sentHeads)
	if err != nil {
		return api.Inventory{}, err
	}
	objects, err := c.Run(ctx, "rev-list", "--objects", "--no-object-names", "--glob="+sentSnapshots+"*", "--not", "--glob="+sentHeads+"*")
	return api.Inventory{Commits: strings.Fields(commits), Objects: strings.Fields(objects)}, err
}

// Receive updates the copy. A new one is made beside its place, and moved there once it is whole.
func (c Copy) Receive(ctx context.Context, s api.Shipment, pack io.Reader) error {
	if c.exists() {
		return c.update(ctx, s, pack)
	}
	incoming := c
	incoming.Dir = filepath.Join(filepath.Dir(c.Dir), ".incoming")
	if err := os.RemoveAll(incoming.Dir); err != nil {
		return err
	}
	defer os.Remove(filepath.Dir(c.Dir)) // succeeds only if it is empty
	defer os.RemoveAll(incoming.Dir)
	if err := incoming.create(ctx, s); err != nil {
		return err
	}
	if err := incoming.update(ctx, s, pack); err != nil {
		return err
	}
	return os.Rename(incoming.Dir, c.Dir)
}

func (c Copy) create(ctx context.Context, s api.Shipment) error {
	const sha256Digits = 64
	if err := os.MkdirAll(c.Dir, store.DirMode); err != nil {
		return err
	}
	args := []string{"--quiet"}
	if len(s.Head) == sha256Digits {
		args = append(args, "--object-format=sha256")
	}
	if err := c.Do(ctx, "init", args...); err != nil {
		return err
	}
	if c.Do(ctx, "var", "GIT_COMMITTER_IDENT") == nil {
		return nil
	}
	// On a new machine git knows no author. The commits get the person's name when they land.
	return errors.Join(c.Do(ctx, "config", "user.name", "Agent"), c.Do(ctx, "config", "user.email", "agent@localhost"))
}

func (c Copy) update(ctx context.Context, s api.Shipment, pack io.Reader) error {
	if err := addLines(filepath.Join(c.Dir, ".git", "shallow"), s.Shallow); err != nil {
		return err
	}
	if err := c.Store(ctx, s.Snapshot, pack); err != nil {
		return err
	}
	if err := c.Do(ctx, "checkout", "--quiet", "--detach", sentSnapshots+s.Commit, "--"); err != nil {
		return err
	}
	return WriteNamed(c.Dir, s.Settings)
}

// Store keeps a snapshot, and leaves the checkout as it is.
func (c Copy) Store(ctx context.Context, s api.Snapshot, pack io.Reader) error {
	if err := Unpack(ctx, c.Repo, pack); err != nil {
		return err
	}
	if err := c.Do(ctx, "update-ref", "--", sentHeads+s.Head, s.Head); err != nil {
		return err
	}
	return c.Do(ctx, "update-ref", "--", sentSnapshots+s.Commit, s.Commit)
}

// WriteNamed puts the files that the person has named in a new checkout, and has git ignore
// them, so that they are no part of an agent's work.
func WriteNamed(checkout string, files []api.SentFile) error {
	root, err := os.OpenRoot(checkout)
	if err != nil {
		return err
	}
	defer root.Close()
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `)
	var patterns []string
	for _, file := range files {
		if !isProjectFile(file.Path) {
			return fmt.Errorf("%q is no path in the project", file.Path)
		}
		mode := fs.FileMode(0o600)
		if file.Executable {
			mode = 0o700
		}
		if err := root.MkdirAll(filepath.Dir(file.Path), 0o777); err != nil {
			return err
		}
		if err := root.WriteFile(file.Path, file.Content, mode); err != nil {
			return err
		}
		patterns = append(patterns, "/"+literal.Replace(file.Path))
	}
	return addLines(filepath.Join(project.CommonDir(checkout), "info", "exclude"), patterns)
}

// addLines adds those that a file lacks.
func addLines(path string, lines []string) error {
	if len(lines) == 0 {
		return nil
	}
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	all := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	for _, line := range lines {
		if !slices.Contains(all, line) {
			all = append(all, line)
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), store.DirMode); err != nil {
		return err
	}
	return store.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"))
}
