package history

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"conduit/internal/api"
	"conduit/store"
)

// abandonedAfter is when a copy that was never finished counts as a crash's remains.
const abandonedAfter = time.Hour

// Store holds the saved copies, a directory each. It is safe for concurrent use.
type Store struct{ dir string }

// busy keeps a copy from being pruned, or restored again, during a restore.
var busy sync.Mutex

// In returns the store in the state directory.
func In(paths store.Paths) Store {
	// Its name must compare with a Plan's paths, which have no links.
	if state, err := filepath.EvalSymlinks(paths.State); err == nil {
		paths.State = state
	}
	return Store{paths.In("undo")}
}

type labelled struct {
	Copy
	label
}

// scan returns the whole copies, newest first, and the directories that are not.
func (s Store) scan() (whole []labelled, unfinished []Copy, err error) {
	dirs, err := os.ReadDir(s.dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	for _, dir := range dirs {
		c := Copy(filepath.Join(s.dir, dir.Name()))
		switch l, err := c.labelFile().Load(); {
		case err != nil:
			slog.Warn("read a saved copy", "err", err)
		case l.Saved.ID == "" && c.labelFile().WasSetAside(): // it is the person's to mend or delete
		case l.Saved.ID == "":
			unfinished = append(unfinished, c)
		default:
			whole = append(whole, labelled{c, l})
		}
	}
	slices.SortFunc(whole, func(a, b labelled) int { return b.Saved.Time.Compare(a.Saved.Time) })
	return whole, unfinished, err
}

// List returns the copies, newest first.
func (s Store) List() ([]api.Saved, error) {
	copies, _, err := s.scan()
	list := []api.Saved{}
	for _, c := range copies {
		list = append(list, api.Saved(c.Saved))
	}
	return list, err
}

func (s Store) find(id string) (labelled, error) {
	copies, _, err := s.scan()
	if err != nil {
		return labelled{}, err
	}
	if i := slices.IndexFunc(copies, func(c labelled) bool { return c.Saved.ID == id }); i >= 0 {
		return copies[i], nil
	}
	return labelled{}, fmt.Errorf("nothing is saved for gate %q; `conduit undo --list` shows what is", id)
}

// Find returns the copy with this ID, and what it is a copy of.
func (s Store) Find(id string) (Copy, api.Saved, error) {
	found, err := s.find(id)
	return found.Copy, api.Saved(found.Saved), err
}

// Discard deletes each copy with this ID, whole or not.
func (s Store) Discard(id string) {
	dirs, _ := os.ReadDir(s.dir) // there may be none yet
	for _, dir := range dirs {
		if strings.HasPrefix(dir.Name(), id+"-") {
			Copy(filepath.Join(s.dir, dir.Name())).Discard()
		}
	}
}

// Expire deletes each copy when its time is up, until ctx ends.
func (s Store) Expire(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case <-time.After(time.Until(s.Prune())):
		case <-ctx.Done():
		}
	}
}

// Prune deletes the copies that are past a limit, and returns the earliest time
// at which another can expire. The copy of a removed worktree stands outside
// MaxTotal, since Conduit itself has deleted the original.
func (s Store) Prune() (next time.Time) {
	busy.Lock()
	defer busy.Unlock()
	copies, unfinished, err := s.scan()
	if err != nil {
		slog.Error("prune saved copies", "err", err)
	}
	for _, c := range unfinished {
		if info, err := os.Stat(string(c)); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			c.Discard()
		}
	}
	var total int64
	next = time.Now().Add(MaxAge)
	for _, c := range copies {
		fits := true
		if c.Saved.Worktree == "" {
			total += c.Size
			fits = total <= MaxTotal
		}
		switch {
		case fits && time.Now().Before(c.Saved.Expires):
			next = c.Saved.Expires
		case c.Restoring == nil:
			c.Discard()
		}
	}
	return next
}
