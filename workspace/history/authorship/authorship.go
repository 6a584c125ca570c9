// Package authorship says whether a file, a branch or a stash is one agent's work alone.
//
// It goes by the agent's recorded changes. A run is a series of versions of which each
// was made by the agent from the one before. What it cannot tell, it denies.
package authorship

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conduit/workspace/history/content"
	"conduit/workspace/history/snapshot"
)

// Work is all that one agent is known to have changed.
type Work struct {
	store *content.Store
	files map[snapshot.Name][]*run
	refs  map[ref]*RefRun
	// taken has the content of others that the agent has moved or deleted, and sizes its lengths.
	taken map[content.ID]bool
	sizes map[int64]bool
	// own has the content that the agent has made.
	own map[content.ID]bool
}

type run struct {
	// versions are oldest first. The first is what the agent found.
	versions []*snapshot.Entry
	// steps has the scan that found each, apart from the first.
	steps []int
	// foreign means that someone else's work has come into it.
	foreign bool
}

func (r *run) latest() *snapshot.Entry { return r.versions[len(r.versions)-1] }

func (r *run) isOwn() bool { return r.versions[0] == nil && !r.foreign }

type ref struct {
	kind snapshot.GitKind
	name snapshot.Name
	repo snapshot.Name
}

// RefRun is an agent's latest changes to a branch or a stash, with nobody else's in between.
type RefRun struct {
	// Made means that the agent made it. From is the commit that the run started from.
	Made bool
	From string

	latest    string
	firstStep int
}

// Of takes each scan's changes, oldest first.
func Of(store *content.Store, steps []snapshot.Changes) *Work {
	w := &Work{
		store: store, files: map[snapshot.Name][]*run{}, refs: map[ref]*RefRun{},
		taken: map[content.ID]bool{}, sizes: map[int64]bool{}, own: map[content.ID]bool{},
	}
	for i, step := range steps {
		w.addFiles(i, step.Files)
		w.addRefs(i, step.Git)
	}
	return w
}

func (w *Work) addFiles(step int, changes []snapshot.FileChange) {
	takenNames := map[string]bool{}
	for _, c := range changes {
		r := w.runFor(c)
		if c.Before.IsRegular() && c.After == nil && !r.isOwn() && c.Before.Size > 0 && !c.Rebuildable {
			w.taken[c.Before.Content] = true
			w.sizes[c.Before.Size] = true
			takenNames[filepath.Base(string(c.Path))] = true
		}
	}
	for _, c := range changes {
		runs := w.files[c.Path]
		r := runs[len(runs)-1]
		r.versions = append(r.versions, c.After)
		r.steps = append(r.steps, step)
		r.foreign = r.foreign || c.Shared
		if c.Before == nil && c.After.IsRegular() {
			movedIn := c.MovedIn && !w.own[c.After.Content] || w.taken[c.After.Content] || takenNames[filepath.Base(string(c.Path))]
			r.foreign = r.foreign || movedIn
		}
		if c.After.IsRegular() && r.isOwn() {
			w.own[c.After.Content] = true
		}
	}
}

// runFor returns the run that a change goes on with, or begins.
func (w *Work) runFor(c snapshot.FileChange) *run {
	runs := w.files[c.Path]
	if len(runs) == 0 || c.Before == nil && !runs[len(runs)-1].isOwn() || !runs[len(runs)-1].latest().Same(c.Before) {
		runs = append(runs, &run{versions: []*snapshot.Entry{c.Before}})
		w.files[c.Path] = runs
	}
	return runs[len(runs)-1]
}

func (w *Work) addRefs(step int, changes []snapshot.GitChange) {
	for _, c := range changes {
		if c.Kind != snapshot.Ref && c.Kind != snapshot.Stash {
			continue
		}
		key := ref{c.Kind, c.Name, c.Repo}
		switch r := w.refs[key]; {
		case c.Shared:
			delete(w.refs, key)
		case r != nil && r.latest == c.Old && c.Old != "":
			r.latest = c.New
		case c.Old == "" && c.Kind == snapshot.Ref && slices.ContainsFunc(changes, func(other snapshot.GitChange) bool { return other.Old == c.New && other.New == "" }):
			delete(w.refs, key) // it is another branch, renamed
		case c.Old == "":
			w.refs[key] = &RefRun{Made: true, From: c.Base, latest: c.New, firstStep: step}
		default:
			w.refs[key] = &RefRun{From: c.Old, latest: c.New, firstStep: step}
		}
	}
}

// present returns the run that ends in what is at a path now, or nil.
func (w *Work) present(ctx context.Context, path string) *run {
	runs := w.files[snapshot.Name(path)]
	if len(runs) == 0 {
		return nil
	}
	r := runs[len(runs)-1]
	now, err := snapshot.Read(ctx, w.store, path)
	if err != nil || r.foreign || !now.Same(r.latest()) {
		return nil
	}
	return r
}

// Made reports whether the agent made what is at a path, and nobody else has changed it.
// What is inside a repository's .git goes with that folder.
func (w *Work) Made(ctx context.Context, path string) bool {
	if top, _, inside := strings.Cut(path, "/.git/"); inside {
		path = top + "/.git"
	}
	r := w.present(ctx, path)
	return r != nil && r.isOwn()
}

// Touched reports whether the agent was the last to change a path.
func (w *Work) Touched(ctx context.Context, path string) bool { return w.present(ctx, path) != nil }

// MadeFrom reports whether the agent alone has made a file what it is now from each of
// some git blobs. An empty blob is no file.
func (w *Work) MadeFrom(ctx context.Context, path string, blobs ...string) bool {
	r := w.present(ctx, path)
	return r != nil && !slices.ContainsFunc(blobs, func(blob string) bool {
		return !slices.ContainsFunc(r.versions, func(e *snapshot.Entry) bool { return w.isBlob(e, blob) })
	})
}

// HasTaken reports whether the agent has moved or deleted any file of someone else's.
func (w *Work) HasTaken() bool { return len(w.taken) > 0 }

// HoldsOthersWork reports whether a file has what the agent has moved from a file of someone else's.
func (w *Work) HoldsOthersWork(path string, size int64) bool {
	if !w.sizes[size] {
		return false
	}
	if w.taken[content.ID{}] && size > snapshot.Usual.FileBytes {
		return true // it was too large to save, so only its size is known
	}
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	id, err := content.IDOf(file)
	return err != nil || w.taken[id]
}

// Ref returns the agent's run on a branch or a stash, if that ends in the value that it has now.
// A stash's name is its commit, and it needs no value.
func (w *Work) Ref(repo string, kind snapshot.GitKind, name, value string) (RefRun, bool) {
	r := w.refs[ref{kind, snapshot.Name(name), snapshot.Name(repo)}]
	if r == nil || r.latest == "" || kind == snapshot.Ref && r.latest != value {
		return RefRun{}, false
	}
	return *r, true
}

// FoundClean reports whether each change to a file since a run on a ref began goes back to
// a git blob, or to nothing. If not, someone's uncommitted work may have gone into the ref.
func (w *Work) FoundClean(since RefRun, path, blob string) bool {
	return !slices.ContainsFunc(w.files[snapshot.Name(path)], func(r *run) bool {
		earlier, _ := slices.BinarySearch(r.steps, since.firstStep)
		if earlier == len(r.steps) {
			return false
		}
		wasClean := slices.ContainsFunc(r.versions[:earlier+1], func(e *snapshot.Entry) bool { return e == nil || w.isBlob(e, blob) })
		return r.foreign || !wasClean
	})
}

// isBlob reports whether git would store a version as a blob, with or without its carriage returns.
func (w *Work) isBlob(e *snapshot.Entry, blob string) bool {
	if e == nil || blob == "" {
		return e == nil && blob == ""
	}
	data, err := w.store.Bytes(e.Content)
	return err == nil && (blobHash(data, blob) == blob || blobHash(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), blob) == blob)
}

// blobHash uses the same function as another hash of the repository.
func blobHash(data []byte, like string) string {
	h := sha1.New()
	if len(like) == 2*sha256.Size {
		h = sha256.New()
	}
	fmt.Fprintf(h, "blob %d\x00", len(data))
	h.Write(data)
	return hex.EncodeToString(h.Sum(nil))
}
