package history

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"conduit/internal/api"
	"conduit/internal/git"
)

// Restore brings back what was saved for a gate. What it cannot or must not put
// back is in the result's Skipped, and stays saved.
func (s Store) Restore(ctx context.Context, id string) (api.Restored, error) {
	busy.Lock()
	defer busy.Unlock()
	c, err := s.find(id)
	if err != nil {
		return api.Restored{}, err
	}
	return c.restore(ctx)
}

// Resume finishes each restore that a kill has cut short, and returns what it did.
func (s Store) Resume(ctx context.Context) (finished []api.Restored, err error) {
	busy.Lock()
	defer busy.Unlock()
	copies, _, err := s.scan()
	for _, c := range copies {
		if c.Restoring == nil {
			continue
		}
		restored, failure := c.restore(ctx)
		if failure == nil {
			finished = append(finished, restored)
		}
		err = errors.Join(err, failure)
	}
	return finished, err
}

// Unpack is Restore for a caller that cleans up after a kill by itself. It keeps no
// record, so the caller ends with MarkUndone.
func (s Store) Unpack(ctx context.Context, id string) (api.Restored, error) {
	busy.Lock()
	defer busy.Unlock()
	c, err := s.find(id)
	if err != nil {
		return api.Restored{}, err
	}
	held, err := c.contents()
	if err != nil {
		return api.Restored{}, err
	}
	return c.newRestorer().run(ctx, held), nil
}

// MarkUndone records that the copy has been restored.
func (c Copy) MarkUndone() error {
	return c.labelFile().Update(func(l *label) error {
		l.Saved.Undone = time.Now()
		return nil
	})
}

func (c labelled) contents() (contents, error) {
	held, err := c.contentsFile().Load()
	if err == nil && len(held.Entries)+len(held.History) == 0 && c.Saved.Files+len(c.Saved.History) > 0 {
		err = fmt.Errorf("the list of what was saved is missing from %s", c.Copy)
	}
	return held, err
}

func (c labelled) restore(ctx context.Context) (api.Restored, error) {
	held, err := c.contents()
	if err != nil {
		return api.Restored{}, err
	}
	r := c.newRestorer()
	if c.Restoring != nil {
		r.resumed = true
		for _, folder := range c.Restoring.Folders {
			r.newFolders[folder] = true
		}
		for _, h := range held.History {
			git.RemoveStaleLocks(c.Restoring.Since, h.locks()...)
		}
	} else {
		c.Restoring = &progress{Since: time.Now(), Folders: missingFolders(held.Entries)}
		if err := c.labelFile().Save(c.label); err != nil {
			return api.Restored{}, err
		}
	}
	restored := r.run(ctx, held)
	c.Restoring = nil
	if len(restored.Skipped) == 0 {
		c.Saved.Undone = time.Now()
	}
	return restored, c.labelFile().Save(c.label)
}

func missingFolders(entries []entry) (missing []rawName) {
	for _, e := range entries {
		if !e.Mode.IsDir() {
			continue
		}
		if info, err := os.Lstat(string(e.Path)); err != nil || !info.IsDir() {
			missing = append(missing, e.Path)
		}
	}
	return missing
}
