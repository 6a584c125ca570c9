package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"conduit/internal/api"
	"conduit/store"
	"conduit/workspace/history/content"
	"conduit/workspace/history/revert"
	"conduit/workspace/history/snapshot"
	"conduit/workspace/history/turn"
)

// Save is the folder of one thing that `conduit undo` can take back: a command, or the
// removal of a worktree. Its name is its ID. The content is in the project's store.
type Save string

type saveRecord struct {
	// Saved has no ID if there is no record.
	Saved savedRecord `json:"saved"`
	// Root is the checkout that the command ran in, if it is a command.
	Root string `json:"root,omitempty"`
	// Exact means that the changes are the command's alone, since its end was reported.
	Exact bool `json:"exact,omitempty"`
	// Changed means that there is something to take back.
	Changed bool `json:"changed,omitempty"`
	// Pinned means that none of it is given up for room.
	Pinned bool `json:"pinned,omitempty"`
	// Notes are what an undo says of objects that it can only put back in the repository.
	Notes []string `json:"notes,omitempty"`
}

// savedRecord is the stored form of an [api.Saved].
type savedRecord struct {
	ID        string    `json:"id"`
	Time      time.Time `json:"time"`
	Expires   time.Time `json:"expires"`
	Agent     string    `json:"agent"`
	Project   string    `json:"project"`
	ProjectID string    `json:"project_id"`
	Command   string    `json:"command"`
	Dir       string    `json:"dir"`
	Files     int       `json:"files"`
	Bytes     int64     `json:"bytes"`
	History   []string  `json:"history,omitempty"`
	Worktree  string    `json:"worktree,omitempty"`
	Undone    time.Time `json:"undone,omitzero"`
}

func newSaveRecord(about api.Saved) saveRecord {
	about.Time = time.Now()
	about.Expires = about.Time.Add(KeepContent)
	return saveRecord{Saved: savedRecord(about)}
}

func (p *projectHistory) save(id string) Save { return Save(p.in("saves", id)) }

// File returns a path in the folder, for whoever made it to keep a record of their own.
func (s Save) File(name string) string { return filepath.Join(string(s), name) }

func (s Save) record() store.Doc[saveRecord] { return store.Doc[saveRecord](s.File("save.json")) }
func (s Save) changes() turn.ChangeLog       { return turn.ChangeLog(s.File("changes.jsonl")) }

func (s Save) exists() bool {
	_, err := os.Stat(string(s.record()))
	return err == nil
}

// update does nothing to a save that has been deleted.
func (s Save) update(change func(*saveRecord)) error {
	if !s.exists() {
		return nil
	}
	return s.record().Update(func(r *saveRecord) error {
		change(r)
		return nil
	})
}

// MarkUndone records that all of it has been restored.
func (s Save) MarkUndone() error {
	return s.update(func(r *saveRecord) { r.Saved.Undone = time.Now() })
}

func (s Save) discard() {
	if err := os.RemoveAll(string(s)); err != nil {
		slog.Error("discard a save", "err", err)
	}
}

// add logs more of a command's changes.
func (s Save) add(changes snapshot.Changes) error {
	if !s.exists() {
		return nil
	}
	if err := s.changes().Append(changes); err != nil {
		return err
	}
	all, err := s.changes().Read()
	return cmp.Or(err, s.update(func(r *saveRecord) { r.count(all) }))
}

// count works out what a save holds from all of its changes.
func (r *saveRecord) count(changes snapshot.Changes) {
	r.Changed = !changes.Empty()
	r.Saved.Files = 0
	r.Saved.Bytes = 0
	for _, history := range changes.ByPath() {
		if before := history[0].Before; before != nil && !before.IsDir() {
			r.Saved.Files++
			r.Saved.Bytes += before.Size
		}
	}
	for _, c := range changes.Git {
		name := revert.Describe(c)
		if (c.Kind == snapshot.Ref || c.Kind == snapshot.Stash) && c.Old != "" && !slices.Contains(r.Saved.History, name) {
			r.Saved.History = append(r.Saved.History, name)
		}
	}
}

// Objects are git objects to keep, which no ref of the repository shows to be lost.
type Objects struct {
	Repo string
	// Revisions are as for git rev-list.
	Revisions []string
	// Name describes them, and Note says how to use them once they are back.
	Name, Note string
}

func (r *saveRecord) pack(ctx context.Context, contents *content.Store, all []Objects) (changes snapshot.Changes, err error) {
	for _, objects := range all {
		pack, err := snapshot.PackObjects(ctx, contents, objects.Repo, objects.Revisions)
		if err != nil {
			return changes, fmt.Errorf("%s: %w", objects.Name, err)
		}
		if pack == (snapshot.Pack{}) {
			continue
		}
		changes.Packs = append(changes.Packs, pack)
		r.Changed = true
		r.Saved.History = append(r.Saved.History, objects.Name)
		if objects.Note != "" {
			r.Notes = append(r.Notes, objects.Note)
		}
	}
	return changes, nil
}

// Command is one that is about to destroy something.
type Command struct {
	// About has its ID, its text and whose it is.
	About api.Saved
	// Key is its call's, if a hook has announced it.
	Key     string
	Scope   Scope
	Objects []Objects
}

// Save is Allow for a command that `conduit undo` is to take back alone. It returns once
// the snapshot would survive a loss of power, with the names of what that lacks.
func (r *Recorder) Save(ctx context.Context, command Command) (lacking string, err error) {
	ctx, cancel := context.WithTimeout(ctx, saveWithin)
	defer cancel()
	var gaps string
	var failure error
	done := r.do(func() {
		r.reopen(command.Key == "")
		failure = r.project.withCheckout(r.root, func(c *checkout) error {
			found, err := r.save(ctx, c, command)
			gaps = describeGaps(r.root, found)
			return err
		})
	})
	finished := await(ctx, done, saveWithin)
	if finished && failure == nil {
		return gaps, nil
	}
	r.Discard(command)
	if !finished {
		return "", errors.New("the snapshot took over a minute")
	}
	return "", failure
}

func (command Command) key() string { return cmp.Or(command.Key, "gate "+command.About.ID) }

func (r *Recorder) save(ctx context.Context, c *checkout, command Command) ([]snapshot.Gap, error) {
	stale := c.discardWindow(r.agent.ID, command.key()) // of a server that was killed before the decision
	if err := cmp.Or(stale, c.scan(ctx, snapshot.Full)); err != nil {
		return nil, err
	}
	record := newSaveRecord(command.About)
	record.Root = r.root
	packs, err := record.pack(ctx, c.store, command.Objects)
	if err != nil {
		return nil, err
	}
	gaps, err := r.openWindow(ctx, c, window{Key: command.key(), Command: command.About.Command, SaveID: command.About.ID}, command.Scope)
	if err != nil {
		return nil, err
	}
	save := r.project.save(command.About.ID)
	save.discard()
	if err := cmp.Or(c.store.Sync(), save.changes().Append(packs)); err != nil {
		return nil, err
	}
	return gaps, save.record().Save(record)
}

// ScriptTool is the Tool of a call that no hook has announced, since a script has started it.
const ScriptTool = "script"

// Runs notes that a saved command has been let go. Lacking is what Save returned.
func (r *Recorder) Runs(command Command, lacking string) {
	r.do(func() {
		if command.Key != "" {
			r.log.add(turn.Entry{Call: &turn.Call{Key: command.Key, Tool: ScriptTool, Shell: true, Text: clip(command.About.Command, maxCall), UndoID: command.About.ID}})
		}
		if lacking != "" {
			r.log.notSaved(errors.New(lacking))
		}
		r.project.history.checkBudgetSoon()
	})
}

// Discard takes back the save of a command that will not run.
func (r *Recorder) Discard(command Command) {
	r.do(func() {
		// If this fails, so has the save.
		_ = r.project.withCheckout(r.root, func(c *checkout) error { return c.discardWindow(r.agent.ID, command.key()) })
	})
}

// discardWindow drops the window and the save of a call that has not run, if it has any.
func (c *checkout) discardWindow(agentID, key string) error {
	w := c.window(agentID, key)
	if w == nil {
		return nil
	}
	if w.SaveID != "" {
		c.project.save(w.SaveID).discard()
	}
	c.dropExtras(w)
	c.windows = slices.DeleteFunc(c.windows, func(other *window) bool { return other == w })
	return c.saveWindows()
}
