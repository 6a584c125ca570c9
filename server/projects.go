package server

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"conduit/agent"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/server/decision"
	"conduit/store"
	"conduit/workspace/project"
	"conduit/workspace/worktree"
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
	route(r, api.InspectSite, toAttach, h.inspect)
	route(r, api.ListProjectFiles, toDecide, h.listFiles)
	route(r, api.TrustProject, toDecide, h.trust)
	route(r, api.ListFiles, toAttach, listFolder)
}

func (h projectHandlers) list(context.Context, *caller, rpc.None) ([]api.Project, error) {
	return h.projects.All(), nil
}

func (h projectHandlers) add(_ context.Context, c *caller, p api.NewProject) (api.Project, error) {
	if p.Dir == "~" || strings.HasPrefix(p.Dir, "~/") { // as typed where there is no shell
		p.Dir = api.Env(c.hello.Env).Get("HOME") + p.Dir[1:]
	}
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

// projectAt adds no project for a directory that is in none, since trust goes by the root.
func (h projectHandlers) projectAt(c *caller, site api.Site) (api.Project, error) {
	switch {
	case site.Project != "":
		return h.projects.Find(site.Project)
	case site.Dir == "":
		return c.openProject()
	}
	root := project.Root(c.resolve(site.Dir))
	if known, found := h.projects.At(root); found {
		return known, nil
	}
	return api.Project{ID: project.IDOf(root), Name: project.NameOf(root), Dir: root}, nil
}

func (h projectHandlers) inspect(ctx context.Context, c *caller, site api.Site) (facts api.SiteFacts, err error) {
	home, err := h.projectAt(c, site)
	if err != nil {
		return facts, err
	}
	dir := c.dirIn(home)
	if site.Dir != "" {
		dir = c.resolve(site.Dir)
	}
	facts.Branch = worktree.StartingBranch(ctx, dir)
	if _, err := project.TrustIn(h.paths).Settings(home); errors.Is(err, project.ErrUntrusted) {
		facts.Untrusted = project.SettingsFile
	}
	return facts, nil
}

func (h projectHandlers) listFiles(_ context.Context, c *caller, site api.Site) ([]api.ProjectFile, error) {
	home, err := h.projectAt(c, site)
	if err != nil {
		return nil, err
	}
	return project.TrustIn(h.paths).Files(home)
}

func (h projectHandlers) trust(_ context.Context, c *caller, shown api.Trust) (none rpc.None, err error) {
	home, err := h.projectAt(c, shown.Site)
	if err != nil {
		return none, err
	}
	return none, project.TrustIn(h.paths).Set(home, shown.Files)
}
