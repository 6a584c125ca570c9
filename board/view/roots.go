package view

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"conduit/board"
	"conduit/internal/api"
)

// home is the folder that holds the query's workflow and those beside it.
func home(q api.BoardQuery) string {
	switch parent := filepath.Dir(q.Root.Dir); {
	case q.Root.Dir == "":
		return filepath.Join(q.Dir, board.Home)
	case filepath.Base(parent) == board.Home:
		return parent
	}
	return q.Root.Dir
}

// locate returns the root to show, and whether it holds anything. An empty home
// stands for the latest root in it.
func locate(q api.BoardQuery) (root board.Root, found bool) {
	roots := board.Roots(home(q))
	if q.Root.Dir == "" {
		return append(roots, board.RootAt(home(q)))[0], len(roots) > 0
	}
	root = RootFromAPI(q.Root)
	found = slices.ContainsFunc(roots, func(r board.Root) bool { return r.Dir == root.Dir })
	if !found && len(roots) > 0 && root == board.RootAt(home(q)) {
		return roots[0], true
	}
	return root, found
}

// RootToAPI names a root for a client.
func RootToAPI(r board.Root) api.BoardRoot {
	return api.BoardRoot{Dir: r.Dir, Status: r.StatusPath, Workflow: r.WorkflowPath}
}

// RootFromAPI is the root that a client names.
func RootFromAPI(r api.BoardRoot) board.Root {
	return board.Root{Dir: r.Dir, StatusPath: r.Status, WorkflowPath: r.Workflow}
}

// rootWatcher merges the signals of the roots that a query may come to show.
type rootWatcher struct {
	roots   []board.Root
	changed chan struct{}
}

// watch starts to watch any new roots, and clears the pending signal. Call it before each
// read.
func (f *rootWatcher) watch(ctx context.Context, q api.BoardQuery) error {
	root, found := locate(q)
	roots := []board.Root{root}
	if !found && root.Dir == home(q) {
		// The first workflow may appear in any folder here.
		entries, _ := os.ReadDir(root.Dir)
		for _, entry := range entries {
			if entry.IsDir() {
				roots = append(roots, board.RootAt(root.Path(entry.Name())))
			}
		}
	}
	select {
	case <-f.changed:
	default:
	}
	for _, root := range roots {
		if slices.Contains(f.roots, root) {
			continue
		}
		signals, err := root.Watch(ctx)
		if err != nil {
			return err
		}
		f.roots = append(f.roots, root)
		if found {
			<-signals // the first is of use only to list the folders again
		}
		go f.forward(signals)
	}
	return nil
}

func (f *rootWatcher) forward(signals <-chan struct{}) {
	for range signals {
		select {
		case f.changed <- struct{}{}:
		default:
		}
	}
}
