package undo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"conduit/store"
	"conduit/wire"
)

var errNewer = errors.New("newer work is there")

// restorer is one run of an undo.
type restorer struct {
	wire.Restored
	from Copy
	// made are the folders whose mode and time are set once they are full.
	made []entry
	// placed is where each saved file has been put, for its other hard links.
	placed map[int]string
	// ready are the folders known to exist, with no link on the way.
	ready map[string]bool
	// emptied are the folders from which what git put there has been taken.
	emptied map[string]bool
}

// Restore brings back what was saved for a gate. What it cannot or must not put
// back is in the result's Skipped, and stays saved.
func (s Store) Restore(ctx context.Context, id string) (wire.Restored, error) {
	busy.Lock()
	defer busy.Unlock()
	c, err := s.find(id)
	if err != nil {
		return wire.Restored{}, err
	}
	held, err := c.contentsFile().Load()
	if err != nil {
		return wire.Restored{}, err
	}
	if len(held.Entries)+len(held.History) == 0 && c.Saved.Files+len(c.Saved.History) > 0 {
		return wire.Restored{}, fmt.Errorf("the list of what was saved is missing from %s", c.Copy)
	}
	r := restorer{from: c.Copy, placed: map[int]string{}, ready: map[string]bool{"/": true}, emptied: map[string]bool{}}
	r.From, r.Skipped, r.Notes = c.Saved, []wire.Skipped{}, []string{}
	r.files(ctx, held.Entries)
	for i, h := range held.History {
		if note, err := h.restore(ctx, c.pack(i), id); err != nil {
			r.Skipped = append(r.Skipped, wire.Skipped{Name: h.String(), Reason: err.Error()})
		} else {
			r.Notes = append(r.Notes, note)
		}
	}
	if len(r.Skipped) > 0 {
		return r.Restored, nil
	}
	c.Saved.Undone = time.Now()
	return r.Restored, c.labelFile().Save(c.label)
}

func (r *restorer) files(ctx context.Context, entries []entry) {
	for _, e := range slices.Backward(entries) {
		if e.Absent {
			r.report(e, r.takeAway(ctx, e))
		}
	}
	for _, e := range entries {
		if !e.Absent {
			r.report(e, r.putBack(ctx, e))
		}
	}
	for _, e := range slices.Backward(r.made) {
		r.report(e, stamp(string(e.Path), e.Mode, e.Modified))
	}
}

func (r *restorer) report(e entry, err error) {
	if err != nil {
		r.Skipped = append(r.Skipped, wire.Skipped{Name: r.short(string(e.Path)), Reason: err.Error()})
	}
}

func (r *restorer) short(path string) string { return strings.TrimPrefix(path, r.From.Dir+"/") }

// takeAway removes what git put where there was nothing. Git still has it.
func (r *restorer) takeAway(ctx context.Context, e entry) error {
	path := string(e.Path)
	if dir, _ := filepath.EvalSymlinks(filepath.Dir(path)); dir != filepath.Dir(path) || vanished(path) {
		return nil
	}
	r.emptied[filepath.Dir(path)] = true
	if e.Becomes == "" {
		_ = unix.Rmdir(path) // a folder stays if anything is in it
		return nil
	}
	if !holdsBlob(ctx, path, e.Becomes) {
		return errNewer
	}
	err := os.Remove(path)
	if err == nil {
		r.Removed++
	}
	return err
}

func (r *restorer) putBack(ctx context.Context, e entry) error {
	path := string(e.Path)
	if err := r.prepare(filepath.Dir(path)); err != nil {
		return err
	}
	if now, err := os.Lstat(path); err == nil {
		same := r.sameContent(e, now)
		switch {
		case same && e.Mode.IsDir():
			return nil
		case same && (now.Mode() == e.Mode || e.Becomes == ""):
			r.InPlace++
			return nil
		case now.IsDir() && r.emptied[path]:
		case !holdsBlob(ctx, path, e.Becomes):
			return errNewer
		}
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	if err := r.create(e); err != nil {
		return err
	}
	if e.Mode.IsDir() {
		r.Folders, r.made = r.Folders+1, append(r.made, e)
	} else {
		r.Files, r.Bytes = r.Files+1, r.Bytes+e.Size
	}
	return nil
}

// prepare makes sure of a folder. A link in its place would lead files elsewhere.
func (r *restorer) prepare(dir string) error {
	if r.ready[dir] {
		return nil
	}
	if err := r.prepare(filepath.Dir(dir)); err != nil {
		return err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		err = os.Mkdir(dir, fs.ModePerm)
	} else if !info.IsDir() {
		err = fmt.Errorf("%s is no longer a folder", r.short(dir))
	}
	r.ready[dir] = err == nil
	return err
}

func (r *restorer) sameContent(e entry, now fs.FileInfo) bool {
	switch {
	case now.Mode().Type() != e.Mode.Type():
		return false
	case e.Mode.Type() == fs.ModeSymlink:
		target, _ := os.Readlink(string(e.Path))
		return target == string(e.Target)
	case e.Mode.IsRegular():
		return sameBytes(r.from.data(e.Data), string(e.Path))
	}
	return true
}

func (r *restorer) create(e entry) error {
	path := string(e.Path)
	switch e.Mode.Type() {
	case fs.ModeDir:
		return os.Mkdir(path, store.DirMode)
	case fs.ModeSymlink:
		if err := os.Symlink(string(e.Target), path); err != nil {
			return err
		}
		when := unix.NsecToTimespec(e.Modified.UnixNano())
		return unix.UtimesNanoAt(unix.AT_FDCWD, path, []unix.Timespec{when, when}, unix.AT_SYMLINK_NOFOLLOW)
	case fs.ModeNamedPipe:
		if err := unix.Mkfifo(path, store.FileMode); err != nil {
			return err
		}
		return stamp(path, e.Mode, e.Modified)
	}
	return r.createFile(e)
}

// createFile copies, since with a link later edits would reach the saved file.
func (r *restorer) createFile(e entry) error {
	path, data := string(e.Path), r.from.data(e.Data)
	if first, ok := r.placed[e.Data]; ok {
		return os.Link(first, path)
	}
	saved, err := os.Stat(data)
	if err != nil {
		return err
	}
	if saved.Mode()&0o400 == 0 {
		if err := os.Chmod(data, store.FileMode); err != nil {
			return err
		}
	}
	if err := copyFile(data, path, e.Mode, saved.ModTime()); err != nil {
		return err
	}
	if saved.Size() != e.Size || !saved.ModTime().Equal(e.Modified) {
		r.Notes = append(r.Notes, r.short(path)+" was written to after it was saved, and is back as last written")
	}
	r.placed[e.Data] = path
	return nil
}
