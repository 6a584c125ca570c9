package cli

import (
	"context"
	"fmt"
	"path/filepath"

	"conduit/board"
	"conduit/board/workcopy"
	"conduit/internal/api"
	"conduit/workspace/check"
	"conduit/workspace/project"
	"conduit/workspace/worktree"
)

// cardCopies returns the copies of the checkout for a root's cards. They lie among the
// repository's worktrees, or outside git in the project's own .conductor.
func (a *app) cardCopies(root board.Root, state string, settings project.Settings) *workcopy.Set {
	hello := a.hello()
	top := project.Checkout(hello.Dir)
	c := workcopy.Config{
		Dir: hello.Dir, Name: fmt.Sprintf("board-%.6s", project.IDOf(root.Dir)), State: state, Kept: root.Path("unlanded"),
		Folder: func() (string, error) {
			if project.GitDir(top) == "" {
				return filepath.Join(top, board.Home, ".copies"), nil
			}
			return worktree.Manager{Paths: a.paths, Env: hello.Env}.FolderFor(project.Root(top))
		},
	}
	if settings.Worktree.Setup == "" {
		return workcopy.New(c)
	}
	c.Setup = func(ctx context.Context, dir string) error {
		setup := check.New(project.CheckSettings{Command: settings.Worktree.Setup, Timeout: settings.Check.Timeout})
		result, err := setup.In(ctx, dir, api.Env(hello.Env).With("CONDUIT_PROJECT_DIR", top))
		if err == nil && result.State != api.CheckPassed {
			const lines = 20
			err = fmt.Errorf("the set-up command %s:\n%s", result.Headline(), result.LastLines(lines))
		}
		return err
	}
	return workcopy.New(c)
}
