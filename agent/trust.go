package agent

import (
	"slices"

	"conduit/store"
	"conduit/workspace/project"
)

// trustedFolders lists the roots of projects for which the person has said yes to
// an agent's trust-this-folder menu.
func (f *Fleet) trustedFolders() store.Doc[[]string] {
	return store.Doc[[]string](f.Paths.In("trusted-folders.json"))
}

// folderTrusted goes by where the agent stands, not by the project it is listed in.
func (a *Agent) folderTrusted() bool {
	roots, _ := a.fleet.trustedFolders().Load() // then the person is asked again
	return slices.Contains(roots, project.Root(a.workingDir()))
}

func (a *Agent) trustFolder() {
	root := project.Root(a.workingDir())
	// If this fails the store says so, and the person is asked again.
	_ = a.fleet.trustedFolders().Update(func(roots *[]string) error {
		if !slices.Contains(*roots, root) {
			*roots = append(*roots, root)
		}
		return nil
	})
	// Others may be at the same menu now.
	for _, other := range a.fleet.In(a.ProjectID) {
		go func() { other.edit()() }()
	}
}
