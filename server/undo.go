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
)

// undoHandlers list and restore what was saved before an approved command.
type undoHandlers struct {
	history    history.Store
	projects   *project.List
	worktrees  worktreeHandlers
	operations *fileOperations
}

func (h undoHandlers) register(r *router) {
	route(r, api.ListSaved, toRead, asFileOperation(h.operations, h.listSaved))
	route(r, api.Undo, toManage, asFileOperation(h.operations, h.undo))
}

func (h undoHandlers) listSaved(_ context.Context, c *caller, _ rpc.None) ([]api.Saved, error) {
	list, err := h.history.List()
	if err != nil {
		return nil, err
	}
	for i, saved := range list {
		if home, err := h.projects.Find(saved.ProjectID); err == nil {
			list[i].Project = home.Name // it may have been renamed
		}
	}
	return inScope(c, list, func(saved api.Saved) string { return saved.Project })
}

func (h undoHandlers) undo(ctx context.Context, c *caller, id string) (_ api.Restored, err error) {
	if id == "" {
		id, err = h.latestSaved(ctx, c)
		if err != nil {
			return api.Restored{}, err
		}
	}
	_, about, err := h.history.Find(id)
	if err != nil {
		return api.Restored{}, err
	}
	ctx = context.WithoutCancel(ctx)
	if about.Worktree != "" {
		return h.worktrees.manager(c.hello.Env).Restore(ctx, id)
	}
	return h.history.Restore(ctx, id)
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
	i := slices.IndexFunc(list, func(saved api.Saved) bool { return saved.ProjectID == home.ID })
	if i < 0 {
		return "", fmt.Errorf("nothing is saved for %s: a copy is made when you approve a delete or a git discard", home.Name)
	}
	return list[i].ID, nil
}
