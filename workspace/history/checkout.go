package history

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"conduit/store"
	"conduit/workspace/history/content"
	"conduit/workspace/history/snapshot"
	"conduit/workspace/project"
)

// checkout is a folder in which agents work: its latest snapshot, and the windows that are
// open on it. All its methods but leave are called through projectHistory.withCheckout.
type checkout struct {
	project *projectHistory
	root    string
	// noSnapshots says why there are none, for a root that is too wide.
	noSnapshots error

	mu      sync.Mutex
	store   *content.Store
	tracker *snapshot.Tracker
	windows []*window
	// users are the running agents, by their IDs.
	users map[string]bool
	// authors has who made each of the latest changes, for the activity log.
	authors map[snapshot.Name]string
}

func newCheckout(p *projectHistory, root string) *checkout {
	c := &checkout{project: p, root: root, users: map[string]bool{}, authors: map[snapshot.Name]string{}}
	if root == "/" || snapshot.Name(p.history.deps.Home).Within(root) {
		c.noSnapshots = fmt.Errorf("%s holds your home, and is too wide to snapshot; only files that a call names are saved", root)
	}
	return c
}

const (
	stateSuffix   = ".state"
	windowsSuffix = ".calls"
)

func (c *checkout) file(suffix string) string {
	return c.project.in("checkouts", project.IDOf(c.root)+suffix)
}

// open goes on from what the last server has left, unless the checkout is open with this store.
func (c *checkout) open(store *content.Store) {
	if c.store == store {
		return
	}
	c.close()
	c.store = store
	c.tracker = snapshot.NewTracker(snapshot.Options{
		Root: c.root, Store: store, StateFile: c.file(stateSuffix), Limits: snapshot.Usual, Exclude: c.excluded(), Watch: true,
	})
	data, _ := os.ReadFile(c.file(windowsSuffix))
	_ = json.Unmarshal(data, &c.windows) // with no file, none is open
	for _, w := range c.windows {
		if w.Until.IsZero() && !c.project.history.deps.Running(w.AgentID) {
			w.Until = time.Now()
			w.UnsureBefore = w.Until
		}
	}
}

func (c *checkout) excluded() []string {
	h := c.project.history
	return []string{h.state, resolve(h.deps.Paths.Data)}
}

func (c *checkout) close() {
	if c.tracker != nil {
		c.tracker.Close()
	}
	c.store = nil
	c.windows = nil
}

// leave gives back the snapshot's memory and its watch, once no agent needs them.
func (c *checkout) leave(agentID string) {
	c.project.using.RLock()
	defer c.project.using.RUnlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.users, agentID)
	if len(c.users) == 0 && c.tracker != nil {
		c.tracker.Close()
	}
}

// saveWindows lets the next server go on with them. It is on the path of each call, so it does not sync.
func (c *checkout) saveWindows() error {
	path := c.file(windowsSuffix)
	if len(c.windows) == 0 {
		return os.RemoveAll(path)
	}
	data, err := json.Marshal(c.windows)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), store.DirMode); err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", data, store.FileMode); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

func (c *checkout) windowsOf(agentID string) []*window {
	return slices.DeleteFunc(slices.Clone(c.windows), func(w *window) bool { return w.AgentID != agentID })
}

// window returns nil if the call has none.
func (c *checkout) window(agentID, key string) *window {
	for _, w := range c.windows {
		if w.AgentID == agentID && w.Key == key {
			return w
		}
	}
	return nil
}

// scan takes a snapshot, and logs each change for whoever made it.
func (c *checkout) scan(ctx context.Context, depth snapshot.Depth) error {
	return c.scanWith(ctx, depth, c.record)
}

func (c *checkout) scanWith(ctx context.Context, depth snapshot.Depth, record func(context.Context, snapshot.Changes) error) (err error) {
	if depth == snapshot.Fresh && len(c.windows) > 0 {
		depth = snapshot.Full
	}
	if c.noSnapshots == nil {
		err = c.tracker.Scan(ctx, depth, func(changes snapshot.Changes) error { return record(ctx, changes) })
	}
	if err != nil {
		return err // the windows stay, for the scan that succeeds
	}
	ended := func(w *window) bool { return !w.Until.IsZero() }
	if !slices.ContainsFunc(c.windows, ended) {
		return nil
	}
	for _, w := range c.windows {
		if ended(w) {
			err = errors.Join(err, c.scanExtras(ctx, w))
			c.dropExtras(w)
		}
	}
	c.windows = slices.DeleteFunc(c.windows, ended)
	return errors.Join(err, c.saveWindows())
}

// settle is a full scan that also brings the calls that still run up to date.
func (c *checkout) settle(ctx context.Context) error {
	err := c.scan(ctx, snapshot.Full)
	for _, w := range c.windows {
		err = errors.Join(err, c.scanExtras(ctx, w))
	}
	return err
}

func (c *checkout) record(ctx context.Context, changes snapshot.Changes) error {
	changes.Files = slices.DeleteFunc(changes.Files, func(file snapshot.FileChange) bool {
		return slices.ContainsFunc(c.windows, func(w *window) bool { return w.hasExtraFor(file.Path) })
	})
	return c.recordFor(ctx, c.windows, changes)
}

func (c *checkout) recordFor(ctx context.Context, windows []*window, changes snapshot.Changes) error {
	c.noteAuthors(changes.Files)
	if len(windows) == 0 {
		return nil
	}
	markPrivate(ctx, changes.Files)
	for to, part := range attribute(windows, changes) {
		var err error
		if to.saveID != "" {
			err = c.project.save(to.saveID).add(*part)
		} else {
			err = c.project.agent(to.agentID).Changes(to.turn).Append(*part)
		}
		if err != nil {
			return err
		}
	}
	if len(changes.Files) > 0 {
		c.project.history.deps.FilesChanged(c.root)
	}
	c.project.history.announce()
	return nil
}

// markPrivate marks the files that may hold secrets: all but those that git would commit.
func markPrivate(ctx context.Context, files []snapshot.FileChange) {
	var paths []string
	for _, file := range files {
		paths = append(paths, string(file.Path))
	}
	status := snapshot.IgnoreStatus(ctx, paths)
	for i, path := range paths {
		files[i].Private = files[i].Private || status[path] != snapshot.NotIgnored || filepath.Base(path) == ".env" || strings.Contains(path, "/.git/")
	}
}

// maxAuthors bounds the changes whose authors are remembered.
const maxAuthors = 10_000

func (c *checkout) noteAuthors(files []snapshot.FileChange) {
	if len(c.authors) > maxAuthors {
		clear(c.authors)
	}
	for _, file := range files {
		if author := c.soleClaimant(file); author != "" {
			c.authors[file.Path] = author
		} else {
			delete(c.authors, file.Path)
		}
	}
}

func (c *checkout) soleClaimant(file snapshot.FileChange) (agent string) {
	found, unsure := claimants(c.windows, func(w *window) claim { return w.claimFile(file) })
	if len(found) == 0 || unsure {
		return ""
	}
	return found[0].Agent
}

// Authors returns the agent behind the latest change to each of some paths from a
// checkout's root, where that is known. It answers once for each change.
func (h *History) Authors(projectID, root string, paths []string) map[string]string {
	authors := map[string]string{}
	_ = h.project(projectID).withCheckout(root, func(c *checkout) error { // then none is known
		for _, path := range paths {
			name := snapshot.Name(filepath.Join(root, path))
			authors[path] = c.authors[name]
			if authors[path] == "" {
				authors[path] = c.soleClaimant(snapshot.FileChange{Path: name, At: changedAt(string(name))})
			}
			delete(c.authors, name)
		}
		return nil
	})
	return authors
}
