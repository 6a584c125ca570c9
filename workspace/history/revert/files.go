package revert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"conduit/store"
	"conduit/workspace/history/content"
	"conduit/workspace/history/snapshot"
)

// Apply makes a plan's changes, and returns those that it could not. ID makes the names of
// temporary files, so that a repeat after a kill finds them.
func Apply(ctx context.Context, contents *content.Store, plan snapshot.Changes, id string) []Skipped {
	w := &writer{ctx: ctx, store: contents, partial: ".conduit-" + id, links: map[link]string{}, modes: map[string]fs.FileMode{}}
	for _, c := range slices.Backward(plan.Files) {
		if c.Before != nil && (c.After == nil || c.Before.IsDir() != c.After.IsDir()) {
			w.report(c, w.remove(c))
		}
	}
	for _, c := range plan.Files {
		if c.After != nil {
			w.report(c, w.write(c))
		}
	}
	for dir, mode := range w.modes {
		_ = os.Chmod(dir, mode) // it may have been removed
	}
	// A folder's mode and time are set once it is full.
	for _, c := range slices.Backward(plan.Files) {
		if c.After.IsDir() && isPlainFolder(string(c.Path)) {
			w.report(c, stamp(string(c.Path), c.After))
		}
	}
	return append(w.skipped, applyGit(ctx, contents, plan)...)
}

type writer struct {
	ctx   context.Context
	store *content.Store
	// partial is the name under which a file is written, so that it is never seen cut off.
	partial string
	// links has where each file with several names has been put.
	links map[link]string
	// modes has the old mode of each read-only folder that has been opened up.
	modes   map[string]fs.FileMode
	skipped []Skipped
}

type link struct {
	inode   uint64
	content content.ID
}

func (w *writer) report(c snapshot.FileChange, err error) {
	if cause, ok := errors.AsType[unix.Errno](err); ok {
		err = cause // the path may be a temporary one
	}
	if err != nil && !slices.ContainsFunc(w.skipped, func(s Skipped) bool { return s.Path == string(c.Path) }) {
		w.skipped = append(w.skipped, Skipped{Path: string(c.Path), Reason: err.Error()})
	}
}

func (w *writer) remove(c snapshot.FileChange) error {
	path := string(c.Path)
	if !isPlainFolder(filepath.Dir(path)) {
		return nil
	}
	now, err := snapshot.Read(w.ctx, w.store, path)
	switch {
	case err != nil, now == nil, c.After != nil && now.IsDir() == c.After.IsDir():
		return err
	case !now.Same(c.Before) && (!now.IsDir() || !c.Before.IsDir()):
		return errNewer
	}
	w.makeWritable(filepath.Dir(path))
	return os.Remove(path)
}

func (w *writer) write(c snapshot.FileChange) error {
	path, dir := string(c.Path), filepath.Dir(string(c.Path))
	if err := w.makeFolder(dir); err != nil {
		return err
	}
	now, err := snapshot.Read(w.ctx, w.store, path)
	switch {
	case err != nil, now.IsDir() && c.After.IsDir():
		return err
	case now.Same(c.After):
		w.noteLink(c)
		return nil
	case now != nil && !now.Same(c.Before):
		return errNewer
	}
	w.makeWritable(dir)
	if c.After.IsDir() {
		return os.Mkdir(path, store.DirMode)
	}
	partial := filepath.Join(dir, w.partial)
	os.Remove(partial)
	err = w.create(partial, c.After)
	if err == nil {
		err = os.Rename(partial, path)
	}
	if err != nil {
		os.Remove(partial)
		return err
	}
	w.noteLink(c)
	return nil
}

func (w *writer) noteLink(c snapshot.FileChange) {
	if c.After.Link != 0 {
		w.links[link{c.After.Link, c.After.Content}] = string(c.Path)
	}
}

// makeFolder makes sure of a folder. A link in its place would lead files elsewhere.
func (w *writer) makeFolder(dir string) error {
	if isPlainFolder(dir) {
		return nil
	}
	if err := w.makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	err := os.Mkdir(dir, fs.ModePerm)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is no longer a folder", filepath.Base(dir))
	}
	return err
}

func (w *writer) makeWritable(dir string) {
	if info, err := os.Stat(dir); err == nil && info.Mode()&0o300 != 0o300 {
		w.modes[dir] = info.Mode()
		_ = os.Chmod(dir, info.Mode()|0o300) // or else the write fails, and says why
	}
}

func (w *writer) create(path string, e *snapshot.Entry) error {
	switch e.Mode.Type() {
	case fs.ModeSymlink:
		target, err := w.store.Bytes(e.Content)
		if err != nil {
			return err
		}
		if err := os.Symlink(string(target), path); err != nil {
			return err
		}
	case fs.ModeNamedPipe:
		if err := unix.Mkfifo(path, store.FileMode); err != nil {
			return err
		}
	default:
		if first, placed := w.links[link{e.Link, e.Content}]; placed {
			return os.Link(first, path)
		}
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, store.FileMode)
		if err != nil {
			return err
		}
		err = w.store.Copy(file, e.Content)
		if err := cmp.Or(err, file.Close()); err != nil {
			return err
		}
	}
	return stamp(path, e)
}

// stamp sets an entry's mode, and its time if it has one.
func stamp(path string, e *snapshot.Entry) error {
	if e.Mode.Type() != fs.ModeSymlink {
		if err := os.Chmod(path, e.Mode); err != nil {
			return err
		}
	}
	if e.Modified == 0 {
		return nil
	}
	when := unix.NsecToTimespec(e.Modified)
	return unix.UtimesNanoAt(unix.AT_FDCWD, path, []unix.Timespec{when, when}, unix.AT_SYMLINK_NOFOLLOW)
}
