package result

import (
	"log/slog"
	"path/filepath"
	"sync/atomic"

	"conduit/internal/dirwatch"
	"conduit/workspace/project"
	"conduit/workspace/worktree"
)

// refWatcher notices when a worktree's branch or its target moves, whoever moves it.
type refWatcher struct {
	changed func(worktreeDir string)
	watcher *dirwatch.Watcher
	// dirs has the worktrees that each ref's file matters to.
	dirs atomic.Pointer[map[string][]string]
}

// follow watches the refs of these worktrees. With none it gives the watcher back.
func (w *refWatcher) follow(trees []worktree.Tree) {
	dirs := map[string][]string{}
	for _, t := range trees {
		for _, file := range t.RefFiles() {
			dirs[file] = append(dirs[file], project.Checkout(t.Dir))
		}
	}
	w.dirs.Store(&dirs)
	if len(trees) == 0 {
		if w.watcher != nil {
			w.watcher.Close()
		}
		w.watcher = nil
		return
	}
	if w.watcher == nil {
		watcher, err := dirwatch.New(dirwatch.Folders())
		if err != nil {
			slog.Warn("watch the branches", "err", err)
			return
		}
		w.watcher = watcher
		go w.read(watcher)
	}
	for file := range dirs {
		_ = w.watcher.Add(filepath.Dir(file)) // a repository has only one format's folders
	}
}

func (w *refWatcher) read(watcher *dirwatch.Watcher) {
	for {
		select {
		case event, open := <-watcher.Events:
			if !open {
				return
			}
			for _, dir := range (*w.dirs.Load())[event.Name] {
				w.changed(dir)
			}
		case <-watcher.Errors: // the kernel's queue has overflowed, and the next turn catches up
		}
	}
}
