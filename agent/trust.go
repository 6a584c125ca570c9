package agent

import (
	"slices"
	"strings"

	"conduit/agent/dialog"
	"conduit/store"
	"conduit/workspace/project"
)

// folderTrust lists the roots of projects for which the person has said yes to an
// agent's trust-this-folder menu.
type folderTrust struct{ roots store.Doc[[]string] }

// trustRoot is the root of dir's project. Outside git, a workflow keeps its copies of the
// project in a folder of that.
func trustRoot(dir string) string {
	dir, _, _ = strings.Cut(dir, "/.conductor/.copies/")
	return project.Root(dir)
}

// Of goes by where an agent stands, not by the project that it is listed in.
func (t folderTrust) Of(dir string) dialog.Trust {
	roots, _ := t.roots.Load() // then the person is asked again
	if slices.Contains(roots, trustRoot(dir)) {
		return dialog.Trusted
	}
	return dialog.Untrusted
}

// Add trusts the project that dir belongs to. If that fails the store says so, and the
// person is asked again.
func (t folderTrust) Add(dir string) {
	root := trustRoot(dir)
	_ = t.roots.Update(func(roots *[]string) error {
		if !slices.Contains(*roots, root) {
			*roots = append(*roots, root)
		}
		return nil
	})
}
