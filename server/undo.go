package server

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/workspace/history"
	"conduit/workspace/project"
	"conduit/workspace/worktree"
)

// undoHandlers list and restore what was saved before a command.
type undoHandlers struct {
	history    *history.History
	projects   *project.List
	worktrees  worktreeHandlers
	operations *fileOperations
}

func (h undoHandlers) register(r *router) {
	route(r, api.ListSaved, toRead, asFileOperation(h.operations, h.listSaved))
	route(r, api.Undo, toManage, asFileOperation(h.operations, h.undo))
	route(r, api.PreviewUndo, toManage, asFileOperation(h.operations, h.preview))
}

func (h undoHandlers) listSaved(ctx context.Context, c *caller, _ rpc.None) ([]api.Saved, error) {
	list := h.history.Saves(ctx)
	for i, saved := range list {
		if home, err := h.projects.Find(saved.ProjectID); err == nil {
			list[i].Project = home.Name // it may have been renamed
		}
	}
	return inScope(c, list, func(saved api.Saved) string { return saved.Project })
}

func (h undoHandlers) undo(ctx context.Context, c *caller, id string) (api.Restored, error) {
	about, err := h.find(ctx, c, id)
	switch {
	case err != nil:
		return api.Restored{}, err
	case about.Worktree != "":
		return h.worktrees.manager(c.hello.Env).Restore(context.WithoutCancel(ctx), about.ID)
	}
	return h.history.Undo(ctx, about.ID, false)
}

func (h undoHandlers) preview(ctx context.Context, c *caller, id string) (api.Restored, error) {
	about, err := h.find(ctx, c, id)
	switch {
	case err != nil:
		return api.Restored{}, err
	case about.Worktree != "":
		return worktree.PreviewRestore(about), nil
	}
	return h.history.Undo(ctx, about.ID, true)
}

// find takes no ID for the latest save of the caller's project.
func (h undoHandlers) find(ctx context.Context, c *caller, id string) (about api.Saved, err error) {
	if id == "" {
		id, err = h.latestSaved(ctx, c)
	}
	if err == nil {
		_, about, err = h.history.Find(id)
	}
	return about, err
}

func (h undoHandlers) latestSaved(ctx context.Context, c *caller) (string, error) {
	list, err := h.listSaved(ctx, c, rpc.None{})
	if err != nil {
		return "", err
	}
	home, known := c.project()
	if !known {
		return "", errors.New("this directory is in no project; give an ID from `conduit undo --list`")
	}
	i := slices.IndexFunc(list, func(saved api.Saved) bool {
		isBack := saved.Worktree != "" && !saved.Undone.IsZero()
		return saved.ProjectID == home.ID && !isBack
	})
	if i < 0 {
		return "", fmt.Errorf("nothing is saved for %s: a save is made before a delete or a git discard runs; to take back a whole turn, see `conduit rewind`", home.Name)
	}
	return list[i].ID, nil
}
