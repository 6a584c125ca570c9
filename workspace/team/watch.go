package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"

	"conduit/internal/api"
	"conduit/internal/dirwatch"
	"conduit/internal/git"
	"conduit/internal/textfmt"
)

const (
	// A burst of changes ends after burstQuiet without one, or at burstLongest.
	burstQuiet   = 700 * time.Millisecond
	burstLongest = 10 * time.Second
	// maxWatched leaves watches for the person's editor, whatever the project is.
	maxWatched = 8000
	maxNamed   = 4
)

// Checkout is a directory in which a project's agents work.
type Checkout struct {
	ProjectID, Dir string
	// Owner is the agent whose own worktree it is, if it is one.
	Owner string
}

// Authors returns the agent behind the latest change to each of some paths from a checkout's
// root, where that is known.
type Authors func(projectID, root string, paths []string) map[string]string

// Watch follows file changes in these checkouts, and no longer in any others.
// Changed is told the root of each in which something has changed.
func (t *Team) Watch(checkouts []Checkout, authors Authors, changed func(root string)) {
	t.watching.Lock()
	defer t.watching.Unlock()
	for checkout, w := range t.watches {
		if !slices.Contains(checkouts, checkout) {
			close(w.stop)
			delete(t.watches, checkout)
		}
	}
	for _, checkout := range checkouts {
		if t.watches[checkout] == nil {
			t.watches[checkout] = &watch{Checkout: checkout, team: t, authors: authors, changed: changed, stop: make(chan struct{}), burst: map[string]bool{}}
			go t.watches[checkout].run()
		}
	}
}

// watch turns the changes under one checkout into activity.
type watch struct {
	Checkout
	team    *Team
	authors Authors
	changed func(root string)
	stop    chan struct{}

	add     func(dir string) error
	watched func() int
	warned  bool
	// burst has the changed paths from Dir, and whether each was made in this burst.
	burst map[string]bool
}

func (w *watch) run() {
	watcher, err := dirwatch.New(dirwatch.Trees())
	if err != nil {
		w.warn(err)
		return
	}
	defer watcher.Close()
	w.add = watcher.Add
	w.watched = watcher.Len
	w.descend([]string{"."})

	quiet := time.NewTimer(0)
	var began time.Time
	for {
		select {
		case event := <-watcher.Events:
			if name, err := filepath.Rel(w.Dir, event.Name); err == nil && event.Op != fsnotify.Chmod && !w.private(name) {
				if len(w.burst) == 0 {
					began = time.Now()
				}
				if _, seen := w.burst[name]; !seen {
					w.burst[name] = event.Has(fsnotify.Create)
				}
				quiet.Reset(min(burstQuiet, time.Until(began.Add(burstLongest))))
			}
		case err, open := <-watcher.Errors: // after any other, only this burst is undercounted
			if errors.Is(err, dirwatch.ErrTooManyFiles) {
				w.warn(err)
			}
			if !open {
				return
			}
		case <-quiet.C:
			w.flush()
		case <-w.stop:
			w.flush()
			return
		}
	}
}

// private is what no one wants news of, with or without a .gitignore.
func (w *watch) private(name string) bool {
	base := filepath.Base(name)
	path := filepath.Join(w.Dir, name)
	return base == ".git" || base == "node_modules" || path == w.team.paths.State || path == w.team.paths.Data
}

// descend watches directories and all below them, a level at a time, so that git is
// asked once for each level. It returns the files that it met.
func (w *watch) descend(dirs []string) (files []string) {
	for room := maxWatched - w.watched(); len(dirs) > 0; {
		var below []string
		for _, dir := range dirs {
			err := fmt.Errorf("it has over %d directories", maxWatched)
			room--
			if room >= 0 {
				err = w.add(filepath.Join(w.Dir, dir))
			}
			switch {
			case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission):
				continue
			case errors.Is(err, dirwatch.ErrTooManyFiles):
				w.warn(err)
				continue // a smaller one may fit
			case err != nil:
				w.warn(err)
				return files
			}
			entries, _ := os.ReadDir(filepath.Join(w.Dir, dir)) // it may have gone
			for _, entry := range entries {
				switch name := filepath.Join(dir, entry.Name()); {
				case w.private(name):
				case entry.IsDir():
					below = append(below, name)
				default:
					files = append(files, name)
				}
			}
		}
		dirs = w.unignored(below)
	}
	return files
}

func (w *watch) unignored(names []string) []string {
	if len(names) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	// The ./ keeps a leading colon from being read as magic. Outside a repository
	// this fails, and nothing is ignored.
	repo := git.Repo{Dir: w.Dir, Input: "./" + strings.Join(names, "\x00./") + "\x00"}
	output, _ := repo.Run(ctx, "check-ignore", "--stdin", "-z")
	ignored := map[string]bool{}
	for name := range strings.SplitSeq(output, "\x00") {
		ignored[strings.TrimPrefix(name, "./")] = true
	}
	return slices.DeleteFunc(names, func(name string) bool { return ignored[name] })
}

func (w *watch) flush() {
	var files, dirs []string
	for _, name := range w.unignored(slices.Collect(maps.Keys(w.burst))) {
		switch info, err := os.Lstat(filepath.Join(w.Dir, name)); {
		case err == nil && info.IsDir():
			dirs = append(dirs, name)
		case err == nil || !w.burst[name]: // what came and went was temporary
			files = append(files, name)
		}
	}
	clear(w.burst)
	files = append(files, w.unignored(w.descend(dirs))...)
	slices.Sort(files)
	files = slices.DeleteFunc(slices.Compact(files), isEditorFile)
	if len(files) == 0 {
		return
	}
	w.changed(w.Dir)
	authors, byAuthor := w.authors(w.ProjectID, w.Dir, files), map[string][]string{}
	for _, name := range files {
		author := cmp.Or(authors[name], w.Owner)
		byAuthor[author] = append(byAuthor[author], name)
	}
	for _, author := range slices.Sorted(maps.Keys(byAuthor)) {
		w.team.Record(w.ProjectID, api.ActivityFile, author, describeChanged(byAuthor[author]))
	}
}

// isEditorFile reports whether a file is an editor's swap, backup or lock.
func isEditorFile(name string) bool {
	return slices.ContainsFunc([]string{".*.sw[a-px]", "*~", ".#*", "#*#", "*.tmp.[0-9]*"}, func(pattern string) bool {
		matched, _ := filepath.Match(pattern, filepath.Base(name)) // the patterns are well formed
		return matched
	})
}

func describeChanged(files []string) string {
	if len(files) > maxNamed {
		return fmt.Sprintf("%d files changed: %s", len(files), textfmt.Some(files, maxNamed))
	}
	return "changed " + strings.Join(files, ", ")
}

func (w *watch) warn(cause error) {
	if w.warned {
		return
	}
	w.warned = true
	why := cause.Error()
	if errors.Is(cause, syscall.ENOSPC) || errors.Is(cause, syscall.EMFILE) {
		why = "the system is out of inotify watches; raise fs.inotify.max_user_watches and max_user_instances"
	}
	w.team.Record(w.ProjectID, api.ActivityWarning, "", fmt.Sprintf("Not every file change in %s will show: %s.", w.Dir, why))
}
