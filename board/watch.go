package board

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/fsnotify/fsnotify"

	"conduit/internal/dirwatch"
)

// Snapshot is all that a root shows. A part is nil if its file is not there.
type Snapshot struct {
	Workflow             *Workflow
	Status               *Status
	Compile, Integration *Status
	Knowledge            *Knowledge
	Dispatcher           *Dispatcher
	// Problem names the files that could not be read.
	Problem error
}

// Load reads a root. For a file that is broken or half written, it keeps what the
// last snapshot had.
func (r Root) Load(last Snapshot) Snapshot {
	next := Snapshot{Dispatcher: r.Dispatcher()}
	next.Status = readOr(last.Status, r.ReadStatus, &next.Problem)
	switch {
	case next.Status != nil:
		next.Workflow = next.Status.Plan
	case next.Problem == nil:
		next.Workflow = readOr(last.Workflow, r.ReadWorkflow, &next.Problem)
	default:
		next.Workflow = readOr(last.Workflow, r.ReadWorkflow, new(error)) // ReadStatus has reported this error
	}
	next.Compile = readOr(last.Compile, r.Progress(Compiling).ReadStatus, &next.Problem)
	next.Integration = readOr(last.Integration, r.Progress(Integrating).ReadStatus, &next.Problem)
	next.Knowledge = readOr(last.Knowledge, r.ReadKnowledge, &next.Problem)
	return next
}

func readOr[T any](last *T, read func() (*T, error), problem *error) *T {
	value, err := read()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		*problem = errors.Join(*problem, err)
		return last
	}
	return value
}

// Watch signals once at first, and then whenever the root's files, receipts or
// history change, whoever wrote them. A burst is one signal or few, and none is
// late. The root may not exist yet, or be removed and made again. The channel
// closes when ctx ends.
func (r Root) Watch(ctx context.Context) (<-chan struct{}, error) {
	watcher, err := dirwatch.New(dirwatch.Folders())
	if err == nil {
		err = r.addWatches(watcher)
		if err != nil {
			watcher.Close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("watch %s: %w", r.Dir, err)
	}
	changed := make(chan struct{}, 1)
	changed <- struct{}{}
	go func() {
		defer close(changed)
		defer watcher.Close()
		for {
			select {
			case <-ctx.Done():
				return
			case _, open := <-watcher.Errors: // events were dropped
				if !open {
					return
				}
				_ = r.addWatches(watcher)
			case event := <-watcher.Events:
				if r.containsWatchedDir(event.Name) {
					_ = r.addWatches(watcher) // what is watched already goes on
				} else if !r.isRelevant(event) {
					continue
				}
			}
			select {
			case changed <- struct{}{}:
			default:
			}
		}
	}()
	return changed, nil
}

func (r Root) watched() []string {
	return []string{filepath.Dir(r.Dir), r.Dir, r.Path(artifactsDir), r.Path(historyDir), filepath.Dir(r.WorkflowPath)}
}

// addWatches watches each folder, or the nearest above it that exists.
func (r Root) addWatches(watcher *dirwatch.Watcher) (err error) {
	for _, dir := range r.watched() {
		err = errors.Join(err, watchNearest(watcher, dir))
	}
	return err
}

func watchNearest(watcher *dirwatch.Watcher, dir string) error {
	err := watcher.Add(dir)
	if errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir) {
		// It may appear before its parent is watched.
		err = watchNearest(watcher, filepath.Dir(dir))
		if err == nil && exists(dir) {
			return watchNearest(watcher, dir)
		}
	}
	return err
}

func (r Root) containsWatchedDir(path string) bool {
	for _, dir := range r.watched() {
		if within(path, dir) {
			return true
		}
	}
	return false
}

// isRelevant is false for lock files and temporary files, so that a change which writes
// nothing sends no signal.
func (r Root) isRelevant(event fsnotify.Event) bool {
	name := filepath.Base(event.Name)
	return (event.Name == r.WorkflowPath || within(r.Dir, event.Name)) && event.Op != fsnotify.Chmod &&
		!strings.HasPrefix(name, ".") && !strings.HasSuffix(name, ".lock")
}

func within(dir, path string) bool {
	return path == dir || strings.HasPrefix(path, dir+string(filepath.Separator))
}
