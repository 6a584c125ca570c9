// Package project keeps the list of projects, and knows which one a directory
// belongs to. It reads repositories and never changes them.
package project

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/internal/rpc"
	"conduit/store"
)

// List is the known projects. It is safe for concurrent use.
type List struct {
	file    store.Doc[[]record]
	changed *broadcast.Signal

	// mu is held to change the list, also while it is saved. Readers take no lock.
	mu       sync.Mutex
	projects atomic.Pointer[[]api.Project]
}

// record is a project in projects.json.
type record struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Dir  string `json:"dir"`
}

// Load reads the list. With a *store.CorruptError it is empty and usable.
func Load(paths store.Paths, changed *broadcast.Signal) (*List, error) {
	l := &List{file: store.Doc[[]record](paths.In("projects.json")), changed: changed}
	records, err := l.file.Load()
	projects := store.Convert(records, func(r record) api.Project { return api.Project(r) })
	for i, p := range projects {
		if GitDir(p.Dir) == p.Dir {
			projects[i].Dir = Root(p.Dir) // it is stored by its git directory, and keeps its ID
		}
	}
	l.projects.Store(&projects)
	return l, err
}

// All returns the projects in the order they were added.
func (l *List) All() []api.Project {
	return append([]api.Project{}, *l.projects.Load()...)
}

// Find returns the project with this name or ID.
func (l *List) Find(name string) (api.Project, error) {
	var names []string
	for _, p := range l.All() {
		if p.Name == name || p.ID == name {
			return p, nil
		}
		names = append(names, p.Name)
	}
	return api.Project{}, rpc.Errorf(rpc.NotFound, "no project is named %q (there are: %s); add it with `conduit project add DIR`",
		name, cmp.Or(strings.Join(names, ", "), "none"))
}

// At returns the known project that dir belongs to.
func (l *List) At(dir string) (api.Project, bool) {
	return rootedAt(l.All(), Root(dir))
}

func rootedAt(projects []api.Project, root string) (api.Project, bool) {
	if i := slices.IndexFunc(projects, func(p api.Project) bool { return p.Dir == root }); i >= 0 {
		return projects[i], true
	}
	return api.Project{}, false
}

// Open returns the project that dir belongs to, adding it if it is new. A new one
// is called name, or else after its directory.
func (l *List) Open(dir, name string) (api.Project, error) {
	if err := CheckDir(dir); err != nil {
		return api.Project{}, err
	}
	root := Root(dir)
	l.mu.Lock()
	defer l.mu.Unlock()
	if known, ok := rootedAt(l.All(), root); ok {
		if name != "" && name != known.Name {
			return known, fmt.Errorf("%s is already the project %q; see `conduit project rename`", root, known.Name)
		}
		return known, nil
	}
	if name == "" {
		name = FreeName(NameOf(root), l.taken)
	}
	if err := CheckName(name, l.taken); err != nil {
		return api.Project{}, err
	}
	added := api.Project{ID: IDOf(root), Name: name, Dir: root}
	return added, l.replace(append(l.All(), added))
}

// Rename changes the name of the project with this ID.
func (l *List) Rename(id, name string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	projects := l.All()
	for i, p := range projects {
		if p.ID == id && p.Name != name {
			if err := CheckName(name, l.taken); err != nil {
				return err
			}
			projects[i].Name = name
		}
	}
	return l.replace(projects)
}

// Remove forgets the project with this ID.
func (l *List) Remove(id string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.replace(slices.DeleteFunc(l.All(), func(p api.Project) bool { return p.ID == id }))
}

func (l *List) taken(name string) bool {
	return slices.ContainsFunc(l.All(), func(p api.Project) bool { return p.Name == name })
}

func (l *List) replace(projects []api.Project) error {
	records := store.Convert(projects, func(p api.Project) record { return record(p) })
	if err := l.file.Save(records); err != nil {
		return err
	}
	l.projects.Store(&projects)
	l.changed.Raise()
	return nil
}

// CheckDir refuses a path that is not a directory.
func CheckDir(dir string) error {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() || !filepath.IsAbs(dir) {
		return fmt.Errorf("there is no directory %q", dir)
	}
	return nil
}
