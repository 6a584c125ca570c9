package server

import (
	"context"
	"fmt"
	"path/filepath"

	"conduit/gate"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/workspace/project"
)

// here is the caller's project, if it is a known one.
func (s *session) here() (api.Project, bool) {
	switch {
	case s.hello.Project != "":
		project, err := s.projects.Find(s.hello.Project)
		return project, err == nil
	case s.underAgent() && s.pane != nil:
		project, err := s.projects.Find(s.pane.Info().ProjectID)
		return project, err == nil
	}
	return s.projects.At(s.hello.Dir)
}

// openHere is the caller's project, which is added if it is new.
func (s *session) openHere() (api.Project, error) {
	if project, known := s.here(); known {
		return project, nil
	}
	if s.hello.Project != "" {
		return s.projects.Find(s.hello.Project)
	}
	return s.projects.Open(s.hello.Dir, "")
}

// inScope keeps what belongs to the project that the caller named, or that the
// calling agent is confined to.
func inScope[T any](s *session, items []T, projectOf func(T) string) ([]T, error) {
	if s.hello.Project == "" && !s.underAgent() {
		return items, nil
	}
	project, err := withTeam(s, "", s.projects.Find)
	kept := []T{}
	for _, item := range items {
		if projectOf(item) == project.Name {
			kept = append(kept, item)
		}
	}
	return kept, err
}

// resolve makes a caller's path absolute.
func (s *session) resolve(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(s.hello.Dir, path)
}

func (s *session) listProjects(context.Context, rpc.None) ([]api.Project, error) {
	return s.projects.All(), nil
}

func (s *session) addProject(_ context.Context, p api.NewProject) (api.Project, error) {
	return s.projects.Open(s.resolve(p.Dir), p.Name)
}

func (s *session) renameProject(_ context.Context, r api.Rename) (none rpc.None, err error) {
	project, err := s.projects.Find(r.Target)
	if err != nil {
		return none, err
	}
	if err := s.projects.Rename(project.ID, r.Name); err != nil {
		return none, err
	}
	for _, g := range s.gates.Where(func(g gate.Gate) bool { return g.Project == project.Name }) {
		s.gates.Amend(g.ID, func(g *api.Gate) { g.Project = r.Name })
	}
	return none, nil
}

func (s *session) removeProject(ctx context.Context, name string) (none rpc.None, err error) {
	project, err := s.projects.Find(name)
	if err != nil {
		return none, err
	}
	members := s.fleet.In(project.ID)
	for _, a := range members {
		if info := a.Info(); info.State != api.Exited {
			return none, fmt.Errorf("%s still runs; end it first with `conduit stop %s/%[1]s`", info.Name, project.Name)
		}
	}
	for _, a := range members {
		if err := s.fleet.Remove(ctx, a); err != nil {
			return none, err
		}
	}
	return none, s.projects.Remove(project.ID)
}

func (s *session) listProjectFiles(context.Context, rpc.None) ([]api.ProjectFile, error) {
	home, err := s.openHere()
	if err != nil {
		return nil, err
	}
	return project.TrustIn(s.paths).Files(home)
}

func (s *session) trustProject(_ context.Context, shown []api.ProjectFile) (none rpc.None, err error) {
	home, err := s.openHere()
	if err != nil {
		return none, err
	}
	return none, project.TrustIn(s.paths).Set(home, shown)
}
