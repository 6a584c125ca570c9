package history

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"conduit/internal/git"
	"conduit/store"
	"conduit/workspace/history/content"
	"conduit/workspace/history/snapshot"
	"conduit/workspace/project"
)

// Format version 1 kept each copy in a folder of undo/: label.json, contents.json, a
// numbered file for each file's bytes, and a numbered pack for each piece of history.

type labelV1 struct {
	Saved savedRecord `json:"saved"`
}

type contentsV1 struct {
	Entries []entryV1   `json:"entries"`
	History []historyV1 `json:"history"`
}

type entryV1 struct {
	// Path and Target are quoted as Go strings.
	Path     string      `json:"path"`
	Target   string      `json:"target"`
	Absent   bool        `json:"absent"`
	Mode     fs.FileMode `json:"mode"`
	Modified time.Time   `json:"modified"`
	// Data numbers a regular file's bytes. Hard links to one file share it.
	Data int `json:"data"`
}

type historyV1 struct {
	Kind string `json:"kind"`
	Repo string `json:"repo"`
	Name string `json:"name"`
	Hash string `json:"hash"`
}

// migrate turns each such copy into a save. One that fails stays where it is.
func (h *History) migrate(ctx context.Context) (failures []error) {
	old := filepath.Join(h.state, "undo")
	for _, dir := range foldersIn(old) {
		if err := h.migrateCopy(ctx, dir); err != nil {
			failures = append(failures, fmt.Errorf("the saved copy %s cannot be restored until this is mended: %w", dir, err))
		}
	}
	os.Remove(old) // succeeds only if it is empty
	return failures
}

func (h *History) migrateCopy(ctx context.Context, dir string) error {
	labelFile := store.Doc[labelV1](filepath.Join(dir, "label.json"))
	label, err := labelFile.Load()
	switch {
	case err != nil, labelFile.WasSetAside():
		return err
	case label.Saved.ID == "", time.Now().After(label.Saved.Expires):
		return os.RemoveAll(dir) // it was never finished, or its time is up
	}
	held, err := store.Doc[contentsV1](filepath.Join(dir, "contents.json")).Load()
	if err != nil {
		return err
	}
	if len(held.Entries)+len(held.History) == 0 {
		return errors.New("its list of what was saved is missing")
	}
	p := h.project(label.Saved.ProjectID)
	err = p.withStore(func(contents *content.Store) error {
		record := saveRecord{Saved: label.Saved, Root: project.Checkout(label.Saved.Dir), Pinned: true}
		changes, err := held.changes(ctx, contents, dir, &record)
		if err != nil {
			return err
		}
		save := p.save(label.Saved.ID)
		save.discard() // as left by a server that was killed here
		return save.write(contents, record, changes)
	})
	if err != nil {
		return err
	}
	if err := os.Remove(string(labelFile)); err != nil {
		return err
	}
	return os.RemoveAll(dir)
}

func (held contentsV1) changes(ctx context.Context, contents *content.Store, dir string, record *saveRecord) (changes snapshot.Changes, err error) {
	names := map[int]int{}
	for _, e := range held.Entries {
		names[e.Data]++
	}
	for _, e := range held.Entries {
		path, err := strconv.Unquote(e.Path)
		if err != nil {
			return changes, err
		}
		before, err := e.entry(ctx, contents, dir)
		if err != nil {
			return changes, err
		}
		if before.IsRegular() && names[e.Data] > 1 {
			before.Link = uint64(e.Data)
		}
		changes.Files = append(changes.Files, snapshot.FileChange{Path: snapshot.Name(path), Before: before, Private: true})
	}
	for i, piece := range held.History {
		pack, err := os.ReadFile(filepath.Join(dir, fmt.Sprint(i, ".pack")))
		if err != nil {
			return changes, err
		}
		id, err := contents.PutBytes(pack)
		if err != nil {
			return changes, err
		}
		changes.Packs = append(changes.Packs, snapshot.Pack{Repo: snapshot.Name(piece.Repo), Content: id})
		piece.addTo(&changes, record)
	}
	return changes, nil
}

func (e entryV1) entry(ctx context.Context, contents *content.Store, dir string) (_ *snapshot.Entry, err error) {
	entry := &snapshot.Entry{Mode: e.Mode, Modified: e.Modified.UnixNano()}
	switch {
	case e.Absent:
		return nil, nil
	case e.Mode.Type() == fs.ModeSymlink:
		target, _ := strconv.Unquote(e.Target)
		entry.Mode = fs.ModeSymlink | fs.ModePerm
		entry.Content, _, err = contents.Put(strings.NewReader(target))
	case e.Mode.IsRegular():
		data := filepath.Join(dir, strconv.Itoa(e.Data))
		if e.Mode&0o400 == 0 {
			_ = os.Chmod(data, store.FileMode) // or else the read fails
		}
		saved, err := snapshot.Read(ctx, contents, data)
		if err == nil && (saved == nil || saved.Skipped != "") {
			err = fmt.Errorf("%s cannot be read", data)
		}
		if err != nil {
			return nil, err
		}
		entry.Content = saved.Content
		entry.Size = saved.Size
	}
	return entry, err
}

func (piece historyV1) addTo(changes *snapshot.Changes, record *saveRecord) {
	repo := snapshot.Name(piece.Repo)
	switch piece.Kind {
	case "branch":
		changes.Git = append(changes.Git, snapshot.GitChange{Repo: repo, Kind: snapshot.Ref, Name: snapshot.Name(git.Heads + piece.Name), Old: piece.Hash})
	case "stash":
		changes.Git = append(changes.Git, snapshot.GitChange{Repo: repo, Kind: snapshot.Stash, Name: snapshot.Name(piece.Hash), Old: piece.Name + " "})
	case "staged":
		record.Notes = append(record.Notes, fmt.Sprintf("%s had another version staged: `git show %.12s` prints it", piece.Name, piece.Hash))
	case "commits":
		record.Notes = append(record.Notes, fmt.Sprintf("%s was at %.12s: `git reset %.12[2]s` on it gets its commits back", piece.Name, piece.Hash))
	}
}
