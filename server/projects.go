package server

import (
	"context"
	"fmt"

	"conduit/agent"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/server/decision"
	"conduit/store"
	"conduit/workspace/project"
)

// projectHandlers keep the list of projects, and which of their files are trusted.
type projectHandlers struct {
	paths     store.Paths
	projects  *project.List
	fleet     *agent.Fleet
	decisions *decision.Service
}

func (h projectHandlers) register(r *router) {
	route(r, api.ListProjects, toRead, h.list)
	route(r, api.AddProject, toManage, h.add)
	route(r, api.RenameProject, toManage, h.rename)
	route(r, api.RemoveProject, toManage, h.remove)
	route(r, api.ListProjectFiles, toDecide, h.listFiles)
	route(r, api.TrustProject, toDecide, h.trust)
	route(r, api.ListFiles, toAttach, listFolder)
}

func (h projectHandlers) list(context.Context, *caller, rpc.None) ([]api.Project, error) {
	return h.projects.All(), nil
}

func (h projectHandlers) add(_ context.Context, c *caller, p api.NewProject) (api.Project, error) {
	return h.projects.Open(c.resolve(p.Dir), p.Name)
}

func (h projectHandlers) rename(_ context.Context, _ *caller, r api.Rename) (none rpc.None, err error) {
	found, err := h.projects.Find(r.Target)
	if err != nil {
		return none, err
	}
	defer h.decisions.RefreshNames()
	return none, h.projects.Rename(found.ID, r.Name)
}

func (h projectHandlers) remove(ctx context.Context, _ *caller, name string) (none rpc.None, err error) {
	found, err := h.projects.Find(name)
	if err != nil {
		return none, err
	}
	members := h.fleet.In(found.ID)
	for _, a := range members {
		if info := a.Info(); info.State != api.Exited {
			return none, fmt.Errorf("%s still runs; end it first with `conduit stop %s/%[1]s`", info.Name, found.Name)
		}
	}
	for _, a := range members {
		if err := h.fleet.Remove(ctx, a); err != nil {
			return none, err
		}
	}
	return none, h.projects.Remove(found.ID)
}

func (h projectHandlers) listFiles(_ context.Context, c *caller, _ rpc.None) ([]api.ProjectFile, error) {
	home, err := c.openProject()
	if err != nil {
		return nil, err
	}
	return project.TrustIn(h.paths).Files(home)
}

func (h projectHandlers) trust(_ context.Context, c *caller, shown []api.ProjectFile) (none rpc.None, err error) {
	home, err := c.openProject()
	if err != nil {
		return none, err
	}
	return none, project.TrustIn(h.paths).Set(home, shown)
}
