// Package gather makes evidence of a stored turn: its log, joined with what it changed.
package gather

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"conduit/internal/api"
	"conduit/internal/evidence"
	"conduit/store"
	"conduit/workspace/history/content"
	"conduit/workspace/history/diff"
	"conduit/workspace/history/private"
	"conduit/workspace/history/snapshot"
	"conduit/workspace/history/turn"
)

// Source is one agent's history.
type Source struct {
	Store  *content.Store
	Folder turn.Folder
	// Home is the person's, in which nothing is temporary.
	Home string
}

// Task returns the first prompt that is not a notice of Conduit's own.
func (s Source) Task() string {
	for _, number := range s.Folder.Numbers() {
		t, _ := s.Folder.Read(number) // the store has warned of any error
		if t.Prompt != "" && !t.Notice {
			return t.Prompt
		}
	}
	return ""
}

// Turn leaves out the task, and whose work its files held.
func (s Source) Turn(ctx context.Context, t turn.Turn) (evidence.Turn, error) {
	changes, err := s.Folder.Changes(t.Number).Read()
	rewinds, _ := s.Folder.Rewinds().Load() // the store has warned of any error
	_, rewound := turn.LastRewindOf(rewinds, t.Number)
	e := evidence.Turn{
		Number: t.Number, Prompt: t.Prompt, Reply: t.Reply, Error: t.Error, Ended: !t.Running(), Unhooked: t.Unhooked, Rewound: rewound,
		Git:   diff.Git(t.Root, changes.Git),
		Flags: store.Convert(t.Flags, func(f turn.Flag) api.TurnFlag { return api.TurnFlag(f) }),
	}
	changes.Files = slices.DeleteFunc(changes.Files, func(c snapshot.FileChange) bool { return c.Rebuildable })
	markPrivateToModels(ctx, t.Root, changes.Files)
	e.Files = s.files(t.Root, diff.Of(s.Store, t.Root, changes))

	byCall := map[string][]snapshot.FileChange{}
	for _, c := range changes.Files {
		byCall[c.Call] = append(byCall[c.Call], c)
	}
	edits := diff.NewDiffer(s.Store)
	for _, c := range t.Calls {
		e.Calls = append(e.Calls, evidence.Call{
			Tool: c.Tool, Text: c.Text, Shell: c.Shell, Finished: c.Finished, Failed: c.Failed, Result: c.Result, Approved: c.UndoID != "",
			Edits: s.files(t.Root, edits.Of(t.Root, snapshot.Changes{Files: byCall[c.Key]})),
		})
	}
	return e, err
}

// markPrivateToModels keeps a file that was ignored at the time private, and asks about all again.
func markPrivateToModels(ctx context.Context, root string, files []snapshot.FileChange) {
	paths := store.Convert(files, func(c snapshot.FileChange) string { return string(c.Path) })
	found := private.Among(ctx, root, paths)
	_, noRepository := os.Lstat(filepath.Join(root, ".git")) // then every stored change is marked
	for i, path := range paths {
		files[i].Private = found[path] || files[i].Private && noRepository == nil
	}
}

func (s Source) files(root string, files []diff.File) []evidence.File {
	return store.Convert(files, func(f diff.File) evidence.File {
		return evidence.File{
			FileDiff: f.FileDiff, Before: version(f.Before), After: version(f.After),
			Private: f.Private, Unsure: f.Unsure, Temporary: s.isTemporary(root, f.Path),
		}
	})
}

func version(e *snapshot.Entry) string {
	switch {
	case e == nil || e.IsDir():
		return ""
	case e.Skipped != "":
		return fmt.Sprint(e.Size, "@", e.Modified)
	}
	return fmt.Sprintf("%x", e.Content)
}

// isTemporary is false for the home, and for the checkout's neighbours, even under /tmp.
func (s Source) isTemporary(root, path string) bool {
	name := snapshot.Name(path)
	folders := []string{"/tmp", "/var/tmp", "/private/tmp", "/private/var/folders", "/dev/shm", filepath.Clean(os.TempDir())}
	parent := filepath.Dir(root)
	if s.Home != "" && name.Within(s.Home) || name.Within(parent) && !slices.Contains(folders, parent) && parent != "/" {
		return false
	}
	return slices.ContainsFunc(folders, name.Within)
}
